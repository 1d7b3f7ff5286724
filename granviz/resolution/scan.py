"""Searching every column and every pair, each at the grain that suits it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from granviz.arrays import Array
from granviz.binning.fitting import fitted_entry
from granviz.binning.problem import Request
from granviz.progress import Progress, publish, unwatched
from granviz.recipe.granules import granule_stats
from granviz.recipe.recipe import Recipe
from granviz.resolution.cells import CellColumn, CellCounter
from granviz.resolution.findings import Finding, Findings
from granviz.resolution.grid_search import Side, best_bins, pooled, saving
from granviz.resolution.interaction import interaction_nats, may_interact, reverses
from granviz.resolution.joint import JointGrid, coarse_grid, require_variety, sharpened
from granviz.study.adapting import study_of
from granviz.study.memo import memoized
from granviz.study.study import Study
from granviz.table.outcome import Target
from granviz.table.table import Data
from granviz.threads import each

MARGIN_NATS = 3  # beyond the cost of naming one of all the columns and pairs that were tried
NEAR_MISS_NATS = 20  # what cuts on the true values may yet gain
LEAST_ADDED_SHARE = 0.02
TURNING_SHARE = 0.05  # below this, a reversal is a detail of a large table
MOST_FINDINGS = 200
SHARPENED_ROWS = 4_000_000  # rows times pairs that are cut again on the true values
MOST_SHARPENED = 30
EVEN_BINS = (2, 4, 8, 16, 32)


def scan(
    data: Data,
    target: Target | str | None = None,
    columns: Sequence[str] | None = None,
    *,
    recipe: Recipe | None = None,
    progress: Progress = unwatched,
) -> Findings:
    """A list of the columns and pairs of `data` that tell about `target`, best first.

    With no target, it lists the pairs that depend on each other. A finding must pay for its own cuts and for the
    number of columns and pairs tried, so noise seldom gives any.

    `columns` are those to try, by default all but identifiers. `recipe` gives their special values, and the target if
    none is named. `progress` is called with the share that is done.
    """
    study = study_of(data, target, recipe)
    findings = _scan_columns(study, study.inputs if columns is None else columns, progress)
    for finding in findings:
        finding.learn_when_asked(study.table)
    return findings


@memoized
def findings_of(study: Study, progress: Progress = unwatched) -> Findings:
    """The scan of all the study's inputs. The findings so far are published whenever there is a new one."""
    return _scan_columns(study, study.inputs, progress)


def _scan_columns(study: Study, names: Sequence[str], progress: Progress) -> Findings:
    n_rows = len(study.table)
    require_variety(study.table, study.outcome)
    names = [name for name in dict.fromkeys(map(str, names)) if name != study.target_name]
    search = _Scan(study, math.log(max(len(names) * (len(names) + 1) / 2, 1)) + MARGIN_NATS)
    for done, _ in enumerate(each(search.add_column, names, n_rows)):
        progress(0.3 * done / len(names))
    varied = [name for name in names if search.fine[name].part[1] > 1]
    varied.sort(key=lambda name: -search.alone.get(name, 0))  # the likeliest pairs first
    place = {name: index for index, name in enumerate(names)}
    # Not a list: thousands of columns make millions of pairs, and listing them could not be stopped.
    pairs = (tuple(sorted(pair, key=place.__getitem__)) for pair in combinations(varied, 2))
    for done, (pair, counts) in enumerate(each(search.count, pairs, n_rows)):
        progress(0.3 + 0.6 * done / math.comb(len(varied), 2))
        search.add_pair(pair, counts)
    best = sorted(search.near, key=lambda pair: -search.near[pair][0])[: max(SHARPENED_ROWS // n_rows, 2)]
    best = best[:MOST_SHARPENED]
    for done, pair in enumerate(best):
        progress(0.9 + 0.1 * done / len(best))
        search.sharpen(pair)
    return Findings(search.ranked()[:MOST_FINDINGS], len(names), study.target_name)


class _Scan:
    def __init__(self, study: Study, bar: float) -> None:
        self._study, self._bar = study, bar
        self._counter = CellCounter(study.table, study.outcome)
        self._findings: dict[tuple[str, ...], Finding] = {}
        self.fine: dict[str, CellColumn] = {}
        self.alone: dict[str, float] = {}  # each column's saving on its fine cells, the ones that pairs are found on
        self.near: dict[tuple[str, ...], tuple[float, JointGrid, Array]] = {}

    def ranked(self) -> list[Finding]:
        return sorted(self._findings.copy().values(), key=lambda finding: (-finding.rank, finding.columns))

    def add_column(self, name: str) -> None:
        outcome = self._counter.outcome
        cells = self.fine[name] = CellColumn.fine(self._study, name)
        if cells.part[1] < 2 or outcome.target is None:
            return
        counts, side = self._counter.count([cells]), cells.side
        self.alone[name] = saving(pooled(counts, [best_bins(counts[:, np.newaxis], side)]), [side])
        tally = self._study.tally(name)
        entry = fitted_entry(cells.column, tally, Request("modl"), cells.blank)
        stats = granule_stats(entry.partition, cells.column, tally)
        binned = outcome.classes(stats)[:, : len(entry.partition) + side.n_aside]
        nats = saving(binned, [replace(side, n_cells=int(np.count_nonzero(tally.rows)))])
        if nats > self._bar:
            recipe, visible = Recipe({name: entry}, outcome.target), _visible(counts, [side])
            self._add(Finding((name,), recipe, binned, outcome.labels, outcome.event, nats, nats, visible))

    def count(self, pair: tuple[str, ...]) -> tuple[tuple[str, ...], Array]:
        return pair, self._counter.count([self.fine[name] for name in pair])

    def add_pair(self, pair: tuple[str, ...], counts: Array) -> None:
        if may_interact(counts):
            self._judge(pair, coarse_grid([self.fine[name] for name in pair], counts), counts)

    def sharpen(self, pair: tuple[str, ...]) -> None:
        _, grid, counts = self.near[pair]
        self._findings.pop(pair, None)
        self._judge(pair, sharpened(grid, [self.fine[name] for name in pair], self._counter), counts)

    def _judge(self, pair: tuple[str, ...], grid: JointGrid, counts: Array) -> None:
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
        ranked = self.ranked()
        for weak in ranked[MOST_FINDINGS + MOST_SHARPENED :]:  # it stays out even if sharpening drops others
            self._findings.pop(weak.columns, None)
        publish(ranked[:MOST_FINDINGS])


def _visible(counts: Array, sides: list[Side]) -> tuple[int, ...] | None:
    """The numbers of equal-frequency bins at which a pattern shows; None when there is nothing to cut."""
    if not any(side.has_order and side.n_cells > 2 for side in sides):
        return None
    return tuple(
        k
        for k in EVEN_BINS
        if saving(pooled(counts, [side.even(k) for side in sides]), sides, searched=False) > MARGIN_NATS
    )
