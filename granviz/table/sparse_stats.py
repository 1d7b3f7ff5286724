"""The statistics of many classes at many positions, of which nearly all are zero.

Both types are indexed as the arrays that they stand for, by lines and then by positions. They fill in only the part
that is asked for, so memory follows the rows as long as nobody asks for every line at every position.
"""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from granviz.arrays import Array, prefix_sums

MOST_DENSE_LINES = 16
MOST_DENSE_CELLS = 1 << 22


def are_too_many(n_lines: int, width: int) -> bool:
    """Whether an array of this shape would be out of proportion to the rows that it counts."""
    return n_lines > MOST_DENSE_LINES and n_lines * width > MOST_DENSE_CELLS


def gathered(lines: Array, positions: Array, amounts: Array, shape: tuple[int, int]) -> Array:
    """The sums of the amounts by line and position: an array if that is small, and else `SparseStats`."""
    from scipy.sparse import coo_array

    cells = coo_array((amounts, (lines, positions)), shape)
    return cast(Array, SparseStats(cells.tocsr())) if are_too_many(*shape) else cells.toarray()


class SparseStats:
    def __init__(self, matrix: Any) -> None:
        self._matrix = matrix
        self.shape, self.dtype = matrix.shape, matrix.dtype
        self._rows = self._line(0)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self._matrix.toarray()

    def __getitem__(self, key: Any) -> Array:
        lines, positions = key if isinstance(key, tuple) else (key, slice(None))
        if isinstance(lines, slice):
            return self._matrix[:, positions][lines].toarray()
        return (self._rows if lines == 0 else self._line(lines))[positions]

    def nonzero_cells(self, lines: slice) -> tuple[Array, Array]:
        """The position and the amount of each."""
        part = self._matrix[lines]
        return part.indices, part.data

    def moved(self, positions: Array, width: int) -> Array:
        """With position `i` added into `positions[i]`, or left out if that is past the `width`."""
        cells = self._matrix.tocoo()
        moved = positions[cells.col]
        kept = moved < width
        return gathered(cells.row[kept], moved[kept], cells.data[kept], (len(self), width))

    def running_totals(self, n_positions: int) -> Array:
        """What `prefix_sums` gives for the first positions."""
        lines = [self._cells(line) for line in range(len(self))]
        totals = [(positions, prefix_sums(amounts)) for positions, amounts in lines]
        return cast(Array, RunningTotals(totals, prefix_sums(self._rows[:n_positions])))

    def _cells(self, line: int) -> tuple[Array, Array]:
        start, end = self._matrix.indptr[line : line + 2]
        return self._matrix.indices[start:end], self._matrix.data[start:end]

    def _line(self, line: int) -> Array:
        positions, amounts = self._cells(line % len(self))
        filled = np.zeros(self.shape[1], self.dtype)
        filled[positions] = amounts
        return filled


@dataclass(frozen=True, eq=False)
class RunningTotals:
    """For each line, the positions at which it grows and its total before each. `rows` is the first line, in full."""

    lines: list[tuple[Array, Array]]
    rows: Array

    def __getitem__(self, key: Any) -> Array:
        lines, bounds = key if isinstance(key, tuple) else (key, slice(None))
        if lines == 0:
            return self.rows[bounds]
        bounds = np.arange(len(self.rows))[bounds] if isinstance(bounds, slice) else np.mod(bounds, len(self.rows))
        if isinstance(lines, slice):
            return np.array([_total_below(bounds, *line) for line in self.lines[lines]])
        return _total_below(bounds, *self.lines[lines])


def _total_below(bounds: Array, positions: Array, totals: Array) -> Array:
    # Searching for a wider type would convert all of the positions.
    return totals[positions.searchsorted(bounds.astype(positions.dtype))]
