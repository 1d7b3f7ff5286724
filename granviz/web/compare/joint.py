"""Under two columns: cutting them alone or jointly, and their dependence at each grain."""

from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.arrays import Array
from granviz.service import pairs
from granviz.service.pairs import ALONE, JOINT, PairGrid
from granviz.web import figures
from granviz.web.compare.frame import PATIENCE_SECONDS, with_panel
from granviz.web.compare.two import TITLES, chosen_pair, grid_specs, panel
from granviz.web.kit.controls import awaited, card, heading, hint, menu, sentence
from granviz.web.kit.markup import choose, markup, tag
from granviz.web.kit.view import View
from granviz.web.palette import GREEN
from granviz.words import counted, listing, shorten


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
            panel(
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
