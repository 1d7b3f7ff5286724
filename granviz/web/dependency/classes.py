"""The equivalence classes: as areas, as the objects themselves, and as rows."""

from typing import Any

import numpy as np
import squarify
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.rough.classes import BOUNDARY
from granviz.service.rough import Conditions, Selection, Tile
from granviz.web.dependency.choices import selection_of
from granviz.web.dependency.conditions import condition_chip, short_names
from granviz.web.kit.controls import awaited, button, card, heading, hint, legend, pager, row
from granviz.web.kit.markup import choose, markup, percent, table, tag, term
from granviz.web.kit.view import View
from granviz.web.palette import class_colours, series_colour
from granviz.web.rows import row_table
from granviz.words import amount, counted, shorten

WIDTH, HEIGHT = 1000, 270
MOST_OBJECTS = 120
MOST_DECISIONS = 30
ROWS_PER_PAGE = 12
UNSETTLED = "var(--boundary)"

Palette = dict[int, tuple[str, str]]  # the label and the colour of the commonest decisions, by code


def classes(view: View) -> Any:
    now = selection_of(view)

    def draw(tiles: list[Tile]) -> list[Component | None]:
        small, chosen = len(now.session.table) <= MOST_OBJECTS, view.text("class")
        browse = None if chosen else button("See the rows", choose(**{"class": 0}))
        top = heading("Equivalence classes", "area is rows; click one to see them", key(now), browse)
        return [
            card(*objects(now), id="objects") if small else None,
            card(top, treemap(now, tiles, HEIGHT // 2 if small else HEIGHT, chosen), id="classes"),
            _rows(view, now),
            _approximations(now),
        ]

    return awaited(
        view.job(now.key("tiles"), "tiles", lambda job: now.tiles(), wait=1),
        "Sorting the classes",
        draw,
        lambda bar: [card(bar, className="tall")],
    )


def key(now: Selection) -> Component:
    lower, _ = now.found.approximation_sizes()
    certain = [
        (f"certainly {shorten(label, 18)} ({amount(lower[code])})", colour)
        for code, (label, colour) in list(_palette(now).items())[:7]
        if lower[code]
    ]
    return legend([*certain, (f"boundary ({amount(now.headline.n_rows - now.headline.settled_rows)})", UNSETTLED)])


def _palette(now: Selection) -> Palette:
    decisions, session = now.found.decisions, now.session
    codes = np.sort(
        np.argsort(-decisions.sizes, kind="stable")[: min(np.count_nonzero(decisions.sizes), MOST_DECISIONS)]
    )
    usual = class_colours(session.outcome) if now.targets == (session.target_name,) else {}
    named = zip(codes.tolist(), decisions.labels(codes), strict=True)
    return {code: (label, usual.get(label, series_colour(index))) for index, (code, label) in enumerate(named)}


def _verdict(verdict: int, palette: Palette) -> tuple[str, str]:
    if verdict == BOUNDARY:
        return "boundary: its rows differ in the target", UNSETTLED
    label, colour = palette.get(verdict, ("a rarer class of the target", series_colour(verdict)))
    return f"certainly {label}", colour


def treemap(now: Selection, tiles: list[Tile], height: int, chosen: str | None = None) -> Component:
    """Given the rank of the `chosen` class, or "" for none, a click chooses one."""
    tiles, palette = sorted(tiles, key=lambda tile: -tile.rows), _palette(now)
    boxes = squarify.squarify(
        squarify.normalize_sizes([tile.rows for tile in tiles], WIDTH, height), 0, 0, WIDTH, height
    )

    def drawn(tile: Tile, box: dict[str, float]) -> Markup:
        verdict, colour = _verdict(tile.verdict, palette)
        size = counted(tile.rows, "row") + (f" in {tile.n_classes:,} smaller classes" if tile.n_classes > 1 else "")
        place = {
            "x": percent(box["x"] / WIDTH),
            "y": float(box["y"]),
            "width": percent(box["dx"] / WIDTH),
            "height": float(box["dy"]),
        }
        parts = [tag("rect", **place, fill=colour, class_="chosen" if chosen == str(tile.rank) else None)]
        if tile.n_classes > 1:
            parts.append(tag("rect", **place, fill="url(#many)"))
            if box["dx"] > 130 and box["dy"] > 24:
                parts.append(
                    tag(
                        "text",
                        f"{tile.n_classes:,} smaller classes",
                        x=percent((box["x"] + box["dx"] / 2) / WIDTH),
                        y=box["y"] + box["dy"] / 2 + 4,
                        class_="value middle haloed",
                    )
                )
        return tag(
            "g",
            parts,
            tag("title", "\n".join([f"{size}; {verdict}", *map(": ".join, tile.conditions[:15])])),
            data_do=None if chosen is None else choose(**{"class": tile.rank, "rows": None}),
        )

    grid = tag(
        "pattern",
        tag("path", d="M0 .5H5M.5 0V5", stroke="var(--panel)", opacity=".5"),
        id="many",
        width=5,
        height=5,
        patternUnits="userSpaceOnUse",
    )
    return markup(
        tag(
            "svg",
            grid,
            map(drawn, tiles, boxes),
            height=height,
            role="img",
            aria_label="The equivalence classes, by size",
        ),
        className="treemap",
    )


def objects(now: Selection) -> list[Component]:
    source, found, palette = now.session.table, now.found, _palette(now)
    identifier = next((source.column(name) for name, kind in source.kinds.items() if kind == "identifier"), None)
    owners, order = found.classes, np.argsort(found.examples(np.arange(found.n_classes)))

    def chip(row: int) -> Markup:
        label, colour = palette.get(int(found.decisions.codes[row]), ("", UNSETTLED))
        return tag(
            "span",
            identifier.label(identifier.codes[row]) if identifier else row + 1,
            class_="object",
            style=f"--swatch:{colour}",
            title=label,
        )

    def box(index: int, pairs: Conditions) -> Markup:
        conditions = [": ".join(pair) for pair in pairs]
        verdict, colour = _verdict(int(found.verdicts[index]), palette)
        members = tag("div", map(chip, np.flatnonzero(owners == index).tolist()), class_="chips")
        caption = tag("div", ", ".join(conditions) or "all rows", class_="muted name")
        return tag(
            "div",
            members,
            caption,
            class_="object-class" if colour == UNSETTLED else "object-class settled",
            style=f"--edge:{colour}",
            title="\n".join([verdict, *conditions]),
        )

    return [
        heading("The objects", "a box is a class; a solid one settles the target", legend(list(palette.values())[:8])),
        markup(map(box, order.tolist(), now.conditions(order)), className="objects"),
    ]


def _rows(view: View, now: Selection) -> Component | None:
    if "class" not in view.query:
        return None
    order, source = now.by_size(), now.session.table
    rank = view.integer("class", 0, 0, len(order) - 1)
    rows = now.rows_of(order[rank])
    page = view.integer("rows", 0, 0, (len(rows) - 1) // ROWS_PER_PAGE)
    moves = [
        button(text, choose(**{"class": rank + by, "rows": None}), disabled=not 0 <= rank + by < len(order))
        for text, by in (("Larger class", -1), ("Smaller class", 1))
    ]
    names = list(dict.fromkeys([*now.targets, *now.known, *source.names]))[:40]
    return card(
        heading(
            f"Class {rank + 1:,} of {len(order):,}",
            counted(now.found.sizes[order[rank]], "row"),
            *moves,
            button("Close", choose(**{"class": None})),
        ),
        _chips(now.conditions(order[[rank]])[0][:40]),
        row_table(source, rows[page * ROWS_PER_PAGE :][:ROWS_PER_PAGE], names),
        row(pager("rows", page, len(rows), ROWS_PER_PAGE, "Rows")),
        id="class-rows",
    )


def _approximations(now: Selection) -> Component:
    sizes, palette, (lower, upper) = now.found.decisions.sizes, _palette(now), now.found.approximation_sizes()

    def line(code: int, label: str, colour: str) -> list[Any]:
        parts = [(lower[code], 1), (upper[code] - lower[code], 0.3)]
        bar = tag(
            "span",
            (
                tag("span", style=f"width:{percent(rows / sizes.sum())};background:{colour};opacity:{opacity}")
                for rows, opacity in parts
                if rows
            ),
            class_="stack",
        )
        accuracy = f"{lower[code] / upper[code]:.3f}" if upper[code] else "–"
        return [
            shorten(label, 50),
            bar,
            *map(amount, (sizes[code], lower[code], upper[code], upper[code] - lower[code])),
            accuracy,
        ]

    head = [
        shorten(", ".join(now.targets), 40),
        tag("span", "Bar", class_="unseen"),
        "Rows",
        term("Lower", "The lower approximation: the rows of the classes that lie wholly inside this one."),
        term("Upper", "The upper approximation: the rows of the classes that touch this one."),
        term("Boundary", "The rows that may or may not belong to it, as far as the known columns tell."),
        term("Accuracy", "Lower over upper: 1 when the known columns describe it exactly."),
    ]
    rest = now.headline.n_decisions - len(palette)
    listed = markup(table(head, (line(code, *named) for code, named in palette.items()), "approximations"))
    return card(
        heading("Approximations", "of each class of the target"),
        listed,
        hint(f"{rest:,} rarer classes are not shown.") if rest else None,
        id="approximations",
    )


def _chips(conditions: Conditions) -> Component:
    names = short_names([name for name, _ in conditions])
    return markup((condition_chip(name, granule, names) for name, granule in conditions), className="chips")
