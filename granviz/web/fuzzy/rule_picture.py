"""The picture of a rule base: the data, the terms on both axes, each rule's region, and the crisp output."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from markupsafe import Markup

from granviz.arrays import Array
from granviz.fuzzy.rule_base import NO_RULE
from granviz.fuzzy.rules import FuzzyRules
from granviz.plots.palette import BLUE, GREY, ORANGE, diverging
from granviz.recipe.terms import crossings, degrees
from granviz.web.kit.markup import tag
from granviz.web.plane import Plane, picture, point_list, stretched

HEIGHT, ROOM = 280.0, 30.0  # the terms are drawn in the room beside the plane
GAP = "url(#gap)"


def rule_picture(fitted: FuzzyRules, before: FuzzyRules | None = None, layer: int = 0) -> Markup:
    """One input is drawn against the output, and two against each other. A third stands at its term `layer`."""
    cases, peaks = fitted.cases, fitted.base.peaks
    plane = Plane.around(cases.values, HEIGHT)
    tile = {"width": 7, "height": 7, "patternUnits": "userSpaceOnUse", "patternTransform": "rotate(45)"}
    parts = [
        tag("pattern", tag("line", x1=0, x2=0, y1=0, y2=7, stroke=GREY), id="gap", **tile),
        *(_curve(fitted, before, plane) if len(peaks) == 2 else _surface(fitted, plane, layer)),
        _terms(plane, peaks[0], peaks[1]),
        plane.axes(cases.names, cases.scales, ROOM),
    ]
    if fitted.greatest_error > 0 and (len(peaks) < 4 or _in_layer(fitted, fitted.worst[2:3], layer)):
        parts.append(
            plane.ring(
                fitted.worst, f"The greatest error: {cases.scales[-1].rough_text(fitted.greatest_error)}", "worst"
            )
        )
    return picture(parts, HEIGHT + ROOM, f"Fuzzy rules for {cases.names[-1]}")


def _curve(fitted: FuzzyRules, before: FuzzyRules | None, plane: Plane) -> Iterator[Any]:
    cases, base = fitted.cases, fitted.base
    xs, ys = (_strongest(peaks) for peaks in base.peaks)
    for index, rule in zip(np.flatnonzero(base.outputs != NO_RULE), fitted.rules, strict=True):
        yield plane.box(xs[index : index + 2], ys[base.outputs[index] :][:2], tag("title", rule.text), class_="rule")
    for index in np.flatnonzero(base.outputs == NO_RULE):
        yield plane.box(xs[index : index + 2], ys[[0, -1]], tag("title", "No rule"), fill=GAP, class_="gap")
    yield plane.dots(cases.values, cases.rows, np.zeros((0, len(cases.rows))), lambda _: GREY)
    earlier = before.output_runs(plane.left, plane.right) if before else ()
    lines = [plane.line(run, ORANGE, "output") for run in fitted.output_runs(plane.left, plane.right)]
    yield stretched(HEIGHT, [plane.line(run, GREY, "before") for run in earlier], lines)


def _surface(fitted: FuzzyRules, plane: Plane, layer: int) -> Iterator[Any]:
    cases, base, points = fitted.cases, fitted.base, plane.field_points
    outputs, shown = base.outputs, np.ones(len(cases.rows), bool)
    if outputs.ndim == 3:
        outputs, shown = outputs[..., layer], _in_layer(fitted, cases.values[2], layer)
        points = np.vstack([points, np.full(points.shape[1], base.peaks[2][layer])])
    middle, reach = colour_scale(fitted)
    predicted = base.predict(points)
    yield tag("rect", width="100%", height=HEIGHT, fill=GAP, class_="gap")
    yield plane.field(np.where(np.isnan(predicted), "none", "var(--panel)"))
    yield plane.field(np.where(np.isnan(predicted), "none", diverging(0.75 * (predicted - middle) / reach)))
    xs, ys = (_strongest(peaks) for peaks in base.peaks[:2])
    texts = dict(zip(map(tuple, np.argwhere(base.outputs != NO_RULE).tolist()), fitted.rules, strict=True))
    for i, j in np.argwhere(outputs != NO_RULE).tolist():
        rule = texts[(i, j, layer)[: base.outputs.ndim]]
        yield plane.box(xs[i : i + 2], ys[j : j + 2], tag("title", rule.text), class_="rule open")
    if shown.any():
        tints = (cases.values[-1:, shown] - middle) / reach
        yield plane.dots(cases.values[:, shown], cases.rows[shown], tints, lambda tint: ORANGE if tint[0] > 0 else BLUE)


def colour_scale(fitted: FuzzyRules) -> tuple[float, float]:
    """The output that has no colour, and how far from it the colour is full."""
    return float(fitted.cases.mean(fitted.cases.values[-1])), 2 * float(fitted.cases.spreads[-1])


def _in_layer(fitted: FuzzyRules, third: Array, layer: int) -> Array:
    return degrees(fitted.base.peaks[2], third)[layer] >= 0.5


def _strongest(peaks: Array) -> Array:
    """The edges between which each term is the strongest."""
    return np.r_[-np.inf, crossings(peaks), np.inf]


def _terms(plane: Plane, across: Array, up: Array) -> list[Markup]:
    """Triangles that stand on the lower and on the left edge."""
    x, y = np.r_[plane.left, across, plane.right], np.r_[plane.band.low, up, plane.band.high]

    def outlines(peaks: Array, corners: Array) -> Iterator[tuple[Array, Array]]:
        for own in degrees(peaks, corners):
            yield np.pad(corners, 1, "edge"), 3 + (ROOM - 6) * np.pad(own, 1)

    def triangle(xs: Array, ys: Array) -> Markup:
        return tag("polygon", points=point_list(xs, ys), class_="triangle")

    below = (triangle(plane.across(along), HEIGHT + out) for along, out in outlines(across, x))
    beside = (triangle(-out / 1000, plane.band.y(along)) for along, out in outlines(up, y))
    return [tag("g", stretched(HEIGHT + ROOM, below), beside, color=BLUE, class_="axis-terms")]
