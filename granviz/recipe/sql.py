"""A recipe as a SELECT, and the query that brings a warehouse table back as counts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import sqlglot
from sqlglot import exp

from granviz.errors import GranvizError, unknown
from granviz.recipe.cuts import Cuts
from granviz.recipe.entry import Entry
from granviz.recipe.groups import Groups
from granviz.recipe.outputs import OUTPUTS, by_granule
from granviz.table.reading import COUNT_COLUMN
from granviz.words import to_moment

DIALECTS = {"duckdb": "DuckDB", "sqlite": "SQLite", "postgres": "PostgreSQL", "spark": "Spark"}

Branch = tuple[Any, Any]  # a condition, and the value that it gives


def select(entries: Mapping[str, Entry], table: str, dialect: str, output: str, keep: Sequence[str]) -> str:
    if output not in OUTPUTS:
        raise unknown("output", output, OUTPUTS)
    writer = _Writer(dialect)
    columns = [_column(name) for name in keep if name not in entries]
    for name, entry in entries.items():
        if output == "membership" and entry.terms:
            columns += [
                writer.degree(name, entry, index).as_(f"{name}: {term.name}", quoted=True, copy=False)
                for index, term in enumerate(entry.terms)
            ]
        elif output == "boundary" and isinstance(entry.partition, Cuts):
            columns.append(writer.boundary(name, entry).as_(name, quoted=True))
        else:
            columns += [
                writer.case(name, entry, values).as_(alias, quoted=True, copy=False)
                for alias, values in by_granule(name, entry, output).items()
            ]
    return writer.text(exp.select(*columns, copy=False), table)


def counts(entries: Mapping[str, Entry], table: str, dialect: str, target: str | None) -> str:
    """Each bin is given by its lower edge, so that cuts which are moved along these values stay true of the rows."""
    writer, columns = _Writer(dialect), []
    for name, entry in entries.items():
        cuts = entry.partition
        if isinstance(cuts, Groups):
            columns.append(_column(name))
            continue
        apart = replace(cuts, names=(), special_into=(), missing_into=None)
        edges = cuts.edges or (1.0,)
        first = edges[0] - (edges[1] - edges[0] if edges[1:] else 86_400 if cuts.dates else max(abs(edges[0]), 1))
        values = [*map(cuts.point, [first, *cuts.edges, *cuts.special_values]), None]
        columns.append(writer.case(name, Entry(apart), values).as_(name, quoted=True))
    columns += [_column(target)] if target is not None and target not in entries else []
    query = exp.select(*columns, exp.Count(this=exp.Star()).as_(COUNT_COLUMN, quoted=True))
    return writer.text(query.group_by(*(exp.Literal.number(index + 1) for index in range(len(columns)))), table)


class _Writer:
    def __init__(self, dialect: str) -> None:
        self.dialect = {"postgresql": "postgres"}.get(dialect.lower(), dialect.lower())
        if self.dialect not in DIALECTS:
            raise unknown("SQL dialect", dialect, DIALECTS)

    def text(self, query: exp.Select, table: str) -> str:
        parts = table.split(".")
        if not query.expressions or not all(parts) or len(parts) > 3:
            raise GranvizError(
                "SQL needs a recipe with at least one column, and a table name such as loans or risk.loans."
            )
        plain = [exp.to_identifier(part, quoted=True) for part in parts]
        source = exp.Table(**dict(zip(("this", "db", "catalog"), reversed(plain), strict=False)))
        # Pretty printing would rewrite the line breaks inside a text.
        columns = ",\n  ".join(column.sql(self.dialect, copy=False) for column in query.expressions)
        grouping = f"\n{query.args['group'].sql(self.dialect).strip()}" if query.args.get("group") else ""
        return f"SELECT\n  {columns}\nFROM {source.sql(self.dialect)}{grouping}"

    def case(self, name: str, entry: Entry, values: Sequence[Any]) -> Any:
        """An expression that gives each row the value of its granule."""
        partition = entry.partition
        branches, otherwise = (
            self._bins(name, partition, values)
            if isinstance(partition, Cuts)
            else self._groups(name, entry, partition, values)
        )
        return _case(branches, otherwise)

    def degree(self, name: str, entry: Entry, index: int) -> Any:
        """The degree in one term: NULL for a missing or a special value, and else a straight line on each side."""
        cuts, peaks = entry.partition, [term.peak for term in entry.terms]
        if not isinstance(cuts, Cuts) or cuts.dates:
            raise GranvizError(f"SQL cannot give the degrees of “{name}”, which holds dates. Use granviz apply.")
        value, peak = exp.cast(_column(name), "double"), peaks[index]
        branches: list[Branch] = [(condition, None) for condition in self._asides(name, cuts)]

        def slope(foot: float) -> Any:
            return exp.paren(value - _literal(foot)) / _literal(peak - foot)

        for foot in peaks[:index][-1:]:
            branches += [(value <= _literal(foot), 0), (value < _literal(peak), slope(foot))]
        for foot in peaks[index + 1 :][:1]:
            branches += [(value >= _literal(foot), 0), (value > _literal(peak), slope(foot))]
        return _case(branches, 1)

    def boundary(self, name: str, entry: Entry) -> Any:
        cuts, learned = entry.partition, entry.learned
        (medians,) = by_granule(name, entry, "median").values()
        assert isinstance(cuts, Cuts)
        assert learned is not None
        nearer = list(medians)
        for index, (low, high) in enumerate(zip(learned.low[: len(cuts)], learned.high, strict=False)):
            if low is not None and high is not None:
                value, below, above = self._value(name, cuts), self._edge(cuts, low), self._edge(cuts, high)
                is_lower = (
                    value <= self._edge(cuts, low / 2 + high / 2)
                    if cuts.dates
                    else exp.paren(value - below) <= exp.paren(above - value)
                )
                nearer[index] = exp.case().when(is_lower, _literal(cuts.point(low))).else_(_literal(cuts.point(high)))
        return _case(*self._bins(name, cuts, medians, nearer))

    def _asides(self, name: str, cuts: Cuts) -> list[Any]:
        """The condition of being missing, and of being each special value."""
        value = self._value(name, cuts)
        missing: Any = value.is_(exp.null())
        if not cuts.dates and self.dialect != "sqlite":  # elsewhere NaN is a value, and greater than any other
            missing = missing.or_(value.eq(exp.cast(exp.Literal.string("NaN"), "double")))
        return [missing, *(value.eq(self._edge(cuts, special)) for special in cuts.special_values)]

    def _bins(
        self, name: str, cuts: Cuts, values: Sequence[Any], in_bins: Sequence[Any] | None = None
    ) -> tuple[list[Branch], Any]:
        value, aside = self._value(name, cuts), [values[granule] for granule in cuts.granule_of_slot[len(cuts) :]]
        branches = list(zip(self._asides(name, cuts), [aside[-1], *aside[:-1]], strict=True))
        inside = values if in_bins is None else in_bins
        branches += [
            (value < self._edge(cuts, edge), inside[index])
            for index, edge in enumerate(cuts.edges)
            if inside[index] != inside[index + 1]
        ]
        return branches, inside[len(cuts) - 1]

    def _groups(self, name: str, entry: Entry, groups: Groups, values: Sequence[Any]) -> tuple[list[Branch], Any]:
        text = exp.Trim(this=exp.cast(_column(name), "text"))
        blanks = ["", *(entry.reading.missing if entry.reading else ())]
        branches = [(_column(name).is_(exp.null()).or_(text.isin(*blanks)), values[groups.assign([None])[0]])]
        spell = {level: [*forms] for level, forms in groups.spellings.items()}
        for written, meant in entry.reading.spellings if entry.reading else ():
            spell.get(meant, []).append(written)
        branches += [
            (text.isin(*_unicode_forms(form for level in group for form in spell[level])), value)
            for group, value in zip(groups.groups, values, strict=False)
        ]
        return [branch for branch in branches if branch[1] != values[-1]], values[-1]

    def _value(self, name: str, cuts: Cuts) -> Any:
        return self._moment(_column(name)) if cuts.dates else _column(name)

    def _edge(self, cuts: Cuts, position: float) -> Any:
        return self._moment(_literal(to_moment(position))) if cuts.dates else _literal(position)

    def _moment(self, value: Any) -> Any:
        """SQLite keeps dates as text, in which 2024-01-01 sorts before 2024-01-01 00:00."""
        return (
            exp.Anonymous(this="julianday", expressions=[value])
            if self.dialect == "sqlite"
            else exp.cast(value, "timestamp")
        )


def _case(branches: Sequence[Branch], otherwise: Any) -> Any:
    ifs = [exp.If(this=condition, true=_literal(value)) for condition, value in branches]
    return exp.Case(ifs=ifs, default=_literal(otherwise)) if ifs else _literal(otherwise)


def _unicode_forms(texts: Iterable[str]) -> list[str]:
    """Reading a file joins an accent to its letter, and a database does not."""
    return list(dict.fromkeys(form for text in texts for form in (text, normalize("NFD", text))))


def _column(name: str) -> Any:
    return exp.column(name, quoted=True)


def _literal(value: Any) -> Any:
    if isinstance(value, sqlglot.exp.Expression):
        return value
    if pd.isna(value):
        return exp.null()
    if not isinstance(value, int | float):
        return exp.Literal.string(str(value))
    if isinstance(value, int) or (value % 1 == 0 and abs(value) < 1e9):
        return exp.Literal.number(int(value))
    # With an exponent it is a double. Without, it would be a decimal, which some engines round when they compare.
    return exp.Literal.number(np.format_float_scientific(value, trim="-") if "e" in repr(value) else f"{value!r}e0")
