"""Edits to how the file is read, and to the target."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from granviz.errors import GranvizError, unknown
from granviz.recipe.derived import with_derived
from granviz.service.history import Source
from granviz.service.session import Session
from granviz.sources.read import infer_readings
from granviz.table.options import ReadOptions
from granviz.table.outcome import Target, resolve_target
from granviz.table.reading import Kind


def choose_target(session: Session, target: Target | None) -> None:
    if target is not None and target.column not in session.table.names:
        raise unknown("column", target.column, session.table.names)
    session.edit("the choice of target", target=target and resolve_target(session.table, target))


def reread(session: Session, **options: Any) -> None:
    old = session.state.source
    if "sheet" in options:  # what was said of one sheet's rows is not true of another's
        options = {**vars(ReadOptions()), **options}
    new = session.workspace.source(replace(old.options, **options), old.kinds, old.weights)
    orders = {
        name: replace(new.readings[name], order=reading.order)
        for name, reading in old.readings.items()
        if reading.order and name in new.readings
    }
    _adopt(session, "how the file is read", replace(new, readings={**new.readings, **orders}))


def set_kind(session: Session, name: str, kind: Kind) -> None:
    source = session.state.source
    frame = session.workspace.frame(source.options)
    if name not in frame:
        raise GranvizError(f"“{name}” is not a column of the file, so its kind cannot be changed.")
    settled = [
        other
        for other in source.readings.values()
        if other.date_order in ("dmy", "mdy") or (other.kind == "number" and not other.whole)
    ]
    found = infer_readings(frame[[name]], source.options, {name: kind}, settled=settled)
    _adopt(
        session,
        f"the kind of {name}",
        replace(source, readings={**source.readings, **found}, kinds={**source.kinds, name: kind}),
    )


def set_order(session: Session, name: str, order: Sequence[str]) -> None:
    source = session.state.source
    reading = replace(source.readings[name], order=tuple(order))
    _adopt(session, f"the order of {name}", replace(source, readings={**source.readings, name: reading}))


def set_weights(session: Session, name: str | None) -> None:
    source = session.state.source
    # In a table of counts, a column whose values never repeat is a category, not an identifier.
    readings = infer_readings(
        session.workspace.frame(source.options), source.options, source.kinds, weighted=bool(name)
    )
    kept = {column: reading for column, reading in source.readings.items() if column in source.kinds}
    _adopt(session, "the choice of weights", replace(source, weights=name, readings={**readings, **kept}))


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
