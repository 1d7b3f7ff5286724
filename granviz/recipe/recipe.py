"""A recipe says, for each column, how its values fall into granules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from granviz.errors import GranvizError, unknown
from granviz.recipe.derived import Derived, with_derived
from granviz.recipe.document import Document, read_document, to_json
from granviz.recipe.entry import Entry
from granviz.recipe.granules import Partition, granulated
from granviz.recipe.learned import learn
from granviz.recipe.outputs import OUTPUTS, Rows, entry_reading
from granviz.safe_files import replacing
from granviz.table.column import Column
from granviz.table.outcome import Target, name_of, outcome_of
from granviz.table.table import Data, EncodedTable, Table, as_table
from granviz.table.tally import tally
from granviz.words import distinct


class Recipe(Mapping[str, Partition]):
    """A mapping from column names to their `Cuts` or `Groups`; `entries` holds the rest of what is known of each.

    >>> import granviz as gv, pandas as pd
    >>> gv.Recipe({"age": gv.Cuts([26, 35])}).apply(pd.DataFrame({"age": [20, 35, None]}))["age"].tolist()
    ['under 26', '35 and over', 'Missing']
    """

    entries: dict[str, Entry]

    def __init__(
        self,
        columns: Mapping[str, Partition | Entry] | None = None,
        target: Target | str | None = None,
        derived: Sequence[Derived] = (),
    ) -> None:
        given = (columns.entries if isinstance(columns, Recipe) else columns or {}).items()
        self.entries = {str(name): entry if isinstance(entry, Entry) else Entry(entry) for name, entry in given}
        self.target = Target(target) if isinstance(target, str) else target
        self.derived = tuple(derived)

    def __getitem__(self, name: str) -> Partition:
        return self.entries[str(name)].partition

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self._document() == other._document()

    def __repr__(self) -> str:
        granules = {name: len(partition) for name, partition in self.items()}
        return f"<granviz.Recipe: granules {granules}, target {self.target and self.target.column!r}>"

    def learn(self, data: Data, target: Target | str | None = None) -> "Recipe":
        """Refresh each granule's counts, WoE and typical values from `data`, in place. No partition changes."""
        table = self._table(data)
        outcome = outcome_of(table, target or self.target)
        entries = {}
        for name, entry in self.entries.items():
            column = self._column(table, name)
            learned = learn(entry.partition, column, tally(column, outcome, table.weights))
            entries[name] = replace(entry, reading=column.reading, learned=learned)
        self.entries, self.target = entries, outcome.target
        return self

    def apply(self, data: Data, output: str = "label") -> pd.DataFrame:
        """`data` with each of the recipe's columns coded as `output`, and the others as they were. It never learns.

        `result.attrs["report"]` counts each column's missing and unseen rows.
        """
        if output not in OUTPUTS:
            raise unknown("output", output, OUTPUTS)
        table = self._table(data)
        coded: list[tuple[str, Any]] = []
        report = {}
        for name in table.frame.columns:
            if name in self.entries:
                rows = Rows(table, name, self.entries[name])
                coded += OUTPUTS[output](rows).items()
                report[name] = rows.report()
            elif (declared := table.declared(name)) is not None and declared.is_numeric:
                coded.append((name, table.column(name).decoded().array))
            else:
                coded.append((name, table.cells(name).array))
        columns = zip(distinct([name for name, _ in coded]), coded, strict=True)
        # The copy of a column that passes through keeps edits of the result away from `data`.
        result = pd.DataFrame(
            {
                name: values.copy() if name in table.frame and name not in self else values
                for name, (_, values) in columns
            },
            index=table.frame.index,
            copy=False,
        )
        result.attrs["report"] = report
        return result

    def granulate(self, data: Data) -> Table:
        """A table at the recipe's grain, for the analyses. Columns that the recipe does not name keep their values."""
        table = self._table(data)
        columns = [
            granulated(self[name], self._column(table, name)) if name in self else table.column(name)
            for name in table.names
        ]
        return EncodedTable.over(table, columns)

    def sql(self, table: str, dialect: str = "duckdb", output: str = "label", *, keep: Iterable[str] = ()) -> str:
        """A SELECT of the columns in `keep`, and of the recipe's columns coded as `apply` codes them.

        The dialects are "duckdb", "sqlite", "postgres" and "spark".
        """
        from granviz.recipe.sql import select

        return select(self._stored_entries(), table, dialect, output, [keep] if isinstance(keep, str) else list(keep))

    def counts_sql(self, table: str, dialect: str = "duckdb") -> str:
        """A SELECT that counts the rows by granule and target. Saved as CSV, its result opens with those weights."""
        from granviz.recipe.sql import counts

        return counts(self._stored_entries(), table, dialect, name_of(self.target))

    def to_json(self) -> str:
        return to_json(self._document(), indent=2) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> "Recipe":
        document = read_document(text)
        return cls(document.columns, document.target, document.derived)

    def save(self, path: str | PathLike[str]) -> None:
        with replacing(Path(path)) as draft:
            draft.write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Recipe":
        try:
            return cls.from_json(Path(path).read_bytes())
        except OSError as error:
            raise GranvizError(f"Cannot read {Path(path).name}: {error.strerror}.") from error

    def _stored_entries(self) -> dict[str, Entry]:
        if derived := [column.name for column in self.derived if column.name in self]:
            raise GranvizError(
                f"SQL cannot express the derived column “{derived[0]}”. Remove it, or use granviz apply."
            )
        return self.entries

    def _document(self) -> Document:
        return Document(target=self.target, derived=self.derived, columns=self.entries)

    def _table(self, data: Data) -> Table:
        table = with_derived(as_table(data), self.derived)
        for name in self.entries:
            table.cells(name)
        return table

    def _column(self, table: Table, name: str) -> Column:
        return table.column(name, entry_reading(table, name, self.entries[name]))
