"""A column's terms over its histogram, with peaks that can be dragged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.arrays import Array
from granviz.binning.summary import granule_figures
from granviz.fuzzy.column_terms import peak_stops
from granviz.fuzzy.tally import FuzzyTally
from granviz.lazy import cached_property
from granviz.plots.palette import BLUE, GREY, ORANGE, series_colour
from granviz.recipe.learned import target_level
from granviz.recipe.terms import Term, crossings, degrees
from granviz.service import term_edits
from granviz.study.axis import Axis
from granviz.study.cut_line import CutLine, moving
from granviz.web.histogram import Band, Levels, value_bars, value_ticks
from granviz.web.kit.live import Mark, across, handles, track
from granviz.web.kit.markup import intent, link_button, markup, name_field, table, tag, term
from granviz.web.plane import degree_ticks, point_list, stretched
from granviz.words import amount, share_text, shorten

DEGREES = Band(48, 250)
LEVELS_TOP, LEVELS_BOTTOM = 300.0, 370.0
CHARACTERS = 120


@dataclass(frozen=True)
class TermPicture:
    terms: tuple[Term, ...]
    line: CutLine
    axis: Axis
    counts: FuzzyTally

    @property
    def name(self) -> str:
        return self.line.column.name

    @cached_property
    def names(self) -> list[str]:
        return [own.name for own in self.terms]

    @cached_property
    def peaks(self) -> Array:
        """As one alternative."""
        return np.array([[own.peak for own in self.terms]])

    @cached_property
    def levels(self) -> Levels | None:
        """The strip of the target's level, if there is a target."""
        outcome, tally = self.counts.tally.outcome, self.counts.tally
        if outcome.target is None:
            return None
        shown = [self.counts.crisp_stats(self.peaks)[:, 0], self.counts.stats(self.peaks)[:, 0]]
        return Levels.of_one_class(outcome, shown, tally.totals, LEVELS_TOP, LEVELS_BOTTOM)

    @property
    def colour(self) -> str:
        return ORANGE if self.counts.tally.outcome.has_classes else BLUE

    def draw(self) -> Component:
        marks, n_terms = self._marks(self.peaks), len(self.names)
        shapes = [marks["term"].draw(index) for index in range(n_terms)]
        bars = value_bars(self.line, self.axis, DEGREES.top + 30, DEGREES.bottom, 110, labelled=False)
        parts: list[Any] = [
            tag("g", bars, class_="faint"),
            degree_ticks(DEGREES),
            value_ticks(self.line, self.axis, DEGREES.bottom + 16, CHARACTERS),
            [marks["name"].draw(index) for index in range(n_terms)],
        ]
        height = DEGREES.bottom + 22
        if self.levels:
            height = LEVELS_BOTTOM + 4
            parts += [
                tag("text", shorten(self.levels.title, 50), x=0, y=LEVELS_TOP - 10, class_="caption"),
                self.levels.baseline(),
            ]
            shapes += [marks["crisp"].draw(0), marks["fuzzy"].draw(0)]
        tracks = {f"peak:{index}": self._track(index) for index in range(n_terms)}
        labels = [(f"Peak of {name}", "") for name in self.names]
        svg = tag(
            "svg", parts, stretched(height, shapes), height=height, role="img", aria_label=f"The terms of {self.name}"
        )
        add = intent(term_edits.add_term, column=self.name)
        plot = tag("div", svg, handles(tracks, labels, CHARACTERS), class_="plot", data_add=add)
        return markup(plot, className="editor terms", tracks=tracks)

    def table(self) -> Component:
        marks = self._marks(self.peaks)
        cells = [marks[name] for name in ("peak", "rows", "share", "level") if name in marks]

        def line(index: int, name: str) -> list[Any]:
            do = self._on_term(term_edits.rename_term, index)
            key = f"term:{self.name}:{self.terms[index].peak!r}"
            named = name_field(name, do, f"Name of term {index + 1}", key, swatch=series_colour(index))
            remove = link_button("remove", self._on_term(term_edits.remove_term, index), aria_label=f"Remove {name}")
            return [named, *(mark.draw(index) for mark in cells), remove if self.names[1:] else ""]

        head = ["Term", "Peak", term("Rows", "Each row counts by its degree in the term."), "Share"]
        head += [shorten(self.levels.title, 24)] if self.levels else []
        return markup(
            table([*head, tag("span", "Remove", class_="unseen")], map(line, range(len(self.names)), self.names))
        )

    def _marks(self, peaks: Array) -> dict[str, Mark]:
        """`peaks` is alternative × term."""
        axis, stats = self.axis, self.counts.stats(peaks)
        ends = np.pad(peaks, ((0, 0), (1, 1)), constant_values=(axis.low, axis.high))
        figures = granule_figures(stats, self.counts.tally.outcome)
        outlines = np.array([self._triangles(own, around) for own, around in zip(peaks, ends, strict=True)])
        colours = np.array([[series_colour(index) for index in range(len(self.names))]])
        names = np.array([_fitted(self.names, places) for places in axis.place(peaks)])
        above = {"y": DEGREES.top - 7, "class_": "value middle haloed"}
        marks = [
            Mark("term", "polygon", {"points": (outlines, str), "color": (colours, str)}, {"class_": "triangle"}),
            Mark("name", "text", {"x": across(axis.place(peaks)), "text": (names, str)}, above),
            Mark("peak", "td", {"text": (peaks, self.line.text)}),
            Mark("rows", "td", {"text": (figures["rows"].round(), amount)}),
            Mark("share", "td", {"text": (figures["share"], share_text)}),
        ]
        if self.levels:
            marks += self._level_marks(self.levels, peaks, ends, target_level(stats, self.counts.tally.outcome))
        return {mark.name: mark for mark in marks}

    def _triangles(self, peaks: Array, ends: Array) -> list[str]:
        # On a bent axis a straight side needs more than its two ends.
        steps = np.linspace(0, 1, 2 if self.axis.spacing == "linear" else 9)
        shapes = []
        for index in range(len(peaks)):
            sides = np.concatenate(
                [low + steps * (high - low) for low, high in (ends[index : index + 2], ends[index + 1 : index + 3])]
            )
            heights = np.r_[0, degrees(peaks, sides)[index], 0]
            shapes.append(point_list(self.axis.place(np.r_[sides[0], sides, sides[-1]]), DEGREES.y(heights)))
        return shapes

    def _level_marks(self, levels: Levels, peaks: Array, ends: Array, fuzzy: Array) -> Iterator[Mark]:
        def curve(name: str, places: Array, values: Array, colour: str) -> Mark:
            known = ~np.isnan(values)
            lines = [
                [point_list(x[own], levels.band.y(y[own]))] for x, y, own in zip(places, values, known, strict=True)
            ]
            return Mark(name, "polyline", {"points": (np.array(lines), str)}, {"stroke": colour, "class_": "curve"})

        edges = np.pad(self.axis.place(crossings(peaks)), ((0, 0), (1, 1)), constant_values=(0, 1))
        crisp = target_level(self.counts.crisp_stats(peaks), levels.outcome)
        yield curve("crisp", edges.repeat(2, axis=1)[:, 1:-1], crisp.repeat(2, axis=1), GREY)
        yield curve("fuzzy", self.axis.place(ends), np.pad(fuzzy, ((0, 0), (1, 1)), "edge"), self.colour)
        yield Mark("level", "td", {"text": (fuzzy, levels.write)})

    def _track(self, index: int) -> dict[str, Any]:
        peaks = moving(self.peaks[0], index, peak_stops(self.axis))
        marks, stops = self._marks(peaks), peaks[:, index].tolist()
        near = range(max(index - 1, 0), min(index + 2, len(self.names)))
        frames = [
            frame
            for name, mark in marks.items()
            for at in ([0] if name in ("crisp", "fuzzy") else near)
            for frame in mark.frames(at)
        ]
        do, texts = self._on_term(term_edits.move_peak, index), [shorten(self.line.text(stop), 20) for stop in stops]
        keys = dict.fromkeys(("Delete", "Backspace"), self._on_term(term_edits.remove_term, index))
        return track(do, stops, self.axis.place(stops), texts, stops.index(self.peaks[0, index]), frames, keys=keys)

    def _on_term(self, edit: Callable[..., None], index: int) -> str:
        return intent(edit, column=self.name, at=self.terms[index].peak)


def _fitted(names: list[str], places: Array) -> list[str]:
    """Each cut to the room between its neighbours. The table has them whole."""
    gaps = np.diff(places, prepend=-1, append=2)
    rooms = (CHARACTERS * 1.2 * np.minimum(gaps[:-1], gaps[1:])).astype(int)
    return [shorten(name, min(room, 30)) if room > 3 else "" for name, room in zip(names, rooms, strict=True)]
