"""The parts of a picture of one column: its histogram, its bins, and the target's level in each.

Bins and Compare share them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from granviz.arrays import LARGEST, Array, ratio
from granviz.binning.summary import granule_figures
from granviz.plots.palette import BLUE, ORANGE, layers
from granviz.recipe.learned import target_level
from granviz.study.axis import Axis
from granviz.study.cut_line import CutLine
from granviz.table.outcome import Outcome, Stat, name_of
from granviz.table.scale import Scale
from granviz.web.kit.live import Mark, across, pixels
from granviz.web.kit.markup import percent, tag
from granviz.words import amount, counted, rounded, share_text, shorten


@dataclass(frozen=True)
class Band:
    """A strip of the picture, in pixels from its top, that shows the values from `low` to `high`."""

    top: float
    bottom: float
    low: float = 0.0
    high: float = 1.0

    def y(self, values: Array | float) -> Array:
        above = np.clip(values, self.low, self.high) / 2 - self.low / 2  # halves, whose difference cannot overflow
        return self.bottom - ratio(above, self.high / 2 - self.low / 2) * (self.bottom - self.top)


def bin_places(axis: Axis, edges: Array) -> tuple[Array, Array]:
    """The left and the right end of each bin; `edges` has a line for each alternative."""
    places = np.pad(axis.place(edges).reshape(edges.shape), ((0, 0), (1, 1)), constant_values=(0, 1))
    return places[:, :-1], places[:, 1:]


def shading(left: Array, right: Array, band: Band) -> Mark:
    """Drawn for every other bin."""
    return Mark(
        "shade",
        "rect",
        {"x": across(left), "width": across(right - left)},
        {"y": band.top, "height": band.bottom - band.top, "class_": "shade"},
    )


def value_bars(
    line: CutLine, axis: Axis, top: float, bottom: float, most: int, *, labelled: bool = True
) -> list[Markup]:
    """The histogram, stacked by the target."""
    edges = axis.bar_edges(most)
    bounds = axis.bounds(edges)
    stats = np.diff(axis.tally.cumulative[:, bounds])
    stack, places = layers(stats, axis.tally.outcome), axis.place(edges)
    band = Band(top, bottom, 0, 1.04 * float(stats[Stat.ROWS].max()) or 1)
    tops = band.y(np.cumsum([layer.rows for layer in stack], axis=0))
    bars = []
    for index in np.flatnonzero(stats[Stat.ROWS]):
        x, width, base, parts = percent(places[index]), percent(places[index + 1] - places[index]), bottom, []
        for layer, y in zip(stack, np.minimum(tops[:, index], bottom - 1.5), strict=True):  # a lone row stays visible
            if layer.rows[index]:
                parts.append(tag("rect", x=x, width=width, y=y, height=base - y, fill=layer.colour))
                base = y
        if labelled:
            first, last = (line.text(axis.tally.values[at]) for at in (bounds[index], bounds[index + 1] - 1))
            until = "" if first == last else f" to {last}"
            classes = "".join(f"\n{layer.label}: {amount(layer.rows[index])}" for layer in stack if len(stack) > 1)
            parts.append(
                tag(
                    "title",
                    f"{first}{until}: {counted(stats[Stat.ROWS, index], 'row')}{classes}",
                )
            )
        bars.append(tag("g", parts, class_="bar"))
    return [*(count_ticks(band) if labelled else []), *bars]


def count_ticks(band: Band, write: Callable[[float], str] = amount, *, whole: bool = True) -> list[Markup]:
    ticks = [0.0, *Scale(whole).ticks(0, band.high, 4)]
    return [tag("text", write(tick), x=-8, y=float(band.y(tick)) + 4, class_="end") for tick in ticks]


def value_ticks(line: CutLine, axis: Axis, y: float, characters: int) -> list[Markup]:
    return [
        tag("text", text, x=percent(place), y=y, class_="middle tick")
        for place, text in tick_labels(line, axis, characters)
    ]


def tick_labels(line: CutLine, axis: Axis, characters: int) -> list[tuple[float, str]]:
    """As many as fit in so many characters, each with its place."""
    if not line.column.reading.is_numeric:
        ranks = np.arange(np.ceil(axis.low), min(axis.high, len(line.column.values)))
        ranks = ranks[:: -(-len(ranks) * 9 // characters) or 1]
        texts, places = (
            [shorten(line.text(rank), characters // max(len(ranks), 1) - 2) for rank in ranks],
            axis.place(ranks + 0.5),
        )
    else:
        longest = max(
            len(line.text(value)) for value in [*axis.round_values(5), 0 if axis.spacing == "linear" else axis.low]
        )
        values = axis.round_values(int(np.clip(characters // (min(longest, 16) + 4), 2, 12)))
        texts, places = [line.text(value) for value in values], axis.place(values)
    return list(zip(places.tolist(), texts, strict=True))


def level_title(outcome: Outcome) -> str:
    return f"Mean {name_of(outcome.target)}" if outcome.is_number else f"Share {outcome.labels[outcome.event]}"


def level_figure(outcome: Outcome, level: float) -> str:
    return rounded(level) if outcome.is_number else share_text(level)


@dataclass(frozen=True)
class Levels:
    """The strip of each bin's event rate, class shares, target mean, or with no target its share of the rows."""

    outcome: Outcome
    band: Band
    overall: float | None

    @classmethod
    def fitting(
        cls, outcome: Outcome, bin_stats: Sequence[Array], totals: Array, top: float, bottom: float
    ) -> "Levels":
        """On a scale that holds all of these sets of bins."""
        if outcome.target is None:
            return cls(
                outcome,
                Band(
                    top,
                    bottom,
                    0,
                    min(1.3 * max(float(ratio(stats[Stat.ROWS].max(initial=0), totals[0])) for stats in bin_stats), 1),
                ),
                None,
            )
        if outcome.has_classes and len(outcome.labels) > 2:
            return cls(outcome, Band(top, bottom), None)
        return cls.of_one_class(outcome, bin_stats, totals, top, bottom)

    @classmethod
    def of_one_class(
        cls, outcome: Outcome, bin_stats: Sequence[Array], totals: Array, top: float, bottom: float
    ) -> "Levels":
        """The event's rate however many classes there are, or a numeric target's mean."""
        overall = float(target_level(totals, outcome))
        levels = np.concatenate([[overall], *(target_level(stats, outcome) for stats in bin_stats)])
        low, high = float(np.nanmin(levels)), float(np.nanmax(levels))
        margin = 0.3 * (high - low) + (0.02 * abs(overall) or 1 if outcome.is_number else 0.03)
        low, high = max(low - margin, -LARGEST), min(high + margin, LARGEST)
        return cls(
            outcome, Band(top, bottom, *((low, high) if outcome.is_number else (max(low, 0), min(high, 1)))), overall
        )

    @property
    def title(self) -> str:
        if self.outcome.target is None:
            return "Share of rows"
        return "Class shares" if self.overall is None else level_title(self.outcome)

    def write(self, level: float) -> str:
        return level_figure(self.outcome, level)

    def baseline(self, *, labelled: bool = True) -> list[Markup]:
        marked = [self.band.low, self.band.high] if self.overall is None else [self.overall]
        parts = []
        for level in marked:
            y = float(self.band.y(level))
            parts.append(tag("line", x1=0, x2="100%", y1=y, y2=y, class_="guide"))
            if labelled:
                parts.append(
                    tag(
                        "text",
                        rounded(level, 3) if self.outcome.is_number else f"{level:.0%}",
                        x=-8,
                        y=y + 4,
                        class_="end",
                    )
                )
        return parts

    def marks(self, stats: Array, left: Array, right: Array, *, labelled: bool = True) -> list[Mark]:
        """`stats` holds every granule, of which the first are the bins."""
        outcome, band, n_bins = self.outcome, self.band, left.shape[-1]
        gap = np.minimum(0.002, (right - left) / 4)
        span = {"x": across(left + gap), "width": across(right - left - 2 * gap)}

        def stroke(name: str, levels: Array, colour: str) -> Mark:
            return Mark(name, "rect", {**span, "y": pixels(band.y(levels) - 1.25)}, {"height": 2.5, "fill": colour})

        if outcome.has_classes and self.overall is None:
            stack, rows = layers(stats[..., :n_bins], outcome), outcome.labelled(stats[..., :n_bins])
            return [
                stroke(f"class{index}", ratio(layer.rows, rows, np.nan), layer.colour)
                for index, layer in enumerate(stack)
                if layer.label != "no target"
            ]
        figures = {name: values[..., :n_bins] for name, values in granule_figures(stats, outcome).items()}
        levels, colour = (
            figures.get("rate", figures.get("mean", figures["share"])),
            ORANGE if outcome.has_classes else BLUE,
        )
        marks = [stroke("level", levels, colour)]
        if "low" in figures:
            top, bottom = band.y(figures["high"]), band.y(figures["low"])
            interval = {**span, "y": pixels(top), "height": pixels(np.nan_to_num(bottom - top))}
            marks.insert(0, Mark("interval", "rect", interval, {"fill": colour, "opacity": ".2"}))
        if labelled:
            text = (
                np.where(right - left > 0.05, levels, np.nan),
                lambda level: "" if np.isnan(level) else self.write(level),
            )
            marks.append(
                Mark(
                    "value",
                    "text",
                    {"x": across((left + right) / 2), "y": pixels(band.y(levels) - 6), "text": text},
                    {"class_": "value middle"},
                )
            )
        return marks


def drawn(marks: Sequence[Mark], n_bins: int) -> list[Markup]:
    return [mark.draw(index) for mark in marks for index in range(n_bins) if mark.name != "shade" or index % 2]


def small_histogram(
    line: CutLine, axis: Axis, levels: Levels | None, height: int, characters: int, *, labelled: bool = False
) -> Markup:
    """The histogram with its cuts, above the target's levels if those are given, which may be `labelled`."""
    bottom = height - 20 if levels is None else levels.band.top - 12
    edges = np.array([line.edges])
    left, right = bin_places(axis, edges)
    parts = [
        *drawn([shading(left, right, Band(2, bottom))], len(line.cuts)),
        *value_bars(line, axis, 6, bottom, 64, labelled=False),
    ]
    parts += [tag("line", x1=percent(x), x2=percent(x), y1=0, y2=bottom, class_="cut") for x in right[0, :-1]]
    if levels is not None:
        parts += [
            *levels.baseline(labelled=labelled),
            *drawn(levels.marks(line.stats_at(edges), left, right, labelled=labelled), len(line.cuts)),
        ]
    parts += value_ticks(line, axis, height - 4, characters)
    return tag(
        "svg", parts, height=height, role="img", aria_label=f"{line.column.name} in {counted(len(line.cuts), 'bin')}"
    )
