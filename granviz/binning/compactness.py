"""How tightly the bins of a number hold their values, whatever the target."""

from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array, ratio
from granviz.measures.variance import squared_error
from granviz.table.tally import Tally


@dataclass(frozen=True, eq=False)
class Compactness:
    """Built once for a tally. The leading axes of `bounds` may hold alternatives.

    A figure that a double cannot hold is not finite.
    """

    values: Array
    moments: Array

    @classmethod
    def of(cls, tally: Tally) -> "Compactness":
        tally = tally.occupied().finite()
        # Filled in place: with a million values, each copy costs as much as the sums.
        moments = np.zeros((3, len(tally) + 1))
        rows, sums, squares = moments[:, 1:]
        with np.errstate(over="ignore", invalid="ignore"):
            rows[:] = tally.rows
            np.subtract(tally.values, tally.values[len(tally) // 2] if len(tally) else 0, out=squares)
            np.multiply(rows, squares, out=sums)
            squares *= sums
            return cls(tally.values, np.cumsum(moments, axis=1, out=moments))

    def inertia(self, points: Array) -> Array:
        """The sum of squared distances to the bins' means."""
        with np.errstate(over="ignore", invalid="ignore"):
            return squared_error(*np.diff(self.moments[:, self._edges(points)])).sum(axis=-1)

    def dunn(self, points: Array) -> Array:
        """The narrowest gap between bins, over the widest bin; NaN where either is undefined."""
        edges = self._edges(points)
        if not len(self.values):
            return np.full(edges.shape[:-1], np.nan)
        after = self.values[np.minimum(edges, len(self.values) - 1)] / 2  # halves, whose difference cannot overflow
        before = self.values[np.maximum(edges - 1, 0)] / 2
        gap = np.where((edges > 0) & (edges < len(self.values)), after - before, np.inf).min(axis=-1)
        widest = np.where(np.diff(edges) > 0, before[..., 1:] - after[..., :-1], 0).max(axis=-1)
        with np.errstate(over="ignore"):
            return np.where(np.isfinite(gap), ratio(gap, widest, np.nan), np.nan)

    def _edges(self, points: Array) -> Array:
        ends = [(0, 0)] * (points.ndim - 1) + [(1, 1)]
        return np.pad(np.searchsorted(self.values, points), ends, constant_values=(0, len(self.values)))
