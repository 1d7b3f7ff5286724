"""How a column's cells are to be understood."""

from dataclasses import dataclass, field
from typing import Literal, get_args

Kind = Literal["number", "date", "ordered", "category", "identifier"]
KINDS: tuple[Kind, ...] = get_args(Kind)
COUNT_COLUMN = "granviz_rows"  # marks the result of `Recipe.counts_sql`, and is its weight


@dataclass(frozen=True)
class Reading:
    """A column's kind and formats. A recipe stores it, so that new files are parsed as the first one was."""

    kind: Kind
    decimal: Literal[".", ","] = "."
    date_order: Literal["ymd", "dmy", "mdy", "serial"] = "ymd"  # "serial": the day numbers of a spreadsheet
    whole: bool = False  # whole numbers, or dates with no time of day
    order: tuple[str, ...] = ()  # the levels of an ordered column, lowest first
    missing: tuple[str, ...] = ()  # further spellings of an empty cell
    unit: str = ""  # written after each number, as in "39.1 mm"
    spellings: tuple[tuple[str, str], ...] = ()  # levels that are read as another, such as ("YES", "yes")
    stepped: bool = False  # each value is the lower edge of a fine bin, so a cut must fall on a value
    times: bool = False  # the numbers are seconds: durations, or times of day
    zone: str | None = None  # such as "Asia/Tokyo" or "+09:00", into which offsets are converted; None ignores them
    last_year: int = 2068  # that two digits can stand for
    special: tuple[float, ...] = ()  # codes that are not on the scale, and start out apart; dates are seconds
    cycle: str | None = None  # such as "weekday": the ordered levels are its positions, and the last borders the first
    # Dates are cut and labelled by the calendar. Those of format 1 are not, so that their granules stay as they were.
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
