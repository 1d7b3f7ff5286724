"""A column's terms over its histogram, with peaks that can be dragged."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.arrays import Array
from granviz.binning.summary import granule_figures
from granviz.fuzzy.terms import SoftTally
from granviz.lazy import cached_property
from granviz.recipe.learned import target_level
from granviz.recipe.terms import CLEAR, MOST_TERMS, degrees
from granviz.service import fuzzy, term_edits
from granviz.service.term_edits import MOST_PLACED, PLACINGS, peak_stops, terms_of
from granviz.study.axis import Axis
from granviz.study.cut_line import CutLine, axis_of, moving
from granviz.web.fuzzy import frame
from granviz.web.histogram import Band, Levels, value_bars, value_ticks
from granviz.web.kit.controls import (
    button,
    card,
    field,
    figure,
    figure_row,
    heading,
    hint,
    legend,
    select,
    sentence,
    stepper,
)
from granviz.web.kit.live import Mark, across, handles, track
from granviz.web.kit.markup import intent, link_button, markup, name_field, table, tag, term
from granviz.web.kit.view import View
from granviz.web.palette import BLUE, GREY, ORANGE, series_colour
from granviz.web.plane import point_list, stretched
from granviz.words import amount, counted, share_text, shorten

DEGREES = Band(48, 250)
LEVELS_TOP, LEVELS_BOTTOM = 300.0, 370.0
CHARACTERS = 120


def title(view: View) -> Component:
    session, name = view.session, frame.term_column(view)
    line, terms, stored = term_edits.number_line(session, name), terms_of(session, name), session.entry(name).terms
    placing = placing_of(view, name)
    options = PLACINGS if placing else {"": "By hand", **PLACINGS}
    fewer, more = (intent("step_terms", column=name, by=by) for by in (-1, 1))
    peaks = ", ".join(line.text(own.peak) for own in terms)
    return frame.title(
        view,
        name,
        select("Placed by", options, placing, intent("place_terms", column=name)),
        stepper(
            counted(len(terms), "term"),
            fewer if terms[1:] else None,
            more if len(terms) < MOST_TERMS else None,
            "terms",
        ),
        field("Peaks", peaks, intent("type_peaks", column=name), size=min(max(len(peaks), 10), 44)),
        button("Remove from the recipe", intent("keep_terms", column=name, keep=False))
        if stored
        else button("Keep in the recipe", intent("keep_terms", column=name, keep=True), kind="primary"),
        detail="terms in the recipe" if stored else "these terms follow its bins until you edit or keep them",
    )


def placing_of(view: View, name: str) -> str:
    """The way of placing that gives the present peaks, or "" if none does."""
    peaks = [own.peak for own in terms_of(view.session, name)]
    for placing in dict.fromkeys([view.choice("placing", PLACINGS), *PLACINGS]) if len(peaks) <= MOST_PLACED else ():
        if peaks == [own.peak for own in term_edits.placed(view.session, name, placing, len(peaks))]:
            return placing
    return ""


def result(view: View) -> list[Component]:
    line = term_edits.number_line(view.session, frame.term_column(view))
    picture = _Picture(view, line, axis_of(view.session, line), fuzzy.soft_tally(view.session, line))
    advice = hint("Drag a peak, or use the arrow keys. Double-click to add a term; Delete removes it.")
    key = legend([("bins that meet at the crossings", GREY), ("soft terms", picture.colour)])
    return [
        card(heading("Degrees", None, advice), picture.draw(), key if picture.levels else None),
        card(heading("The terms"), picture.table(), span=6, id="terms"),
        card(heading("What soft edges gain and cost"), *picture.verdict(), span=6, id="trade"),
    ]


@dataclass(frozen=True)
class _Picture:
    view: View
    line: CutLine
    axis: Axis
    soft: SoftTally

    @property
    def name(self) -> str:
        return self.line.column.name

    @cached_property
    def names(self) -> list[str]:
        return [own.name for own in terms_of(self.view.session, self.name)]

    @cached_property
    def peaks(self) -> Array:
        """As one alternative."""
        return np.array([[own.peak for own in terms_of(self.view.session, self.name)]])

    @cached_property
    def levels(self) -> Levels | None:
        """The strip of the target's level, if there is a target."""
        outcome, tally = self.soft.tally.outcome, self.soft.tally
        if outcome.target is None:
            return None
        shown = [self._crisp_stats(self.peaks)[:, 0], self.soft.stats(self.peaks)[:, 0]]
        return Levels.of_one_class(outcome, shown, tally.totals, LEVELS_TOP, LEVELS_BOTTOM)

    @property
    def colour(self) -> str:
        return ORANGE if self.soft.tally.outcome.has_classes else BLUE

    def draw(self) -> Component:
        marks, n_terms = self._marks(self.peaks), len(self.names)
        shapes = [marks["term"].draw(index) for index in range(n_terms)]
        parts: list[Any] = [
            tag(
                "g",
                value_bars(self.line, self.axis, DEGREES.top + 30, DEGREES.bottom, 110, labelled=False),
                class_="faint",
            ),
            [tag("text", f"{tick:g}", x=-8, y=float(DEGREES.y(tick)) + 4, class_="end") for tick in (0, 0.5, 1)],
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
            shapes += [marks["crisp"].draw(0), marks["soft"].draw(0)]
        tracks = {f"peak:{index}": self._track(index) for index in range(n_terms)}
        labels = [(f"Peak of {name}", "") for name in self.names]
        svg = tag(
            "svg", parts, stretched(height, shapes), height=height, role="img", aria_label=f"The terms of {self.name}"
        )
        plot = tag(
            "div",
            svg,
            handles(tracks, labels, CHARACTERS),
            class_="plot",
            data_add=intent("add_term", column=self.name),
        )
        return markup(plot, className="editor terms", tracks=tracks)

    def table(self) -> Component:
        marks = self._marks(self.peaks)
        cells = [marks[name] for name in ("peak", "rows", "share", "level") if name in marks]

        def line(index: int, name: str) -> list[Any]:
            do = intent("rename_term", column=self.name, index=index)
            named = name_field(name, do, f"Name of term {index + 1}", f"term:{index}", swatch=series_colour(index))
            remove = link_button("remove", self._remove(index), aria_label=f"Remove {name}") if self.names[1:] else ""
            return [named, *(mark.draw(index) for mark in cells), remove]

        head = ["Term", "Peak", term("Rows", "Each row counts by its degree in the term."), "Share"]
        head += [shorten(self.levels.title, 24)] if self.levels else []
        return markup(
            table([*head, tag("span", "Remove", class_="unseen")], map(line, range(len(self.names)), self.names))
        )

    def verdict(self) -> list[Component]:
        peaks, tally = self.peaks[0], self.soft.tally
        if len(peaks) == 1:
            return [sentence("One term holds every value, so there is no edge.")]
        between = share_text(self.soft.undecided(peaks, CLEAR) / tally.rows.sum(), 0)
        figures = [figure("Rows between terms", between, help=f"Their greatest degree is under {CLEAR}.")]
        crossing, gain = 0, "would fall in different bins"
        crisp = self._crisp_stats(self.peaks)[:, 0]
        jumps = np.abs(np.diff(target_level(crisp, tally.outcome))) if self.levels else np.zeros(0)
        if self.levels and not np.isnan(jumps).all():
            crossing = int(np.nanargmax(jumps))
            size = self.levels.write(jumps[crossing]).replace("%", " points")
            figures.insert(0, figure("Greatest jump at a crisp edge", size, help="Soft edges have no jumps."))
            gain = f"would get estimates {size} apart"
        at = self.axis.scale.roundest(*np.interp([0.48, 0.52, 0.5], [0, 1], peaks[crossing : crossing + 2]).tolist())
        return [
            figure_row(*figures),
            sentence(
                f"Under crisp bins, values on either side of {self.line.text(at)} {gain}. Here both are about half "
                f"“{self.names[crossing]}” and half “{self.names[crossing + 1]}”. The cost is that {between} of the "
                "rows have no one clear term."
            ),
        ]

    def _crisp_stats(self, peaks: Array) -> Array:
        tally = self.soft.tally
        bounds = np.pad(tally.bounds(_crossings(peaks)), ((0, 0), (1, 1)), constant_values=(0, len(tally)))
        return np.diff(tally.cumulative[:, bounds])

    def _marks(self, peaks: Array) -> dict[str, Mark]:
        """`peaks` is alternative × term."""
        axis, stats = self.axis, self.soft.stats(peaks)
        ends = np.pad(peaks, ((0, 0), (1, 1)), constant_values=(axis.low, axis.high))
        figures = granule_figures(stats, self.soft.tally.outcome)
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
            marks += self._level_marks(self.levels, peaks, ends, target_level(stats, self.soft.tally.outcome))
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

    def _level_marks(self, levels: Levels, peaks: Array, ends: Array, soft: Array) -> Iterator[Mark]:
        def curve(name: str, places: Array, values: Array, colour: str) -> Mark:
            known = ~np.isnan(values)
            lines = [
                [point_list(x[own], levels.band.y(y[own]))] for x, y, own in zip(places, values, known, strict=True)
            ]
            return Mark(name, "polyline", {"points": (np.array(lines), str)}, {"stroke": colour, "class_": "curve"})

        edges = np.pad(self.axis.place(_crossings(peaks)), ((0, 0), (1, 1)), constant_values=(0, 1))
        crisp = target_level(self._crisp_stats(peaks), levels.outcome)
        yield curve("crisp", edges.repeat(2, axis=1)[:, 1:-1], crisp.repeat(2, axis=1), GREY)
        yield curve("soft", self.axis.place(ends), np.pad(soft, ((0, 0), (1, 1)), "edge"), self.colour)
        yield Mark("level", "td", {"text": (soft, levels.write)})

    def _track(self, index: int) -> dict[str, Any]:
        peaks = moving(self.peaks[0], index, peak_stops(self.axis))
        marks, stops = self._marks(peaks), peaks[:, index].tolist()
        near = range(max(index - 1, 0), min(index + 2, len(self.names)))
        frames = [
            frame
            for name, mark in marks.items()
            for at in ([0] if name in ("crisp", "soft") else near)
            for frame in mark.frames(at)
        ]
        do = intent("move_peak", column=self.name, index=index, n_terms=len(self.names))
        texts, keys = (
            [shorten(self.line.text(stop), 20) for stop in stops],
            dict.fromkeys(("Delete", "Backspace"), self._remove(index)),
        )
        return track(do, stops, self.axis.place(stops), texts, stops.index(self.peaks[0, index]), frames, keys=keys)

    def _remove(self, index: int) -> str:
        return intent("remove_term", column=self.name, index=index)


def _fitted(names: list[str], places: Array) -> list[str]:
    """Each cut to the room between its neighbours. The table has them whole."""
    gaps = np.diff(places, prepend=-1, append=2)
    rooms = (CHARACTERS * 1.2 * np.minimum(gaps[:-1], gaps[1:])).astype(int)
    return [shorten(name, min(room, 30)) if room > 3 else "" for name, room in zip(names, rooms, strict=True)]


def _crossings(peaks: Array) -> Array:
    return peaks[:, :-1] / 2 + peaks[:, 1:] / 2
