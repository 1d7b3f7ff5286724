"""One measure on areal units of several sizes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import ratio
from granviz.errors import GranvizError
from granviz.plots import figures
from granviz.plots.palette import BLUE, GREEN, ORANGE, diverging
from granviz.resolution.areas import SHIFTS
from granviz.resolution.zonings import AreaColumns, AreaStatistic, ComparedZonings, Zoning, by_regions, by_squares
from granviz.web.compare.choices import MEASURE, REGIONS, SECOND_MEASURE, SHIFT, UNITS, X, Y, area_columns, area_menus
from granviz.web.compare.frame import PATIENCE_SECONDS, title_card
from granviz.web.kit.controls import awaited, card, heading, hint, legend, menu, note, sentence, slider, tabs
from granviz.web.kit.markup import intent, markup, tag
from granviz.web.kit.navigation import switch_item
from granviz.web.kit.pictures import untitled_graph
from granviz.web.kit.view import View
from granviz.words import counted, rounded

MENU_TITLES = {X: "Across", Y: "Up", MEASURE: "Measure", SECOND_MEASURE: "Second measure"}
MOST_REGION_COLUMNS = 5


def _region_columns(view: View) -> list[str]:
    categories = view.session.categories
    return REGIONS.of(view, categories, lambda: categories[:2])[:MOST_REGION_COLUMNS]


def title(view: View) -> Component:
    try:
        menus = area_menus(view)
    except GranvizError:  # the region below says why
        return title_card(view, "Areas")
    controls = [menu(MENU_TITLES[choice], choice, *menus[choice]) for choice in menus]
    controls.append(tabs(UNITS, UNITS.options, UNITS.of(view)))
    words = f"{menus[MEASURE][1]}, by area"
    if UNITS.of(view) == "squares":
        return title_card(view, words, *controls, slider("Shift the grid", SHIFT, SHIFT.of(view), 0, SHIFTS - 1))
    chosen = _region_columns(view)

    def check(name: str) -> Markup:
        do = intent(switch_item, key=REGIONS, item=name, on=name not in chosen, default=chosen)
        return tag(
            "button", name, class_="check", role="checkbox", aria_checked=str(name in chosen).lower(), data_do=do
        )

    return title_card(view, words, *controls, below=markup(map(check, view.session.categories[:60]), className="row"))


def panels(view: View) -> Any:
    columns = area_columns(view)
    if UNITS.of(view) == "squares":
        job = view.compute(by_squares, columns, SHIFT.of(view), wait=PATIENCE_SECONDS)
    else:
        job = view.compute(by_regions, columns, _region_columns(view), wait=PATIENCE_SECONDS)
    return awaited(job, "Placing the rows", lambda compared: _cards(columns, compared))


def _cards(columns: AreaColumns, compared: ComparedZonings) -> list[Component]:
    zonings, spread = compared.zonings, compared.spread
    scaling = f"{columns.x} and {columns.y} have very different spans, so each is scaled to its own."
    spread_story = (
        f"It is {rounded(spread.by_row, 3)} across rows, and {rounded(spread.by_zoning[-1], 3)} across the "
        f"{counted(zonings[-1].units.count, 'largest unit')}."
    )
    return [
        card(
            heading(f"Mean {columns.measure}", "on one scale", map_key(compared)),
            unit_maps(compared, range(len(zonings))),
            hint(scaling) if compared.stretched else None,
        ),
        card(
            heading(f"Spread of {columns.measure}", "standard deviation across units"),
            sentence(spread_story),
            unit_chart("area-spread", zonings, spread),
            span=6,
        ),
        card(
            heading(f"Correlation with {columns.second}", "across units"),
            _correlation_story(columns, compared.correlation, zonings),
            unit_chart("area-correlation", zonings, compared.correlation),
            span=6,
            id="area-correlation-card",
        ),
    ]


def map_key(compared: ComparedZonings) -> Component:
    low, mean, high = (rounded(compared.mean + side * compared.reach, 3) for side in (-1, 0, 1))
    return legend([(f"{low} or less", BLUE), (f"overall mean {mean}", "var(--shade)"), (f"{high} or more", ORANGE)])


def unit_maps(compared: ComparedZonings, shown: Iterable[int]) -> Component:
    """On a scale that suits all the compared zonings."""
    return markup((_map(compared, at) for at in shown), className="area-maps")


def _map(compared: ComparedZonings, at: int) -> Markup:
    zoning, correlation = compared.zonings[at], compared.correlation.by_zoning[at]
    means, (width, height) = zoning.units.means[0], compared.shape
    colours = diverging(ratio(np.nan_to_num(means - compared.mean), compared.reach))

    def box(x: int, y: int, across: int, up: int, unit: int) -> Markup:
        name = f"{zoning.names[unit]}: " if zoning.names else ""
        hover = tag("title", f"{name}{rounded(means[unit])}, from {counted(zoning.units.sums[0, unit], 'row')}")
        return tag("rect", hover, x=x, y=height - y - up, width=across, height=up, fill=colours[unit], class_="cell")

    boxes = (box(*parts) for parts in zoning.boxes)
    picture = tag("svg", boxes, viewBox=f"0 0 {width} {height}", role="img", aria_label=f"The map by {zoning.title}")
    caption = tag("small", f"The measures correlate {correlation:+.2f}") if np.isfinite(correlation) else None
    count = tag("span", counted(zoning.units.count, "unit"), class_="muted")
    return tag("div", tag("div", tag("strong", zoning.title, class_="name"), count, class_="heading"), picture, caption)


def unit_chart(
    name: str, zonings: list[Zoning], statistic: AreaStatistic, height: int = 230, marked: int | None = None
) -> Component:
    """A `marked` zoning gets a dot, and the other placings are then left out."""
    labels = ["rows", *(figures.plain(zoning.title, 16) for zoning in zonings)]
    line = figures.curve(
        labels,
        [statistic.by_row, *statistic.by_zoning],
        "regions" if statistic.by_placing is None else "this placing",
        GREEN,
        mode="lines+markers",
        hovertemplate="%{x}: %{y:.3~g}<extra></extra>",
    )
    data = [line]
    if marked is not None:
        data = [{**line, "showlegend": False}, figures.dot(labels[marked + 1], line["y"][marked + 1], ORANGE)]
    elif statistic.by_placing is not None:
        others = {"type": "scatter", "mode": "markers", "name": "other placings", "hoverinfo": "skip"}
        places = {"x": np.repeat(labels[1:], SHIFTS).tolist(), "y": statistic.by_placing.ravel().tolist()}
        data = [{**others, **places, "marker": {"color": GREEN, "opacity": 0.3, "size": 6}}, line]
    across = figures.axis(type="category", categoryarray=labels)
    up = figures.axis(showgrid=True, zeroline=True, rangemode="tozero")
    return untitled_graph(name, data, height, xaxis=across, yaxis=up)


def _correlation_story(columns: AreaColumns, correlation: AreaStatistic, zonings: list[Zoning]) -> Component:
    if not correlation.is_known:
        return sentence("There is no correlation to show: a measure is constant, or there are too few units.")
    start = f"{columns.measure} and {columns.second} correlate {correlation.by_row:+.2f} across rows"
    if (at := correlation.first_reversal) is not None:
        return note(
            f"The sign changes: {start}, but {correlation.by_zoning[at]:+.2f} across "
            f"{counted(zonings[at].units.count, 'unit')} ({zonings[at].title})."
        )
    caveat = " Another placing of the grid reverses it." if correlation.some_placing_reverses else ""
    return sentence(f"{start}, and keep that sign on these units.{caveat}")
