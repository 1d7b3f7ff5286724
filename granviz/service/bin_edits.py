"""Edits to one column's partition. Each is one step of undo."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from granviz.binning.fitting import fitted_entry, request_of
from granviz.binning.grids import nearest_bounds
from granviz.binning.methods import METHODS, method_named
from granviz.binning.problem import Request
from granviz.errors import GranvizError
from granviz.progress import Progress
from granviz.recipe.cuts import MOST_BINS, Cuts, Destination
from granviz.recipe.entry import BY_HAND, START, Entry, Origin
from granviz.recipe.granules import Partition
from granviz.recipe.groups import Groups
from granviz.service.history import StaleEditError
from granviz.service.lines import Line, line_of
from granviz.service.session import Session
from granviz.table.scale import scale_of


def set_by_hand(
    session: Session, name: str, label: str, partition: Partition, pinned: Sequence[float] | None = None
) -> None:
    """The origin keeps the target that an earlier fit saw, since the remaining cuts still owe something to it."""
    entry = session.entry(name)
    if partition != entry.partition:
        line = line_of(session, name, partition)
        pins = tuple(pin for pin in (entry.origin.pinned if pinned is None else pinned) if line and pin in line.edges)
        session.set_entries(
            label,
            {
                name: replace(
                    entry, partition=partition, origin=Origin(BY_HAND, {}, entry.origin.target, pins), scale={}
                )
            },
        )


def refit(session: Session, name: str, request: Request) -> None:
    session.adopt(f"{method_named(request.method).title} on {name}", {name: refitted(session, name, request)})


def refitted(session: Session, name: str, request: Request) -> Entry:
    """The method's partition, with the column's pinned cuts and special values."""
    old = session.entry(name)
    new = fitted_entry(
        session.table.column(name), session.tally(name), replace(request, pinned=old.origin.pinned), old.partition
    )
    return replace(new, terms=old.terms)


def change_request(session: Session, name: str, **changes: Any) -> None:
    """Refit with another method or limit.

    A new method keeps the limits that it takes, and else has its own defaults.
    """
    entry, has_order = session.entry(name), session.table.reading(name).has_order
    old = request_of(entry.origin)
    default = "frequency" if has_order else "pool" if session.outcome_for(name).target is None else "tree"
    method = changes.pop("method", old.method if old else default)
    takes = method_named(method).defaults
    kept = {limit: value for limit, value in (old.options if old else {}).items() if limit in takes}
    if old is None or method != old.method:
        kept.pop("bins", None)
        if takes["bins"] is not None and 1 < len(entry.partition) <= (100 if has_order else takes["bins"]):
            kept["bins"] = max(len(entry.partition), len(entry.origin.pinned) + 1)
    refit(session, name, Request(method, **{**kept, **changes}))


def step_bins(session: Session, name: str, by: int) -> None:
    """One bin more or fewer: by the same method or, for bins made by hand, by one split or merge."""
    entry, line = session.entry(name), line_of(session, name)
    n_bins, request = len(entry.partition), request_of(entry.origin)
    if entry.origin.method != BY_HAND or line is None:
        asked = max(n_bins, request.bins or 0) if request and by > 0 else n_bins
        change_request(session, name, bins=min(max(asked + by, 1), MOST_BINS))
    elif by > 0:
        splittable = np.diff(np.r_[0, line.tally.bounds(line.edges), len(line.tally)]) > 1
        split_bin(session, name, int(np.argmax(line.stats[0, :n_bins] * splittable)))
    elif free := [index for index, edge in enumerate(line.edges) if edge not in entry.origin.pinned]:
        remove_cut(session, name, min(free, key=lambda index: line.stats[0, index : index + 2].sum()))
    else:
        raise GranvizError("Every cut is pinned. Unpin one first.")


def reset(session: Session, name: str) -> None:
    """Its fuzzy terms stay."""
    label = f"the reset of {name}"
    if terms := session.entry(name).terms:
        session.set_entries(label, {name: replace(session.starting_entry(name), terms=terms)})
    else:
        session.edit(label, entries={other: entry for other, entry in session.state.entries.items() if other != name})


def fit_all(session: Session, request: Request, progress: Progress) -> int:
    """Refits every column but those that the user has worked on, as one edit, and says how many that was."""
    method = method_named(request.method)

    def is_free(name: str) -> bool:
        origin = session.entry(name).origin
        return method.suits(session.table.reading(name)) and origin.method in (START, *METHODS) and not origin.chosen

    entries = {}
    for done, name in enumerate(session.inputs):
        progress(done / len(session.inputs))
        if is_free(name):
            entries[name] = refitted(session, name, request)
    now = Session.at(session.workspace)  # the user may have gone on working
    if (now.fingerprint, now.state.target) != (session.fingerprint, session.state.target):
        raise StaleEditError
    entries = {name: entry for name, entry in entries.items() if now.entry(name) == session.entry(name)}
    now.set_entries(f"{method.title} on all columns", entries)
    return len(entries)


def require_line(session: Session, name: str) -> Line:
    if (line := line_of(session, name)) is None:
        raise GranvizError(f"“{name}” has groups, not cuts.")
    return line


def move_cut(session: Session, name: str, index: int, n_cuts: int, edge: float) -> None:
    line = require_line(session, name)
    around = [-np.inf, *line.edges, np.inf][index : index + 3]
    if n_cuts != len(line.edges) or not around[0] < edge < around[2]:
        raise GranvizError("The cuts changed while this one was being moved. Try again.")
    edges, pins = (
        [edge if old == around[1] else old for old in olds] for olds in (line.edges, session.entry(name).origin.pinned)
    )
    set_by_hand(session, name, f"the move of a cut of {name}", line.with_edges(edges, moved=True), pins)


def add_cuts(session: Session, name: str, edges: Sequence[float]) -> None:
    line = require_line(session, name)
    set_by_hand(session, name, f"a new cut of {name}", line.with_edges([*line.edges, *edges]))


def remove_cut(session: Session, name: str, index: int) -> None:
    line = require_line(session, name)
    set_by_hand(
        session, name, f"the removal of a cut of {name}", line.with_edges(np.delete(line.edges, index).tolist())
    )


def split_bin(session: Session, name: str, index: int) -> None:
    """At its median."""
    line = require_line(session, name)
    tally = line.tally.occupied().finite()
    start, end = np.r_[0, tally.bounds(line.edges), len(tally)][[index, index + 1]]
    if end - start < 2:
        raise GranvizError("This bin holds one value at most, so it cannot be split.")
    below = tally.cumulative[0]
    bound = int(np.clip(nearest_bounds(below, np.array([below[start] / 2 + below[end] / 2]))[0], start + 1, end - 1))
    add_cuts(session, name, [scale_of(tally.reading).cut_in_gap(tally.values[bound - 1], tally.values[bound])])


def type_cuts(session: Session, name: str, text: str) -> None:
    line = require_line(session, name)
    edges = sorted(set(parse_list(line, text)))
    if line.column.reading.stepped and len(off := np.setdiff1d(edges, line.tally.values)):
        raise GranvizError(f"This table is counts of fine bins, and {line.text(off[0])} is not one of their edges.")
    moved = len(edges) == len(line.edges) and sum(a != b for a, b in zip(edges, line.edges, strict=True)) <= 1
    set_by_hand(session, name, f"the typed cuts of {name}", line.with_edges(edges, moved=moved))


def isolate_value(session: Session, name: str, text: str) -> None:
    """A singleton bucket: cuts on both sides of one value."""
    line = require_line(session, name)
    value, values = line.parse(text), line.tally.occupied().finite().values
    if value not in values:
        raise GranvizError(f"No row of the bins has the value {line.text(value)}.")
    at, scale = int(np.searchsorted(values, value)), scale_of(line.column.reading)
    above = (
        [scale.ceil(np.nextafter(value, np.inf)) if scale.whole else scale.cut_in_gap(value, values[at + 1])]
        if at + 1 < len(values)
        else []
    )
    add_cuts(session, name, [value, *above] if at else above)


def toggle_pin(session: Session, name: str, index: int) -> None:
    entry, edge = session.entry(name), require_line(session, name).edges[index]
    origin = replace(entry.origin, pinned=tuple(sorted({*entry.origin.pinned} ^ {edge})))
    session.set_entries(f"the pin of a cut of {name}", {name: replace(entry, origin=origin)})


def rename(session: Session, name: str, index: int, text: str) -> None:
    partition = session.entry(name).partition
    names = list(partition.names or (None,) * len(partition))
    names[index] = None if text.strip() == replace(partition, names=()).labels[index] else text[:200]
    set_by_hand(session, name, f"the name of a bin of {name}", replace(partition, names=tuple(names)))


def send_aside(session: Session, name: str, special: int | None, to: Destination) -> None:
    """Merges a special value (or, for None, Missing) into a bin, or sets it apart again."""
    partition = session.entry(name).partition
    if special is None:
        partition = replace(partition, missing_into=None if to == "missing" else to)
    elif isinstance(partition, Cuts):
        partition = replace(
            partition, special_into=tuple(to if i == special else old for i, old in enumerate(partition.special_into))
        )
    set_by_hand(session, name, f"a merge in {name}", partition)


def regroup(session: Session, name: str, levels: Sequence[str], *, together: bool) -> None:
    """Takes the levels out of their groups, into one new group or one each."""
    partition, taken = session.entry(name).partition, set(levels)
    if not isinstance(partition, Groups) or not levels:
        raise GranvizError("Select some levels first.")
    groups: list[Sequence[str]] = []
    for group in partition.groups:  # new groups stand where their levels stood
        leaving = [level for level in group if level in taken]
        groups.append([level for level in group if level not in taken])
        groups += ([levels] if levels[0] in leaving else []) if together else [[level] for level in leaving]
    set_by_hand(session, name, f"a {'merge' if together else 'split'} in {name}", partition.with_groups(groups))


def merge_granules(session: Session, name: str, codes: Sequence[int]) -> None:
    """Joins some of `session.granules(name)`. Bins join with all that lie between them."""
    partition, line = session.entry(name).partition, line_of(session, name)
    granules = sorted(set(session.granule_numbers(name)[list(codes)].tolist()))
    ordinary = [granule for granule in granules if granule < len(partition)]
    if len(granules) < 2 or not ordinary:
        raise GranvizError("Select at least two levels of one column.")
    if line is not None:
        merged = line.with_edges([*line.edges[: ordinary[0]], *line.edges[ordinary[-1] :]])
    else:
        assert isinstance(partition, Groups)
        joined = [level for granule in ordinary for level in partition.groups[granule]]
        merged = partition.with_groups(
            joined if index == ordinary[0] else () if index in ordinary else group
            for index, group in enumerate(partition.groups)
        )
    if isinstance(partition, Cuts):
        aside = [
            ordinary[0] if granule in granules else None
            for granule in partition.granule_of_slot[len(partition) :].tolist()
        ]
        assert isinstance(merged, Cuts)
        merged = replace(
            merged,
            special_into=tuple(
                old if new is None else new for old, new in zip(merged.special_into, aside, strict=False)
            ),
        )
    missing = partition.granule_of_slot[-1] if isinstance(partition, Cuts) else partition.assign([None])[0]
    set_by_hand(
        session,
        name,
        f"a merge in {name}",
        replace(merged, missing_into=ordinary[0]) if missing in granules else merged,
    )


def parse_list(line: Line, text: str) -> list[float]:
    """Commas or semicolons part the items, and among numbers so do spaces. With a semicolon, a comma is decimal."""
    if line.column.reading.kind != "number":
        return [line.parse(item.strip()) for item in re.split(";" if ";" in text else ",", text) if item.strip()]
    if ";" in text:
        text = text.replace(",", ".")
    elif (re.search(r",\s|,0\d|\d,\d{3}\b", text) or line.column.reading.decimal == ",") and (
        doubtful := re.search(r"[\d.]+,\d+", text)
    ):
        raise GranvizError(
            f"“{doubtful[0]}” could be one cut or two. Write 1500 or 1.5, with a space after each comma."
        )
    return [line.parse(item) for item in re.split(r"[;,\s]+", text.strip("[]() \t")) if item]
