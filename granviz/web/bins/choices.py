"""What the Bins page is looking at."""

from dataclasses import dataclass
from typing import cast

from granviz.arrays import Array
from granviz.lazy import cached_property
from granviz.recipe.entry import Entry
from granviz.resolution.axis import Axis, Spacing
from granviz.service.bins import Sweep, sweeps
from granviz.service.columns import first_interesting, stats_of
from granviz.service.lines import Line, axis_of, line_of
from granviz.service.session import Session
from granviz.table.outcome import Outcome
from granviz.web.markup import choose
from granviz.web.view import View

SPACINGS = {"linear": "linear", "log": "logarithmic", "quantile": "quantile"}
BARS = {"values": "histogram", "counts": "rows of each bin", "density": "density of each bin"}
OF_ONE_COLUMN = (
    "axis",
    "from",
    "to",
    "step",
    "picked",
    "levels",
    "level",
    "rows",
    "view",
    "k",
    "partners",
    "panels",
    "moves",
    "names",
    "lasso",
)


def chosen_column(view: View, *, numeric: bool = True) -> str:
    session = view.session
    if view.text("column") in session.names:
        return view.text("column")
    return view.choice("column", session.names, first_interesting(session, numeric=numeric))


def open_column(name: str) -> str:
    return choose(**{**dict.fromkeys(OF_ONE_COLUMN), "column": name})


@dataclass(frozen=True)
class Bench:
    view: View
    name: str

    @classmethod
    def of(cls, view: View, name: str | None = None) -> "Bench":
        return cls(view, name or chosen_column(view))

    @property
    def session(self) -> Session:
        return self.view.session

    @property
    def entry(self) -> Entry:
        return self.session.entry(self.name)

    @property
    def outcome(self) -> Outcome:
        return self.session.outcome_for(self.name)

    @cached_property
    def line(self) -> Line | None:
        return line_of(self.session, self.name)

    @cached_property
    def stats(self) -> Array:
        return stats_of(self.session, self.name)

    @property
    def window(self) -> tuple[float, float] | None:
        low, high = (self.view.number(end, 0, -1e300, 1e300) for end in ("from", "to"))
        return (low, high) if low < high else None

    @cached_property
    def axis(self) -> Axis:
        assert self.line is not None
        whole = axis_of(
            self.session,
            self.line,
            cast(Spacing, self.view.text("axis")) if self.view.text("axis") in SPACINGS else None,
        )
        low, high = self.window or (whole.low, whole.high)
        window = (max(low, whole.low), min(high, whole.high))
        return (
            axis_of(self.session, self.line, whole.spacing, window) if self.window and window[0] < window[1] else whole
        )

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return [] if self.line is None else sweeps(self.session, self.line, self.axis)
