"""One column at several resolutions."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.binning.fitting import fitted_entry, ordinary_tally
from granviz.binning.held_out import density_bits, held_out_scores
from granviz.binning.problem import Request
from granviz.binning.scores import SCORES, fit_score
from granviz.binning.solving import Fit
from granviz.errors import GranvizError
from granviz.progress import Progress
from granviz.recipe.cuts import Cuts
from granviz.recipe.entry import Entry
from granviz.recipe.granules import Partition, granule_of_code, granule_stats
from granviz.service.session import Session
from granviz.study.cut_line import CutLine, line_of
from granviz.study.refitting import usable_methods

RECIPE, PINNED = "recipe", "pinned"
MOST_BINS = 64
LADDER = range(1, 25)


@dataclass(frozen=True, eq=False)
class Rung:
    """A partition that `spec` names: "recipe", "pinned:26,35", or a method and its bins, as in "tree:5" or "modl:"."""

    spec: str
    entry: Entry
    request: Request | None
    stats: Array
    line: CutLine | None

    @property
    def method(self) -> str:
        return self.spec.partition(":")[0]


def rung(session: Session, name: str, spec: str) -> Rung | None:
    """None for a spec that does not fit this column."""
    method, _, detail = spec.partition(":")
    column, tally, working, request = session.table.column(name), session.tally(name), session.entry(name), None
    entry = working if spec == RECIPE else None
    with suppress(ValueError):
        if method == PINNED and (line := line_of(session, name)):
            entry = Entry(line.with_edges([float(edge) for edge in detail.split(",") if edge]))
        elif method in usable_methods(session, name):
            request = Request(method, min(int(detail), MOST_BINS) if detail else None)
            entry = session.cached(
                ("rung", spec), [name], lambda: fitted_entry(column, tally, request, working.partition), target=True
            )
    if entry is None:
        return None
    return Rung(
        spec, entry, request, granule_stats(entry.partition, column, tally), line_of(session, name, entry.partition)
    )


def score_title(session: Session, name: str) -> str:
    outcome = session.outcome_for(name)
    return "Density fit, bits" if _by_density(session, name) else SCORES[fit_score(outcome)].title


def scores(session: Session, name: str, rungs: list[Rung], progress: Progress) -> list[tuple[float, float | None]]:
    """Each one's score on all rows, and on held-out rows. A category with no target has no held-out score."""
    outcome, tally = session.outcome_for(name), ordinary_tally(session.tally(name), session.entry(name).partition)
    if _by_density(session, name):
        fitted = [density_bits(tally, _fixed(session, name, found).points) for found in rungs]
    else:
        fitted = [float(SCORES[fit_score(outcome)].compute(found.stats, outcome)) for found in rungs]
        if outcome.target is None:
            return [(score, None) for score in fitted]
    held = held_out_scores(tally, [found.request or _fixed(session, name, found) for found in rungs], progress)
    return list(zip(fitted, held.tolist(), strict=True))


def ladder(session: Session, name: str, method: str, progress: Progress) -> dict[int, tuple[float, float | None]]:
    """The scores by the number of bins asked for."""
    most = max(len(session.tally(name).occupied()), 1)
    rungs = {}
    for bins in LADDER[:most]:
        progress(0.2 * bins / len(LADDER))
        if found := rung(session, name, f"{method}:{bins}"):
            rungs[bins] = found
    if not rungs:
        raise GranvizError("That method does not suit this column.")
    return dict(
        zip(rungs, scores(session, name, list(rungs.values()), lambda share: progress(0.2 + 0.8 * share)), strict=True)
    )


def overlap(session: Session, name: str, first: Partition, second: Partition) -> Array:
    """The rows in each granule of the first partition and each of the second."""
    column, width = session.table.column(name), len(second.labels)
    cells = granule_of_code(first, column).astype(np.int64) * width + granule_of_code(second, column)
    return np.bincount(cells, session.tally(name).stats[0], len(first.labels) * width).reshape(-1, width)


def _by_density(session: Session, name: str) -> bool:
    return session.outcome_for(name).target is None and session.table.reading(name).is_numeric


def _fixed(session: Session, name: str, found: Rung) -> Fit:
    if isinstance(found.entry.partition, Cuts):
        return Fit(found.entry.partition.edges)
    groups = granule_of_code(found.entry.partition, session.table.column(name))[:-1]
    order = np.argsort(groups, kind="stable")
    return Fit(tuple((np.flatnonzero(np.diff(groups[order])) + 1.0).tolist()), order)
