"""Rows, curves and regions in a plane, as SVG. Places run across in shares of the width, and down in pixels.

Points come as arrays whose first line is x and whose second is y.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from markupsafe import Markup

from granviz.arrays import Array, sum_by
from granviz.study.axis import Axis
from granviz.table.scale import Scale
from granviz.web.histogram import Band
from granviz.web.kit.markup import percent, tag
from granviz.words import shorten

MARGIN = 0.03
FEW_DOTS = 1000
FIELD_CELLS = (72, 48)
# There are thousands of these, and they hold no text of the user's, so they are not built by `tag`.
DOT = '<circle cx="{x:.1f}%" cy="{y:.1f}" r="2.6" fill="{colour}" opacity="{opacity:.2f}"/>'
CELL = '<rect x="{x}" y="{y}" width="{width}" height="1" fill="{colour}"/>'


def stretched(height: float, *parts: Any) -> Markup:
    """For shapes that take no percentages: in here the picture is 1,000 units wide."""
    return tag(
        "svg", parts, viewBox=f"0 0 1000 {height:g}", preserveAspectRatio="none", height=f"{height:g}", class_="clipped"
    )


def point_list(across: Array, down: Array) -> str:
    return " ".join(f"{1000 * x:.1f},{y:.1f}" for x, y in zip(across.tolist(), down.tolist(), strict=True))


def polyline(across: Array, down: Array, colour: str, class_: str = "") -> Markup:
    return tag("polyline", points=point_list(across, down), stroke=colour, class_=f"curve {class_}".strip())


def degree_ticks(band: Band) -> list[Markup]:
    return [tag("text", f"{tick:g}", x=-8, y=float(band.y(tick)) + 4, class_="end") for tick in (0, 0.5, 1)]


def histogram_bars(axis: Axis, edges: Array, tops: Array, bottom: float, colours: Iterable[str]) -> Iterator[Markup]:
    for (left, right), top, colour in zip(pairwise(axis.place(edges)), tops.tolist(), colours, strict=False):
        span = {"x": percent(left), "width": percent(right - left)}
        yield tag("rect", **span, y=top, height=bottom - top, fill=colour, class_="bin-bar", opacity=".65")


@dataclass(frozen=True)
class Plane:
    left: float
    right: float
    band: Band

    @classmethod
    def around(cls, xy: Array, height: float) -> "Plane":
        def ends(values: Array) -> tuple[float, float]:
            margin = MARGIN * float(np.ptp(values)) or max(abs(float(values[0])) / 10, 1)
            return float(values.min()) - margin, float(values.max()) + margin

        return cls(*ends(xy[0]), Band(0, height, *ends(xy[1])))

    @property
    def height(self) -> float:
        return self.band.bottom

    def across(self, x: Array | float) -> Array:
        return np.clip(np.subtract(x, self.left) / (self.right - self.left), 0, 1)

    def box(self, xs: Array, ys: Array, *children: Any, **attributes: Any) -> Markup:
        """Between two ascending values each way."""
        (left, right), (bottom, top) = self.across(xs).tolist(), self.band.y(ys).tolist()
        return tag(
            "rect", children, x=percent(left), width=percent(right - left), y=top, height=bottom - top, **attributes
        )

    def ring(self, xy: Array, title: str, class_: str) -> Markup:
        place = {"cx": percent(float(self.across(xy[0]))), "cy": float(self.band.y(xy[1]))}
        return tag("circle", tag("title", title), **place, r=7, class_=class_)

    def line(self, xy: Array, colour: str, class_: str = "") -> Markup:
        """It goes inside `stretched`, which cuts off what leaves the plane."""
        across = (xy[0] - self.left) / (self.right - self.left)
        down = self.height * (self.band.high - xy[1]) / (self.band.high - self.band.low)
        return polyline(across, down, colour, class_)

    def class_dots(self, xy: Array, rows: Array, classes: Array, colours: Sequence[str]) -> Markup:
        """Each class has dots of its own, so that a rare one shows among a common one."""
        return self.dots(xy, rows, classes[np.newaxis], lambda mean: colours[round(mean[0])], apart=classes)

    def dots(
        self, xy: Array, rows: Array, tints: Array, colour: Callable[[Array], str], apart: Array | int = 0
    ) -> Markup:
        """A dot for the rows of each small cell, darker with more, in the colour of their mean `tints`.

        Rows that differ in `apart` never share a dot.
        """
        n_cells = 200 if len(rows) <= FEW_DOTS else 56
        across, down = self.across(xy[0]), self.band.y(xy[1])
        keys = (across * n_cells).astype(int) * (n_cells + 1) + (down / self.height * n_cells).astype(int)
        occupied, cells = np.unique(keys * (np.max(apart) + 1) + apart, return_inverse=True)
        sizes = np.bincount(cells, rows)
        means = (sum_by(cells, np.vstack([across, down, tints]) * rows, len(occupied)) / sizes).T
        strengths = 0.45 + 0.5 * np.sqrt(sizes / sizes.max())
        dots = (
            DOT.format(x=100 * mean[0], y=mean[1], colour=colour(mean[2:]), opacity=own)
            for mean, own in zip(means, strengths.tolist(), strict=True)
        )
        return tag("g", Markup("".join(dots)), class_="dots")

    @property
    def field_points(self) -> Array:
        """The x and the y of each cell of a field, line by line from the top."""
        across, down = ((np.arange(n_cells) + 0.5) / n_cells for n_cells in FIELD_CELLS)
        x, y = self.left + across * (self.right - self.left), self.band.high - down * (self.band.high - self.band.low)
        return np.reshape(np.meshgrid(x, y), (2, -1))

    def field(self, colours: Array) -> Markup:
        """The plane in a colour for each of `field_points`."""
        n_across, n_down = FIELD_CELLS

        def runs() -> Iterator[str]:
            for line, own in enumerate(colours.reshape(n_down, n_across).tolist()):
                start = 0
                for colour, run in groupby(own):
                    length = len(list(run))
                    yield CELL.format(x=start, y=line, width=length, colour=colour)
                    start += length

        box = {"viewBox": f"0 0 {n_across} {n_down}", "preserveAspectRatio": "none", "height": self.height}
        return tag("svg", Markup("".join(runs())), **box, class_="field")

    def axes(self, names: Sequence[str], scales: Sequence[Scale], room: float = 0, n_ticks: int = 7) -> list[Markup]:
        """The frame, with ticks and names for x and, if it is named, for y. `room` pixels are left free outside it."""
        below = self.height + room
        parts = [
            tag("rect", width="100%", height=self.height, class_="frame"),
            tag("text", shorten(names[0], 50), x="50%", y=below + 31, class_="middle caption"),
            *(
                tag("text", scales[0].text(tick), x=percent(float(self.across(tick))), y=below + 15, class_="middle")
                for tick in scales[0].ticks(self.left, self.right, n_ticks)
            ),
        ]
        if len(names) > 1:
            parts.append(tag("text", shorten(names[1], 50), x=-room, y=-8, class_="caption"))
            parts += [
                tag("text", scales[1].text(tick), x=-room - 6, y=float(self.band.y(tick)) + 4, class_="end")
                for tick in scales[1].ticks(self.band.low, self.band.high, n_ticks)
            ]
        return parts


def picture(parts: Any, height: float, label: str) -> Markup:
    """With room below for the ticks and the name of an axis."""
    return tag("svg", parts, height=height + 36, role="img", aria_label=label)
