"""The picture of a rule base: the data, the terms on both axes, each rule's region, and the crisp output."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
from markupsafe import Markup

from granviz.arrays import Array
from granviz.fuzzy.rule_base import NO_RULE
from granviz.fuzzy.rules import FuzzyRules
from granviz.recipe.terms import degrees, ranks_among
from granviz.web.kit.markup import tag
from granviz.web.palette import BLUE, GREY, ORANGE, diverging
from granviz.web.plane import Plane, point_list, polyline, stretched
from granviz.words import rounded

HEIGHT, ROOM = 280.0, 30.0  # the terms are drawn in the room beside the plane
GAP = "url(#gap)"
N_POINTS = 400


def rule_picture(found: FuzzyRules, before: FuzzyRules | None = None, layer: int = 0) -> Markup:
    """One input is drawn against the output, and two against each other. A third stands at its term `layer`."""
    cases, peaks = found.cases, found.base.peaks
    plane = Plane.around(cases.values, HEIGHT)
    hatching = tag("line", x1=0, x2=0, y1=0, y2=7, stroke=GREY)
    parts = [
        tag(
            "pattern",
            hatching,
            id="gap",
            width=7,
            height=7,
            patternUnits="userSpaceOnUse",
            patternTransform="rotate(45)",
        ),
        *(_curve(found, before, plane) if len(peaks) == 2 else _surface(found, plane, layer)),
        _terms(plane, peaks[0], peaks[1]),
        plane.axes(cases.names[0], cases.names[1], ROOM),
    ]
    if found.greatest_error > 0 and (len(peaks) < 4 or _in_layer(found, found.worst[2:3], layer)):
        parts.append(plane.ring(found.worst, f"The greatest error: {rounded(found.greatest_error)}", "worst"))
    label = f"Fuzzy rules for {cases.names[-1]}"
    return tag("svg", parts, height=HEIGHT + ROOM + 36, role="img", aria_label=label)


def _curve(found: FuzzyRules, before: FuzzyRules | None, plane: Plane) -> Iterator[Any]:
    cases, base = found.cases, found.base
    xs, ys = (_strongest(peaks) for peaks in base.peaks)
    for index, rule in zip(np.flatnonzero(base.outputs != NO_RULE), found.rules, strict=True):
        yield plane.box(xs[index : index + 2], ys[base.outputs[index] :][:2], tag("title", rule.text), class_="rule")
    for index in np.flatnonzero(base.outputs == NO_RULE):
        yield plane.box(xs[index : index + 2], ys[[0, -1]], tag("title", "No rule"), fill=GAP, class_="gap")
    yield plane.dots(cases.values, cases.rows, np.zeros((0, len(cases.rows))), lambda _: GREY)
    yield stretched(HEIGHT, before and _output(before, plane, GREY, "before"), _output(found, plane, ORANGE, "output"))


def _output(found: FuzzyRules, plane: Plane, colour: str, class_: str) -> Iterator[Markup]:
    """A line that breaks where there is no rule."""
    (peaks, _), ruled = found.base.peaks, found.base.outputs != NO_RULE
    x = np.union1d(np.linspace(plane.left, plane.right, 2 if ruled.all() else N_POINTS), peaks)
    y, covered = found.base.predict(x[np.newaxis]), ruled[np.ceil(ranks_among(peaks, x) - 0.5).astype(int)]
    for is_covered, run in groupby(range(len(x)), key=covered.__getitem__):
        if is_covered:
            own = list(run)
            yield polyline(plane.across(x[own]), plane.band.y(y[own]), colour, class_)


def _surface(found: FuzzyRules, plane: Plane, layer: int) -> Iterator[Any]:
    cases, base, points = found.cases, found.base, plane.field_points
    outputs, shown = base.outputs, np.ones(len(cases.rows), bool)
    if outputs.ndim == 3:
        outputs, shown = outputs[..., layer], _in_layer(found, cases.values[2], layer)
        points = np.vstack([points, np.full(points.shape[1], base.peaks[2][layer])])
    middle, reach = colour_scale(found)
    predicted = base.predict(points)
    yield tag("rect", width="100%", height=HEIGHT, fill=GAP, class_="gap")
    yield plane.field(np.where(np.isnan(predicted), "none", "var(--panel)"))
    yield plane.field(np.where(np.isnan(predicted), "none", diverging(0.75 * (predicted - middle) / reach)))
    xs, ys = (_strongest(peaks) for peaks in base.peaks[:2])
    texts = dict(zip(map(tuple, np.argwhere(base.outputs != NO_RULE).tolist()), found.rules, strict=True))
    for i, j in np.argwhere(outputs != NO_RULE).tolist():
        rule = texts[(i, j, layer)[: base.outputs.ndim]]
        yield plane.box(xs[i : i + 2], ys[j : j + 2], tag("title", rule.text), class_="rule open")
    if shown.any():
        tints = (cases.values[-1:, shown] - middle) / reach
        yield plane.dots(cases.values[:, shown], cases.rows[shown], tints, lambda tint: ORANGE if tint[0] > 0 else BLUE)


def colour_scale(found: FuzzyRules) -> tuple[float, float]:
    """The output that has no colour, and how far from it the colour is full."""
    return float(found.cases.mean(found.cases.values[-1])), 2 * float(found.cases.spreads[-1])


def _in_layer(found: FuzzyRules, third: Array, layer: int) -> Array:
    return degrees(found.base.peaks[2], third)[layer] >= 0.5


def _strongest(peaks: Array) -> Array:
    """The edges between which each term is the strongest."""
    return np.r_[-np.inf, (peaks[:-1] + peaks[1:]) / 2, np.inf]


def _terms(plane: Plane, across: Array, up: Array) -> list[Markup]:
    """Triangles that stand on the lower and on the left edge."""
    x, y = np.r_[plane.left, across, plane.right], np.r_[plane.band.low, up, plane.band.high]
    height = ROOM - 6
    below = (
        tag(
            "polygon",
            points=point_list(plane.across(x[[0, *range(len(x)), -1]]), HEIGHT + 3 + height * np.r_[0, own, 0]),
            class_="triangle",
        )
        for own in degrees(across, x)
    )
    beside = (
        tag(
            "polygon",
            points=point_list((-3 - height * np.r_[0, own, 0]) / 1000, plane.band.y(y[[0, *range(len(y)), -1]])),
            class_="triangle",
        )
        for own in degrees(up, y)
    )
    return [tag("g", stretched(HEIGHT + ROOM, below), beside, color=BLUE, class_="axis-terms")]
