"""The round values of a number line, a calendar or a clock, on which cuts and ticks are placed."""

import math
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa

from granviz.errors import GranvizError
from granviz.table.calendar import MONTH, Span
from granviz.table.cells import parse_spellings
from granviz.table.dates import DAY
from granviz.table.reading import Reading
from granviz.words import date_text, number_text, rounded, shorten, time_text, to_seconds

MONTH_STEPS = (120_000, 12_000, 6000, 2400, 1200, 600, 240, 120, 60, 24, 12, 6, 3, 1)
SECOND_STEPS = (7 * DAY, DAY, 6 * 3600, 3600, 900, 300, 60, 15, 5, 1)
CLOCK_STEPS = (12 * 3600, 6 * 3600, 3 * 3600, 3600, 1800, 900, 300, 60, 30, 15, 5, 1)
WHEEL_STEPS = (1, 2, 3, 6, 12, 24)
LEAST_POWER = -323  # of 10 that a double holds
EARLIEST, LATEST = to_seconds(datetime(1, 1, 1)), to_seconds(datetime(9999, 12, 31))


@dataclass(frozen=True)
class Scale:
    """Numbers. The ranks of an ordered column are whole numbers."""

    whole: bool

    def text(self, point: float) -> str:
        return number_text(point)

    def rough_text(self, point: float, digits: int = 4) -> str:
        """For a figure that is only read, such as a mean."""
        return rounded(point, digits)

    def parse(self, text: str) -> float:
        return _parse(text, Reading("number"), "a number such as 12.5")

    def ceil(self, point: float) -> float:
        """The value of this scale that cuts the column as `point` does."""
        return float(math.ceil(point)) if self.whole else point

    def roundest(self, low: float, high: float, near: float) -> float:
        """The value in [low, high] with the fewest digits, and of those the nearest to `near`."""
        if low <= 0 <= high:
            return 0.0
        top = math.floor(math.log10(max(abs(low), abs(high))))
        for power in range(top, max(top - 17, -1 if self.whole else LEAST_POWER - 1), -1):
            below = math.floor(near / 10.0**power)
            inside = [x for x in (float(f"{below + 1}e{power}"), float(f"{below}e{power}")) if low <= x <= high]
            if inside:
                return min(inside, key=lambda x: abs(x - near))
        return self.ceil(near)

    def cut_in_gap(self, below: float, above: float) -> float:
        """The roundest value near the middle of the gap that still has `below` under it, and `above` not."""
        below, above = float(below), float(above)
        quarter = above / 4 - below / 4
        point = self.roundest(below + quarter, above - quarter, below / 2 + above / 2)
        return point if below < point <= above else above

    def ticks(self, low: float, high: float, most: int) -> list[float]:
        """The values in (low, high] on the finest step of 1, 2 or 5 that makes at most `most` intervals."""
        if not high > low:
            return []
        start = math.floor(math.log10(high / most - low / most or high - low))
        for power in range(max(start, 0 if self.whole else LEAST_POWER), 309):
            for step in (1, 2, 5):
                first, last = (math.floor(end / (step * 10.0**power)) for end in (low, high))
                if last - first <= most + 1:
                    points = {float(f"{index * step}e{power}") for index in range(first, last + 2)}
                    inside = sorted(point for point in points if low < point <= high)
                    if len(inside) < most:
                        return inside
            if 10.0**power > max(abs(low), abs(high)):
                break
        return []


class Calendar(Scale):
    """Dates, as seconds."""

    def text(self, point: float) -> str:
        return date_text(point)

    def rough_text(self, point: float, digits: int = 4) -> str:
        return date_text(round(point))

    def parse(self, text: str) -> float:
        return _parse(text, Reading("date"), "a date such as 2024-03-31")

    def ceil(self, point: float) -> float:
        unit = DAY if self.whole else 1
        return float(math.ceil(point / unit) * unit)

    def roundest(self, low: float, high: float, near: float) -> float:
        for unit in self._units():
            if unit.length <= 13 * MONTH and unit.length != 7 * DAY:
                inside = [x for x in unit.edges(*[_in_range(near)] * 2)[::-1].tolist() if low <= x <= high]
                if inside:
                    return min(inside, key=lambda x: abs(x - near))
        return self.ceil(near)

    def cut_in_gap(self, below: float, above: float) -> float:
        # The start of a month anywhere in the gap reads better than a day in its middle.
        point = self.roundest(math.nextafter(below, math.inf), above, below / 2 + above / 2)
        return point if below < point <= above else float(above)

    def ticks(self, low: float, high: float, most: int) -> list[float]:
        for unit in reversed(self._units()):
            if unit.count(_in_range(low), _in_range(high)) <= most:
                return unit.edges(_in_range(low), _in_range(high))[1:-1].tolist()
        return []

    def _units(self) -> list[Span]:
        """From the longest to the shortest."""
        seconds = [step for step in SECOND_STEPS if step >= DAY or not self.whole]
        return [Span(months=step) for step in MONTH_STEPS] + [Span(seconds=step) for step in seconds]


@dataclass(frozen=True)
class Wheel(Scale):
    """The positions of a cycle, with ticks that divide it evenly: hours go by 3 or 6, never by 5."""

    size: int

    def ticks(self, low: float, high: float, most: int) -> list[float]:
        for step in WHEEL_STEPS:
            first, last = math.floor(low / step), math.floor(high / step)
            if self.size % step == 0 and last - first < most:
                return [float(index * step) for index in range(first + 1, last + 1)]
        return super().ticks(low, high, most)


class Clock(Scale):
    """Times of day and durations, as seconds."""

    def text(self, point: float) -> str:
        return time_text(point)

    def rough_text(self, point: float, digits: int = 4) -> str:
        if not math.isfinite(point):
            return rounded(point)
        return time_text(round(point) if abs(point) >= 10 ** (digits - 1) else float(f"{point:.{digits}g}"))

    def parse(self, text: str) -> float:
        return _parse(text, Reading("number", times=True), "a time such as 18:30 or 7 days")

    def roundest(self, low: float, high: float, near: float) -> float:
        if math.ceil(low / DAY) * DAY <= high:
            return Scale(whole=True).roundest(low / DAY, high / DAY, near / DAY) * DAY
        for step in CLOCK_STEPS:
            below = math.floor(near / step) * step
            if inside := [float(x) for x in (below + step, below) if low <= x <= high]:
                return min(inside, key=lambda x: abs(x - near))
        return super().roundest(low, high, near)

    def ticks(self, low: float, high: float, most: int) -> list[float]:
        if high - low < most / 2:
            return super().ticks(low, high, most)
        for step in reversed(CLOCK_STEPS):
            first, last = math.floor(low / step), math.floor(high / step)
            if last - first < most:
                return [float(index * step) for index in range(first + 1, last + 1)]
        return [days * DAY for days in Scale(whole=True).ticks(low / DAY, high / DAY, most)]


class _OnValues(Scale):
    """The rows between two values of a stepped column are not known, so a cut lies on the upper one."""

    def cut_in_gap(self, below: float, above: float) -> float:
        return float(above)


class _OnDates(_OnValues, Calendar):
    pass


class _OnTimes(_OnValues, Clock):
    pass


def _in_range(seconds: float) -> float:
    return min(max(seconds, EARLIEST), LATEST)


def scale_of(reading: Reading) -> Scale:
    if reading.cycle:
        return Wheel(whole=True, size=len(reading.order))
    if reading.stepped:
        return (_OnDates if reading.kind == "date" else _OnTimes if reading.times else _OnValues)(whole=False)
    if reading.times:
        return Clock(reading.whole)
    return Calendar(reading.whole) if reading.kind == "date" else Scale(reading.whole or not reading.is_numeric)


def _parse(text: str, reading: Reading, expected: str) -> float:
    (point,), _ = parse_spellings(pa.array([text]), reading)
    if not np.isfinite(point):
        raise GranvizError(f"“{shorten(text, 30)}” is not {expected}.")
    return float(point)
