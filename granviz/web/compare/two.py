"""Two columns at several resolutions, their implications, and cutting them jointly."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.resolution.implications import Implication
from granviz.service import pairs
from granviz.service.pairs import ALONE, JOINT, MOST_BINS, RECIPE, PairGrid
from granviz.table.scale import Scale
from granviz.web import figures
from granviz.web.bins.choices import chosen_column
from granviz.web.compare.frame import MOST_PANELS, PATIENCE_SECONDS, remove_button, replaced, title_card, with_panel
from granviz.web.compare.grid_picture import GridPicture
from granviz.web.controls import awaited, button, card, field, heading, hint, legend, menu, note, row, sentence, stepper
from granviz.web.markup import choose, intent, markup, tag
from granviz.web.page import action
from granviz.web.palette import BLUE, GREEN, ORANGE, class_colours
from granviz.web.view import Changes, View
from granviz.words import counted, listing, shorten

TITLES = {RECIPE: "Working recipe", JOINT: "Cut jointly", ALONE: "Each cut alone"}
ALPHA, SUPPORT = 0.9, 0.02
MOST_LISTED = 8
SPARE = (RECIPE, "3x3", "6x6", "16x16", "4x4", "12x12", "5x5")


def chosen_pair(view: View) -> list[str]:
    session, first = view.session, chosen_column(view)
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


def _thresholds(view: View) -> tuple[float, float]:
    return view.number("alpha", ALPHA, 0.5, 1), view.number("support", SUPPORT, 0, 1)


def title(view: View) -> Component:
    (x, y), names, (alpha, support) = chosen_pair(view), view.session.names, _thresholds(view)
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
        _key(view, colouring),
    ]
    same = (
        note(f"A column against itself shows only its own bins, so {y} is shown against it.")
        if view.text("other") == x
        else None
    )
    return title_card(view, f"{x} and {y}", *controls, below=same)


def _key(view: View, colouring: str) -> Component:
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
        found = pairs.implications_by_grid(session, grids, *_thresholds(view))
        cards = [
            _panel(
                view,
                grid,
                _panel_heading(grid, specs, index),
                _implications(grid, found[index]),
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


def _panel(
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


def _implications(grid: PairGrid, found: list[tuple[Implication, bool]]) -> Component:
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
    bits = tag("span", f"{round(pairs.corrected_bits(grid.stats[0]), 3) + 0.0:.3f} bits above chance", class_="muted")
    rest = tag("li", f"and {len(found) - MOST_LISTED} more", class_="muted") if len(found) > MOST_LISTED else None
    return markup(
        tag("div", tag("strong", count), bits, class_="heading"),
        tag("ul", (line(*item) for item in found[:MOST_LISTED]), rest),
        className="implications grow",
    )


def below(view: View) -> Any:
    session, pair = view.session, chosen_pair(view)
    thirds = {"": "none", **{name: name for name in session.inputs if name not in pair}}
    names = [*pair, *filter(None, [view.choice("third", thirds)])]

    def work(job: Any) -> tuple[list[PairGrid], list[list[int]], Array]:
        sizes, bits = pairs.dependence_map(session, pair, job.progress)
        return [pairs.pair_grid(session, names, spec) for spec in (ALONE, JOINT)], sizes, bits

    def draw(result: tuple[list[PairGrid], list[list[int]], Array]) -> list[Component]:
        grids, sizes, bits = result
        top = heading("Cutting alone, or jointly", None, menu("A third column", "third", thirds, "".join(names[2:])))
        cards = [
            _panel(
                view,
                grid,
                heading(TITLES[grid.spec]),
                _cut_list(view, names, grid.spec),
                names=names,
                span=4,
                key="joint-",
            )
            for grid in grids
        ]
        return [
            card(top, sentence(_joint_story(view, names)), id="joint-story"),
            *cards,
            _map_card(view, pair, sizes, bits),
        ]

    return awaited(
        view.job(session.key(("joint", tuple(names)), target=True), "ladder", work, PATIENCE_SECONDS),
        "Cutting jointly",
        draw,
    )


def _cut_list(view: View, names: list[str], spec: str) -> Component:
    entries = pairs.entries_of(view.session, names, spec)
    lines = (
        tag(
            "div",
            tag("span", name, class_="name"),
            tag(
                "span",
                counted(len(entry.partition), "bin"),
                title="\n".join(entry.partition.labels[: min(len(entry.partition), 30)]),
            ),
        )
        for name, entry in zip(names, entries, strict=True)
    )
    return markup(lines, className="facts grow")


def _joint_story(view: View, names: list[str]) -> str:
    alone, joint = (
        [len(entry.partition) for entry in pairs.entries_of(view.session, names, spec)] for spec in (ALONE, JOINT)
    )
    target, shape = pairs.pair_outcome(view.session, names).target, " × ".join(map(str, joint))
    if max(joint) == 1:
        return (
            "No grid of these columns "
            f"{f'tells about {target.column}' if target else 'shows them to depend on each other'} beyond chance."
        )
    if target is None:
        return f"These columns depend most on each other on a {shape} grid."
    if erased := [name for name, before, after in zip(names, alone, joint, strict=True) if before == 1 < after]:
        return (
            f"Cut alone, {listing(erased)} would get no cut at all. Cut jointly, a {shape} grid tells about "
            f"{target.column}."
        )
    return (
        f"Cut jointly, a {shape} grid tells most about {target.column}; cut alone, they get "
        f"{' × '.join(map(str, alone))}."
    )


def _map_card(view: View, pair: list[str], sizes: list[list[int]], bits: Array) -> Component:
    specs, (best_x, best_y) = grid_specs(view), np.unravel_index(bits.round(9).argmax(), bits.shape)
    xs, ys = ([str(size) for size in side] for side in sizes)
    heat = {
        "type": "heatmap",
        "x": xs,
        "y": ys,
        "z": bits.T.tolist(),
        "zmin": 0,
        "zmax": max(float(bits.max()), 0.02),
        "colorscale": [[0, figures.translucent(GREEN, 0.04)], [1, GREEN]],
        "colorbar": {"thickness": 8, "outlinewidth": 0},
        "xgap": 1,
        "ygap": 1,
        "customdata": [[choose(grids=with_panel(specs, f"{x}x{y}")) for x in xs] for y in ys],
        "hovertemplate": "%{x} × %{y}: %{z:.4f} bits<extra></extra>",
    }
    chart = figures.graph(
        "dependence-map",
        [heat],
        280,
        xaxis=figures.axis(f"bins of {shorten(pair[0], 24)}", type="category"),
        yaxis=figures.axis(f"bins of {shorten(pair[1], 24)}", type="category"),
    )
    # Twice the nats above chance is a χ² less its mean. It must be well out, since this is the best of many grids.
    freedom = max((sizes[0][best_x] - 1) * (sizes[1][best_y] - 1), 1)
    clear = 2 * np.log(2) * view.session.table.total * bits.max() > 4 * np.sqrt(2 * freedom) + 6
    verdict = f"most at {xs[best_x]} × {ys[best_y]}" if clear else "at no grain clearly more than none"
    story = f"Bits shared above chance: {verdict}. Click a cell to add it above."
    classed = [name for name in pair if pairs.is_classed(view.session, name)]
    caveat = (
        hint(f"Levels of {listing(classed)} are grouped by the other column, which flatters coarse grids.")
        if classed
        else None
    )
    return card(heading("Dependence, by bins × bins"), sentence(story), chart, caveat, span=4)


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
