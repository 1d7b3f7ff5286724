"""The numbers of the Validate page."""

from contextlib import suppress

import numpy as np

from granviz.binning.fitting import outcome_for
from granviz.errors import GranvizError
from granviz.progress import Progress
from granviz.recipe.derived import with_derived
from granviz.recipe.outputs import entry_reading
from granviz.service.session import Session
from granviz.table.outcome import Outcome
from granviz.table.tally import tally
from granviz.validation.cross import Validation, cross_validate
from granviz.validation.drift import Drift, drift

Drifts = dict[str, Drift | str]  # a text says why a column cannot be compared


def validate(session: Session, progress: Progress) -> Validation:
    if session.state.target is None:
        raise GranvizError("Cross-validation needs a target. Choose one in the header.")
    session.grain(session.inputs, progress=lambda _: progress(0))
    return cross_validate(
        session.table, {name: session.entry(name) for name in session.inputs}, session.state.target, progress
    )


def drift_to_table(session: Session, other: Session, progress: Progress) -> Drifts:
    table, outcome = with_derived(other.table, session.state.derived), Outcome()
    with suppress(GranvizError):  # new rows often have no target yet
        outcome = outcome_for(table, session.state.target)
    found: Drifts = {}
    for done, name in enumerate(session.inputs):
        progress(done / len(session.inputs))
        entry = session.entry(name)
        try:
            column = table.column(name, entry_reading(table, name, entry))
            found[name] = drift(
                entry.partition,
                (session.table.column(name), column),
                (session.tally(name), tally(column, outcome, table.weights)),
            )
        except GranvizError as error:
            found[name] = str(error)
    return found


def drift_across(session: Session, by: str, start: float | str, progress: Progress) -> Drifts:
    """The second set is the rows from `start` on or, for levels, those of the level `start`."""
    table, split = session.table, session.table.column(by)
    later = np.append(split.values >= start if split.reading.is_numeric else split.values == start, False)[split.codes]
    weights = 1 if table.weights is None else table.weights
    sides = [weights * (~later & (split.codes < len(split.values))), weights * later]
    if not all(side.any() for side in sides):
        raise GranvizError("That leaves no rows on one side. Split at another value.")
    found: Drifts = {}
    for done, name in enumerate(name for name in session.inputs if name != by):
        progress(done / len(session.inputs))
        column = table.column(name)
        found[name] = drift(
            session.entry(name).partition,
            (column, column),
            (tally(column, session.outcome, sides[0]), tally(column, session.outcome, sides[1])),
        )
    return found


def middle_value(session: Session, name: str) -> float:
    """A cut that halves a number or a date."""
    counted = session.tally(name).occupied().finite()
    below = counted.cumulative[0]
    return (
        float(counted.values[min(max(np.searchsorted(below, below[-1] / 2), 1), len(counted) - 1)])
        if len(counted)
        else 0.0
    )
