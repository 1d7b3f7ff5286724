"""What the Data page and the column rail say about each column."""

from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.binning.scores import SCORES, chance_levels, score_names
from granviz.progress import Progress
from granviz.recipe.granules import granule_stats
from granviz.resolution.axis import Axis
from granviz.service.session import Session
from granviz.table.column import Column, case_variants
from granviz.table.options import row_list

SKETCH_BARS = 24


@dataclass(frozen=True)
class Profile:
    n_distinct: int
    missing: float
    bars: list[float]
    example: str
    doubt: str = ""  # about levels that differ only in case


def profile(session: Session, name: str) -> Profile:
    def compute() -> Profile:
        column = session.table.column(name)
        rows = session.table.level_rows(column)
        present, missing = rows[: len(column.values)], float(rows[len(column.values) :].sum())
        if not len(present):
            return Profile(0, missing, [], "")
        if column.reading.is_numeric:
            edges = Axis.over(session.tally(name), "linear").bar_edges(SKETCH_BARS)
            bars = np.add.reduceat(np.r_[present, 0], bounds := np.searchsorted(column.values, edges[:-1]))
            bars = bars * (np.diff(bounds, append=len(present)) > 0)
            return Profile(
                len(present), missing, bars.tolist(), f"{column.label(0)} to {column.label(len(present) - 1)}"
            )
        order = np.arange(len(present)) if column.reading.has_order else np.argsort(-present, kind="stable")
        return Profile(
            len(present),
            missing,
            present[order[:SKETCH_BARS]].tolist(),
            ", ".join(map(column.label, order[:4])),
            _case_doubt(column, rows),
        )

    return session.cached(("profile", name), [], compute)


def _case_doubt(column: Column, rows: Array) -> str:
    if not (variants := case_variants(column, rows)):
        return ""
    odd, usual = next(iter(variants.items()))
    places = row_list((np.flatnonzero(column.codes == column.labels.index(odd)) + 1).tolist())
    more = f" So do {len(variants) - 1:,} more." * (len(variants) > 1)
    return f"In “{column.name}”, “{odd}” ({places}) differs from “{usual}” only in how it is typed.{more}"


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
    sizes = {name: session.n_values(name) for name in names[: 3 if numeric else 8]}
    if numeric and (fine := [name for name, size in sizes.items() if size > 10]):
        return fine[0]
    return (
        max(sizes, key=lambda name: min(sizes[name], 60))
        if sizes
        else next(iter(session.inputs or session.names), None)
    )


def suggested_target(session: Session) -> str | None:
    """By custom the last column, if it could be one."""
    name = session.names[-1] if len(session.names) > 1 else None
    return name if name and (session.table.reading(name).kind == "number" or 1 < session.n_values(name) <= 20) else None
