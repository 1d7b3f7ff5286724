"""Edits to special values. They hold for the column's cuts, for what is derived from it, and for it as a target."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from granviz.binning.fitting import fitted_entry, request_of
from granviz.errors import GranvizError
from granviz.recipe.cuts import Cuts
from granviz.recipe.derived import Derived, Lookup
from granviz.recipe.entry import BY_HAND, Entry, Origin
from granviz.service.bin_edits import parse_list, require_line
from granviz.service.session import Session
from granviz.table.outcome import resolve_target


def set_special(session: Session, name: str, text: str) -> None:
    values = parse_list(require_line(session, name), text)
    _set(session, f"the special values of {name}", {name: values}, chosen=True)


def add_everywhere(session: Session, text: str) -> None:
    """Sets the values apart in every column that can hold them."""
    special = {}
    for name in session.names:
        if session.table.reading(name).is_numeric and name in session.state.source.readings:
            with suppress(GranvizError):  # a date is no special value of a number
                special[name] = [*session.special_values(name), *parse_list(require_line(session, name), text)]
    if not special or not text.strip():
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
    if request := request_of(old.origin):  # the method now sees other rows
        new = fitted_entry(session.table.column(name), session.tally(name), request, cuts)
        return replace(new, origin=replace(new.origin, chosen=chosen or old.origin.chosen), terms=old.terms)
    return replace(old, partition=cuts, origin=Origin(BY_HAND, {}, old.origin.target, old.origin.pinned), scale={})


def _derived(column: Derived, special: Mapping[str, tuple[float, ...]]) -> Derived:
    if isinstance(column, Lookup):  # its parents' granules are frozen
        return column
    parents = {name: replace(own, special=special.get(name, own.special)) for name, own in column.parents.items()}
    return replace(column, parents=parents)
