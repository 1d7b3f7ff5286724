"""A category on the Bins page: a bar for each level, in its group."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.recipe.granules import granule_of_code
from granviz.recipe.learned import target_level
from granviz.table.column import Column
from granviz.web.bars import stacked_bar
from granviz.web.bins.choices import Bench
from granviz.web.controls import button, card, field, heading, hint, legend, menu, pager, row
from granviz.web.markup import choose, intent, link_button, markup, table, tag
from granviz.web.palette import layers
from granviz.words import amount, rounded, share_text

PER_PAGE = 40
SORTS = {"group": "by group", "rows": "by rows", "target": "by the target"}


def picked_levels(bench: Bench) -> list[str]:
    values = bench.session.table.column(bench.name).values
    return [
        values[int(code)]
        for code in bench.view.texts("picked")
        if code.isascii() and code.isdigit() and int(code[:9]) < len(values)
    ]


def level_bars(bench: Bench) -> list[Any]:
    view, name, outcome = bench.view, bench.name, bench.outcome
    column, stats = bench.session.table.column(name), bench.session.tally(name).stats[:, :-1]
    groups = granule_of_code(bench.entry.partition, column)[:-1]
    levels = np.zeros(len(groups)) if outcome.target is None else target_level(stats, outcome)
    sort = view.choice("sort", SORTS)
    order = np.lexsort((-stats[0], {"group": groups, "rows": -stats[0], "target": -levels}[sort]))
    order = order[stats[0, order] > 0]
    if wanted := view.text("level").casefold():
        order = np.array([code for code in order if wanted in column.values[code].casefold()], dtype=int)
    page = view.integer("levels", 0, 0, max(len(order) - 1, 0) // PER_PAGE)
    picked, stack = picked_levels(bench), layers(stats, outcome)
    labels, sizes = bench.entry.partition.labels, np.bincount(groups)

    def line(code: int) -> Markup:
        level, group = column.values[code], groups[code]
        box = tag(
            "button",
            level,
            class_="check",
            role="checkbox",
            aria_checked=str(level in picked).lower(),
            title=level,
            data_do=intent("toggle", key="picked", item=str(code)),
            data_key=f"level:{code}",
        )
        cells = [box, stacked_bar(stack, code, stats[0].max()), amount(stats[0, code])]
        if outcome.target is not None:
            cells.append(rounded(levels[code]) if outcome.is_number else share_text(levels[code]))
        chip = (
            tag("span", labels[group], class_="chip", title=labels[group])
            if sizes[group] > 1 or labels[group] != level
            else ""
        )
        return tag("tr", [tag("td", cell) for cell in [*cells, chip]])

    target = (
        [] if outcome.target is None else ["Mean" if outcome.is_number else f"Share {outcome.labels[outcome.event]}"]
    )
    tools = row(
        button(
            "Merge selected", intent("regroup", column=name, together=True), kind="primary" if len(picked) > 1 else ""
        ),
        button(
            "Split out",
            intent("regroup", column=name, together=False),
            label="Split out: give each selected level a group of its own",
        ),
        button(f"Clear {len(picked)}", choose(picked=None)) if picked else None,
        menu("Sort", "sort", {key: text for key, text in SORTS.items() if key != "target" or target}, sort),
        field("Find", view.text("level"), intent("choose_value", key="level"), size=12, placeholder="a level")
        if len(groups) > 15
        else None,
    )
    key = legend((layer.label, layer.colour) for layer in stack) if target else None
    bars = table(
        ["Level", tag("span", "Bar", class_="unseen"), "Rows", *target, "Group"],
        map(line, order[page * PER_PAGE :][:PER_PAGE].tolist()),
        "levels",
    )
    return [
        html.Div([tools, key], className="heading"),
        markup(bars),
        pager("levels", page, len(order), PER_PAGE, "Levels"),
    ]


def order_card(bench: Bench, column: Column) -> Component:
    """For an ordered column."""

    def level(index: int, text: str) -> Markup:
        moves = [
            link_button(
                arrow,
                intent("move_level", column=bench.name, level=text, by=by),
                f"Move {text} {word}",
                data_key=f"order:{by}:{text}",
            )
            for arrow, by, word in (("‹", -1, "earlier"), ("›", 1, "later"))
        ]
        return tag(
            "span",
            moves[0] if index else None,
            text,
            moves[1] if index + 1 < len(column.values) else None,
            class_="chip",
        )

    typed = field("Or type it", "", intent("type_order", column=bench.name), size=40, placeholder="low, medium, high")
    return card(
        heading("Order of the levels", "only neighbours can share a bin", typed),
        markup((level(index, text) for index, text in enumerate(column.values[:100])), className="chips"),
        hint("The first 100 are shown.") if len(column.values) > 100 else None,
    )
