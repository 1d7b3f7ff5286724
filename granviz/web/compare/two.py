"""Two columns at several resolutions, and their implications."""

from typing import Any

from dash import html
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.errors import GranvizError
from granviz.resolution.implications import Implication
from granviz.service import pairs
from granviz.service.actions import action
from granviz.service.pairs import ALONE, JOINT, MOST_BINS, RECIPE, PairGrid
from granviz.table.scale import Scale
from granviz.web.compare.frame import MOST_PANELS, PATIENCE_SECONDS, remove_button, replaced, title_card, with_panel
from granviz.web.compare.grid_picture import GridPicture
from granviz.web.kit.controls import awaited, button, card, field, heading, hint, legend, menu, note, row, stepper
from granviz.web.kit.markup import choose, intent, markup, tag
from granviz.web.kit.view import Changes, View
from granviz.web.palette import BLUE, ORANGE, class_colours
from granviz.words import counted, shorten

TITLES = {RECIPE: "Working recipe", JOINT: "Cut jointly", ALONE: "Each cut alone"}
ALPHA, SUPPORT = 0.9, 0.02
MOST_LISTED = 8
SPARE = (RECIPE, "3x3", "6x6", "16x16", "4x4", "12x12", "5x5")


def chosen_pair(view: View) -> list[str]:
    session, first = view.session, view.column()
    others = [name for name in session.names if name != first]
    if not others:
        raise GranvizError("This view sets two columns against each other, and the table has only one.")
    numbers = [name for name in others if name != session.target_name and session.table.reading(name).is_numeric]
    return [first, view.choice("other", others, numbers[0] if numbers else None)]


def grid_specs(view: View) -> list[str]:
    return list(dict.fromkeys(filter(pairs.is_spec, view.texts("grids"))))[:MOST_PANELS] or [RECIPE, "2x2", "8x8"]


def _colourings(view: View) -> dict[str, str]:
    target = pairs.pair_outcome(view.session, chosen_pair(view)).target
    return {**({"target": "the target"} if target else {}), "residual": "departure from independence", "count": "count"}


def thresholds(view: View) -> tuple[float, float]:
    return view.number("alpha", ALPHA, 0.5, 1), view.number("support", SUPPORT, 0, 1)


def title(view: View) -> Component:
    (x, y), names, (alpha, support) = chosen_pair(view), view.session.names, thresholds(view)
    colouring, specs = view.choice("colour", _colourings(view)), grid_specs(view)
    controls = [
        menu("Across", "column", names, x),
        menu("Up", "other", [name for name in names if name != x], y),
        menu("Colour by", "colour", _colourings(view), colouring),
        field(
            "Implications at α",
            f"{alpha:g}",
            intent("choose_share", key="alpha", least=0.5),
            size=4,
            help="The least share of a granule's rows for which it must hold",
        ),
        field(
            "Least support",
            f"{100 * support:g}%",
            intent("choose_share", key="support", least=0),
            size=5,
            help="The least share of all rows that an implication must cover",
        ),
        button(
            "Add a panel",
            choose(grids=with_panel(specs, next(spec for spec in SPARE if spec not in specs))),
            disabled=len(specs) == MOST_PANELS,
        ),
        colour_key(view, colouring),
    ]
    same = (
        note(f"A column against itself shows only its own bins, so {y} is shown against it.")
        if view.text("other") == x
        else None
    )
    return title_card(view, f"{x} and {y}", *controls, below=same)


def colour_key(view: View, colouring: str) -> Component:
    outcome = view.session.outcome
    if colouring == "count":
        return legend([("more rows", BLUE)])
    if colouring == "residual":
        return legend([("fewer rows than independence gives", BLUE), ("more", ORANGE)])
    if outcome.is_number or len(outcome.labels) == 2:
        return legend(
            [("lower mean", BLUE), ("higher", ORANGE)]
            if outcome.is_number
            else [(f"less often {outcome.labels[outcome.event]}", BLUE), ("more often", ORANGE)]
        )
    return legend(list(class_colours(outcome).items())[:10])


def panels(view: View) -> Any:
    session, names, specs = view.session, chosen_pair(view), grid_specs(view)

    def draw(grids: list[PairGrid]) -> list[Any]:
        found = pairs.implications_by_grid(session, grids, *thresholds(view))
        cards = [
            panel(
                view,
                grid,
                _panel_heading(grid, specs, index),
                implication_list(grid, found[index]),
                names=names,
                span=6 if len(grids) in (1, 2, 4) else 4,
            )
            for index, grid in enumerate(grids)
        ]
        notes = [
            f"{name} has too many granules to draw, so it is shown in {MOST_BINS}."
            for name in dict.fromkeys(name for grid in grids for name in grid.pooled)
        ]
        notes += [
            f"{name} has one value at most, so nothing depends on it."
            for name in names
            if session.table.column(name).width < 2
        ]
        return [card(*map(note, notes)) if notes else None, *cards]

    job = view.job(
        session.key(("grids", tuple(specs)), names, target=True),
        "panels",
        lambda job: [pairs.pair_grid(session, names, spec) for spec in specs],
        PATIENCE_SECONDS,
    )
    return awaited(job, "Counting", draw)


def _panel_heading(grid: PairGrid, specs: list[str], index: int) -> Component:
    remove = remove_button("grids", specs, index)
    sizes = [len(entry.partition) for entry in grid.entries]
    if grid.spec in TITLES:
        return heading(TITLES[grid.spec], f"{sizes[0]} × {sizes[1]}", remove)

    def resized(axis: int, bins: int) -> str | None:
        spec = "x".join(str(bins if other == axis else size) for other, size in enumerate(sizes))
        return choose(grids=replaced(specs, index, spec)) if 1 <= bins <= MOST_BINS else None

    steppers = [
        stepper(str(size), resized(axis, size - 1), resized(axis, size + 1), f"bins of {grid.names[axis]}")
        for axis, size in enumerate(sizes)
    ]
    return html.Div([row(steppers[0], html.Span("×"), steppers[1]), remove], className="heading")


def panel(
    view: View, grid: PairGrid, top: Component, detail: Component, *, names: list[str], span: int, key: str = ""
) -> Component:
    picture = GridPicture(view.session, grid, view.choice("colour", _colourings(view)), key + grid.spec).draw()
    use: Any = (
        hint("Drag the cuts on either axis.")
        if any(view.session.table.reading(name).has_order for name in grid.names)
        else None
    )
    if grid.spec != RECIPE:
        use = button("Use these bins", intent("adopt_grid", columns=names, spec=grid.spec))
    return card(top, picture, detail, use, span=span, className="panel")


def implication_list(grid: PairGrid, found: list[tuple[Implication, bool]]) -> Component:
    def line(implication: Implication, unique: bool) -> Markup:
        sides = [
            f"{shorten(name, 14)}: {column.labels[at]}"
            for name, column, at in zip(grid.names, grid.columns, (implication.first, implication.second), strict=True)
        ]
        first, second = (
            tag("span", side, class_="chip", title=side) for side in (sides[::-1] if implication.backward else sides)
        )
        detail = (
            f"{implication.confidence:.0%} of the time, against {implication.overall:.0%} overall; "
            f"{counted(implication.rows, 'row')}"
        )
        flags = [
            tag("span", text, class_="flag")
            for text, holds in (("bilateral", implication.bilateral), ("only at this grain", unique))
            if holds
        ]
        return tag(
            "li", first, " ⇔ " if implication.bilateral else " ⇒ ", second, tag("div", detail, flags, class_="muted")
        )

    bilateral = sum(implication.bilateral for implication, _ in found)
    count = (
        f"{counted(len(found), 'implication')}{f', {bilateral} bilateral' if bilateral else ''}"
        if found
        else "No implication"
    )
    bits = tag("span", f"{pairs.corrected_bits(grid.stats[0]):z.3f} bits above chance", class_="muted")
    rest = tag("li", f"and {len(found) - MOST_LISTED} more", class_="muted") if len(found) > MOST_LISTED else None
    return markup(
        tag("div", tag("strong", count), bits, class_="heading"),
        tag("ul", (line(*item) for item in found[:MOST_LISTED]), rest),
        className="implications grow",
    )


@action
def adopt_grid(view: View, columns: list[str], spec: str) -> None:
    pairs.adopt(view.session, columns, spec)


@action
def choose_share(view: View, key: str, least: float, value: str) -> Changes:
    share = Scale(whole=False).parse(value.replace(",", "."))
    share = share / 100 if share > 1 and "%" not in value else share
    if not least <= share <= 1:
        raise GranvizError(f"Give a share from {least:.0%} to 100%.")
    return {key: share}
