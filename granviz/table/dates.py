"""Dates as people write them, held as seconds since 1970 on the clock that they were written in."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from granviz.arrays import Array
from granviz.table.numbers import parse_numbers, without_blanks

DAY = 86_400
SERIAL_OF_1970 = 25_569
FIRST_SERIAL, LAST_SERIAL = 3000, 99_999  # 1908 to 2173; a smaller number is more likely a year
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_MONTH_NAME = f"(?:{'|'.join(MONTHS)})[a-z]*"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r"[ \x{202f}]?(?P<half>[ap]m)? ?(?:z|utc|[+-]\d\d(?::?\d\d)?)?)?"
)
_UNAMBIGUOUS = (
    rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?|{_MONTH_NAME})[-/.]{_DAY}",
    rf"{_DAY}[-/. ]*(?P<month>{_MONTH_NAME})[-/., ]*{_YEAR}",
    rf"(?P<month>{_MONTH_NAME})[-/. ]+{_DAY}[-/, ]+{_YEAR}",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)(?P<day>)",
)
_BY_ORDER = {
    "ymd": (),
    "serial": (),
    "dmy": (rf"{_DAY}[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}",),
    "mdy": (rf"(?P<month>\d\d?)[-/.]{_DAY}[-/.]{_YEAR}",),
}


def parse_dates(cells: pa.Array, order: str, also_missing: Sequence[str] = ()) -> tuple[Array, Array]:
    """Each cell's moment (NaN for none), and whether the cell holds something that is not a date."""
    text = pc.utf8_lower(without_blanks(cells, also_missing))
    seconds = np.full(len(text), np.nan)
    unread = pc.is_valid(text).to_numpy(zero_copy_only=False, writable=True)
    if order == "serial":
        seconds = from_serials(parse_numbers(pc.replace_substring(text, ",", "."), ".")[0])
        unread &= np.isnan(seconds)
    for pattern in _UNAMBIGUOUS + _BY_ORDER[order]:
        rows = np.flatnonzero(unread)
        parts = pc.extract_regex(text.take(rows), f"^{_WEEKDAY}{pattern}{_TIME}$")
        matched = pc.is_valid(parts).to_numpy(zero_copy_only=False)
        if matched.any():
            seconds[rows[matched]] = _assemble(parts.filter(matched))
            unread &= np.isnan(seconds)
    return seconds, unread


def from_serials(days: Array) -> Array:
    """A spreadsheet's day numbers as seconds; NaN for a number that is none."""
    return np.where((days >= FIRST_SERIAL) & (days <= LAST_SERIAL), np.round((days - SERIAL_OF_1970) * DAY), np.nan)


def seconds_of(moments: pd.Series) -> Array:
    """Datetimes as seconds, NaN for none."""
    stamps = pd.to_datetime(moments).dt.tz_localize(None).to_numpy("datetime64[us]")
    return np.where(np.isnat(stamps), np.nan, stamps.astype(np.int64) / 1e6)


def moments_of(seconds: Array) -> Array:
    """The inverse of `seconds_of`."""
    return np.round(np.asarray(seconds) * 1e6).astype("datetime64[us]")


def _assemble(parts: pa.StructArray) -> Array:
    """Seconds from matched fields; NaN for a day or a time that does not exist."""

    def field(name: str, absent: int = 0) -> Array:
        text = parts.field(name)
        digits = pc.cast(pc.if_else(pc.match_substring_regex(text, r"^\d"), text, None), pa.float64())
        return pc.fill_null(digits, absent).to_numpy()

    named = pc.index_in(pc.utf8_slice_codeunits(parts.field("month"), 0, 3), pa.array(MONTHS))
    month = field("month") + pc.fill_null(named, -1).to_numpy() + 1
    year, day, hour, minute, second = field("year"), field("day", 1), field("hour"), field("minute"), field("second")
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)  # the POSIX rule
    half = parts.field("half").to_numpy(zero_copy_only=False)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    next_months = months + np.timedelta64(1, "M")
    first, following = (start.astype("datetime64[D]").astype(np.int64) for start in (months, next_months))
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    exists &= (hour < 24) & (minute < 60) & (second < 61)
    return np.where(exists, (first + day - 1) * DAY + hour * 3600 + minute * 60 + second, np.nan)
