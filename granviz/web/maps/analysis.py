"""The cards of a map: its controls, the map, the scree plot and the tables."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from granviz.arrays import Array, ratio
from granviz.measures.information import residuals
from granviz.service import bin_edits, maps
from granviz.service.maps import Map
from granviz.web import figures
from granviz.web.controls import (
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
    pager,
    row,
    sentence,
    tabs,
)
from granviz.web.maps.choices import Choices
from granviz.web.maps.picture import MOST_POINTS, Projection, map_picture
from granviz.web.markup import choose, intent, markup, table, tag, term
from granviz.web.page import action
from granviz.web.palette import BLUE, ORANGE, PALE, diverging, faded, series_colour
from granviz.web.view import Changes, View
from granviz.words import amount, counted, listing, share_text, shorten

SCALINGS = {"symmetric": "symmetric", "asymmetric": "asymmetric"}
TABLES = {"profiles": "Profiles", "counts": "Counts", "residuals": "Residuals", "levels": "Levels"}
PER_PAGE, MOST_TABLE_COLUMNS = 25, 30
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
    return [picture, side, _table_card(view, found, projection)]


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
        f"This map shows {shown:.0%} of the {'raw ' * (found.adjusted_shares is not None)}inertia. Across, it "
        f"sets {left} against {right}."
    )


def _notes(chosen: Choices, found: Map) -> list[str]:
    from scipy.special import chdtrc

    active = [cloud for cloud in found.clouds if cloud.role != "supplementary"]
    sizes, notes = [int(np.count_nonzero(cloud.points.active)) for cloud in active], []
    if constant := [cloud.column.name for cloud, size in zip(active, sizes, strict=True) if size < 2]:
        notes.append(f"{listing(constant)} has one level, so it tells no rows apart.")
    elif found.rank == 1:
        notes.append(
            f"There is one axis only{', since a column has two levels' * (min(sizes) == 2)}, so the points "
            "lie on a line."
        )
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
    elbow = [{"x": at, "y": height, "text": "elbow", "ax": 18, "ay": -24, "arrowcolor": PALE, "arrowwidth": 1}] * (
        found.elbow <= found.rank > 2
    )
    return figures.graph(
        "scree",
        data,
        340,
        xaxis=figures.axis("axis", dtick=1),
        yaxis=figures.axis(showgrid=True, tickformat=".0%"),
        annotations=elbow,
        showlegend=len(data) > 1,
    )


def _table_card(view: View, found: Map, projection: Projection) -> Component:
    options = {"levels": "Levels"} if found.counts is None else TABLES
    shown = view.choice("table", options)
    head, n_lines, line = _level_table(found, projection) if shown == "levels" else _count_table(found, shown)
    page = view.integer("rows", 0, 0, max(n_lines - 1, 0) // PER_PAGE)
    lines = map(line, range(n_lines)[page * PER_PAGE :][:PER_PAGE])
    details = {"profiles": "each line's shares", "residuals": "standard deviations from independence"}
    return card(
        heading("The table", details.get(shown), tabs("table", options, shown) if len(options) > 1 else None),
        markup(table(head, lines)),
        pager("rows", page, n_lines, PER_PAGE, "Levels"),
        id="map-table",
    )


def _level_table(found: Map, projection: Projection) -> tuple[list[Any], int, Any]:
    levels = [(cloud, code) for cloud in found.clouds for code in np.flatnonzero(cloud.points.rows).tolist()]

    def line(index: int) -> list[str]:
        cloud, code = levels[index]
        points = cloud.points
        figures = [
            *(f"{x:.3f}" for x in projection.coordinates(cloud)[code]),
            *map(share_text, projection.of(points.contribution)[code]),
            share_text(projection.of(points.quality)[code].sum(), 0),
        ]
        return [
            shorten(f"{cloud.column.name}: {cloud.column.labels[code]}", 70),
            amount(points.rows[code]),
            f"{points.mass[code]:.3f}",
            *figures,
        ]

    contribution = "The level's share of the axis's inertia."
    head = [
        "Level",
        "Rows",
        term("Mass", "The level's weight in the analysis."),
        "Across",
        "Up",
        term("Contribution across", contribution),
        term("up", contribution),
    ]
    return (
        [*head, term("Quality", "The share of the level's distance from the centre that this map shows.")],
        len(levels),
        line,
    )


def _count_table(found: Map, shown: str) -> tuple[list[Any], int, Any]:
    assert found.counts is not None
    subject, *partners = (cloud for cloud in found.clouds if cloud.role != "supplementary")
    blocks = np.split(found.counts, np.cumsum([cloud.column.width for cloud in partners])[:-1], axis=1)
    profiles, surprises = (
        np.hstack([ratio(block, block.sum(axis=1, keepdims=True)) for block in blocks]),
        np.hstack(list(map(residuals, blocks))),
    )
    values, write, colours = {
        "counts": (found.counts, amount, faded(BLUE, 0.6 * found.counts / found.counts.max())),
        "profiles": (profiles, lambda share: share_text(share, 0), faded(BLUE, 0.6 * profiles)),
        "residuals": (surprises, "{:+.1f}".format, diverging(np.clip(surprises / 8, -0.7, 0.7))),
    }[shown]
    rows, columns = (
        np.flatnonzero(found.counts.any(axis=1)),
        np.flatnonzero(found.counts.any(axis=0))[:MOST_TABLE_COLUMNS],
    )
    labels = [(cloud.column.name, label) for cloud in partners for label in cloud.column.labels]

    def line(index: int) -> list[Any]:
        at = rows[index]
        return [
            shorten(subject.column.labels[at], 40),
            *(tag("td", write(values[at, j]), style=f"background:{colours[at, j]}") for j in columns),
        ]

    head = [
        tag(
            "span",
            tag("div", shorten(labels[j][0], 14)) if len(partners) > 1 else None,
            shorten(labels[j][1], 14),
            title=": ".join(labels[j]),
        )
        for j in columns
    ]
    return [shorten(subject.column.name, 40), *head], len(rows), line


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
    bin_edits.merge_granules(view.session, column, codes)
    return {"lasso": None}


@action
def set_rare(view: View, value: float) -> Changes:
    return {"rare": value}
