"""One measure on areal units of several sizes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array, ratio
from granviz.errors import GranvizError
from granviz.resolution.areas import ACROSS, BASE, LATITUDE, LONGITUDE, SHIFTS, Units
from granviz.service.areas import Survey
from granviz.web import figures
from granviz.web.compare.frame import PATIENCE_SECONDS, title_card
from granviz.web.kit.controls import awaited, card, heading, hint, legend, menu, note, sentence, slider, tabs
from granviz.web.kit.markup import intent, markup, tag
from granviz.web.kit.view import View
from granviz.web.palette import BLUE, GREEN, ORANGE, diverging
from granviz.words import counted, rounded

UNITS = {"squares": "Squares", "regions": "The table's regions"}
MOST_REGION_COLUMNS = 5


@dataclass(frozen=True, eq=False)
class Zoning:
    """One way of drawing units. Each box is (x, y, width, height, unit), in base cells."""

    title: str
    units: Units
    boxes: list[tuple[int, int, int, int, int]]
    names: list[str] | None = None


def _numbers(view: View) -> list[str]:
    return [name for name in view.session.names if view.session.table.reading(name).kind == "number"]


def survey_of(view: View) -> Survey:
    numbers = _numbers(view)
    if len(numbers) < 3:
        raise GranvizError("Areas need three number columns: two coordinates and a measure.")
    x = view.choice("x", numbers, next(filter(LONGITUDE.search, numbers), None))
    y = view.choice("y", [name for name in numbers if name != x], next(filter(LATITUDE.search, numbers), None))
    rest = [name for name in numbers if name not in (x, y)]
    measure = view.choice("measure", rest, view.session.target_name)
    return Survey(view.session, x, y, measure, view.choice("second", [name for name in rest if name != measure] or [x]))


def _region_columns(view: View) -> tuple[list[str], list[str]]:
    """Those that could be regions, and those that are chosen."""
    names = [name for name in view.session.names if not view.session.table.reading(name).is_numeric]
    return names, view.choices("regions", names, lambda: names[:2])[:MOST_REGION_COLUMNS]


def title(view: View) -> Component:
    try:
        survey = survey_of(view)
    except GranvizError:  # the region below says why
        return title_card(view, "Areas")
    numbers, by_squares = _numbers(view), view.choice("units", UNITS) == "squares"
    rest = [name for name in numbers if name not in (survey.x, survey.y)]
    names, chosen = _region_columns(view)
    checks = (
        tag(
            "button",
            name,
            class_="check",
            role="checkbox",
            aria_checked=str(name in chosen).lower(),
            data_do=intent("toggle", key="regions", item=name, default=chosen),
        )
        for name in names[:60]
    )
    controls = [
        menu("Across", "x", numbers, survey.x),
        menu("Up", "y", [name for name in numbers if name != survey.x], survey.y),
        menu("Measure", "measure", rest, survey.measure),
        menu(
            "Second measure", "second", [name for name in rest if name != survey.measure] or [survey.x], survey.second
        ),
        tabs("units", UNITS, view.choice("units", UNITS)),
        slider("Shift the grid", "shift", view.integer("shift", 0, 0, SHIFTS - 1), 0, SHIFTS - 1)
        if by_squares
        else None,
    ]
    return title_card(
        view, f"{survey.measure}, by area", *controls, below=None if by_squares else markup(checks, className="row")
    )


def panels(view: View) -> Any:
    survey = survey_of(view)
    return awaited(
        view.job(survey.key, "panels", lambda job: survey.square_figures(), PATIENCE_SECONDS),
        "Placing the rows",
        lambda placings: _drawn(view, survey, placings),
    )


def _drawn(view: View, survey: Survey, placings: Array) -> list[Component]:
    by_squares, ground = view.choice("units", UNITS) == "squares", survey.ground
    zonings = (
        [squares(survey, across, view.integer("shift", 0, 0, SHIFTS - 1)) for across in ACROSS]
        if by_squares
        else _regions(view, survey)
    )
    maps, key = unit_maps(survey, zonings)
    spreads, correlations = np.array([ground.by_row, *(zoning.units.figures for zoning in zonings)]).T
    scaling = f"{survey.x} and {survey.y} have very different spans, so each is scaled to its own."
    return [
        card(heading(f"Mean {survey.measure}", "on one scale", key), maps, hint(scaling) if ground.stretched else None),
        card(
            heading(f"Spread of {survey.measure}", "standard deviation across units"),
            sentence(_spread_story(spreads, zonings)),
            unit_chart("area-spread", zonings, spreads, placings[..., 0] if by_squares else None),
            span=6,
        ),
        card(
            heading(f"Correlation with {survey.second}", "across units"),
            _correlation_story(survey, correlations, zonings, placings[..., 1] if by_squares else None),
            unit_chart("area-correlation", zonings, correlations, placings[..., 1] if by_squares else None),
            span=6,
            id="area-correlation-card",
        ),
    ]


def squares(survey: Survey, across: int, shift: int) -> Zoning:
    units, (xs, ys) = survey.ground.squares(across, shift), survey.ground.edges(across, shift)
    boxes = [
        (xs[i], ys[j], xs[i + 1] - xs[i], ys[j + 1] - ys[j], i * (len(ys) - 1) + j)
        for i, j in np.argwhere(units.sums[0] > 0).tolist()
    ]
    return Zoning(f"{across} across", Units(units.sums.reshape(3, -1)), boxes)


def _regions(view: View, survey: Survey) -> list[Zoning]:
    zonings, side = [], BASE // 64
    for name in _region_columns(view)[1]:
        units, owners = survey.regions(name)
        boxes = [(i * side, j * side, side, side, int(owners[i, j])) for i, j in np.argwhere(owners >= 0).tolist()]
        if boxes:
            zonings.append(Zoning(name, units, boxes, view.session.granules(name).labels))
    if not zonings:
        raise GranvizError("Choose a category that names regions, or use squares.")
    return sorted(zonings, key=lambda zoning: -zoning.units.count)


def unit_maps(survey: Survey, zonings: list[Zoning], only: int | None = None) -> tuple[Component, Component]:
    """The maps, or `only` one of them, on a scale that suits them all; and the key to that scale."""
    centre = float(survey.ground.overall.means[0, 0])
    means = np.concatenate([zoning.units.means[0].ravel() for zoning in zonings])
    reach = float(np.nanquantile(np.abs(means - centre), 0.9))
    key = [
        (f"{rounded(centre - reach, 3)} or less", BLUE),
        (f"overall mean {rounded(centre, 3)}", "var(--shade)"),
        (f"{rounded(centre + reach, 3)} or more", ORANGE),
    ]
    shown = zonings if only is None else [zonings[only]]
    return markup((_map(zoning, survey, centre, reach) for zoning in shown), className="area-maps"), legend(key)


def _map(zoning: Zoning, survey: Survey, centre: float, reach: float) -> Markup:
    means, (width, height) = zoning.units.means[0], survey.ground.shape
    colours = diverging(ratio(np.nan_to_num(means - centre), reach))

    def box(x: int, y: int, across: int, up: int, unit: int) -> Markup:
        name = f"{zoning.names[unit]}: " if zoning.names else ""
        hover = tag("title", f"{name}{rounded(means[unit])}, from {counted(zoning.units.sums[0, unit], 'row')}")
        return tag("rect", hover, x=x, y=height - y - up, width=across, height=up, fill=colours[unit], class_="cell")

    picture = tag(
        "svg",
        (box(*parts) for parts in zoning.boxes),
        viewBox=f"0 0 {width} {height}",
        role="img",
        aria_label=f"The map by {zoning.title}",
    )
    return tag(
        "div",
        tag(
            "div",
            tag("strong", zoning.title, class_="name"),
            tag("span", counted(zoning.units.count, "unit"), class_="muted"),
            class_="heading",
        ),
        picture,
    )


def unit_chart(
    name: str,
    zonings: list[Zoning],
    values: Iterable[float],
    placings: Array | None,
    height: int = 230,
    marked: int | None = None,
) -> Component:
    """`values` has one for the rows, and one for each zoning. The `marked` one gets a dot."""
    labels = ["rows", *(figures.plain(zoning.title, 16) for zoning in zonings)]
    data = [
        figures.curve(
            labels,
            values,
            "this placing" if placings is not None else "regions",
            GREEN,
            mode="lines+markers",
            hovertemplate="%{x}: %{y:.3~g}<extra></extra>",
        )
    ]
    if marked is not None:
        data = [{**data[0], "showlegend": False}, figures.dot(labels[marked], data[0]["y"][marked], ORANGE)]
    if placings is not None:
        others = {
            "type": "scatter",
            "mode": "markers",
            "name": "other placings",
            "hoverinfo": "skip",
            "marker": {"color": GREEN, "opacity": 0.3, "size": 6},
        }
        data.insert(0, {**others, "x": np.repeat(labels[1:], SHIFTS).tolist(), "y": placings.ravel().tolist()})
    return figures.graph(
        name,
        data,
        height,
        xaxis=figures.axis(type="category", categoryarray=labels),
        yaxis=figures.axis(showgrid=True, zeroline=True, rangemode="tozero"),
    )


def _spread_story(spreads: Array, zonings: list[Zoning]) -> str:
    return (
        f"It is {rounded(spreads[0], 3)} across rows, and {rounded(spreads[-1], 3)} across the "
        f"{counted(zonings[-1].units.count, 'largest unit')}."
    )


def _correlation_story(survey: Survey, correlations: Array, zonings: list[Zoning], placings: Array | None) -> Component:
    if not np.isfinite(correlations[0]) or not np.isfinite(correlations[1:]).any():
        return sentence("There is no correlation to show: a measure is constant, or there are too few units.")
    opposed = np.nan_to_num(correlations[1:] * -np.sign(correlations[0]), nan=-1)
    start = f"{survey.measure} and {survey.second} correlate {correlations[0]:+.2f} across rows"
    if (turned := np.flatnonzero(opposed > 0.005)).size:
        at = turned[0]
        return note(
            f"The sign changes: {start}, but {correlations[at + 1]:+.2f} across "
            f"{counted(zonings[at].units.count, 'unit')} ({zonings[at].title})."
        )
    elsewhere = placings is not None and (np.nan_to_num(placings) * np.sign(correlations[0]) < -0.005).any()
    caveat = " Another placing of the grid reverses it." if elsewhere else ""
    return sentence(f"{start}, and keep that sign on these units.{caveat}")
