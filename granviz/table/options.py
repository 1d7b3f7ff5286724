"""How a file is read, and the questions that a file can raise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from granviz.errors import GranvizError
from granviz.words import listing

MOST_HEADER_ROW = 100
SHOWN_ROWS = 3
SEPARATOR_NAMES = {"space": " ", "tab": "\t", "\\t": "\t"}
CHOICES = {
    "decimal": (".", ","),
    "date_order": ("dmy", "mdy"),
    "century": ("past", "future"),
    "subheader": ("join", "none"),
    "ragged": ("pad", "drop"),
    "odd_rows": ("drop", "keep"),
    "strays": ("missing", "keep"),
    "case": ("merge", "keep"),
}


@dataclass(frozen=True)
class ReadOptions:
    """What is None gets inferred or, where the file leaves doubt, asked."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: int | None = None  # the row that names the columns, from 1; 0 if none does
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    century: Literal["past", "future"] | None = None  # of a two-digit year that could be either
    zone: str | None = None  # in which times with an offset are seen; "written" ignores the offsets
    ragged: Literal["pad", "drop"] | None = None  # rows with too few or too many cells
    odd_rows: Literal["drop", "keep"] | None = None  # totals, units, notes and repeated headers
    strays: Literal["missing", "keep"] | None = None  # words among numbers or dates
    case: Literal["merge", "keep"] | None = None  # levels that differ in case, character width or a full stop
    subheader: Literal["join", "none"] | None = None  # a second row of names, below the header

    def __post_init__(self) -> None:
        if self.separator in SEPARATOR_NAMES:
            object.__setattr__(self, "separator", SEPARATOR_NAMES[self.separator])
        if self.separator is not None and not re.fullmatch(r'[^\w"\r\n\x00\x80-\U0010ffff]', self.separator):
            raise GranvizError("The separator must be one character, such as a comma, a semicolon or a tab.")
        if self.header is not None and not (isinstance(self.header, int) and 0 <= self.header <= MOST_HEADER_ROW):
            raise GranvizError(f"The header must be a row from 1 to {MOST_HEADER_ROW}, or 0 if the file has none.")
        for name, values in CHOICES.items():
            if getattr(self, name) not in (None, *values):
                raise GranvizError(f"The option {name} must be {' or '.join(map(repr, values))}.")

    def of_cells(self) -> "ReadOptions":
        """Without those that only say how cells are typed."""
        return replace(self, decimal=None, date_order=None, century=None, zone=None, strays=None, case=None)


def row_list(numbers: Sequence[int]) -> str:
    """As in "rows 3, 7, 9 and 1,200 more"."""
    shown = [f"{number:,}" for number in numbers[:SHOWN_ROWS]]
    if rest := len(numbers) - len(shown):
        shown.append(f"{rest:,} more")
    return f"{'rows' if len(numbers) > 1 else 'row'} {listing(shown, len(shown))}"
