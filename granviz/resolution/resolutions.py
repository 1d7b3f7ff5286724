"""One column at several resolutions.

A *spec* names one: "recipe"; a method and its bins, as in "tree:5" or "modl:"; or cuts and the column that they are
of, as in "pinned:26,35:age".
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.binning.fitting import fitted_entry, scored_tally
from granviz.binning.held_out import density_bits, held_out_scores
from granviz.binning.problem import Request
from granviz.binning.scores import SCORES, fit_score
from granviz.errors import GranvizError
from granviz.progress import Progress, unwatched
from granviz.recipe.entry import Entry
from granviz.recipe.granules import Partition, granule_of_code, granule_stats
from granviz.study.columns import as_fixed
from granviz.study.cut_line import require_line
from granviz.study.memo import memoized
from granviz.study.refitting import usable_methods
from granviz.study.study import Study
from granviz.table.outcome import Stat

RECIPE, PINNED = "recipe", "pinned"
MOST_ASKED_BINS = 64
CURVE_BINS = range(1, 25)


@dataclass(frozen=True, eq=False)
class Resolution:
    """`request` is None when no method can refit it. `stats` are those of each granule."""

    spec: str
    entry: Entry
    request: Request | None
    stats: Array

    @property
    def n_bins(self) -> int:
        return len(self.entry.partition)

    @property
    def smallest_rows(self) -> float:
        return float(self.stats[Stat.ROWS, : max(self.n_bins, 1)].min())


@dataclass(frozen=True, eq=False)
class ScoredResolution:
    """Its score on all rows, and on held-out rows. A category with no target has no held-out score."""

    resolution: Resolution
    score: float
    held_out: float | None


def method_of(spec: str) -> str:
    return spec.partition(":")[0]


def pinned_spec(study: Study, name: str) -> str:
    """Of the column's present cuts."""
    return f"{PINNED}:{','.join(map(repr, require_line(study, name).every_cut))}:{name}"


def is_for(study: Study, name: str, spec: str) -> bool:
    """Whether the spec's method suits the column, or its cuts are this column's."""
    if method_of(spec) == PINNED:
        return spec.split(":", 2)[2:] in ([], [name])
    return spec == RECIPE or method_of(spec) in usable_methods(study, name)


@memoized
def resolution_of(study: Study, name: str, spec: str) -> Resolution | None:
    """None for a spec that does not fit this column."""
    if not is_for(study, name, spec):
        return None
    method, detail, *_ = *spec.split(":"), ""
    column, tally, entry, request = study.table.column(name), study.tally(name), study.entry(name), None
    with suppress(ValueError):
        if method == PINNED:
            entry = Entry(require_line(study, name).with_every_cut([float(edge) for edge in detail.split(",") if edge]))
        elif method != RECIPE:
            request = Request(method, min(int(detail), MOST_ASKED_BINS) if detail else None)
            entry = fitted_entry(column, tally, request, entry.partition)
        return Resolution(spec, entry, request, granule_stats(entry.partition, column, tally))
    return None


@memoized
def scored_resolutions(
    study: Study, name: str, specs: Sequence[str], progress: Progress = unwatched
) -> list[ScoredResolution]:
    """Those of the specs that fit the column."""
    resolutions = []
    for done, spec in enumerate(specs):
        progress(0.2 * done / len(specs))
        if resolution := resolution_of(study, name, spec):
            resolutions.append(resolution)
    if not resolutions:
        raise GranvizError("None of these resolutions suits this column. Choose the column again.")
    outcome = study.outcome_for(name)
    tally = scored_tally(study.table.column(name), study.tally(name), study.entry(name).partition)
    if _by_density(study, name):
        scores = [density_bits(tally, as_fixed(study, name, own.entry.partition).points) for own in resolutions]
    else:
        scores = [float(SCORES[fit_score(outcome)].compute(own.stats, outcome)) for own in resolutions]
    held_out = [None] * len(resolutions)
    if outcome.target is not None or _by_density(study, name):
        ways = [own.request or as_fixed(study, name, own.entry.partition) for own in resolutions]
        held_out = held_out_scores(tally, ways, lambda share: progress(0.2 + 0.8 * share)).tolist()
    return list(map(ScoredResolution, resolutions, scores, held_out))


@memoized
def score_curve(study: Study, name: str, method: str, progress: Progress = unwatched) -> dict[int, ScoredResolution]:
    """By the number of bins asked for."""
    n_values = max(len(study.tally(name).occupied()), 1)
    asked = {f"{method}:{bins}": bins for bins in CURVE_BINS[:n_values]}
    curve = scored_resolutions(study, name, list(asked), progress=progress)
    return {asked[scored.resolution.spec]: scored for scored in curve}


def best_held_out(candidates: Sequence[ScoredResolution]) -> ScoredResolution | None:
    """The first of equals; None when they have no held-out scores."""
    held = [scored for scored in candidates if scored.held_out is not None]
    return max(held, key=lambda scored: round(scored.held_out or 0, 9), default=None)


def score_title(study: Study, name: str) -> str:
    return "Density fit, bits" if _by_density(study, name) else SCORES[fit_score(study.outcome_for(name))].title


def overlap(study: Study, name: str, first: Partition, second: Partition) -> Array:
    """The rows in each granule of the first partition and each of the second."""
    column, width = study.table.column(name), len(second.labels)
    cells = granule_of_code(first, column).astype(np.int64) * width + granule_of_code(second, column)
    return np.bincount(cells, study.tally(name).stats[Stat.ROWS], len(first.labels) * width).reshape(-1, width)


def _by_density(study: Study, name: str) -> bool:
    return study.outcome_for(name).target is None and study.table.reading(name).is_numeric
