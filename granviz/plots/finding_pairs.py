"""Findings about two columns: lines that cross or turn, gaps that close, and cells that are full or empty."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from granviz.arrays import Array
from granviz.overview.pairs import ALL_ROWS
from granviz.plots import figures
from granviz.plots.figures import INK, Chart, Spec, plain, with_gaps
from granviz.plots.finding_frame import SMALL, Frame, padded, wrapped, written
from granviz.plots.palette import BLUE, GREY, ORANGE, PALE, series_colour
from granviz.plots.rankings import largest
from granviz.words import shorten

LEAST_POINT_ROWS = 5
LABEL_LENGTH, CHARACTER_WIDTH, LABEL_HEIGHT, AXES_HEIGHT = 16, 6.6, 13, 70  # characters; and pixels
MOST_CELLS = 24  # a side


def groups_lines_chart(frame: Frame) -> Chart:
    """The subject's granules across, and a line for each group, named at its right."""
    table = frame.finding.table
    by, subject = map(str, table.index.names)
    groups = list(dict.fromkeys(table.index.get_level_values(0)))
    labels = list(dict.fromkeys([*table.loc[groups[-1]].index, *table.index.get_level_values(1)]))
    lines = {group: own for group in groups if len(own := _large_enough(table.loc[[group]].droplevel(0)))}
    colours = {group: INK if group == ALL_ROWS else series_colour(at) for at, group in enumerate(lines)}
    data, notes = [], list[Spec]()
    for group, own in lines.items():
        hover = frame.hover([f"{group}; {label}" for label in own.index], own["rows"].to_numpy(), "y")
        style: Spec = {"dash": "dot"} if group == ALL_ROWS else {"mode": "lines+markers", "marker": {"size": 6}}
        places, means = map(labels.index, own.index), with_gaps(own["mean"].to_numpy())
        data.append(figures.curve(places, means, group, colours[group], cliponaxis=False, **style, **hover))
    ends = padded(np.concatenate([own["mean"] for own in lines.values()]), 0.14, 0.14)
    if ALL_ROWS not in lines:
        notes += _corner_notes(frame, table, labels, ends)
    names = wrapped(list(lines), LABEL_LENGTH, 2 if len(lines) < 4 else 1)
    lasts = np.array([(own["mean"].iloc[-1] - ends[0]) / (ends[1] - ends[0]) for own in lines.values()])
    gap = LABEL_HEIGHT * (2 if "<br>" in "".join(names) else 1) / (frame.height - AXES_HEIGHT)
    for name, colour, height in zip(names, colours.values(), _apart(lasts, gap).tolist(), strict=True):
        text = name if colour == INK else f'<span style="color:{colour}">●</span> {name}'
        notes.append({**written(1, height, text, "right"), "xref": "paper", "yref": "paper", "align": "left"})
    room = 28 + CHARACTER_WIDTH * min(max(map(len, lines)), LABEL_LENGTH)
    across = figures.axis(subject, range=[-0.5, len(labels) - 0.5], **_thinned(labels, 2 if frame.compact else 5))
    if not frame.compact:
        notes.append({**written(1, 1.05, plain(by, 24), "right"), "xref": "paper", "yref": "paper"})
    up, key = frame.measure_axis(range=ends), f"a line a {shorten(by, 22)}"
    return frame.chart(data, across, up, key, annotations=notes, margin={"r": room}, showlegend=False)


def within_chart(frame: Frame) -> Chart:
    """Each granule's figure over all rows, joined to what it is within groups."""
    whole = frame.finding.table
    table = whole.iloc[largest(whole["rows"].to_numpy(), frame.most_lines + 1)]
    labels, lines = table.index.tolist(), list(range(len(table)))
    overall, within = table["mean"].to_numpy(), table["within"].to_numpy()
    names = ALL_ROWS, f"within {shorten(str(list(frame.finding.partitions)[-1]), 20)}"
    joints = np.column_stack([overall, within, np.full(len(table), np.nan)]).ravel()
    data = [
        figures.curve(with_gaps(joints), np.repeat(lines, 3).tolist(), "", PALE, hoverinfo="skip", showlegend=False)
    ]
    notes = []
    for means, other, name, colour in ((overall, within, names[0], PALE), (within, overall, names[1], ORANGE)):
        hover = frame.hover([f"{label}, {name}" for label in labels], table["rows"].to_numpy(), "x")
        data.append(figures.dots(with_gaps(means), lines, name, {"color": colour, "size": 10}, **hover))
        is_right = (means > other) | ((means == other) & (colour == ORANGE))
        sides = np.where(is_right, "right", "left").tolist()
        texts = frame.texts(np.r_[means, other])[: len(table)]
        notes += [written(*place) for place in zip(means.tolist(), lines, texts, sides, strict=True)]
    keys = [
        f'<span style="color:{colour}">●</span> {plain(name)}'
        for name, colour in zip(names, (PALE, ORANGE), strict=True)
    ]
    if frame.compact:
        notes.append({**written(1, -1, "   ".join(keys), "left"), "xref": "paper", "xshift": 0})
    across = frame.measure_axis(range=padded(np.r_[overall, within], 0.32, 0.32))
    up = frame.line_axis(str(table.index.name), labels, headroom=1 if frame.compact else 0)
    return frame.chart(data, across, up, annotations=notes)


def lifts_chart(frame: Frame) -> Chart:
    """How the first column's rows are shared out in each granule of the second, against chance."""
    table = frame.finding.table
    firsts, seconds = (np.array(list(dict.fromkeys(table.index.get_level_values(at)))) for at in (0, 1))
    rows, lifts = (table[name].to_numpy().reshape(len(firsts), len(seconds)) for name in ("rows", "lift"))
    ups, acrosses = (_held(rows.sum(axis=axis)) for axis in (1, 0))
    rows, lifts = rows[np.ix_(ups, acrosses)], lifts[np.ix_(ups, acrosses)]
    ticks = figures.ticks(range(-2, 3), ["¼", "½", "1", "2", "4"])
    title = "× chance" if frame.compact else "times as many rows as by chance"
    cells = zip(np.ndindex(rows.shape), rows.ravel().tolist(), lifts.ravel().tolist(), strict=True)
    hovers = [
        f"{plain(firsts[ups[up]], 60)}; {plain(seconds[acrosses[at]], 60)}<br>{n:,.0f} rows, {lift:.2g} × chance"
        for (up, at), n, lift in cells
    ]
    heat = {
        "type": "heatmap",
        "z": [with_gaps(line, 3) for line in np.where(rows > 0, np.log2(np.clip(lifts, 0.25, 4)), np.nan)],
        "zmin": -2,
        "zmax": 2,
        "xgap": 1,
        "ygap": 1,
        "colorscale": [[0, figures.translucent(BLUE, 0.6)], [0.5, figures.translucent(GREY, 0.12)], [1, ORANGE]],
        "colorbar": figures.colour_bar(title, thickness=8, tickfont=SMALL, **ticks),
        "hovertext": np.reshape(hovers, rows.shape).tolist(),
        "hoverinfo": "text",
    }
    first, second = frame.finding.columns
    across = figures.axis(second, **_thinned(seconds[acrosses].tolist(), 3 if frame.compact else 6))
    up_ticks = _thinned(firsts[ups].tolist(), frame.most_lines, n_rows=1)
    return frame.chart([heat], across, figures.axis(shorten(first, 18 if frame.compact else 40), **up_ticks))


def _held(rows: Array) -> Array:
    shown = largest(rows, MOST_CELLS)
    return shown[rows[shown] > 0]


def _large_enough(line: pd.DataFrame) -> pd.DataFrame:
    return line[line["rows"] >= min(LEAST_POINT_ROWS, line["rows"].max())]


def _corner_notes(frame: Frame, table: pd.DataFrame, labels: list[str], ends: list[float]) -> list[Spec]:
    """Each point's figure, on its outer side. Two that are close make way for each other."""
    named, notes = table.assign(text=frame.texts(table["mean"].to_numpy())), []
    for at, label in enumerate(labels):
        own, spread = named[named.index.get_level_values(1) == label], ends[1] - ends[0]
        heights = _apart((own["mean"].to_numpy() - ends[0]) / spread, LABEL_HEIGHT / (frame.height - AXES_HEIGHT))
        for height, text in zip(heights.tolist(), own["text"], strict=True):
            notes.append(written(at, ends[0] + height * spread, f"<b>{text}</b>", "right" if at else "left"))
    return notes


def _apart(heights: Array, gap: float) -> Array:
    """Shares of a height, moved so that each two are a `gap` apart and all stay inside."""
    order, steps = np.argsort(heights, kind="stable"), gap * np.arange(len(heights))
    lifted = np.maximum.accumulate(heights[order] - steps)
    lowered = np.minimum.accumulate((heights[order] - steps)[::-1])[::-1]
    return (np.minimum(np.maximum((lifted + lowered) / 2, 0), 1 - steps[-1]) + steps)[np.argsort(order)]


def _thinned(labels: Sequence[str], most: int, n_rows: int = 2) -> Spec:
    """Ticks for a few of the granules at 0, 1, 2 and so on, the first and the last among them."""
    most += len(labels) == most + 1
    places = np.unique(np.linspace(0, len(labels) - 1, min(most, len(labels))).round().astype(int)).tolist()
    texts = wrapped([labels[at] for at in places], LABEL_LENGTH if n_rows == 1 or len(places) < 3 else 11, n_rows)
    return {"tickvals": places, "ticktext": texts, "tickangle": 0}
