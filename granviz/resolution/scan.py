"""Searching every column and every pair, each at the grain that suits it."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from granviz.arrays import Array
from granviz.binning.fitting import explanatory_names, fitted_entry, outcome_for, tally_of
from granviz.binning.problem import Request
from granviz.progress import Progress, unwatched
from granviz.recipe.granules import granule_stats
from granviz.recipe.recipe import Recipe
from granviz.resolution.cells import Cells, Counter
from granviz.resolution.findings import Finding
from granviz.resolution.grid_search import Side, best_bins, pooled, saving
from granviz.resolution.interaction import interaction_nats, may_interact, reverses
from granviz.resolution.joint import Grid, coarse_grid, require_variety, sharpened
from granviz.table.outcome import Outcome, Target
from granviz.table.table import Data, Table, as_table
from granviz.threads import each

MARGIN_NATS = 3  # beyond the cost of naming one of all the columns and pairs that were tried
NEAR_MISS_NATS = 20  # what cuts on the true values may yet gain
LEAST_ADDED_SHARE = 0.02
TURNING_SHARE = 0.05  # below this, a reversal is a detail of a large table
MOST_FINDINGS = 200
SHARPENED_ROWS = 4_000_000  # rows times pairs that are cut again on the true values
EVEN_BINS = (2, 4, 8, 16, 32)


def scan(
    data: Data,
    target: Target | str | None = None,
    columns: Sequence[str] | None = None,
    *,
    progress: Progress = unwatched,
) -> list[Finding]:
    """The columns and the pairs that tell about the target, or with none the pairs that depend on each other; best
    first.

    A finding must pay for its own cuts and for the number of columns and pairs tried, so noise seldom gives any.
    """
    table = as_table(data)
    outcome = outcome_for(table, target)
    found = scan_columns(
        table, explanatory_names(table, outcome.target) if columns is None else columns, outcome, progress
    )
    for finding in found:
        finding.learn_when_asked(table)
    return found


def scan_columns(
    table: Table,
    names: Sequence[str],
    outcome: Outcome,
    progress: Progress,
    show: Callable[[list[Finding]], None] | None = None,
) -> list[Finding]:
    """`show` is given the findings so far, whenever there is a new one."""
    require_variety(table, outcome)
    names = [name for name in dict.fromkeys(map(str, names)) if outcome.target is None or name != outcome.target.column]
    search = _Scan(table, outcome, math.log(max(len(names) * (len(names) + 1) / 2, 1)) + MARGIN_NATS, show)
    for done, _ in enumerate(each(search.add_column, names, len(table))):
        progress(0.3 * done / len(names))
    varied = [name for name in names if search.fine[name].part[1] > 1]
    varied.sort(key=lambda name: -search.alone.get(name, 0))  # the likeliest pairs first
    place = {name: index for index, name in enumerate(names)}
    pairs = [tuple(sorted(pair, key=place.__getitem__)) for pair in combinations(varied, 2)]
    for done, (pair, counts) in enumerate(zip(pairs, each(search.count, pairs, len(table)), strict=True)):
        progress(0.3 + 0.6 * done / len(pairs))
        search.add_pair(pair, counts)
    best = sorted(search.near, key=lambda pair: -search.near[pair][0])[: max(SHARPENED_ROWS // len(table), 2)][:30]
    for done, pair in enumerate(best):
        progress(0.9 + 0.1 * done / len(best))
        search.sharpen(pair)
    return search.ranked()


class _Scan:
    def __init__(
        self, table: Table, outcome: Outcome, bar: float, show: Callable[[list[Finding]], None] | None
    ) -> None:
        self._counter, self._bar, self._show = Counter(table, outcome), bar, show
        self._findings: dict[tuple[str, ...], Finding] = {}
        self.fine: dict[str, Cells] = {}
        self.alone: dict[str, float] = {}  # each column's saving on its fine cells, the ones that pairs are found on
        self.near: dict[tuple[str, ...], tuple[float, Grid, Array]] = {}

    def ranked(self) -> list[Finding]:
        return sorted(self._findings.copy().values(), key=lambda finding: (-finding.rank, finding.columns))[
            :MOST_FINDINGS
        ]

    def add_column(self, name: str) -> None:
        table, outcome = self._counter.table, self._counter.outcome
        cells = self.fine[name] = Cells.fine(table, name)
        if cells.part[1] < 2 or outcome.target is None:
            return
        counts, side = self._counter.count([cells]), cells.side
        self.alone[name] = saving(pooled(counts, [best_bins(counts[:, np.newaxis], side)]), [side])
        tally = tally_of(table, name, outcome)
        entry = fitted_entry(cells.column, tally, Request("modl"))
        found = outcome.classes(granule_stats(entry.partition, cells.column, tally))
        n_bins = len(entry.partition)  # special values count with Missing, as they do in the search
        found = np.column_stack([found[:, :n_bins], found[:, n_bins:].sum(axis=1)])[:, : n_bins + side.has_missing]
        nats = saving(found, [Side(int(np.count_nonzero(tally.rows)), side.has_order, side.has_missing)])
        if nats > self._bar:
            self._add(
                Finding(
                    (name,),
                    Recipe({name: entry}, outcome.target),
                    found,
                    outcome.labels,
                    outcome.event,
                    nats,
                    nats,
                    _visible(counts, [side]),
                )
            )

    def count(self, pair: tuple[str, ...]) -> Array:
        return self._counter.count([self.fine[name] for name in pair])

    def add_pair(self, pair: tuple[str, ...], counts: Array) -> None:
        if may_interact(counts):
            self._judge(pair, coarse_grid([self.fine[name] for name in pair], counts), counts)

    def sharpen(self, pair: tuple[str, ...]) -> None:
        _, grid, counts = self.near[pair]
        self._findings.pop(pair, None)
        self._judge(pair, sharpened(grid, [self.fine[name] for name in pair], self._counter), counts)

    def _judge(self, pair: tuple[str, ...], grid: Grid, counts: Array) -> None:
        outcome, alone = self._counter.outcome, [self.alone.get(name, 0) for name in pair]
        if min(grid.counts.shape[1:]) < 2:
            return
        added = grid.saving if outcome.target is None else min(grid.saving - max(alone), interaction_nats(grid.counts))
        if added > self._bar - NEAR_MISS_NATS:
            self.near[pair] = (added, grid, counts)
            if len(self.near) > 2 * MOST_FINDINGS:
                del self.near[min(self.near, key=lambda other: self.near[other][0])]
        if added > max(self._bar, LEAST_ADDED_SHARE * grid.saving):
            joint_only = outcome.target is not None and max(alone) < max(self._bar, 0.1 * grid.saving)
            turned = (
                (outcome.is_number or len(outcome.labels) == 2)
                and added > TURNING_SHARE * grid.saving
                and reverses(grid.counts)
            )
            visible = _visible(counts, [self.fine[name].side for name in pair])
            self._add(
                Finding(
                    pair,
                    grid.recipe(outcome.target),
                    grid.counts,
                    outcome.labels,
                    outcome.event,
                    grid.saving,
                    added,
                    visible,
                    joint_only,
                    turned,
                )
            )

    def _add(self, finding: Finding) -> None:
        self._findings[finding.columns] = finding
        if self._show is not None:
            self._show(self.ranked())


def _visible(counts: Array, sides: list[Side]) -> tuple[int, ...] | None:
    """The numbers of equal-frequency bins at which a pattern shows; None when there is nothing to cut."""
    if not any(side.has_order and side.n_cells > 2 for side in sides):
        return None
    return tuple(
        k
        for k in EVEN_BINS
        if saving(pooled(counts, [side.even(k) for side in sides]), sides, searched=False) > MARGIN_NATS
    )
