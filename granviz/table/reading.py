"""How a column's cells are to be understood."""

from dataclasses import dataclass, field
from typing import Literal, get_args

Kind = Literal["number", "date", "ordered", "category", "identifier"]
KINDS: tuple[Kind, ...] = get_args(Kind)
COUNT_COLUMN = "granviz_rows"  # marks the result of `Recipe.counts_sql`, and is its weight


@dataclass(frozen=True)
class Reading:
    """A column's `kind` and formats. A recipe stores it, so that new files are parsed as the first one was.

    `missing` has further spellings of an empty cell. `special` codes are not on the scale, and start out apart; dates
    among them are seconds. `whole` means whole numbers, or dates with no time of day.

    Numbers have a `decimal` mark, and may be followed by a `unit`, as in "39.1 mm". With `times` they are seconds:
    durations, or times of day. With `stepped` each is the lower edge of a fine bin, so a cut must fall on a value.

    Dates have a `date_order`, in which "serial" means the day numbers of a spreadsheet. `last_year` is the last that
    two digits can stand for. Offsets are converted into `zone`, such as "Asia/Tokyo" or "+09:00"; None ignores them.
    With `calendar`, dates are cut and labelled by the calendar.

    `order` has the levels of an ordered column, lowest first. They are the positions of a `cycle` such as "weekday", if
    one is named, and the last then borders the first. `spellings` pairs a level with the one that it is read as, such
    as ("YES", "yes").
    """

    kind: Kind
    decimal: Literal[".", ","] = "."
    date_order: Literal["ymd", "dmy", "mdy", "serial"] = "ymd"
    whole: bool = False
    order: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    unit: str = ""
    spellings: tuple[tuple[str, str], ...] = ()
    stepped: bool = False
    times: bool = False
    zone: str | None = None
    last_year: int = 2068
    special: tuple[float, ...] = ()
    cycle: str | None = None
    # Format 1 has no calendar, so that its granules stay as they were.
    calendar: bool = field(default=False, compare=False)

    @property
    def is_numeric(self) -> bool:
        """Numbers and dates lie on a line; the other kinds have levels."""
        return self.kind in ("number", "date")

    @property
    def noun(self) -> str:
        return "time" if self.times else self.kind

    @property
    def has_order(self) -> bool:
        return self.is_numeric or self.kind == "ordered"
