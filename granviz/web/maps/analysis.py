"""The cards of a map: its controls, the map, and the scree plot."""

from typing import Any

from dash.development.base_component import Component

from granviz.arrays import Array
from granviz.nominal import maps
from granviz.nominal.maps import LevelMap, Projection
from granviz.plots import figures
from granviz.plots.palette import BLUE, ORANGE, PALE, series_colour
from granviz.service.actions import action
from granviz.web.kit.controls import (
    awaited,
    button,
    card,
    explained,
    field,
    folded,
    heading,
    legend,
    menu,
    note,
    row,
    sentence,
)
from granviz.web.kit.markup import intent
from granviz.web.kit.navigation import switch_item
from granviz.web.kit.pictures import untitled_graph
from granviz.web.kit.view import Changes, View
from granviz.web.maps import pointing
from granviz.web.maps.choices import ACROSS, FLIPPED, MIN_ROWS, SCALING, UP, MapChoices
from granviz.web.maps.picture import MOST_POINTS, map_picture
from granviz.web.maps.tables import table_card
from granviz.words import counted, listing, shorten

INERTIA = (
    "The table's χ² over its rows: how far the levels' profiles lie from the average one. Each axis shows a part of it."
)
SCALINGS = (
    "Symmetric: all levels in principal coordinates. Asymmetric: the other columns' levels in standard ones, so that "
    "each level of the first lies at their weighted mean."
)


def analysis(view: View) -> Any:
    chosen = MapChoices(view)
    multiple = chosen.kind == "multiple"
    job = view.compute(
        maps.level_map, view.session, chosen.names, chosen.supplementary, chosen.min_rows, multiple=multiple, wait=2
    )
    return awaited(
        job, "Mapping", lambda level_map: _cards(chosen, level_map), lambda bar: [card(bar, className="tall")]
    )


@action
def set_rare(view: View, value: float) -> Changes:
    return {MIN_ROWS: value}


def _cards(chosen: MapChoices, level_map: LevelMap) -> list[Component]:
    projection = chosen.projection(level_map.rank)
    inertia = card(
        heading(explained("Inertia", INERTIA), f"{level_map.total_inertia:.4f} in all"),
        sentence(_story(level_map, projection)),
        *map(note, _notes(level_map, chosen.min_rows)),
        _scree(level_map),
        span=4,
        id="inertia",
    )
    return [_map_card(chosen, level_map, projection), inertia, table_card(chosen.view, level_map, projection)]


def _map_card(chosen: MapChoices, level_map: LevelMap, projection: Projection) -> Component:
    view = chosen.view
    this_map = pointing.map_id(chosen, projection)
    window, selected = pointing.zoomed_window(view, this_map), pointing.lassoed(view, level_map)
    axes = {str(axis): f"axis {axis}" for axis in range(1, max(level_map.rank, 2) + 1)}
    controls = []
    for key, sign, axis, is_flipped in zip((ACROSS, UP), "⇄⇅", projection.axes, projection.flipped, strict=True):
        flip = intent(switch_item, key=FLIPPED, item=str(axis + 1), on=not is_flipped)
        controls.append(menu(key.title(), key, axes, str(axis + 1)))
        controls.append(button(sign, flip, label=f"Flip {key}", pressed=is_flipped))
    rare = field("Levels shape the axes from this many rows", f"{chosen.min_rows:g}", intent(set_rare), size=6)
    return card(
        row(
            *controls,
            menu("Scaling", SCALING, SCALING.options, SCALING.of(view), help=SCALINGS),
            folded("More", rare),
        ),
        legend((cloud.column.name, series_colour(index)) for index, cloud in enumerate(level_map.clouds)),
        map_picture(level_map, projection, window, selected, intent(pointing.zoom_map, of_map=this_map)),
        pointing.pointer_bar(selected, None if window is None else this_map),
        span=8,
        id="map-card",
    )


def _story(level_map: LevelMap, projection: Projection) -> str:
    if not level_map.rank:
        return "Every level has the same profile, so all lie at the centre."
    left, right = (f"{name} “{shorten(label, 30)}”" for name, label in level_map.poles(projection))
    inertia = "inertia" if level_map.adjusted_shares is None else "raw inertia"
    return (
        f"This map shows {level_map.share_shown(projection):.0%} of the {inertia}. Across, it sets {left} against "
        f"{right}."
    )


def _notes(level_map: LevelMap, min_rows: float) -> list[str]:
    active, notes = level_map.active_clouds, []
    if constant := [cloud.column.name for cloud in active if cloud.n_active < 2]:
        notes.append(f"{listing(constant)} has one level, so it tells no rows apart.")
    elif level_map.rank == 1:
        reason = ", since a column has two levels" if any(cloud.n_active == 2 for cloud in active) else ""
        notes.append(f"There is one axis only{reason}, so the points lie on a line.")
    if (test := level_map.independence()) and test.p > 0.05:
        notes.append(
            f"These columns look independent (χ² = {test.chi_square:,.1f} on {test.freedom:,} degrees of freedom, "
            f"p = {test.p:.2f}), so the map shows chance."
        )
    if n_rare := sum(int(cloud.is_rare.sum()) for cloud in active):
        notes.append(
            f"Hollow points are placed without shaping the axes: {counted(n_rare, 'level')} with fewer than "
            f"{min_rows:g} rows."
        )
    if empty := [f"{cloud.column.name} “{shorten(label, 60)}”" for cloud in active for label in cloud.empty_labels]:
        notes.append(f"With no rows, and so no point: {listing(empty)}.")
    if sum(len(cloud.codes) for cloud in level_map.clouds) > MOST_POINTS:
        notes.append(f"The {MOST_POINTS:,} levels with most rows are drawn. Zoom in for the others.")
    return notes


def _scree(level_map: LevelMap) -> Component | None:
    if not (rank := level_map.rank):
        return None
    axes = list(range(1, rank + 1))

    def bars(name: str, shares: Array, colour: str) -> figures.Spec:
        return {
            "type": "bar",
            "name": name,
            "x": axes,
            "y": shares[:rank].tolist(),
            "marker": {"color": [colour if axis <= level_map.elbow else PALE for axis in axes]},
            "hovertemplate": "axis %{x}: %{y:.1%}",
        }

    data = [bars("raw", level_map.shares, BLUE)]
    if level_map.adjusted_shares is not None:
        data.append(bars("adjusted (Greenacre)", level_map.adjusted_shares, ORANGE))
    at = min(level_map.elbow, rank)
    height = max(trace["y"][at - 1] for trace in data if at <= len(trace["y"]))
    elbow = {"x": at, "y": height, "text": "elbow", "ax": 18, "ay": -24, "arrowcolor": PALE, "arrowwidth": 1}
    return untitled_graph(
        "scree",
        data,
        340,
        xaxis=figures.axis("axis", dtick=1),
        yaxis=figures.axis(showgrid=True, tickformat=".0%"),
        annotations=[elbow] if level_map.elbow <= rank > 2 else [],
        showlegend=len(data) > 1,
    )
