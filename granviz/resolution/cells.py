"""Columns in cells, and counting the cells of several against the target."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from granviz.arrays import Array, code_type, looked_up
from granviz.binning.fitting import blank_partition, tally_of
from granviz.binning.grids import quantile_bounds
from granviz.lazy import cached_property
from granviz.recipe.cuts import Cuts
from granviz.recipe.granules import Partition
from granviz.recipe.groups import Groups
from granviz.resolution.grid_search import Side
from granviz.table.column import Column
from granviz.table.counting import Part, count_codes, pack
from granviz.table.outcome import Outcome
from granviz.table.ranks import sort_keys
from granviz.table.scale import scale_of
from granviz.table.special import without_special
from granviz.table.table import Table
from granviz.table.tally import Tally
from granviz.table.tally import tally as counted

FINE_BINS = 32
MOST_LEVELS = 64


@dataclass(frozen=True, eq=False)
class Cells:
    """A column in cells: the cell of each of its values, with Missing after them."""

    column: Column
    tally: Tally
    of_value: Array

    @classmethod
    def fine(cls, table: Table, name: str) -> "Cells":
        """Quantiles; or the commonest levels, with the others in one cell."""
        column, tally = table.column(name), tally_of(table, name, Outcome())
        if column.reading.special:  # off the scale, so the search sees them as missing
            column = without_special(column, column.reading.special)
            tally = counted(column, Outcome(), table.weights)
        if column.reading.has_order:
            return cls(column, tally, np.zeros(0)).cut_at(quantile_bounds(tally, FINE_BINS))
        ranks = np.empty(len(tally), dtype=int)
        ranks[np.argsort(-tally.rows, kind="stable")] = np.arange(len(tally))
        return cls(column, tally, np.minimum(ranks, max(min(MOST_LEVELS, int(np.count_nonzero(tally.rows))) - 1, 0)))

    @cached_property
    def side(self) -> Side:
        return Side(
            int(self.of_value.max()) + 1 if len(self.of_value) else 0,
            self.column.reading.has_order,
            bool(self.tally.aside.any()),
        )

    @cached_property
    def part(self) -> Part:
        """Each row's cell, and how many cells there are."""
        width = self.side.n_cells + self.side.has_missing
        of_code = np.full(len(self.of_value) + 1, width - 1, code_type(width))
        of_code[:-1] = self.of_value
        return looked_up(of_code, self.column.codes), width

    @cached_property
    def bounds(self) -> Array:
        return np.flatnonzero(self.of_value[1:] != self.of_value[:-1]) + 1

    def cut_at(self, bounds: Array) -> "Cells":
        sizes = np.diff(self.tally.edges(bounds))
        return replace(self, of_value=np.repeat(np.arange(len(sizes), dtype=code_type(len(sizes))), sizes))

    def joined(self, bins: Array) -> "Cells":
        return replace(self, of_value=looked_up(bins.astype(code_type(len(bins))), self.of_value))

    def partition(self) -> Partition:
        blank, tally = blank_partition(self.column), self.tally
        present = slice(None) if tally.rows.all() else np.flatnonzero(tally.rows)
        cells = self.of_value[present]
        if isinstance(blank, Cuts):
            values, scale = tally.values[present], scale_of(tally.reading)
            gaps = [(values[at], values[at + 1]) for at in np.flatnonzero(cells[1:] != cells[:-1])]
            return blank.with_edges(
                above if np.isinf(below) else scale.cut_in_gap(below, above)
                for below, above in gaps
                if np.isfinite(above)
            )
        levels = self.column.values[present]
        return Groups(tuple(tuple(levels[cells == cell]) for cell in np.unique(cells)))


@dataclass(frozen=True, eq=False)
class Counter:
    """Counts cells against the target's classes, leaving out the rows that have no target."""

    table: Table
    outcome: Outcome

    @cached_property
    def _classes(self) -> list[Part]:
        return [] if self.outcome.column is None else [self.outcome.class_of_rows()]

    def count(self, columns: Sequence[Cells]) -> Array:
        counts = count_codes(*pack(self.parts(columns), len(self.table)), self.table.weights)
        return self.by_class(counts, [cells.part[1] for cells in columns])

    def parts(self, columns: Sequence[Cells]) -> list[Part]:
        return [*self._classes, *(cells.part for cells in columns)]

    def by_class(self, counts: Array, shape: Sequence[int]) -> Array:
        """Counts of packed `parts`, with the classes on the first axis and this shape after it."""
        counts = counts.reshape(len(self.outcome.labels) + 1, *shape).astype(float)
        return counts[1:] if self._classes else counts


class Line:
    """The rows in the order of one column, so that the rows between two of its bounds are one slice."""

    def __init__(self, column: Column, weights: Array | None) -> None:
        self.order, self._codes = sort_keys(column.codes, column.width)
        self.weights = None if weights is None else weights.take(self.order)

    def rows_below(self, bounds: Array) -> Array:
        return self._codes.searchsorted(bounds)


class Sweep:
    """Counts the cells of fixed columns against ever new cells of a `Line`.

    It keeps the running counts at each bound that it has met, so finer bounds cost only the rows near them.
    """

    def __init__(self, counter: Counter, fixed: Sequence[Cells], line: Line) -> None:
        self._counter, self._line = counter, line
        keys, self._n_keys = pack(counter.parts(fixed), len(line.order))
        self._keys = keys.take(line.order)
        self._below, self._known = {0: np.zeros(self._n_keys)}, [0]

    def count(self, edges: Array) -> Array:
        """Classes × the fixed columns' cells × the cells between these edges."""
        below = np.column_stack([self._counts_below(row) for row in self._line.rows_below(edges).tolist()])
        counts = np.maximum(np.diff(below), 0)  # fractional weights may round to less than nothing
        return self._counter.by_class(counts, (-1, len(edges) - 1))

    def _counts_below(self, row: int) -> Array:
        if row not in self._below:
            start, weights = self._known[bisect_left(self._known, row) - 1], self._line.weights
            added = count_codes(self._keys[start:row], self._n_keys, None if weights is None else weights[start:row])
            self._below[row] = self._below[start] + added
            insort(self._known, row)
        return self._below[row]
