"""Cutting two or three columns together, which keeps the interactions that cutting each alone erases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from granviz.arrays import Array, code_type
from granviz.binning.fitting import blank_partition, outcome_for, tally_of
from granviz.binning.grids import inner, quantile_bounds, refine
from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.recipe.cuts import Cuts
from granviz.recipe.entry import Entry, Origin
from granviz.recipe.granules import Partition
from granviz.recipe.groups import Groups
from granviz.recipe.recipe import Recipe
from granviz.resolution.grid_search import Side, best_bins, best_grid, pooled, saving
from granviz.table.column import Column
from granviz.table.counting import count_codes, pack
from granviz.table.outcome import Outcome, Target, name_of
from granviz.table.scale import scale_of
from granviz.table.table import Data, Table, as_table
from granviz.table.tally import Tally

METHOD = "joint"
FINE_BINS = 32
MOST_LEVELS = 64
MOST_ROUNDS = 3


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
    def part(self) -> tuple[Array, int]:
        """Each row's cell, and how many cells there are."""
        width = self.side.n_cells + self.side.has_missing
        return np.append(self.of_value, width - 1).astype(code_type(width)).take(self.column.codes), width

    @property
    def bounds(self) -> Array:
        return np.flatnonzero(self.of_value[1:] != self.of_value[:-1]) + 1

    def cut_at(self, bounds: Array) -> "Cells":
        sizes = np.diff(np.r_[0, bounds, len(self.tally)].astype(int))
        return replace(self, of_value=np.repeat(np.arange(len(sizes), dtype=code_type(len(sizes))), sizes))

    def joined(self, bins: Array) -> "Cells":
        return replace(self, of_value=bins.astype(code_type(len(bins))).take(self.of_value))

    def partition(self) -> Partition:
        blank, tally = blank_partition(self.column), self.tally
        present = np.flatnonzero(tally.rows)
        cells = self.of_value[present]
        if isinstance(blank, Cuts):
            values, scale = tally.values[present], scale_of(tally.reading)
            gaps = [(values[at], values[at + 1]) for at in np.flatnonzero(cells[1:] != cells[:-1])]
            return blank.with_edges(
                above if np.isinf(below) else scale.cut_in_gap(below, above)
                for below, above in gaps
                if np.isfinite(above)
            )
        return Groups(tuple(tuple(self.column.values[present[cells == cell]]) for cell in np.unique(cells)))


@dataclass(frozen=True, eq=False)
class Counter:
    """Counts cells against the target's classes, leaving out the rows that have no target."""

    table: Table
    outcome: Outcome

    @cached_property
    def _classes(self) -> list[tuple[Array, int]]:
        outcome = self.outcome
        return (
            []
            if outcome.column is None
            else [(outcome.class_of_code.take(outcome.column.codes), len(outcome.labels) + 1)]
        )

    def count(self, columns: Sequence[Cells]) -> Array:
        parts = [*self._classes, *(cells.part for cells in columns)]
        counts = count_codes(*pack(parts, len(self.table)), self.table.weights).reshape([width for _, width in parts])
        return counts[1:].astype(float) if self._classes else counts[np.newaxis].astype(float)


@dataclass(frozen=True, eq=False)
class Grid:
    """Columns in their bins, the counts on them, and the nats that they save."""

    columns: list[Cells]
    counts: Array
    saving: float

    def recipe(self, target: Target | None) -> Recipe:
        origin = Origin(METHOD, target=name_of(target))
        return Recipe(
            {cells.column.name: Entry(cells.partition(), cells.column.reading, origin) for cells in self.columns},
            target,
        )


def coarse_grid(fine: Sequence[Cells], counts: Array) -> Grid:
    """The best grid whose cuts lie on those of the fine cells."""
    sides = [cells.side for cells in fine]
    grid = best_grid(counts, sides)
    counts = pooled(counts, grid)
    return Grid([cells.joined(bins) for cells, bins in zip(fine, grid, strict=True)], counts, saving(counts, sides))


def sharpened(grid: Grid, fine: Sequence[Cells], counter: Counter) -> Grid:
    """With each cut moved onto the true values. Bins are counted afresh, so a sliver left by the fine cells goes."""
    sides, columns = [cells.side for cells in fine], list(grid.columns)
    for _ in range(MOST_ROUNDS):
        for axis, cells in enumerate(fine):
            others = [other for index, other in enumerate(columns) if index != axis]

            def bins_of(candidate: Cells, others: list[Cells] = others) -> Array:
                counts = counter.count([*others, candidate])
                return best_bins(counts.reshape(len(counts), -1, counts.shape[-1]), candidate.side)

            def solve(bounds: Array, cells: Cells = cells) -> Array:
                return bounds[np.flatnonzero(np.diff(bins_of(cells.cut_at(bounds))[: len(bounds) + 1]))]

            if cells.side.has_order and len(cells.tally):
                candidates = inner(cells.tally, cells.bounds, columns[axis].bounds)
                columns[axis] = cells.cut_at(refine(solve, candidates, cells.tally, np.zeros(0, int)))
            else:
                columns[axis] = cells.joined(bins_of(cells))
        counts = counter.count(columns)
        if (found := saving(counts, sides)) <= grid.saving + 1e-6:
            break
        grid = Grid(list(columns), counts, found)
    return grid


def joint_grid(table: Table, columns: Sequence[str], outcome: Outcome) -> Grid:
    names = list(dict.fromkeys([columns] if isinstance(columns, str) else map(str, columns)))
    if len(names) not in (2, 3):
        raise GranvizError("Joint cutting takes two or three different columns.")
    if outcome.target is not None and outcome.target.column in names:
        raise GranvizError(f"“{outcome.target.column}” is the target. Cut other columns against it.")
    require_variety(table, outcome)
    fine, counter = [Cells.fine(table, name) for name in names], Counter(table, outcome)
    return sharpened(coarse_grid(fine, counter.count(fine)), fine, counter)


def require_variety(table: Table, outcome: Outcome) -> None:
    if not table.total:
        raise GranvizError("The table has no rows. Give it at least one.")
    if outcome.target is not None and len(outcome.labels) < 2:
        raise GranvizError(
            f"The target “{outcome.target.column}” is constant, so nothing can explain it. Choose another."
        )


def joint_cut(data: Data, columns: Sequence[str], target: Target | str | None = None) -> Recipe:
    """A learned recipe for two or three columns, cut together by the MODL criterion.

    With no target, it is the grid on which the columns depend most on each other. A column that adds nothing beyond
    chance gets one bin.
    """
    table = as_table(data)
    outcome = outcome_for(table, target)
    return joint_grid(table, columns, outcome).recipe(outcome.target).learn(table)
