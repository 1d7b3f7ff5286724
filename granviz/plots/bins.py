"""A binned column: the target's level in each granule, above or beside its rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.binning.summary import shown_granules
from granviz.plots import figures
from granviz.plots.figures import Chart, Spec, plain
from granviz.plots.histogram import Bars, Level, LevelScale, bin_places, tick_labels
from granviz.plots.palette import GREY, Layer, layers
from granviz.study.axis import Axis
from granviz.study.cut_line import CutLine, axis_of
from granviz.study.summary import Summary
from granviz.table.outcome import Stat, name_of
from granviz.words import amount, counted, shorten, shorten_apart

MOST_SEPARATE_BINS = 60  # more are joined into one line
MOST_ASIDE = 4
ASIDE_WIDTH = 0.11  # of the axis
SHADE = figures.translucent(GREY, 0.1)


@dataclass(frozen=True)
class Size:
    height: int
    characters: int  # that fit across it
    bars: int
    groups: int
    is_panel: bool = False


FULL, PANEL = Size(420, 80, 110, 30), Size(260, 30, 48, 10, is_panel=True)


@dataclass(frozen=True, eq=False)
class Granules:
    """What a chart says of each granule. The first `n_bins` are the ordinary ones, and `shown` are to be drawn."""

    column: str
    labels: list[str]
    n_bins: int
    shown: Array
    stack: list[Layer]
    scale: LevelScale
    levels: list[Level]

    @classmethod
    def of(cls, summary: Summary, scale: LevelScale) -> "Granules":
        partition, stats = summary.partition, summary.stats
        shown, stack = shown_granules(partition, stats), layers(stats, summary.outcome)
        return cls(summary.column, partition.labels, len(partition), shown, stack, scale, scale.levels(stats))

    @property
    def rows(self) -> Array:
        return np.asarray(np.sum([layer.rows for layer in self.stack], axis=0))

    @property
    def title(self) -> str:
        target = self.scale.outcome.target
        if target is None:
            return f"Rows by {self.column}"
        about = "" if self.scale.outcome.is_number else f" ({target.column})"
        return f"{self.scale.title}{about} by {self.column}"

    def largest(self, among: Array, most: int) -> Array:
        """In their own order."""
        rows = self.rows[among]
        return np.sort(among[np.argsort(-rows, kind="stable")[: min(most, np.count_nonzero(rows))]])

    def descriptions(self, level: Level, granules: Array) -> list[str]:
        write, rows = self.scale.write, self.rows

        def description(index: int) -> str:
            interval = " ({} to {})".format(*(write(end[index]) for end in level.interval)) if level.interval else ""
            heading = f"{plain(self.labels[index], 60)}: {counted(rows[index], 'row')}"
            return f"{heading}<br>{plain(level.label, 40)}: {write(level.values[index])}{interval}"

        return list(map(description, granules.tolist()))


def binned_chart(summary: Summary, *, woe: bool = False, axis: Axis | None = None) -> Chart:
    """`axis` is for another spacing than the usual one, or a part of the range."""
    scale = LevelScale.fitting(summary.outcome, [_drawn_stats(summary, FULL)], summary.stats.sum(axis=1), woe=woe)
    return _chart(summary, scale, FULL, axis)


def panel_charts(summaries: Sequence[Summary], *, woe: bool = False) -> list[Chart]:
    """Small charts on one scale, to stand side by side. They share a target, and a page gives their one legend."""
    first, drawn = summaries[0], [_drawn_stats(summary, PANEL) for summary in summaries]
    scale = LevelScale.fitting(first.outcome, drawn, first.stats.sum(axis=1), woe=woe)
    return [_chart(summary, scale, PANEL) for summary in summaries]


def _drawn_stats(summary: Summary, size: Size) -> Array:
    if summary.line is None:
        return summary.stats[:, np.argsort(-summary.stats[Stat.ROWS], kind="stable")[: size.groups]]
    return summary.stats[:, : len(summary.partition)] if size.is_panel else summary.stats


def _chart(summary: Summary, scale: LevelScale, size: Size, axis: Axis | None = None) -> Chart:
    granules, line = Granules.of(summary, scale), summary.line
    if line is None or not line.tally.rows.any():
        return groups_chart(granules, size, ranked=not summary.study.table.reading(summary.column).has_order)
    return _line_chart(granules, line, axis or axis_of(summary.study, line), size)


def _line_chart(granules: Granules, line: CutLine, axis: Axis, size: Size) -> Chart:
    left, right = bin_places(axis, np.array([line.edges]))
    cuts = zip(right[0].tolist(), map(line.text, line.edges), strict=False)
    spacing = {"linear": "", "log": ", on a logarithmic scale", "quantile": ", spaced by quantiles"}[axis.spacing]
    across = Across(
        shorten(granules.column, size.characters - len(spacing) * (not size.is_panel)) + spacing * (not size.is_panel),
        np.r_[left[0], 1],
        tick_labels(line, axis, size.characters),
        [] if size.is_panel else spaced(list(cuts), size.characters),
    )
    return bins_chart(granules, across, Bars.along(line, axis, size.bars), size)


@dataclass(frozen=True, eq=False)
class Across:
    """An axis from 0 to 1, with the ends of the bins on it. `ticks` are labelled below the chart and `cuts` above."""

    title: str
    ends: Array
    ticks: list[tuple[float, str]]
    cuts: list[tuple[float, str]]


def spaced(labels: list[tuple[float, str]], characters: int) -> list[tuple[float, str]]:
    """Those inside the axis that clear the one before."""
    kept, taken = [], -1.0
    for place, text in labels:
        half = (min(len(text), 20) + 2) / characters / 2
        if 0 < place < 1 and place - half >= taken:
            kept.append((place, shorten(text, 20)))
            taken = place + half
    return kept


def bins_chart(granules: Granules, across: Across, bars: Bars, size: Size = FULL) -> Chart:
    """Special values and Missing stand to the right of the axis."""
    in_view = np.flatnonzero(np.diff(across.ends) > 0)
    aside = granules.largest(granules.shown[granules.n_bins :], 0 if size.is_panel else MOST_ASIDE)
    slots = 1.03 + ASIDE_WIDTH * (np.arange(len(aside)) + 0.5)
    drawn = np.r_[in_view, aside]
    left = np.r_[across.ends[in_view], slots - 0.4 * ASIDE_WIDTH].round(5)
    right = np.r_[across.ends[in_view + 1], slots + 0.4 * ASIDE_WIDTH].round(5)
    names = shorten_apart((granules.labels[index].replace("exactly ", "=") for index in aside), 8)
    ticks = [*across.ticks, *zip(slots.tolist(), names.values(), strict=False)]
    notes = [_note(place, 0.94, text) for place, text in across.cuts]
    notes += [_note(at, 0, f"{amount(rows)}\nrows") for at, rows in zip(slots, granules.rows[aside], strict=True)]
    shaded = in_view[1::2] if len(in_view) <= MOST_SEPARATE_BINS else in_view[:0]
    shade = {"type": "rect", "yref": "paper", "y0": 0, "y1": 0.94, "fillcolor": SHADE, "line": {"width": 0}}
    rows_top = 0.26 if granules.scale.outcome.target else 0.58  # the target gets the most room
    levels = [trace for level in granules.levels for trace in _steps(granules, level, drawn, left, right, size)]
    places = {
        "x": ((bars.left + bars.right) / 2).round(5).tolist(),
        "width": (bars.right - bars.left).round(5).tolist(),
    }
    rows = _stacked(granules, bars.stack, "y", hovertext=list(map(plain, bars.spans)), **places)
    end = 1.03 + ASIDE_WIDTH * len(aside) if len(aside) else 1
    return figures.chart(
        granules.title,
        [*levels, *_overall(granules.scale, "y", [0, end]), *rows],
        size.height,
        xaxis=figures.axis(
            across.title,
            anchor="y2",
            range=[0, end],
            tickangle=0,
            tickvals=[place for place, _ in ticks],
            ticktext=[plain(text) for _, text in ticks],
        ),
        yaxis=_level_axis(granules.scale, size, domain=[rows_top + 0.06, 0.94]),
        yaxis2=figures.axis("rows", domain=[0, rows_top], showgrid=True, nticks=4),
        shapes=[{**shade, "x0": across.ends[at], "x1": across.ends[at + 1], "layer": "below"} for at in shaded],
        annotations=notes,
        **_shared_layout(granules, size),
    )


def _steps(granules: Granules, level: Level, drawn: Array, left: Array, right: Array, size: Size) -> list[Spec]:
    """A stroke across each granule, on its interval."""
    scale, values = granules.scale, level.values[drawn]
    centres, is_joined = ((left + right) / 2).round(5).tolist(), len(drawn) > MOST_SEPARATE_BINS
    breaks = np.where(is_joined & (drawn < granules.n_bins - 1), values, np.nan)
    x, y = np.c_[left, right, right].ravel().tolist(), _listed(np.c_[values, values, breaks].ravel())
    strokes = figures.curve(x, y, level.label, level.colour, hoverinfo="skip", showlegend=False)
    strokes["line"]["width"] = 1.2 if is_joined else 2.5
    has_room = (right - left > 6.5 / size.characters) & ~np.isnan(values) & (len(granules.levels) == 1)
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": centres,
        "y": _listed(values),
        "text": [scale.write(value) if room else "" for value, room in zip(values, has_room, strict=True)],
        "textposition": "top center",
        "cliponaxis": False,
        "hovertext": granules.descriptions(level, drawn),
        "hoverinfo": "text",
        "showlegend": False,
    }
    if level.interval is None:
        return [strokes, labels]
    low, high = (np.clip(end[drawn], scale.low, scale.high) for end in level.interval)
    interval = {
        "type": "bar",
        "name": "95% interval",
        "x": centres,
        "width": (right - left).round(5).tolist(),
        "base": _listed(low),
        "y": _listed(high - low),
        "marker": {"color": figures.translucent(level.colour, 0.2), "line": {"width": 0}},
        "hoverinfo": "skip",
    }
    return [interval, strokes, labels]


def groups_chart(granules: Granules, size: Size = FULL, *, ranked: bool = True) -> Chart:
    """A line for each of the largest granules. If `ranked`, the highest level comes first."""
    drawn, n_filled = granules.largest(granules.shown, size.groups), np.count_nonzero(granules.rows)
    if not len(drawn):
        return figures.note_chart(granules.title, "There are no rows to count.")
    if ranked:
        drawn = drawn[np.argsort(-granules.levels[0].values[drawn], kind="stable")]
    part = f": the {len(drawn)} largest of {n_filled:,} granules" if len(drawn) < n_filled else ""
    names = shorten_apart((granules.labels[index] for index in drawn), 12 if size.is_panel else 32)
    lines, scale = list(range(len(drawn))), granules.scale
    stack = [Layer(layer.label, layer.colour, layer.rows[drawn]) for layer in granules.stack]
    data = _stacked(granules, stack, "x", y=lines, orientation="h", hovertext=list(map(plain, names)))
    ends = [len(drawn) - 0.5, -0.5]
    axes = {"xaxis2": figures.axis("rows", showgrid=True, nticks=2 if size.is_panel else 4, tickangle=0)}
    if scale.outcome.target is not None:
        data = [*(_dots(granules, level, drawn) for level in granules.levels), *_overall(scale, "x", ends), *data]
        axes["xaxis"] = _level_axis(scale, size, domain=[0, 0.66], tickangle=0)
        axes["xaxis2"]["domain"] = [0.74, 1]
    return figures.chart(
        granules.title + part,
        data,
        size.height if size.is_panel else 110 + 24 * len(drawn),
        yaxis=figures.axis(
            shorten(granules.column, 24),
            range=ends,
            tickvals=lines,
            ticktext=list(map(plain, names.values())),
            anchor="x" if "xaxis" in axes else "x2",
        ),
        **axes,
        **_shared_layout(granules, size),
    )


def _dots(granules: Granules, level: Level, drawn: Array) -> Spec:
    values = level.values[drawn]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "name": "95% interval",
        "x": _listed(values),
        "y": list(range(len(drawn))),
        "marker": {"color": level.colour, "size": 9},
        "cliponaxis": False,
        "hovertext": granules.descriptions(level, drawn),
        "hoverinfo": "text",
        "showlegend": level.interval is not None,
    }
    if level.interval is None:
        return dots
    low, high = (end[drawn] for end in level.interval)
    whiskers = {"array": _listed(high - values), "arrayminus": _listed(values - low)}
    return {**dots, "error_x": {**whiskers, "color": level.colour, "thickness": 1.5, "width": 0}}


def _stacked(granules: Granules, stack: list[Layer], along: str, **places: object) -> list[Spec]:
    """The rows, on the second axis of that letter."""
    target, bases = granules.scale.outcome.target, np.cumsum([0 * stack[0].rows, *(own.rows for own in stack)], axis=0)
    return [
        {
            "type": "bar",
            "name": plain(f"{shorten(name_of(target) or '', 20)}: {layer.label}" if index == 0 else layer.label, 60),
            along: layer.rows.round(3).tolist(),
            "base": bases[index].round(3).tolist(),
            f"{along}axis": f"{along}2",
            "marker": {"color": layer.colour, "line": {"width": 0}},
            "hovertemplate": f"%{{hovertext}}<br>%{{{along}:,}} rows",
            "showlegend": len(stack) > 1,
            **places,
        }
        for index, layer in enumerate(stack)
    ]


def _overall(scale: LevelScale, along: str, ends: list[float]) -> list[Spec]:
    if scale.overall is None:
        return []
    x, y = (ends, [scale.overall] * 2) if along == "y" else ([scale.overall] * 2, ends)
    line = {"color": GREY, "width": 1, "dash": "dot"}
    return [figures.curve(x, y, f"all rows: {scale.write(scale.overall)}", GREY, line=line, hoverinfo="skip")]


def _level_axis(scale: LevelScale, size: Size, **settings: object) -> Spec:
    title = shorten(scale.title, 22 if size.is_panel else 40)
    ticks = {"nticks": 4 if size.is_panel else 7, "tickformat": ".3~%" if scale.is_share else ""}
    return figures.axis(title, range=[scale.low, scale.high], showgrid=True, **ticks, **settings)


def _shared_layout(granules: Granules, size: Size) -> Spec:
    has_legend = not size.is_panel and granules.scale.outcome.target is not None
    legend = {**figures.PAGE_LAYOUT["legend"], "xref": "container", "x": 0.01}  # long labels leave the plot narrow
    return {"barmode": "overlay", "showlegend": has_legend, "legend": legend}


def _note(x: float, y: float, text: str) -> Spec:
    lines = plain(text).replace("\n", "<br>")
    return {"x": x, "y": y, "yref": "paper", "yanchor": "bottom", "text": lines, "showarrow": False}


def _listed(values: Array) -> list[float | None]:
    """To ten digits, with gaps for what is unknown."""
    return [float(f"{value:.10g}") if np.isfinite(value) else None for value in values.tolist()]
