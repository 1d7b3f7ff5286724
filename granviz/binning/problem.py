"""What a binning method is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np

from granviz.arrays import Array
from granviz.errors import GranvizError, unknown
from granviz.recipe.cuts import MOST_BINS
from granviz.table.scale import Scale, scale_of
from granviz.table.tally import Tally

TRENDS = ("none", "monotone", "ascending", "descending", "peak", "valley")
LIMITS = ("bins", "min_share", "trend", "alpha")
USUAL_SHARE = 0.05  # of the rows that get binned, whereas a `min_share` that is given is a share of all rows


@dataclass(frozen=True)
class Request:
    """A method and its limits. What is None takes the method's own default."""

    method: str = "auto"
    bins: int | None = None
    min_share: float | None = None
    trend: str | None = None
    alpha: float | None = None
    pinned: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.bins is not None and not (isinstance(self.bins, Integral) and 1 <= self.bins <= MOST_BINS):
            raise GranvizError(f"The number of bins must be a whole number from 1 to {MOST_BINS:,}.")
        if self.min_share is not None and not (isinstance(self.min_share, Real) and 0 <= self.min_share <= 0.5):
            raise GranvizError("No two bins can meet that least share. Give one from 0 to 0.5 (50%).")
        if self.alpha is not None and not (isinstance(self.alpha, Real) and 0 < self.alpha < 1):
            raise GranvizError("Alpha must lie between 0 and 1, as 0.05 does.")
        if self.trend is not None and self.trend not in TRENDS:
            raise unknown("trend", self.trend, TRENDS)
        if self.bins is not None and self.bins <= len(self.pinned):
            raise GranvizError(f"The pinned cuts alone make {len(self.pinned) + 1} bins. Allow more, or unpin one.")
        if self.trend == "none":
            object.__setattr__(self, "trend", None)

    @property
    def options(self) -> dict[str, Any]:
        """The limits that were given, as plain Python values."""
        given = {name: getattr(self, name) for name in LIMITS}
        return {name: np.asarray(value).item() for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class Problem:
    """A tally with at least two positions, all occupied and finite. `pins` are inner bounds that must be kept."""

    tally: Tally
    request: Request
    pins: Array

    @property
    def scale(self) -> Scale:
        return scale_of(self.tally.reading)

    @property
    def most_bins(self) -> int:
        """A pinned cut that splits no rows still uses up a bin."""
        idle = len(self.request.pinned) - len(self.pins)
        return min((self.request.bins or MOST_BINS) - idle, len(self.tally))

    @property
    def least_rows(self) -> float:
        """The fewest rows with a target that a bin may hold."""
        return (self.request.min_share or 0) * float(self.tally.outcome.labelled(self.tally.totals)) * (1 - 1e-12)

    def point(self, bound: int) -> float:
        """The cut that stands for a bound."""
        return self.scale.cut_in_gap(self.tally.highs[bound - 1], self.tally.values[bound])


@dataclass(frozen=True)
class Step:
    """One split or merge, and how its criterion stood."""

    point: float
    criterion: float
    account: str


@dataclass(frozen=True)
class History:
    """A method's path: each step adds its cut to `start`, or takes it away."""

    verb: str
    criterion: str
    start: tuple[float, ...]
    steps: tuple[Step, ...]
    stop: str

    def points_after(self, n_steps: int) -> list[float]:
        return sorted({*self.start} ^ {step.point for step in self.steps[:n_steps]})


@dataclass(frozen=True)
class Solution:
    """Either `bounds`, which are then turned into round cuts, or the `points` themselves."""

    bounds: Sequence[int] | Array = ()
    points: Sequence[float] = ()
    shortfall: str = ""  # why there are fewer bins than were asked for, if there are
    notes: list[str] = field(default_factory=list)
    history: History | None = None
