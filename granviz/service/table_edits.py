"""Edits to how the file is read, and to the target."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from granviz.errors import GranvizError, unknown
from granviz.recipe.derived import with_derived
from granviz.service.history import Source
from granviz.service.session import Session
from granviz.service.workspaces import weighted
from granviz.sources.read import infer_readings
from granviz.table.options import ReadOptions
from granviz.table.outcome import Target, resolve_target
from granviz.table.reading import Kind
from granviz.table.weights import Weighting


def choose_target(session: Session, target: Target | None) -> None:
    if target is not None and target.column not in session.table.names:
        raise unknown("column", target.column, session.table.names)
    session.edit("the choice of target", target=target and resolve_target(session.table, target))


def reread(session: Session, **options: Any) -> None:
    """With other reading options, or with the answer to the question that the last reading raised."""
    old = replace(session.state.source, weighting=options.pop("weighting", session.state.source.weighting))
    if "sheet" in options:  # what was said of one sheet's rows is not true of another's
        options = {**vars(ReadOptions()), **options}
    new = session.workspace.source(replace(old.options, **options), old)
    _adopt(session, "how the file is read", _with_choices(session, new))


def _with_choices(session: Session, new: Source) -> Source:
    """With the orders and the special values that the user gave, where a column is still of the same kind."""
    old, readings = session.state.source, dict(new.readings)
    for name in old.kinds.keys() & old.readings.keys() & readings.keys():
        if (own := old.readings[name]).kind == readings[name].kind:
            readings[name] = replace(readings[name], order=own.order, special=own.special)
    return replace(new, readings=readings)


def set_kind(session: Session, name: str, kind: Kind) -> None:
    source = session.state.source
    frame = session.workspace.frame(source)
    if name not in frame:
        raise GranvizError(f"“{name}” is not a column of the file, so its kind cannot be changed.")
    settled = [
        other
        for other in source.readings.values()
        if other.date_order in ("dmy", "mdy") or (other.kind == "number" and not other.whole)
    ]
    found = infer_readings(frame[[name]], source.options, {name: kind}, settled=settled)
    _adopt(session, f"the kind of {name}", source.with_chosen(found))


def set_order(session: Session, name: str, order: Sequence[str]) -> None:
    source = session.state.source
    _adopt(
        session, f"the order of {name}", source.with_chosen({name: replace(source.readings[name], order=tuple(order))})
    )


def set_weights(session: Session, name: str | None, weighting: Weighting | None = None) -> None:
    """Without a `weighting`, raises a question where the table does not show which it is."""
    source = session.state.source
    frame, readings = session.workspace.frame(source), source.readings
    if source.weighting == "counts":  # which kept its identifiers in use
        fresh = infer_readings(frame, source.options, source.kinds)
        readings = {**readings, **{column: own for column, own in fresh.items() if own.kind == "identifier"}}
    source = replace(source, weights=name, weighting=weighting if name else None, readings=readings)
    _adopt(session, "the choice of weights", weighted(source, frame))


def _adopt(session: Session, label: str, source: Source) -> None:
    """The target stays if it still can be one."""
    old, target = session.state.target, None
    if source.question is None:
        table = with_derived(session.workspace.table(source), session.state.derived)
        if not table.total:
            raise GranvizError("Every weight is 0, so no row would count. Choose another column.")
        for candidate in [] if old is None or old.column not in table.names else [Target(old.column), old]:
            with suppress(GranvizError):
                target = resolve_target(table, candidate)
    session.edit(label, source=source, target=target)
