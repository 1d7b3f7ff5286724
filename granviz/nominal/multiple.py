"""Multiple correspondence analysis, from the Burt table. Its cost in rows is one count for each pair of columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np
import pandas as pd
from scipy import sparse

from granviz.arrays import Array, ratio
from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.nominal.axes import Axes, Points, level_index, principal_axes, project, steering
from granviz.nominal.tables import levelled, margin, side_by_side
from granviz.table.column import Column
from granviz.table.table import Data, Frame, Table, as_table


@dataclass(frozen=True, eq=False, repr=False)
class MultipleCorrespondence:
    """Eigenvalues and coordinates are those of the indicator matrix. `axes` is the analysis of the Burt table."""

    table: Table
    variables: tuple[Column, ...]
    burt: sparse.csr_array
    axes: Axes

    def __repr__(self) -> str:
        return f"<granviz multiple correspondence: eigenvalues {self.eigenvalues[:5].round(4).tolist()}>"

    @property
    def eigenvalues(self) -> Array:
        return self.axes.singular_values

    @property
    def total_inertia(self) -> float:
        return np.count_nonzero(self.points.active) / len(self.variables) - 1

    @property
    def adjusted_inertias(self) -> Array:
        """Of the axes whose eigenvalue exceeds 1/Q: what is left without each column's table against itself."""
        q = len(self.variables)
        return (q / (q - 1) * (self.eigenvalues[self.eigenvalues > 1 / q + 1e-12] - 1 / q)) ** 2

    @property
    def greenacre_total(self) -> float:
        """The mean inertia of the tables of different columns."""
        q = len(self.variables)
        return max(q / (q - 1) * (self.axes.total_inertia - self.total_inertia / q), 0)

    @property
    def greenacre_shares(self) -> Array:
        return ratio(self.adjusted_inertias, self.greenacre_total)

    @property
    def benzecri_shares(self) -> Array:
        return ratio(self.adjusted_inertias, self.adjusted_inertias.sum())

    @property
    def elbow(self) -> int:
        """How many axes to keep: up to the one farthest below the chord of those above 1/Q, and at least two."""
        return min(max(elbow(self.eigenvalues[: len(self.adjusted_inertias)]), 2), len(self.eigenvalues))

    @cached_property
    def points(self) -> Points:
        return self._as_indicator(
            self.axes.rows, np.concatenate([margin(self.table, column) for column in self.variables])
        )

    @property
    def levels(self) -> pd.DataFrame:
        """Principal coordinates, indexed by (column, level)."""
        return self.points.frame(self.points.principal, level_index(self.variables))

    def span(self, name: str) -> slice:
        """Where a column's levels lie among the points."""
        index = [column.name for column in self.variables].index(name)
        start = sum(column.width for column in self.variables[:index])
        return slice(start, start + self.variables[index].width)

    def supplementary(self, column: Column) -> Points:
        """A further column's levels, each at the mean of its rows, without moving the axes."""
        own = self.axes.rows
        counts = side_by_side(self.table, [column], self.variables)[:, own.active]
        placed = project(
            counts, own.standard[own.active], own.mass[own.active], self.eigenvalues, np.zeros(column.width, bool)
        )
        return self._as_indicator(placed, margin(self.table, column))

    @overload
    def project(self, data: Frame) -> Frame: ...

    @overload
    def project(self, data: Table) -> Any: ...

    def project(self, data: Data) -> Any:
        """The principal coordinates of rows. One with a level that the analysis has not seen has NaN, and `unseen`."""
        table = as_table(data)
        total = np.zeros((len(table), len(self.eigenvalues)))
        for fitted in self.variables:
            span, column = self.span(fitted.name), table.column(fitted.name, fitted.reading)
            scores = np.where(self.points.rows[span, np.newaxis] > 0, self.points.standard[span], np.nan)
            known = pd.Index(fitted.labels).get_indexer(column.labels)
            total += np.vstack([scores, np.full(total.shape[1], np.nan)])[known][column.codes]
        coordinates = dict(enumerate(total.T / len(self.variables), start=1))
        return table.like_given({**coordinates, "unseen": np.isnan(total).any(axis=1)})

    def _as_indicator(self, points: Points, rows: Array) -> Points:
        # A level's distance from the centre of the indicator matrix depends on its frequency alone.
        return replace(points, rows=rows, inertias=self.eigenvalues, spread=ratio(self.table.total - rows, rows))


def multiple_correspondence(data: Data, columns: Sequence[str], *, min_rows: float = 0) -> MultipleCorrespondence:
    """Each distinct value is a level, and so is missing.

    Levels with fewer than `min_rows` rows do not shape the axes.
    """
    table = as_table(data)
    variables = levelled(table, columns)
    if len(variables) < 2:
        raise GranvizError("Multiple correspondence analysis needs at least two columns. Choose another.")
    burt = side_by_side(table, variables, variables)
    active = np.concatenate([steering(margin(table, column), min_rows) for column in variables])
    n_axes = np.count_nonzero(active & (burt.diagonal() > 0)) - len(variables)
    axes = principal_axes(burt, active, active, int(n_axes), burt=True)
    return MultipleCorrespondence(table, tuple(variables), burt, axes)


def elbow(eigenvalues: Array) -> int:
    """The number of the eigenvalue farthest below the chord from the first to the last."""
    if len(eigenvalues) < 3:
        return len(eigenvalues)
    return int(np.argmax(np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues)) - eigenvalues)) + 1
