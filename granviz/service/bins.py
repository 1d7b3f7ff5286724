"""The numbers of the Bins page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from granviz.arrays import Array, ratio
from granviz.binning.compactness import Compactness
from granviz.binning.fitting import ordinary_tally, request_of
from granviz.binning.held_out import held_out_scores
from granviz.binning.problem import History
from granviz.binning.scores import SCORES, chance_levels, fit_score, score_names
from granviz.binning.solving import solve
from granviz.binning.summary import finest_information
from granviz.recipe.entry import Entry
from granviz.recipe.learned import learn
from granviz.recipe.recipe import Recipe
from granviz.resolution.axis import Axis
from granviz.service.columns import stats_of
from granviz.service.lines import Line, moving
from granviz.service.memory import record_digest
from granviz.service.session import Session
from granviz.table.outcome import Outcome

WITH_HISTORY = ("mdlp", "tree", "chimerge")
MOST_DRAGGED_CUTS = 59
SMOOTHED_POINTS = 500


def scores_of(
    session: Session, name: str, stats: Array, line: Line | None = None, edges: Array | None = None
) -> dict[str, Array]:
    """Every score that applies, the leading one first. `stats` and `edges` may hold alternatives."""
    outcome = session.outcome_for(name)
    scores = {score: SCORES[score].compute(stats, outcome) for score in score_names(outcome)}
    finest = session.cached(("finest", name), [], lambda: finest_information(session.tally(name)), target=True)
    scores["kept"] = np.minimum(ratio(scores.get("information", scores.get("entropy", 0)), finest, 1), 1)
    if line is not None and edges is not None and line.column.reading.kind == "number":
        compactness = session.kept(
            session.key(("compactness", name, line.cuts.special_values)), lambda: Compactness.of(line.tally)
        )
        scores |= {"inertia": compactness.inertia(edges), "dunn": compactness.dunn(edges)}
    return scores


@dataclass(frozen=True, eq=False)
class Sweep:
    """One cut at each stop that it can take: the edges, the statistics and the scores that each would give."""

    index: int
    edges: Array
    stats: Array
    scores: dict[str, Array]

    @property
    def stops(self) -> Array:
        return self.edges[:, self.index]

    @property
    def lead(self) -> Array:
        return next(iter(self.scores.values()))

    @property
    def best(self) -> int:
        return int(np.argmax(self.lead.round(12)))


def sweeps(session: Session, line: Line, axis: Axis) -> list[Sweep]:
    """For each cut on the axis; none when there are too many to drag."""
    shown = [index for index, edge in enumerate(line.edges) if axis.low <= edge <= axis.high]
    if len(shown) > MOST_DRAGGED_CUTS:
        return []
    stops, found = axis.stops(), []
    for index in shown:
        edges = moving(line.edges, index, stops)
        stats = line.stats_at(edges)
        found.append(Sweep(index, edges, stats, scores_of(session, line.column.name, stats, line, edges)))
    return found


def chances(session: Session, name: str) -> dict[str, float]:
    outcome = session.outcome_for(name)
    return session.cached(
        ("chances",), [name], lambda: chance_levels(stats_of(session, name), outcome, score_names(outcome)), target=True
    )


def was_searched(session: Session, name: str) -> bool:
    """Whether the partition owes something to a fit against the present target."""
    return session.target_name is not None and session.entry(name).origin.target == session.target_name


def held_out(session: Session, name: str) -> tuple[str, float, float] | None:
    """The score's name, and its value on all rows and on held-out rows. None when no method made the partition."""
    entry, outcome = session.entry(name), session.outcome_for(name)
    request = request_of(entry.origin)
    if request is None or outcome.target is None:
        return None

    def compute() -> float:
        return float(held_out_scores(ordinary_tally(session.tally(name), entry.partition), [request])[0])

    score = fit_score(outcome)
    held = session.cached(("held out", record_digest(request)), [name], compute, target=True)
    return score, float(SCORES[score].compute(stats_of(session, name), outcome)), held


def history(session: Session, line: Line) -> History | None:
    name = line.column.name
    request = request_of(session.entry(name).origin)
    if request is None or request.method not in WITH_HISTORY or not was_searched(session, name):
        return None
    return session.cached(
        ("history", record_digest(request)), [name], lambda: solve(line.tally, request).history, target=True
    )


def smoothed(session: Session, line: Line, output: str) -> tuple[Array, Array, float]:
    """Values at even shares of the rows, what the output replaces them by, and how far a value moves on average."""
    name, tally = line.column.name, line.tally.occupied().finite()
    learned = session.cached(
        ("learned",), [name], lambda: learn(line.partition, line.column, session.tally(name)), target=True
    )
    below = tally.cumulative[0]
    values = tally.values[
        np.searchsorted(below, (np.arange(SMOOTHED_POINTS) + 0.5) / SMOOTHED_POINTS * below[-1], side="right") - 1
    ]
    recipe = Recipe({name: Entry(line.partition, learned=learned)})
    replaced = recipe.apply(pd.DataFrame({name: values}), output)[name].to_numpy()
    return values, replaced, float(np.abs(replaced - values).mean())


def unlabelled_rows(stats: Array, outcome: Outcome) -> float:
    return 0 if outcome.target is None else max(float((stats[0] - outcome.labelled(stats)).sum().round(6)), 0)
