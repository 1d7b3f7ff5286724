"""Codes such as -999 or 9999-12-31, which stand for "unknown" and lie far from the values that were measured."""

import re
from datetime import datetime

import numpy as np

from granviz.arrays import Array, run_starts
from granviz.table.dates import DAY
from granviz.words import number_text, to_seconds

MOST_CODES = 5  # at each end
FEWEST_VALUES, FEWEST_ROWS = 10, 3  # to tell a code by its distance alone
FAR = 3  # times the range of the other values
CODE_DIGITS = re.compile(r"-?(9+[5-9]|9{3,}\.9+|9{2,}00?|8{3,}|7{3,})|-[7-9]|-(88|77)")
TYPE_LIMITS = (2**15 - 1, -(2**15), 2**16 - 1, 2**31 - 1, -(2**31), 1 - 2**31, 2**32 - 1, 2.0**63, -(2.0**63))
HUGE = 1e20  # and above are the fill values of floating-point formats
# What databases, spreadsheets and programs write for "no date" and for "no end".
FIRST_DAYS = ((1, 1, 1), (1753, 1, 1), (1800, 1, 1), (1899, 12, 30), (1899, 12, 31), (1900, 1, 1), (1970, 1, 1))
CODE_DAYS = {to_seconds(datetime(*day)) // DAY for day in FIRST_DAYS}
NO_END = to_seconds(datetime(2099, 1, 1))


def far_codes(numbers: Array, *, dates: bool = False) -> tuple[float, ...]:
    """The codes among one number a row, in ascending order."""
    if not _may_have_codes(numbers, dates):
        return ()
    ordered = np.sort(numbers[np.isfinite(numbers)])
    starts = np.flatnonzero(run_starts(ordered))
    values, rows = ordered[starts], np.diff(starts, append=len(ordered))
    low, high = _written_as_codes(values, dates)
    if high - low >= FEWEST_VALUES:
        repeated = rows[[low, high - 1]] >= FEWEST_ROWS
        inner = values[low + repeated[0] : high - repeated[1]]
        far_below, far_above = _are_far(values[low], values[high - 1], inner, dates)
        low, high = low + (repeated[0] and far_below), high - (repeated[1] and far_above)
    return (*values[:low].tolist(), *values[high:].tolist())


def _may_have_codes(numbers: Array, dates: bool) -> bool:
    """Spares most columns of measurements the sorting."""
    ends = (np.fmin.reduce(numbers, initial=np.nan), np.fmax.reduce(numbers, initial=np.nan))
    return bool(ends[0] < ends[1]) and any(
        np.isinf(end) or _looks_like_code(end, dates) or np.count_nonzero(numbers == end) >= FEWEST_ROWS for end in ends
    )


def _looks_like_code(value: float, dates: bool) -> bool:
    if dates:
        return value >= NO_END or value // DAY in CODE_DAYS
    return abs(value) >= HUGE or value in TYPE_LIMITS or bool(CODE_DIGITS.fullmatch(number_text(value)))


def _written_as_codes(values: Array, dates: bool) -> tuple[int, int]:
    """The slice that is left without the ends that look like codes, and are further off than the rest is wide."""

    def run(end: Array) -> int:
        looks = [_looks_like_code(value, dates) for value in end[:MOST_CODES].tolist()]
        return [*looks, False].index(False)

    low, high = run(values), len(values) - run(values[::-1])
    rest = values[low:high]
    if len(rest) < 2 or (not dates and _end_in_nines(rest)):
        return 0, len(values)
    # A value that only looks like a code, as 98 does among percentages, joins the rest and widens it.
    while True:
        width = values[high - 1] / 2 - values[low] / 2
        if low and values[low] / 2 - values[low - 1] / 2 <= _reach_below(values, low, width, dates):
            low -= 1
        elif high < len(values) and values[high] / 2 - values[high - 1] / 2 <= width:
            high += 1
        else:
            return low, high


def _reach_below(values: Array, low: int, width: float, dates: bool) -> float:
    """Under values that are never negative, as ages and incomes are, -9 is far however wide those spread."""
    return 0.0 if values[low] >= 0 and not dates else width


def _end_in_nines(values: Array) -> bool:
    """As prices do, among which 999 is one more."""
    return 2 * sum(number_text(value).endswith("9") for value in values[:50].tolist()) > len(values[:50])


def _are_far(least: float, greatest: float, inner: Array, dates: bool) -> tuple[bool, bool]:
    """Whether each end would be a code if it repeats. Zero is a value, however far from the others it lies."""
    width = float(inner[-1]) - float(inner[0])
    below, above = float(inner[0]) - float(least), float(greatest) - float(inner[-1])
    step = (float(inner[:FEWEST_VALUES][-1]) - float(inner[0])) / FEWEST_VALUES
    lone_negative = least < 0 <= inner[0] and not dates and -least > 2 * FEWEST_VALUES * step
    return bool(least != 0 and (below > FAR * width or lone_negative)), bool(greatest != 0 and above > FAR * width)
