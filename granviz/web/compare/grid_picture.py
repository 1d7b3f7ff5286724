"""A two-dimensional histogram. In the working recipe's, the cuts of both axes can be dragged."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array, ratio
from granviz.lazy import cached_property
from granviz.measures.information import expected_counts
from granviz.plots.palette import BLUE, ORANGE, class_colours, diverging, faded
from granviz.recipe.learned import target_level
from granviz.resolution.pair_grids import PairGrid, log_lifts, moving_stats, target_departures
from granviz.resolution.resolutions import RECIPE
from granviz.service.bin_edits import move_cut, remove_cut
from granviz.study.axis import Axis
from granviz.study.cut_line import CutLine, axis_of, line_of
from granviz.study.study import Study
from granviz.table.outcome import Outcome, Stat
from granviz.web.histogram import bin_places, tick_labels
from granviz.web.kit.controls import legend
from granviz.web.kit.live import Mark, across, handle, track
from granviz.web.kit.markup import intent, markup, percent, tag
from granviz.words import amount, counted, rounded, share_text, shorten

ASIDE_WIDTH = 0.125  # of the axis, for Missing and for each special value
MOST_DRAGGED_BINS = 16
STOPS = 60
HEAVY_SHARE = 0.25  # of the rows: a value that has so many gets a stretch of the axis to itself
HEAVY_ROOM = 0.3  # of the axis, for a value that has all the rows
ROOMY_VALUES = 8  # so few have room enough on their own scale
TICK_ROOM = 0.18  # of the axis, on each side of such a value's label


def cell_colours(stats: Array, outcome: Outcome, colouring: str, fullest: float) -> Array:
    """`stats` is statistics × alternatives × first column × second."""
    rows = stats[Stat.ROWS]
    if colouring == "residual":
        return diverging(log_lifts(rows) / 2)
    if colouring == "count" or outcome.target is None:
        return faded(BLUE, 0.85 * np.sqrt(rows / fullest))
    labelled = outcome.labelled(stats)
    trust = labelled / (labelled + 3)
    if outcome.has_classes and len(outcome.labels) > 2:
        shares, colours = ratio(outcome.classes(stats), labelled), class_colours(outcome).values()
        shades = np.array([faded(colour, 0.85 * share * trust) for colour, share in zip(colours, shares, strict=True)])
        return np.take_along_axis(shades, shares.argmax(axis=0)[np.newaxis], 0)[0]
    return diverging(target_departures(stats, outcome) * trust / (1.5 if outcome.is_number else 1))


def colour_key(outcome: Outcome, colouring: str) -> Component:
    if colouring == "count":
        return legend([("more rows", BLUE)])
    if colouring == "residual":
        return legend([("fewer rows than independence gives", BLUE), ("more", ORANGE)])
    if outcome.is_number:
        return legend([("lower mean", BLUE), ("higher", ORANGE)])
    if len(outcome.labels) == 2:
        return legend([(f"less often {outcome.labels[outcome.event]}", BLUE), ("more often", ORANGE)])
    return legend(list(class_colours(outcome).items())[:10])


@dataclass(frozen=True)
class _GridAxis:
    """One axis. Bins lie on the column's scale, with any other granules in bands after them; groups are equal bands."""

    labels: list[str]
    line: CutLine | None
    axis: Axis | None

    @property
    def extent(self) -> float:
        return 1.0 if self.line is None else max(1 - ASIDE_WIDTH * (len(self.labels) - len(self.line.cuts)), 0.5)

    @cached_property
    def _heavy(self) -> tuple[Array, Array]:
        """The values that hold many of the rows, such as 0 in a column of gains, and the room that each gets."""
        if self.axis is None or not self.axis.tally.reading.is_numeric or len(self.axis.tally) <= ROOMY_VALUES:
            return np.empty(0), np.empty(0)
        tally = self.axis.tally
        shares = ratio(tally.rows, tally.rows.sum())
        heavy = (shares >= HEAVY_SHARE) & (tally.values == tally.highs)
        return tally.values[heavy], HEAVY_ROOM * shares[heavy]

    def fitted(self, places: Array) -> Array:
        """From places on the column's own axis to places in the picture."""
        assert self.axis is not None
        values, rooms = self._heavy
        passed = (places[..., np.newaxis] > self.axis.place(values)) @ rooms
        return (places * (1 - rooms.sum()) + passed) * self.extent

    def ends(self, edges: Array | None = None) -> tuple[Array, Array]:
        """Alternatives × granules."""
        if self.line is None or self.axis is None:
            marks = np.linspace(0, 1, len(self.labels) + 1)[np.newaxis]
            return marks[:, :-1], marks[:, 1:]
        left, right = bin_places(self.axis, np.array([self.line.edges]) if edges is None else edges)
        bands = np.tile(np.linspace(self.extent, 1, len(self.labels) - len(self.line.cuts) + 1), (len(left), 1))
        return np.hstack([self.fitted(left), bands[:, :-1] + 0.01]), np.hstack([self.fitted(right), bands[:, 1:]])

    def ticks(self, characters: int, length: int) -> Iterator[tuple[float, str]]:
        left, right = (ends[0] for ends in self.ends())
        if self.line is not None and self.axis is not None:
            values, rooms = self._heavy
            middles = self.fitted(self.axis.place(values)) + rooms / 2 * self.extent
            for middle, value in zip(middles.tolist(), values.tolist(), strict=True):
                yield middle, shorten(self.line.text(value), 10)
            for place, text in tick_labels(self.line, self.axis, int(characters * (1 - rooms.sum()))):
                at = float(self.fitted(np.array(place)))
                if (np.abs(middles - at) > TICK_ROOM).all():
                    yield at, shorten(text, 10)
        banded = range(len(self.labels))[0 if self.line is None else len(self.line.cuts) :]
        room = length or max(characters // len(self.labels) if self.line is None else 0, 4)
        for index in banded[:: -(-len(banded) * 5 // characters) or 1]:
            place, label = (left[index] + right[index]) / 2, self.labels[index]
            if self.line is not None:
                label = label.removeprefix("exactly ")
                if not length and index == banded[-1] != banded[0]:  # the margin has room that its neighbour needs
                    place += ASIDE_WIDTH / 3
            yield place, shorten(label, room)


@dataclass(frozen=True)
class GridPicture:
    study: Study
    grid: PairGrid
    colouring: str
    height: int = 250

    @cached_property
    def outcome(self) -> Outcome:
        return self.study.outcome_for(*self.grid.names)

    @cached_property
    def sides(self) -> list[_GridAxis]:
        lines = [
            line_of(self.study, name, entry.partition)
            for name, entry in zip(self.grid.names, self.grid.entries, strict=True)
        ]
        return [
            _GridAxis(labels, line, axis_of(self.study, line) if line else None)
            for labels, line in zip(self.grid.labels, lines, strict=True)
        ]

    def draw(self) -> Component:
        (x, y), stats = self.sides, self.grid.stats
        fill, count = self._marks(stats[:, np.newaxis], x.ends(), y.ends())
        cells = [
            tag("g", fill.draw(index), count.draw(index), tag("title", self._hover(i, j)))
            for index, (i, j) in enumerate(np.ndindex(stats.shape[1:]))
        ]
        ticks = [
            tag("text", text, x=percent(place), y=self.height + 14, class_="middle") for place, text in x.ticks(34, 0)
        ]
        ticks += [
            tag("text", text, x=-5, y=float(self.height * (1 - place) + 4), class_="end")
            for place, text in y.ticks(60, 8)
        ]
        ticks.append(tag("text", shorten(self.grid.names[0], 36), x="50%", y=self.height + 29, class_="caption middle"))
        ticks.append(
            tag(
                "text",
                shorten(self.grid.names[1], 36),
                x=-self.height / 2,
                y=-72,
                transform="rotate(-90)",
                class_="caption middle",
            )
        )
        tracks = dict(self._tracks()) if self.grid.spec == RECIPE else {}
        handles = [
            handle(
                key, stops, f"Cut {int(key.rpartition(':')[2]) + 1} of {self.grid.names[not stops['upright']]}", "tight"
            )
            for key, stops in tracks.items()
        ]
        label = f"{self.grid.names[1]} against {self.grid.names[0]}"
        return markup(
            tag(
                "div",
                tag("svg", cells, ticks, height=self.height, role="img", aria_label=label),
                handles,
                class_="plot",
            ),
            className="grid",
            tracks=tracks,
        )

    def _marks(self, stats: Array, xs: tuple[Array, Array], ys: tuple[Array, Array]) -> list[Mark]:
        def spread(values: Array, axis: int) -> Array:
            return np.broadcast_to(np.expand_dims(values, 2 - axis), stats.shape[1:]).reshape(stats.shape[1], -1)

        left, right, bottom, top = (spread(values, axis) for axis, ends in enumerate((xs, ys)) for values in ends)
        colours = cell_colours(
            stats, self.outcome, self.colouring, float(self.grid.stats[Stat.ROWS].max()) or 1
        ).reshape(len(left), -1)
        box = {
            "x": across(left),
            "width": across(right - left),
            "y": across(1 - top),
            "height": across(top - bottom),
            "fill": (colours, str),
        }
        rows = stats[Stat.ROWS].reshape(len(left), -1)
        roomy = (right - left > 0.03 * np.log10(rows + 1) + 0.04) & (top - bottom > 0.055) & (rows > 0)
        text = {
            "x": across((left + right) / 2),
            "y": across(1 - (top + bottom) / 2),
            "text": (rows * roomy, lambda n: amount(n) if n else ""),
        }
        return [
            Mark(f"{self.grid.spec}-cell", "rect", box, {"class_": "cell"}),
            Mark(f"{self.grid.spec}-count", "text", text, {"class_": "value middle", "dy": 4}),
        ]

    def _hover(self, i: int, j: int) -> str:
        stats, outcome = self.grid.stats[:, i, j], self.outcome
        lines = [
            f"{name}: {side.labels[index]}"
            for name, side, index in zip(self.grid.names, self.sides, (i, j), strict=True)
        ]
        lines.append(f"{counted(stats[Stat.ROWS], 'row')}; independence gives {self._expected[i, j]:,.1f}")
        if outcome.target is not None and stats[Stat.ROWS]:
            level = float(target_level(stats, outcome))
            lines.append(
                f"mean {rounded(level)}"
                if outcome.is_number
                else f"{share_text(level)} {outcome.labels[outcome.event]}"
            )
        return "\n".join(lines)

    @cached_property
    def _expected(self) -> Array:
        return expected_counts(self.grid.stats[Stat.ROWS])

    def _tracks(self) -> Iterator[tuple[str, dict[str, Any]]]:
        cells = np.arange(self.grid.stats[Stat.ROWS].size).reshape(self.grid.stats.shape[1:])
        for axis, side in enumerate(self.sides):
            line = side.line
            if (
                line is None
                or side.axis is None
                or len(line.cuts) > MOST_DRAGGED_BINS
                or self.grid.names[axis] in self.grid.pooled
            ):
                continue
            for index, (edges, stats) in enumerate(
                moving_stats(self.study, self.grid, axis, line, side.axis.stops(STOPS))
            ):
                ends = [side.ends(edges) if other is side else other.ends() for other in self.sides]
                touched = cells.take([index, index + 1], axis).ravel().tolist()
                frames = [
                    frame for mark in self._marks(stats, *ends) for cell in touched for frame in mark.frames(cell)
                ]
                stops, name = edges[:, index].tolist(), line.column.name
                do = intent(move_cut, column=name, at=line.edges[index])
                keys = {"Delete": intent(remove_cut, column=name, at=line.edges[index])}
                texts, places = [shorten(line.text(stop), 14) for stop in stops], side.fitted(side.axis.place(stops))
                yield (
                    f"{self.grid.spec}:{axis}:{index}",
                    track(
                        do, stops, places, texts, stops.index(line.edges[index]), frames, keys=keys, upright=not axis
                    ),
                )


def small_grid(stats: Array, outcome: Outcome) -> Markup:
    """Equal cells, with no axes."""
    colours = cell_colours(stats[:, np.newaxis], outcome, "residual" if outcome.target is None else "target", 1)[0]
    across_, up = colours.shape
    cells = [
        tag("rect", x=i, y=up - 1 - j, width=1, height=1, fill=colours[i, j], class_="cell")
        for i, j in np.ndindex(colours.shape)
    ]
    return tag("svg", cells, viewBox=f"0 0 {across_} {up}", preserveAspectRatio="none", height=64, aria_hidden="true")
