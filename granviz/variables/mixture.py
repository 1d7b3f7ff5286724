"""Gaussian mixtures of one or more number columns, and how many components they need."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from granviz.arrays import Array
from granviz.binning.fitting import tally_of
from granviz.binning.grids import inner, quantile_bounds, width_bounds
from granviz.errors import GranvizError
from granviz.progress import Progress, unwatched
from granviz.recipe.cuts import Cuts
from granviz.recipe.derived import Gaussian
from granviz.table.column import Column
from granviz.table.outcome import Outcome
from granviz.table.scale import scale_of
from granviz.table.table import Data, Table, as_table
from granviz.variables.gaussians import Cells, Gaussians, fit_gaussians
from granviz.variables.points import number_columns, points_of

MOST_COMPONENTS, MOST_COLUMNS = 12, 12
SAMPLE_ROWS = 5000
N_CELLS = 256


@dataclass(frozen=True, eq=False, repr=False)
class Mixture:
    """`criteria` has a row for each number of components, and lower is better. `fits` has the components themselves."""

    columns: list[Column]
    fits: dict[int, Gaussians]
    criteria: pd.DataFrame
    n_rows: float  # that were fitted
    is_sample: bool

    def __repr__(self) -> str:
        return f"<granviz mixture of {self.n_components} components>"

    @property
    def n_components(self) -> int:
        """As BIC chooses."""
        return int(self.criteria["bic"].idxmin())

    def cuts(self, k: int | None = None) -> Cuts:
        """For one column: the points at which the likeliest component changes."""
        if len(self.columns) > 1:
            raise GranvizError("Only a mixture of one column gives cuts.")
        column, fit = self.columns[0], self.fits[k or self.n_components]
        values = column.values[np.isfinite(column.values)]
        values = np.unique(np.r_[values[:: -(-len(values) // 20_000)], values[-1]])
        changes = np.flatnonzero(np.diff(fit.log_densities(values[:, np.newaxis]).argmax(axis=0)))
        return Cuts(
            tuple(scale_of(column.reading).cut_in_gap(values[at], values[at + 1]) for at in changes),
            whole=column.reading.whole,
        )

    def derived(self, name: str, k: int | None = None) -> Gaussian:
        fit = self.fits[k or self.n_components]
        labels = tuple(f"component {number}" for number in range(1, len(fit.shares) + 1))
        covariances = tuple(tuple(map(tuple, matrix)) for matrix in fit.covariances.tolist())
        return Gaussian(
            name,
            {column.name: column.reading for column in self.columns},
            labels,
            tuple(fit.shares.tolist()),
            tuple(map(tuple, fit.means.tolist())),
            covariances,
        )


def mixture(
    data: Data,
    columns: str | Sequence[str],
    n_components: int | None = None,
    *,
    most: int = 6,
    progress: Progress = unwatched,
) -> Mixture:
    """Fits `n_components` Gaussians, or else each number from 1 to `most`, to the rows that have all of the columns.

    One column is fitted on all rows, summed in fine cells. Several are fitted on a seeded sample of 5,000.
    """
    if not (
        isinstance(n_components or most, Integral)
        and 1 <= (most if n_components is None else n_components) <= MOST_COMPONENTS
    ):
        raise GranvizError(f"The number of components must be from 1 to {MOST_COMPONENTS}.")
    table = as_table(data)
    encoded = number_columns(table, columns)
    if len(encoded) > MOST_COLUMNS:
        raise GranvizError(f"A mixture takes at most {MOST_COLUMNS} columns. Choose fewer, or transform them first.")
    cells, is_sample = _cells(table, encoded)
    n_rows, d = float(cells.rows.sum()), len(encoded)
    centre = cells.rows @ cells.centres / n_rows
    spread = np.sqrt(cells.rows @ ((cells.centres - centre) ** 2 + cells.variances) / n_rows)
    standard = Cells(
        # EM runs along the cells, so they lie next to each other in memory.
        np.asfortranarray((cells.centres - centre) / spread),
        np.asfortranarray(cells.variances / spread**2 + 1e-10),
        cells.rows.astype(float),
    )
    each = d + d * (d + 1) // 2  # parameters of a component
    counts = (
        [n_components] if n_components else range(1, max(min(most, len(cells.rows), int(n_rows // (2 * each))), 1) + 1)
    )
    fits, lines = {}, []
    for k in counts:
        progress((k - 1) ** 2 / counts[-1] ** 2)
        fit, likelihood = fit_gaussians(standard, k, 500 if d == 1 else 150)
        likelihood -= n_rows * float(np.log(spread).sum())
        fits[k] = Gaussians(fit.shares, fit.means * spread + centre, fit.covariances * np.outer(spread, spread))
        free = k * (each + 1) - 1
        # A two-part code in which each component's parameters are only as precise as its own rows allow.
        code = each * np.log1p(n_rows * fit.shares).sum() + (k - 1) * np.log(n_rows) + free
        lines.append([likelihood, *(price - 2 * likelihood for price in (2 * free, free * np.log(n_rows), code))])
    criteria = pd.DataFrame(np.array(lines), pd.Index(list(fits), name="k"), ["log_likelihood", "aic", "bic", "mdl"])
    return Mixture(encoded, fits, criteria, n_rows, is_sample)


def _cells(table: Table, columns: list[Column]) -> tuple[Cells, bool]:
    """A value stands for the step round it, the step being the column's precision."""
    if len(columns) > 1:
        points = points_of(table, columns, SAMPLE_ROWS)
        floors = [_step(np.unique(values)) ** 2 / 12 for values in points.values.T]
        return Cells(points.values, np.tile(floors, (len(points.values), 1)), points.weights), points.is_sample
    tally = tally_of(table, columns[0].name, Outcome()).occupied().without_infinite()
    if len(tally) < 2:
        raise GranvizError(f"“{columns[0].name}” is constant or empty. Leave it out.")
    starts = np.r_[0, inner(tally, quantile_bounds(tally, N_CELLS), width_bounds(tally, N_CELLS))]
    offsets = tally.values - np.repeat(tally.values[starts], np.diff(starts, append=len(tally)))
    rows, sums, squares = (
        np.add.reduceat(part, starts) for part in (tally.rows, tally.rows * offsets, tally.rows * offsets**2)
    )
    variances = np.maximum(squares / rows - (sums / rows) ** 2, 0) + _step(tally.values) ** 2 / 12
    return Cells((tally.values[starts] + sums / rows)[:, np.newaxis], variances[:, np.newaxis], rows), False


def _step(ascending: Array) -> float:
    """The usual gap between neighbouring values."""
    stride = max(len(ascending) // 1000, 1)
    return float(np.median(ascending[1::stride] - ascending[:-1:stride]))
