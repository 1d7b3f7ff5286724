"""The cards of a map: its controls, the map, and the scree plot."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from granviz.arrays import Array
from granviz.service import bin_edits, maps
from granviz.service.actions import action
from granviz.service.maps import Map
from granviz.web import figures
from granviz.web.kit.controls import (
    awaited,
    button,
    card,
    explained,
    field,
    folded,
    heading,
    hint,
    legend,
    menu,
    note,
    row,
    sentence,
)
from granviz.web.kit.markup import choose, intent
from granviz.web.kit.view import Changes, View
from granviz.web.maps.choices import Choices
from granviz.web.maps.picture import MOST_POINTS, Projection, map_picture
from granviz.web.maps.tables import table_card
from granviz.web.palette import BLUE, ORANGE, PALE, series_colour
from granviz.words import counted, listing, shorten

SCALINGS = {"symmetric": "symmetric", "asymmetric": "asymmetric"}
INERTIA = (
    "The table's χ² over its rows: how far the levels' profiles lie from the average one. Each axis shows a part of it."
)


def analysis(view: View) -> Any:
    chosen = Choices(view)
    session, names, extra, multiple = view.session, chosen.names, chosen.extra, chosen.kind == "multiple"
    key = session.key(("map", len(names), chosen.min_rows, multiple), [*names, *extra])
    job = view.job(
        key,
        "map",
        lambda job: maps.build_map(session, names, extra, chosen.min_rows, multiple=multiple, progress=job.progress),
        wait=2,
    )
    return awaited(job, "Mapping", lambda found: _cards(chosen, found), lambda bar: [card(bar, className="tall")])


def _cards(chosen: Choices, found: Map) -> list[Component]:
    view, last = chosen.view, max(found.rank, 2)
    across = view.integer("across", 1, 1, max(found.rank, 1))
    up = view.integer("up", 2, 1, last)
    up = up if up != across else across % last + 1
    flips = view.texts("flip")
    projection = Projection(
        (across - 1, up - 1), (str(across) in flips, str(up) in flips), view.choice("scaling", SCALINGS) == "asymmetric"
    )
    axes = {str(axis): f"axis {axis}" for axis in range(1, last + 1)}
    scaling = (
        "Symmetric: all levels in principal coordinates. Asymmetric: the other columns' levels in standard ones, "
        "so that each level of the first lies at their weighted mean."
    )
    controls = row(
        menu("Across", "across", axes, str(across)),
        button("⇄", intent("toggle", key="flip", item=str(across)), label="Flip across", pressed=projection.flipped[0]),
        menu("Up", "up", axes, str(up)),
        button("⇅", intent("toggle", key="flip", item=str(up)), label="Flip up", pressed=projection.flipped[1]),
        menu("Scaling", "scaling", SCALINGS, view.choice("scaling", SCALINGS), help=scaling),
        folded(
            "More",
            field("Levels shape the axes from this many rows", f"{chosen.min_rows:g}", intent("set_rare"), size=6),
        ),
    )
    key = legend((cloud.column.name, series_colour(index)) for index, cloud in enumerate(found.clouds[:20]))
    advice = _lassoed(view) or hint("Size is rows. Draw round some levels of a column to merge them.")
    picture = card(controls, key, map_picture(found, projection), advice, span=8, id="map-card")
    side = card(
        heading(explained("Inertia", INERTIA), f"{found.total_inertia:.4f} in all"),
        sentence(_story(found, projection)),
        *map(note, _notes(chosen, found)),
        _scree(found),
        span=4,
        id="inertia",
    )
    return [picture, side, table_card(view, found, projection)]


def _story(found: Map, projection: Projection) -> str:
    if not found.rank:
        return "Every level has the same profile, so all lie at the centre."
    shown = sum(found.shares[axis] for axis in projection.axes if axis < found.rank)
    clouds = (
        found.clouds[:1]
        if found.clouds[0].role == "rows"
        else [cloud for cloud in found.clouds if cloud.role != "supplementary"]
    )
    pulls = [
        (pull, cloud.column, code)
        for cloud in clouds
        for code, pull in enumerate(
            projection.coordinates(cloud)[:, 0] * np.sqrt(cloud.points.mass * cloud.points.active)
        )
    ]
    left, right = (
        f"{column.name} “{shorten(column.labels[code], 30)}”"
        for _, column, code in (pick(pulls, key=lambda pull: pull[0]) for pick in (min, max))
    )
    return (
        f"This map shows {shown:.0%} of the {'' if found.adjusted_shares is None else 'raw '}inertia. Across, it "
        f"sets {left} against {right}."
    )


def _notes(chosen: Choices, found: Map) -> list[str]:
    from scipy.special import chdtrc

    active = [cloud for cloud in found.clouds if cloud.role != "supplementary"]
    sizes, notes = [int(np.count_nonzero(cloud.points.active)) for cloud in active], []
    if constant := [cloud.column.name for cloud, size in zip(active, sizes, strict=True) if size < 2]:
        notes.append(f"{listing(constant)} has one level, so it tells no rows apart.")
    elif found.rank == 1:
        reason = ", since a column has two levels" if min(sizes) == 2 else ""
        notes.append(f"There is one axis only{reason}, so the points lie on a line.")
    if chosen.kind != "multiple" and not constant:
        # The inertia is that of the levels that shape the axes, so only their rows count.
        n_rows = min(float(cloud.points.rows[cloud.points.active].sum()) for cloud in active)
        freedom = (sizes[0] - 1) * sum(size - 1 for size in sizes[1:])
        chi_square = found.total_inertia * n_rows * (len(sizes) - 1)
        if (p := chdtrc(freedom, chi_square)) > 0.05:
            notes.append(
                f"These columns look independent (χ² = {chi_square:,.1f} on {freedom:,} degrees of freedom, p "
                f"= {p:.2f}), so the map shows chance."
            )
    if rare := sum(int(np.count_nonzero(~cloud.points.active & (cloud.points.rows > 0))) for cloud in active):
        notes.append(
            f"Hollow points are placed without shaping the axes: {counted(rare, 'level')} with fewer than "
            f"{chosen.min_rows:g} rows."
        )
    if empty := [
        f"{cloud.column.name} “{label}”"
        for cloud in active
        for label, rows in zip(cloud.column.labels[: cloud.column.n_ordinary], cloud.points.rows, strict=False)
        if not rows
    ]:
        notes.append(f"With no rows, and so no point: {listing(empty)}.")
    if sum(np.count_nonzero(cloud.points.rows) for cloud in found.clouds) > MOST_POINTS:
        notes.append(f"The {MOST_POINTS:,} levels with most rows are drawn.")
    return notes


def _scree(found: Map) -> Component | None:
    if not found.rank:
        return None
    axes = np.arange(1, found.rank + 1)

    def bars(name: str, shares: Array, colour: str) -> figures.Figure:
        colours = [colour if axis <= found.elbow else PALE for axis in axes]
        return {
            "type": "bar",
            "name": name,
            "x": axes.tolist(),
            "y": shares[: found.rank].tolist(),
            "marker": {"color": colours},
            "hovertemplate": "axis %{x}: %{y:.1%}",
        }

    data = [
        bars("raw", found.shares, BLUE),
        *([] if found.adjusted_shares is None else [bars("adjusted (Greenacre)", found.adjusted_shares, ORANGE)]),
    ]
    at = min(found.elbow, found.rank)
    height = max(trace["y"][at - 1] for trace in data if at <= len(trace["y"]))
    elbow = {"x": at, "y": height, "text": "elbow", "ax": 18, "ay": -24, "arrowcolor": PALE, "arrowwidth": 1}
    return figures.graph(
        "scree",
        data,
        340,
        xaxis=figures.axis("axis", dtick=1),
        yaxis=figures.axis(showgrid=True, tickformat=".0%"),
        annotations=[elbow] if found.elbow <= found.rank > 2 else [],
        showlegend=len(data) > 1,
    )


def _lassoed(view: View) -> Component | None:
    picked = defaultdict(list)
    with suppress(ValueError, TypeError, RecursionError):
        for name, code in map(json.loads, view.texts("lasso")):
            picked[str(name)].append(int(code))
    if not picked:
        return None
    offers = [
        button(
            f"Merge {len(codes)} levels of {shorten(name, 24)}",
            intent("merge_levels", column=name, codes=codes),
            kind="primary",
        )
        for name, codes in picked.items()
        if len(codes) > 1
    ]
    return html.Div(
        [*(offers or [hint("That holds no two levels of one column.")]), button("Clear", choose(lasso=None))],
        className="row",
    )


@action
def lasso(view: View, value: list[tuple[str, int]]) -> Changes:
    return {"lasso": [json.dumps(level) for level in value[:500]]}


@action
def merge_levels(view: View, column: str, codes: list[int]) -> Changes:
    bin_edits.merge_granules(view.session, column, [view.session.granules(column).labels[code] for code in codes])
    return {"lasso": None}


@action
def set_rare(view: View, value: float) -> Changes:
    return {"rare": value}
