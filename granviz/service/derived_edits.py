"""Adding and removing derived columns."""

from collections.abc import Callable, Sequence

import numpy as np

from granviz.errors import GranvizError
from granviz.recipe.derived import Derived, Lookup, with_derived
from granviz.recipe.entry import Entry
from granviz.service.session import Session
from granviz.table.counting import pack_columns
from granviz.words import distinct, shorten

MOST_COMBINATIONS = 2000


def add(session: Session, name: str, make: Callable[[str], Derived]) -> str:
    """Under a name that no column has, which it returns."""
    name = distinct([*session.table.frame.columns, shorten(name, 60)])[-1]
    column = make(name)
    with_derived(session.table, [column])
    session.edit(f"the new column {name}", derived=(*session.state.derived, column))
    return name


def add_joined(session: Session, names: Sequence[str]) -> str:
    """A level for each combination of granules that occurs. The parents' partitions are frozen as they are now."""
    parents = {name: Entry(session.entry(name).partition, session.table.reading(name)) for name in names}
    columns = [session.under(name, entry.partition) for name, entry in parents.items()]
    rows = np.unique(pack_columns(columns, len(session.table))[0], return_index=True)[1]
    if len(rows) > MOST_COMBINATIONS:
        raise GranvizError(
            f"These columns have {len(rows):,} combinations, and the limit is {MOST_COMBINATIONS:,}. Join "
            "fewer, or make them coarser."
        )
    cells = [tuple(int(column.codes[row]) for column in columns) for row in rows]
    labels = distinct(
        [" | ".join(column.labels[code] for column, code in zip(columns, cell, strict=True)) for cell in cells]
    )
    return add(
        session,
        " + ".join(names),
        lambda name: Lookup(name, parents, {label: (cell,) for label, cell in zip(labels, cells, strict=True)}),
    )


def remove(session: Session, name: str) -> None:
    state = session.state
    if users := [column.name for column in state.derived if name in column.parents]:
        raise GranvizError(f"“{users[0]}” is derived from “{name}”. Remove that first.")
    session.edit(
        f"the removal of {name}",
        derived=tuple(column for column in state.derived if column.name != name),
        entries={other: entry for other, entry in state.entries.items() if other != name},
        target=None if session.target_name == name else state.target,
    )
