"""The map itself."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from dash.development.base_component import Component

from granviz.arrays import Array
from granviz.service.maps import Cloud, Map
from granviz.web import figures
from granviz.web.figures import Figure, plain
from granviz.web.kit.markup import intent
from granviz.web.maps.labels import place_labels
from granviz.web.palette import series_colour
from granviz.words import counted, listing, shorten

HEIGHT = 560
# Labels are placed for the narrowest window. In a wider one the points only move apart.
PLOT = np.array([540.0, HEIGHT - 70])
MOST_POINTS = 2500
SAME_SPOT_PIXELS = 3


@dataclass(frozen=True)
class Projection:
    axes: tuple[int, int]  # from 0; an axis that the map does not have is flat
    flipped: tuple[bool, bool]
    asymmetric: bool

    def of(self, values: Array) -> Array:
        return np.column_stack(
            [values[:, axis] if axis < values.shape[1] else np.zeros(len(values)) for axis in self.axes]
        )

    def coordinates(self, cloud: Cloud) -> Array:
        standard = self.asymmetric and cloud.role != "rows"
        return self.of(cloud.points.standard if standard else cloud.points.principal) * np.where(self.flipped, -1, 1)


def axis_title(found: Map, axis: int) -> str:
    if axis >= found.rank:
        return "no second axis" if axis else "no axis"
    if found.adjusted_shares is None:
        return f"Axis {axis + 1}: {found.shares[axis]:.1%} of inertia"
    adjusted = found.adjusted_shares[axis] if axis < len(found.adjusted_shares) else 0
    return f"Axis {axis + 1}: {found.shares[axis]:.1%} of raw inertia, {adjusted:.1%} adjusted (Greenacre)"


def map_picture(found: Map, projection: Projection) -> Component:
    levels = [
        (index, code) for index, cloud in enumerate(found.clouds) for code in np.flatnonzero(cloud.points.rows).tolist()
    ]
    levels = sorted(sorted(levels, key=lambda level: -found.clouds[level[0]].points.rows[level[1]])[:MOST_POINTS])
    owners, codes = np.array(levels).T

    def gathered(values: list[Array]) -> Array:
        return np.concatenate([part[codes[owners == index]] for index, part in enumerate(values)])

    points, rows = (
        gathered([projection.coordinates(cloud) for cloud in found.clouds]),
        gathered([cloud.points.rows for cloud in found.clouds]),
    )
    radii = 3 + 10 * np.sqrt(rows / rows.max())
    low, high = np.minimum(points.min(axis=0), 0), np.maximum(points.max(axis=0), 0)
    centre, scale = (low + high) / 2, float(((PLOT - [110, 60]) / np.maximum(high - low, 1e-3)).min())
    pixels = (points - centre) * scale
    spots = defaultdict(list)
    for index, spot in enumerate(np.round(pixels / SAME_SPOT_PIXELS).tolist()):
        spots[tuple(spot)].append(index)
    names = _names(found, levels)
    hovers = [
        text for index, cloud in enumerate(found.clouds) for text in _hovers(cloud, codes[owners == index], projection)
    ]
    texts, shown = [""] * len(levels), [""] * len(levels)
    for together in spots.values():
        together.sort(key=lambda index: -rows[index])
        texts[together[0]] = shorten(listing([names[index] for index in together], 2), 40)
        joined = "<br><br>".join(
            [
                *(hovers[index] for index in together[:5]),
                *([f"and {len(together) - 5} more here"] if together[5:] else []),
            ]
        )
        for index in together:
            shown[index] = joined if len(together) < 20 or index == together[0] else hovers[index]
    order = np.argsort(-np.sqrt(rows) * (np.abs(pixels).sum(axis=1) + 30), kind="stable")
    order = order[[bool(texts[index]) for index in order]]
    rare = gathered([~cloud.points.active & (cloud.role != "supplementary") for cloud in found.clouds])
    placed = place_labels(pixels, radii, texts, order, np.r_[-PLOT, PLOT] / 2, rare)
    data = []
    for index, cloud in enumerate(found.clouds):
        own = np.flatnonzero(owners == index).tolist()
        labelled = {
            "text": [plain(texts[at]) if at in placed else "" for at in own],
            "textposition": [placed.get(at, "top center") for at in own],
        }
        data += _traces(
            cloud,
            codes[own],
            points[own],
            series_colour(index),
            {**labelled, "hovertext": [shown[at] for at in own]},
            radii[own],
        )
    ranges = [[centre[axis] - PLOT[axis] / scale / 2, centre[axis] + PLOT[axis] / scale / 2] for axis in (0, 1)]
    x, y = (
        figures.axis(axis_title(found, axis), range=span, zeroline=True, fixedrange=False, automargin=False)
        for axis, span in zip(projection.axes, ranges, strict=True)
    )
    settings = {
        "dragmode": "lasso",
        "meta": intent("lasso"),
        "showlegend": False,
        "margin": {"l": 58, "r": 8, "t": 22, "b": 48},
    }
    return figures.graph(
        "map",
        data,
        HEIGHT,
        tools=["lasso2d", "zoom2d", "pan2d", "resetScale2d"],
        xaxis=x,
        yaxis={**y, "scaleanchor": "x"},
        **settings,
    )


def _names(found: Map, levels: list[tuple[int, int]]) -> list[str]:
    """A level whose label says little alone, or that another column also has, is named with its column."""
    labels = [found.clouds[index].column.labels[code] for index, code in levels]
    counts = dict(zip(*np.unique(labels, return_counts=True), strict=True))
    return [
        shorten(label, 24)
        if counts[label] == 1 and label not in ("yes", "no") and not label.isdigit()
        else f"{shorten(found.clouds[index].column.name, 14)}: {shorten(label, 16)}"
        for label, (index, _) in zip(labels, levels, strict=True)
    ]


def _hovers(cloud: Cloud, codes: Array, projection: Projection) -> list[str]:
    points = cloud.points
    contributions, qualities = projection.of(points.contribution), projection.of(points.quality).sum(axis=1)

    def hover(code: int) -> str:
        passive = "supplementary" if cloud.role == "supplementary" else "too rare to shape the axes"
        share = "contribution {:.1%} across, {:.1%} up".format(*contributions[code]) if points.active[code] else passive
        title = plain(f"{cloud.column.name}: {cloud.column.labels[code]}", 90)
        return (
            f"<b>{title}</b><br>{counted(points.rows[code], 'row')}, mass "
            f"{points.mass[code]:.3f}<br>{share}<br>quality {qualities[code]:.0%}"
        )

    return [hover(code) for code in codes.tolist()]


def _traces(cloud: Cloud, codes: Array, points: Array, colour: str, texts: Figure, radii: Array) -> list[Figure]:
    symbols = np.where(
        cloud.points.active[codes], "circle", "diamond-open" if cloud.role == "supplementary" else "circle-open"
    ).tolist()
    x, y = points.round(6).T.tolist()
    marks = {
        "type": "scatter",
        "mode": "markers+text",
        "name": plain(cloud.column.name),
        "x": x,
        "y": y,
        "marker": {
            "color": colour,
            "size": (2 * radii).round(1).tolist(),
            "symbol": symbols,
            "opacity": 0.8,
            "line": {"width": 1.2, "color": colour},
        },
        "textfont": {"size": 11},
        "hoverinfo": "text",
        "customdata": [[cloud.column.name, code] for code in codes.tolist()],
        **texts,
    }
    if not cloud.column.reading.has_order:
        return [marks]
    in_order = points[codes < cloud.column.n_ordinary]
    return [figures.curve(in_order[:, 0], in_order[:, 1], "", colour, hoverinfo="skip", opacity=0.5), marks]
