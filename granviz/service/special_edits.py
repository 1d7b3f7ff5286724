"""Edits to special values. They hold for the column's cuts, for what is derived from it, and for it as a target."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from granviz.errors import GranvizError
from granviz.recipe.carrying import losses, relabelled
from granviz.recipe.cuts import Cuts
from granviz.recipe.derived import Derived, Lookup
from granviz.recipe.entry import Entry
from granviz.service.actions import action
from granviz.service.session import Session
from granviz.study.cut_line import require_line
from granviz.study.refitting import refitted, standing_request
from granviz.study.study import Study
from granviz.table.outcome import resolve_target


@action
def set_special(session: Session, column: str, value: str) -> None:
    values = require_line(session, column).parse_list(value)
    _set(session, f"the special values of {column}", {column: values}, chosen=True)


@action
def add_special_everywhere(session: Session, value: str) -> None:
    """Sets the values apart in every column that can hold them."""
    special = {}
    for name in session.names:
        if session.table.reading(name).is_numeric and name in session.state.source.readings:
            with suppress(GranvizError):  # a date is no special value of a number
                special[name] = [*session.special_values(name), *require_line(session, name).parse_list(value)]
    if not special or not value.strip():
        raise GranvizError("Type values that a number or a date column can hold, such as -999, 9999.")
    _set(session, "the special values of all columns", special, chosen=False)


def _set(session: Session, label: str, given: Mapping[str, Sequence[float]], *, chosen: bool) -> None:
    special = {name: tuple(dict.fromkeys(values)) for name, values in given.items()}
    state = session.state
    readings = {
        name: replace(state.source.readings[name], special=special[name])
        for name in special.keys() & state.source.readings.keys()
    }
    source = state.source.with_chosen(readings)
    # A column of the file that nobody has edited takes its starting bins anew from its reading.
    entries = {
        name: replace(_entry(session, name, values, chosen), reading=readings.get(name) or session.table.reading(name))
        for name, values in special.items()
        if session.is_edited(name) or name not in readings
    }
    if state.target and state.target.column in readings:
        resolve_target(session.workspace.table(source), state.target)  # refuses to leave the target with no values
    derived = tuple(_derived(column, special) for column in state.derived)
    session.edit(label, source=source, entries={**state.entries, **entries}, derived=derived)


def _entry(session: Session, name: str, values: tuple[float, ...], chosen: bool) -> Entry:
    old = session.entry(name)
    assert isinstance(old.partition, Cuts)
    special = tuple(map(old.partition.point, values))
    into = dict(zip(old.partition.special, old.partition.special_into, strict=True))
    cuts = replace(old.partition, special=special, special_into=tuple(map(into.get, special)))
    if cuts == old.partition:
        return old
    new = replace(relabelled(old, cuts), origin=replace(old.origin, chosen=chosen or old.origin.chosen))
    if request := standing_request(session, name):  # the method now sees other rows
        new = refitted(
            Study(session.table, {**session.edited, name: new}, session.target, session.fingerprint), name, request
        )
    session.note_losses(name, losses(old, new))
    return new


def _derived(column: Derived, special: Mapping[str, tuple[float, ...]]) -> Derived:
    if isinstance(column, Lookup):  # its parents' granules are frozen
        return column
    parents = {name: replace(own, special=special.get(name, own.special)) for name, own in column.parents.items()}
    return replace(column, parents=parents)
