"""One workspace at one revision: what every page reads."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from granviz.arrays import Array
from granviz.binning.fitting import explanatory_names, outcome_for, starting_entry, tally_of
from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.progress import Progress, unwatched
from granviz.recipe.cuts import Cuts
from granviz.recipe.derived import with_derived
from granviz.recipe.document import to_json
from granviz.recipe.entry import START, Entry
from granviz.recipe.granules import Partition, granulated, granule_of_code
from granviz.recipe.recipe import Recipe
from granviz.service import workspaces
from granviz.service.history import Head, State
from granviz.service.memory import STORE, digest, record_digest, small_result
from granviz.service.workspaces import Workspace
from granviz.table.column import Column
from granviz.table.outcome import Outcome, name_of
from granviz.table.special import without_special
from granviz.table.table import EncodedTable, Table
from granviz.table.tally import Tally
from granviz.table.target_defaults import FEW_VALUES

T = TypeVar("T")


@dataclass(frozen=True)
class Session:
    workspace: Workspace
    head: Head

    @classmethod
    def open(cls, workspace_id: str) -> "Session":
        return cls.at(workspaces.find(workspace_id))

    @classmethod
    def at(cls, workspace: Workspace) -> "Session":
        """At its latest revision."""
        return cls(workspace, workspace.history.head())

    @property
    def state(self) -> State:
        return self.head.state

    @cached_property
    def table(self) -> Table:
        if self.state.source.question is not None:
            raise GranvizError("There is a question about how to read the file. Answer it on the Data page.")
        table = self.workspace.table(self.state.source)
        if not self.state.derived:
            return table
        return self.kept(self.fingerprint, lambda: with_derived(table, self.state.derived))

    @cached_property
    def fingerprint(self) -> str:
        """Of the table: its file, and how that is read."""
        return digest(self.workspace.id, self.state.source.digest, *map(to_json, self.state.derived))

    @property
    def target_name(self) -> str | None:
        return name_of(self.state.target)

    @cached_property
    def names(self) -> list[str]:
        """The columns that have granules: all but the identifiers."""
        return explanatory_names(self.table, None)

    @cached_property
    def inputs(self) -> list[str]:
        return [name for name in self.names if name != self.target_name]

    @cached_property
    def outcome(self) -> Outcome:
        target = self.state.target
        partition = self.entry(target.column).partition if target and target.mode == "number" else None
        return self.table.remember(
            ("outcome", target, self._target_key), lambda: outcome_for(self.table, target, partition)
        )

    def outcome_for(self, name: str) -> Outcome:
        """The target is not scored against itself."""
        return Outcome() if name == self.target_name else self.outcome

    def tally(self, name: str) -> Tally:
        return tally_of(self.table, name, self.outcome_for(name))

    def is_edited(self, name: str) -> bool:
        """An entry made under another kind or order lies dormant, until the column is read that way again."""
        stored, now = self.state.entries.get(name), self.table.reading(name)
        return (
            stored is not None
            and stored.reading is not None
            and (stored.reading.kind, stored.reading.order) == (now.kind, now.order)
        )

    def entry(self, name: str) -> Entry:
        return self.state.entries[name] if self.is_edited(name) else self.starting_entry(name)

    def starting_entry(self, name: str) -> Entry:
        table = self.table
        return table.remember(
            ("start", name, table.reading(name)),
            lambda: starting_entry(table.column(name), tally_of(table, name, Outcome())),
        )

    def granules(self, name: str, *, starting: bool = False) -> Column:
        """The column at the recipe's grain, or at its starting one."""
        starting = starting or not self.is_edited(name) or self.entry(name).origin.method == START
        reading = self.table.reading(name)
        if starting and (not reading.is_numeric or (self.n_values(name) <= FEW_VALUES and not reading.special)):
            return self.table.column(name)  # a granule a value, and the value is the better label
        return self.under(name, (self.starting_entry(name) if starting else self.entry(name)).partition)

    def granule_numbers(self, name: str) -> Array:
        """For each code of `granules(name)`, its granule in the column's partition."""
        shown = self.granules(name)
        return (
            np.arange(shown.width) if shown.grain else granule_of_code(self.entry(name).partition, shown)[: shown.width]
        )

    def under(self, name: str, partition: Partition) -> Column:
        """It takes a byte a row, and outlasts the column's own encoding in the store."""
        key = ("granules", name, self.table.reading(name), partition)
        return self.table.remember(key, lambda: granulated(partition, self.table.column(name)))

    def n_values(self, name: str) -> int:
        return self.cached(("values", name), [], lambda: len(self.table.column(name).values))

    def over(self, columns: Sequence[Column]) -> Table:
        return EncodedTable.over(self.table, columns)

    def special_values(self, name: str) -> tuple[float, ...]:
        if not self.is_edited(name):
            return self.table.reading(name).special
        partition = self.entry(name).partition
        return partition.special_values if isinstance(partition, Cuts) else ()

    def measured(self, names: Sequence[str]) -> Table:
        """A table of these columns in which special values are missing, since they are not on the scale."""
        if not any(map(self.special_values, names)):
            return self.table
        return self.over(
            [without_special(column, self.special_values(column.name)) for column in self.table.columns(names)]
        )

    def grain(self, names: Iterable[str], *, starting: bool = False, progress: Progress = unwatched) -> Table:
        """These columns at the recipe's grain, or at their starting one."""
        names, columns = list(dict.fromkeys(names)), []
        for done, name in enumerate(names):
            progress(done / len(names))
            columns.append(self.granules(name, starting=starting))
        return self.over(columns)

    def recipe(self) -> Recipe:
        """The working recipe, with every column and with what it has learned."""
        names = [
            name
            for name in self.table.names
            if name in self.inputs or (self.is_edited(name) and name != self.target_name)
        ]
        entries = {name: replace(self.entry(name), reading=self.table.reading(name)) for name in names}
        learned = Recipe(entries, self.state.target).learn(self.table)
        return Recipe(learned, learned.target, self.state.derived)

    def key(self, what: tuple[Any, ...], names: Sequence[str] = (), *, target: bool = False) -> str:
        """The cache key of a result that depends on `what`, the partitions of `names`, and perhaps the target."""
        partitions = tuple(
            (name, record_digest(self.entry(name).partition) if self.is_edited(name) else None) for name in names
        )
        return digest(self.fingerprint, what, partitions, self._target_key if target else None)

    def value_key(self, what: tuple[Any, ...], names: Sequence[str], *, target: bool = False) -> str:
        """The key of a result that depends on the `measured` values of `names`, and not on their cuts."""
        return self.key((what, tuple((name, self.special_values(name)) for name in names)), target=target)

    def cached(
        self, what: tuple[Any, ...], names: Sequence[str], compute: Callable[[], T], *, target: bool = False
    ) -> T:
        """For small results, which are pickled."""
        return small_result(self.key(what, names, target=target), compute)

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For results that hold arrays."""
        return STORE.get(self.workspace.id, key, compute)

    def edit(self, label: str, **changes: Any) -> None:
        """Stores a new state, unless it equals this one."""
        if (state := replace(self.state, **changes)) != self.state:
            self.workspace.history.edit(self.head, label, state)

    def set_entries(self, label: str, entries: dict[str, Entry]) -> None:
        stamped = {
            name: replace(entry, reading=self.table.reading(name), learned=None) for name, entry in entries.items()
        }
        self.edit(label, entries={**self.state.entries, **stamped})

    def adopt(self, label: str, entries: dict[str, Entry]) -> None:
        """Stores granules that the user chose for these columns. Their fuzzy terms stay."""
        chosen = {
            name: replace(entry, origin=replace(entry.origin, chosen=True), terms=self.entry(name).terms)
            for name, entry in entries.items()
        }
        self.set_entries(label, chosen)

    @cached_property
    def _target_key(self) -> str | None:
        target = self.state.target
        if target is None:
            return None
        return self.key((record_digest(target),), [target.column] if target.mode == "number" else [])
