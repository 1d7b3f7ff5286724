"""Columns that read without error, but perhaps not as their author meant. They are left as read, and pointed out."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from granviz.table.column import case_variants
from granviz.table.dates import from_serials
from granviz.table.options import ReadOptions, row_list
from granviz.table.table import Table
from granviz.threads import each
from granviz.words import date_text

DATE_NAME = re.compile(r"(?i:(^|[\W_])(date|datum|fecha|day|dob|timestamp)($|[\W_\d])|_(at|on)$)|[a-z]Date")
LIKELY_SERIALS = (10_000, 60_000)  # 1927 to 2064


@dataclass(frozen=True)
class Doubt:
    about: Literal["case", "serials"]
    column: str
    text: str

    def is_answered(self, options: ReadOptions, chosen_kinds: Collection[str]) -> bool:
        return options.case is not None if self.about == "case" else self.column in chosen_kinds


def open_doubts(table: Table, options: ReadOptions, chosen_kinds: Collection[str]) -> list[Doubt]:
    found = each(partial(doubt_about, table), table.names, len(table))
    return [doubt for doubt in found if doubt and not doubt.is_answered(options, chosen_kinds)]


def doubt_about(table: Table, name: str) -> Doubt | None:
    kind = table.reading(name).kind
    if kind == "category":
        return _look_alike_levels(table, name)
    return _serial_dates(table, name) if kind == "number" and DATE_NAME.search(name) else None


def _look_alike_levels(table: Table, name: str) -> Doubt | None:
    column = table.column(name)
    if not (variants := case_variants(column, table.level_rows(column))):
        return None
    odd, usual = next(iter(variants.items()))
    places = row_list((np.flatnonzero(column.codes == column.labels.index(odd)) + 1).tolist())
    more = f" So do {len(variants) - 1:,} more." if len(variants) > 1 else ""
    return Doubt("case", name, f"In “{name}”, “{odd}” ({places}) differs from “{usual}” only in how it is typed.{more}")


def _serial_dates(table: Table, name: str) -> Doubt | None:
    column = table.column(name)
    if not len(values := column.values) or values[0] < LIKELY_SERIALS[0] or values[-1] > LIKELY_SERIALS[1]:
        return None
    example = f"{column.label(0)} would be {date_text(from_serials(values[:1])[0])}"
    return Doubt("serials", name, f"“{name}” may hold dates that a spreadsheet saved as numbers: {example}.")
