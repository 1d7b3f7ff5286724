"""What the Data page and the column rail say about each column."""

from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.binning.scores import SCORES, chance_levels, score_names
from granviz.progress import Progress
from granviz.recipe.granules import granule_stats
from granviz.resolution.axis import Axis
from granviz.service.session import Session
from granviz.table.column import Column
from granviz.table.doubts import Doubt, doubt_about
from granviz.table.scale import scale_of
from granviz.table.target_defaults import FEW_VALUES

SKETCH_BARS = 24


@dataclass(frozen=True)
class Profile:
    n_distinct: int
    missing: float
    bars: list[float]
    example: str


def profile(session: Session, name: str) -> Profile:
    def compute() -> Profile:
        column = session.table.column(name)
        rows = session.table.level_rows(column)
        present, missing = rows[: len(column.values)], float(rows[len(column.values) :].sum())
        if not len(present):
            return Profile(0, missing, [], "")
        if column.reading.is_numeric:
            return Profile(len(present), missing, *_line_sketch(session, column, present))
        order = np.arange(len(present)) if column.reading.has_order else np.argsort(-present, kind="stable")
        return Profile(
            len(present),
            missing,
            present[order[:SKETCH_BARS]].tolist(),
            ", ".join(map(column.label, order[:4])),
        )

    return session.cached(("profile", name, session.special_values(name)), [], compute)


def _line_sketch(session: Session, column: Column, rows: Array) -> tuple[list[float], str]:
    """The bars and the range of the ordinary values, and then the special ones."""
    special, text = session.special_values(column.name), scale_of(column.reading).text
    ordinary = ~np.isin(column.values, special)
    values, apart = column.values[ordinary], [f"apart: {', '.join(map(text, special))}"] if special else []
    if not len(values):
        return [], apart[0]
    edges = Axis.over(session.tally(column.name).setting_aside(special), "linear").bar_edges(SKETCH_BARS)
    bars = np.add.reduceat(np.r_[rows[ordinary], 0], bounds := np.searchsorted(values, edges[:-1]))
    bars = bars * (np.diff(bounds, append=len(values)) > 0)
    return bars.tolist(), "; ".join([f"{text(values[0])} to {text(values[-1])}", *apart])


def doubt(session: Session, name: str) -> Doubt | None:
    """Unless the user has answered it."""
    source = session.state.source
    found = session.cached(("doubt", name), [], lambda: doubt_about(session.table, name))
    return None if found is None or found.is_answered(source.options, source.kinds) else found


def stats_of(session: Session, name: str) -> Array:
    """The statistics of each of the column's granules."""

    def compute() -> Array:
        return granule_stats(session.entry(name).partition, session.table.column(name), session.tally(name))

    return session.kept(session.key(("stats",), [name], target=True), compute)


@dataclass(frozen=True)
class Strength:
    """A column's leading score, and what its granules would score by chance."""

    n_granules: int
    score: float
    chance: float | None

    @property
    def excess(self) -> float:
        return self.score - (self.chance or 0)


def strength(session: Session, name: str) -> Strength:
    def compute() -> Strength:
        stats, outcome = stats_of(session, name), session.outcome_for(name)
        lead = score_names(outcome)[0]
        chance = chance_levels(stats, outcome, [lead]).get(lead)
        return Strength(len(session.entry(name).partition), float(SCORES[lead].compute(stats, outcome)), chance)

    return session.cached(("strength",), [name], compute, target=True)


def strengths(session: Session, progress: Progress) -> dict[str, Strength]:
    found = {}
    for done, name in enumerate(session.names):
        progress(done / len(session.names))
        found[name] = strength(session, name)
        session.granules(name)  # while the column is encoded: the other pages need only these
    return found


def first_interesting(session: Session, *, numeric: bool) -> str | None:
    """A column for a page to open on, chosen without encoding more than a few."""
    names = [name for name in session.inputs or session.names if session.table.reading(name).is_numeric == numeric]
    names = names[: 3 if numeric else 8]
    if numeric and (fine := next((name for name in names if session.n_values(name) > FEW_VALUES), None)):
        return fine
    any_column = next(iter(session.inputs or session.names), None)
    return max(names, key=lambda name: min(session.n_values(name), 60), default=any_column)


def suggested_target(session: Session) -> str | None:
    """By custom the last column, if it could be one."""
    name = session.names[-1] if len(session.names) > 1 else None
    return name if name and (session.table.reading(name).kind == "number" or 1 < session.n_values(name) <= 20) else None
