"""The table under a map: its counts, profiles or residuals, or the figures of its levels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.arrays import ratio
from granviz.measures.information import residuals
from granviz.service.maps import Map
from granviz.web.kit.controls import (
    card,
    heading,
    pager,
    tabs,
)
from granviz.web.kit.markup import markup, table, tag, term
from granviz.web.kit.view import View
from granviz.web.maps.picture import Projection
from granviz.web.palette import BLUE, diverging, faded
from granviz.words import amount, share_text, shorten

TABLES = {"profiles": "Profiles", "counts": "Counts", "residuals": "Residuals", "levels": "Levels"}
PER_PAGE, MOST_TABLE_COLUMNS = 25, 30


def table_card(view: View, found: Map, projection: Projection) -> Component:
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
    rows, columns = np.flatnonzero(found.counts.any(axis=1)), np.flatnonzero(found.counts.any(axis=0))
    columns = columns[:MOST_TABLE_COLUMNS]
    write: Callable[[float], str]
    if shown == "counts":
        values, write = found.counts[:, columns], amount
        colours = faded(BLUE, 0.55 * values / found.counts.max())
    elif shown == "profiles":
        values = np.hstack([ratio(block, block.sum(axis=1, keepdims=True)) for block in blocks])[:, columns]
        write, colours = "{:.0%}".format, faded(BLUE, 0.55 * values)
    else:
        values, write = np.hstack(list(map(residuals, blocks)))[:, columns], "{:+z.1f}".format
        colours = diverging(np.clip(values / 8, -0.55, 0.55))
    labels = [(cloud.column.name, label) for cloud in partners for label in cloud.column.labels]

    def line(index: int) -> list[Any]:
        at = rows[index]
        return [
            shorten(subject.column.labels[at], 40),
            *(
                tag("td", write(value), style=f"background:{colour}")
                for value, colour in zip(values[at], colours[at], strict=True)
            ),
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
