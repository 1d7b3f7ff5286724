"""The principal axes of a table of counts, after Greenacre, *Correspondence Analysis in Practice*."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from granviz.arrays import Array, ratio
from granviz.lazy import cached_property
from granviz.progress import checkpoint
from granviz.table.column import Column

DENSE_SIDE = 500  # up to this many levels on the shorter side, all axes are computed
SPARSE_AXES = 30
FEW_CELLS = 100_000  # a sparse table of no more is slower to work on than a full one
NEGLIGIBLE = 1e-7  # a singular value that is rounding error

Counts: TypeAlias = Array | sparse.csr_array


@dataclass(frozen=True, eq=False)
class Points:
    """The levels of one side. Only `active` ones shape the axes; the others are placed by their profiles."""

    rows: Array
    active: Array
    standard: Array
    inertias: Array  # of the axes
    spread: Array  # each level's squared distance from the centre, over all axes
    mass: Array  # its share of the active levels' rows

    @cached_property
    def principal(self) -> Array:
        return self.standard * np.sqrt(self.inertias)

    @property
    def contribution(self) -> Array:
        """Each level's share of each axis."""
        return (self.mass * self.active)[:, np.newaxis] * self.standard**2

    @property
    def quality(self) -> Array:
        """The share of each level's distance from the centre that each axis shows."""
        return np.minimum(ratio(self.principal**2, self.spread[:, np.newaxis]), 1)

    def flipped(self, signs: Array) -> "Points":
        return replace(self, standard=self.standard * signs)

    def frame(self, values: Array, index: pd.Index) -> pd.DataFrame:
        """A line for each level that has rows, and a column for each axis, from 1."""
        present = self.rows > 0
        return pd.DataFrame(values[present], index[present], range(1, values.shape[1] + 1))


@dataclass(frozen=True, eq=False)
class Axes:
    singular_values: Array
    total_inertia: float
    rows: Points
    columns: Points

    @property
    def rank(self) -> int:
        """How many axes hold any inertia."""
        return int(np.count_nonzero(self.singular_values))

    def flipped(self, signs: Array) -> "Axes":
        return replace(self, rows=self.rows.flipped(signs), columns=self.columns.flipped(signs))


def principal_axes(
    counts: sparse.csr_array, active_rows: Array, active_columns: Array, most: int | None = None
) -> Axes:
    """Of the table without its passive lines, which are then placed by their profiles."""
    if prod(counts.shape) <= FEW_CELLS:
        counts = counts.toarray()
    active_rows = active_rows & (counts @ active_columns > 0)
    active_columns = active_columns & (active_rows @ counts > 0)
    of_active_rows = counts[active_rows]
    core = of_active_rows[:, active_columns]
    masses = [core.sum(axis=axis) / max(core.sum(), 1e-300) for axis in (1, 0)]
    left, values, right = _decompose(core, masses[0], masses[1], most)
    left, values, right = left[:, :most], values[:most], right[:, :most]
    values = np.where(values > NEGLIGIBLE, values, 0)
    signs = axis_signs(left)
    row_scores, column_scores = (
        side * signs / np.sqrt(mass)[:, np.newaxis] for side, mass in zip((left, right), masses, strict=True)
    )
    rows = project(counts[:, active_columns], column_scores, masses[1], values, active_rows)
    columns = project(of_active_rows.T, row_scores, masses[0], values, active_columns)
    return Axes(values, float(rows.spread[active_rows] @ masses[0]), rows, columns)


def axis_signs(vectors: Array) -> Array:
    """They make the level that contributes most to each axis (the first, of equals) positive."""
    if not vectors.size:
        return np.ones(vectors.shape[1])
    return np.sign(vectors[np.abs(vectors).round(9).argmax(axis=0), np.arange(vectors.shape[1])])


def project(counts: Counts, scores: Array, masses: Array, singular_values: Array, active: Array) -> Points:
    """Places each line at the mean of the other side's standard coordinates, weighted by its profile."""
    rows = counts.sum(axis=1)
    spread = np.maximum(ratio(counts**2 @ (1 / masses), rows**2) - 1, 0)
    return Points(
        rows,
        active,
        ratio(counts @ scores, np.outer(rows, singular_values)),
        singular_values**2,
        spread,
        ratio(rows, rows[active].sum() or rows.sum()),
    )


def elbow(eigenvalues: Array) -> int:
    """The number of the eigenvalue farthest below the chord from the first to the last."""
    if len(eigenvalues) < 3:
        return len(eigenvalues)
    return int(np.argmax(np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues)) - eigenvalues)) + 1


def level_index(columns: Sequence[Column]) -> pd.MultiIndex:
    names = np.repeat(np.array([column.name for column in columns], dtype=object), [column.width for column in columns])
    labels = np.array([label for column in columns for label in column.labels], dtype=object)
    return pd.MultiIndex.from_arrays([names, labels], names=["column", "level"])


def _decompose(counts: Counts, row_masses: Array, column_masses: Array, most: int | None) -> tuple[Array, Array, Array]:
    """The singular vectors and values of the standardised residuals."""
    side = min(counts.shape)
    if side < 2:
        return np.zeros((counts.shape[0], 0)), np.zeros(0), np.zeros((counts.shape[1], 0))
    if side > DENSE_SIDE:
        n_axes = min(most or SPARSE_AXES, SPARSE_AXES)
        return _leading_axes(counts, np.sqrt(row_masses), np.sqrt(column_masses), n_axes)
    import prince  # takes seconds to load

    checkpoint()
    frame = pd.DataFrame(counts if isinstance(counts, np.ndarray) else counts.toarray())
    svd = prince.CA(n_components=side - 1, engine="scipy", check_input=False).fit(frame).svd_
    return svd.U, svd.s, svd.V.T


def _leading_axes(counts: Counts, row_roots: Array, column_roots: Array, n_axes: int) -> tuple[Array, Array, Array]:
    """By Lanczos' method on the shorter side. The residuals are never formed, since they are not sparse."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    side = len(row_roots)
    if side > len(column_roots):
        return _leading_axes(counts.T, column_roots, row_roots, n_axes)[::-1]
    scaled = sparse.diags_array(1 / row_roots / counts.sum()) @ counts @ sparse.diags_array(1 / column_roots)
    turned = scaled.T

    def across(vector: Array) -> Array:
        checkpoint()
        # Not `@`: NumPy and SciPy each have a pool of BLAS threads, and taking turns between them is ten times slower.
        return turned @ vector - column_roots * (row_roots * vector).sum()

    squared = LinearOperator((side, side), lambda vector: scaled @ across(vector), dtype=float)
    left = eigsh(squared, n_axes, v0=np.cos(np.arange(side)), tol=1e-8)[1]
    right = np.column_stack([across(vector) for vector in left.T])
    values = np.linalg.norm(right, axis=0)
    order = np.argsort(-values)
    return left[:, order], values[order], ratio(right, values)[:, order]
