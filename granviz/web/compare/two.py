"""Two columns at several resolutions, and their implications."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.errors import GranvizError
from granviz.resolution.implications import Implication
from granviz.resolution.pair_grids import ALONE, JOINT, MOST_GRID_BINS, PairGrid, compared_grids
from granviz.resolution.resolutions import RECIPE
from granviz.service.actions import action
from granviz.service.compare_edits import adopt_grid
from granviz.service.fit_edits import parsed_share
from granviz.table.scale import Scale
from granviz.web.compare.choices import (
    ALPHA,
    COLOUR,
    GRIDS,
    OTHER,
    SUPPORT,
    chosen_colouring,
    chosen_pair,
    colourings,
    grid_specs,
)
from granviz.web.compare.frame import PATIENCE_SECONDS, add_button, remove_button, replacing, title_card
from granviz.web.compare.grid_picture import GridPicture, colour_key
from granviz.web.kit.choices import COLUMN, Number
from granviz.web.kit.controls import awaited, button, card, field, heading, hint, menu, note, row, stepper
from granviz.web.kit.markup import intent, markup, tag
from granviz.web.kit.view import Changes, View
from granviz.words import counted, shorten

TITLES = {RECIPE: "Working recipe", JOINT: "Cut jointly", ALONE: "Each cut alone"}
UNFOLDED_IMPLICATIONS = 8
SPARE = [RECIPE, "3x3", "6x6", "16x16", "4x4", "12x12", "5x5"]
LIKELY_SUPPORT = 0.1  # so 0.05 is read as 5%, and 0.5 as 0.5%
ALPHA_HELP = "The least share of a granule's rows for which it must hold"
SUPPORT_HELP = "The least share of all rows that an implication must cover"


def title(view: View) -> Component:
    (x, y), names, colouring = chosen_pair(view), view.session.names, chosen_colouring(view)
    same = note(f"A column against itself shows only its own bins, so {y} is shown against it.")
    return title_card(
        view,
        f"{x} and {y}",
        menu("Across", COLUMN, names, x),
        menu("Up", OTHER, [name for name in names if name != x], y),
        menu("Colour by", COLOUR, colourings(view), colouring),
        field("Implications at α", f"{ALPHA.of(view):g}", intent(type_alpha), size=4, help=ALPHA_HELP),
        field("Least support", f"{100 * SUPPORT.of(view):g}%", intent(type_support), size=5, help=SUPPORT_HELP),
        add_button(GRIDS, grid_specs(view), SPARE),
        colour_key(view.session.outcome, colouring),
        below=same if OTHER.of(view, names, y) == x else None,
    )


def panels(view: View) -> Any:
    session, pair, specs = view.session, chosen_pair(view), grid_specs(view)

    def draw(compared: list[tuple[PairGrid, list[Implication]]]) -> list[Any]:
        pooled = dict.fromkeys(name for grid, _ in compared for name in grid.pooled)
        notes = [f"{name} has too many granules to draw, so it is shown in {MOST_GRID_BINS}." for name in pooled]
        constant = [name for name in pair if session.table.column(name).width < 2]
        notes += [f"{name} has one value at most, so nothing depends on it." for name in constant]
        cards = [card(*map(note, notes))] if notes else []
        for index, (grid, implications) in enumerate(compared):
            details = [_bits(view, grid), implication_list(grid, implications)]
            span = 6 if len(compared) in (1, 2, 4) else 4
            cards.append(panel(view, grid, pair, _panel_heading(grid, specs, index), *details, span=span))
        return cards

    job = view.compute(compared_grids, session, pair, specs, ALPHA.of(view), SUPPORT.of(view), wait=PATIENCE_SECONDS)
    return awaited(job, "Counting", draw)


def panel(view: View, grid: PairGrid, names: list[str], top: Component, *details: Component, span: int) -> Component:
    """Its button gives its bins to the `names`."""
    use: Component | None = button("Use these bins", intent(adopt_grid, columns=names, spec=grid.spec))
    if grid.spec == RECIPE:
        has_cuts = any(view.session.table.reading(name).has_order for name in names)
        use = hint("Drag the cuts on either axis.") if has_cuts else None
    picture = GridPicture(view.session, grid, chosen_colouring(view)).draw()
    return card(top, picture, *details, use, span=span, className="panel")


def _panel_heading(grid: PairGrid, specs: list[str], index: int) -> Component:
    remove = remove_button(GRIDS, specs, index)
    if grid.spec in TITLES:
        return heading(TITLES[grid.spec], shape_text(grid.shape), remove)

    def resized(axis: int, bins: int) -> str | None:
        spec = "x".join(str(bins if other == axis else size) for other, size in enumerate(grid.shape))
        return replacing(GRIDS, specs, index, spec) if 1 <= bins <= MOST_GRID_BINS else None

    across, up = (
        stepper(str(size), resized(axis, size - 1), resized(axis, size + 1), f"bins of {grid.names[axis]}")
        for axis, size in enumerate(grid.shape)
    )
    return html.Div([row(across, html.Span("×"), up), remove], className="heading")


def shape_text(sizes: Sequence[int]) -> str:
    return " × ".join(map(str, sizes))


def _bits(view: View, grid: PairGrid) -> Component:
    """The figure is about what the colours show."""
    bits, subject = grid.shared_bits, "shared"
    if chosen_colouring(view) == "target" and grid.target_bits is not None:
        bits, subject = grid.target_bits, f"about {shorten(str(view.session.target_name), 30)}"
    return html.P([html.Strong(f"{bits:z.3f} bits"), f" {subject}, above chance"])


def implication_list(grid: PairGrid, implications: list[Implication]) -> Component:
    count = counted(len(implications), "implication") if implications else "No implication"
    if bilateral := sum(implication.bilateral for implication in implications):
        count += f", {bilateral} bilateral"
    lines = [_implication_line(grid, implication) for implication in implications]
    first, rest = lines[:UNFOLDED_IMPLICATIONS], lines[UNFOLDED_IMPLICATIONS:]
    more = tag("details", tag("summary", f"and {len(rest)} more", class_="muted"), tag("ul", rest)) if rest else None
    return markup(tag("strong", count), tag("ul", first), more, className="implications grow")


def _implication_line(grid: PairGrid, implication: Implication) -> Markup:
    cell = (implication.first, implication.second)
    sides = [
        f"{shorten(name, 14)}: {labels[at]}" for name, labels, at in zip(grid.names, grid.labels, cell, strict=True)
    ]
    chips = [tag("span", side, class_="chip", title=side) for side in sides]
    given, implied = reversed(chips) if implication.backward else chips
    detail = (
        f"{implication.confidence:.0%} of the time, against {implication.overall:.0%} overall; "
        f"{counted(implication.rows, 'row')}"
    )
    remarks = {"bilateral": implication.bilateral, "only at this grain": implication.only_here}
    flags = [tag("span", text, class_="flag") for text, holds in remarks.items() if holds]
    return tag(
        "li", given, " ⇔ " if implication.bilateral else " ⇒ ", implied, tag("div", detail, flags, class_="muted")
    )


@action
def type_alpha(view: View, value: str) -> Changes:
    """Its field shows a fraction, so 1 is all the rows."""
    number = Scale(whole=False).parse(value.replace(",", "."))
    return _share_within(ALPHA, number / 100 if number > 1 and "%" not in value else number)


@action
def type_support(view: View, value: str) -> Changes:
    return _share_within(SUPPORT, parsed_share(value, LIKELY_SUPPORT))


def _share_within(choice: Number, share: float) -> Changes:
    if not choice.low <= share <= choice.high:
        raise GranvizError(f"Give a share from {choice.low:.0%} to {choice.high:.0%}.")
    return {choice: share}
