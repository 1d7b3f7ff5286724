"""The table under a map: its counts, profiles or residuals, or the figures of its levels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.nominal.crosstab import Crosstab
from granviz.nominal.level_map import LevelMap, Projection
from granviz.plots.palette import BLUE, diverging, faded
from granviz.web.kit.choices import Integer, OneOf
from granviz.web.kit.controls import card, heading, pager, row, tabs
from granviz.web.kit.markup import markup, table, tag, term
from granviz.web.kit.view import View
from granviz.words import amount, share_text, shorten

TABLE = OneOf("table", {"profiles": "Profiles", "counts": "Counts", "residuals": "Residuals", "levels": "Levels"})
PAGE_DOWN, PAGE_ACROSS = Integer("rows", scope="column"), Integer("table_columns", scope="column")
LINES_A_PAGE, COLUMNS_A_PAGE = 25, 30
DETAILS = {"profiles": "each line's shares", "residuals": "standard deviations from independence"}
CONTRIBUTION = "The level's share of the axis's inertia."
LEVEL_HEAD = [
    "Level",
    "Rows",
    term("Mass", "The level's weight in the analysis."),
    "Across",
    "Up",
    term("Contribution across", CONTRIBUTION),
    term("up", CONTRIBUTION),
    term("Quality", "The share of the level's distance from the centre that this map shows."),
]


def table_card(view: View, level_map: LevelMap, projection: Projection) -> Component:
    crosstab = level_map.crosstab
    shown = TABLE.of(view) if crosstab else "levels"
    parts = (
        _cross_table(view, crosstab, shown) if crosstab and shown != "levels" else _levels(view, level_map, projection)
    )
    top = heading("The table", DETAILS.get(shown), tabs(TABLE, TABLE.options, shown) if crosstab else None)
    return card(top, *parts, id="map-table")


def _paged(view: View, key: Integer, items: Any, per_page: int, noun: str) -> tuple[Any, Component | None]:
    page = key.of(view, high=(len(items) - 1) // per_page)
    return items[page * per_page :][:per_page], pager(key, page, len(items), per_page, noun)


def _levels(view: View, level_map: LevelMap, projection: Projection) -> list[Component | None]:
    levels, down = _paged(view, PAGE_DOWN, level_map.levels(projection), LINES_A_PAGE, "Levels")
    lines = (
        [
            shorten(": ".join(level), 70),
            amount(rows),
            *(f"{figure:.3f}" for figure in (mass, across, up)),
            *(map(share_text, contributions) if is_active else ["passive", ""]),
            share_text(quality, 0),
        ]
        for level, rows, mass, across, up, *contributions, quality, is_active in levels.itertuples()
    )
    return [markup(table(LEVEL_HEAD, lines)), down]


def _cross_table(view: View, crosstab: Crosstab, shown: str) -> list[Component | None]:
    lines, down = _paged(view, PAGE_DOWN, crosstab.filled_lines, LINES_A_PAGE, "Levels")
    columns, across = _paged(view, PAGE_ACROSS, crosstab.filled_columns, COLUMNS_A_PAGE, "Columns")
    write: Callable[[float], str]
    if shown == "counts":
        values, write = crosstab.counts(lines, columns), amount
        colours = faded(BLUE, 0.55 * values / crosstab.cells.max())
    elif shown == "profiles":
        values, write = crosstab.profiles(lines, columns), "{:.0%}".format
        colours = faded(BLUE, 0.55 * values)
    else:
        values, write = crosstab.residuals(lines, columns), "{:+z.1f}".format
        colours = diverging(np.clip(values / 8, -0.55, 0.55))

    def line(index: int) -> list[Any]:
        cells = zip(values[index], colours[index], strict=True)
        label = shorten(crosstab.subject.labels[lines[index]], 40)
        return [label, *(tag("td", write(value), style=f"background:{colour}") for value, colour in cells)]

    def title(name: str, label: str) -> Any:
        partner = tag("div", shorten(name, 14)) if len(crosstab.partners) > 1 else None
        return tag("span", partner, shorten(label, 14), title=shorten(f"{name}: {label}", 200))

    labels = crosstab.column_labels
    head = [shorten(crosstab.subject.name, 40), *(title(*labels[column]) for column in columns)]
    return [markup(table(head, map(line, range(len(lines))))), row(down, across) if down or across else None]
