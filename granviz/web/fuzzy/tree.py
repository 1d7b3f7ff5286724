"""A fuzzy decision tree beside the crisp tree of the same size."""

from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.arrays import SEED
from granviz.fuzzy.cases import Cases
from granviz.fuzzy.tree import NUDGE, DecisionTree, ScoredTree, TreePair, trees_of
from granviz.plots.palette import class_colours, faded
from granviz.web.fuzzy import frame
from granviz.web.kit.choices import Integer, Number
from granviz.web.kit.controls import awaited, card, count_stepper, facts, heading, legend, note, sentence, slider
from granviz.web.kit.markup import markup, tag
from granviz.web.kit.view import View
from granviz.web.plane import Plane, picture
from granviz.words import counted, share_text

N_LEAVES = Integer("leaves", 4, 2, 16)
SOFTNESS = Number("softness", 1, 0.1, 3)
HEIGHT = 300.0


def title(view: View) -> Component:
    softness = SOFTNESS.of(view)
    count = count_stepper(N_LEAVES, N_LEAVES.of(view), int(N_LEAVES.low), int(N_LEAVES.high), "rule")
    width = slider(f"Edges {softness:.1f} σ wide", SOFTNESS, softness, SOFTNESS.low, SOFTNESS.high, 0.1)
    return frame.title(view, "A tree with soft splits", count, width)


def result(view: View) -> Any:
    job = view.compute(trees_of, view.session, frame.chosen_columns(view), N_LEAVES.of(view), SOFTNESS.of(view), wait=2)
    return awaited(job, "Growing the trees", lambda trees: _cards(view, trees))


def _cards(view: View, trees: TreePair) -> list[Component]:
    cases, crisp, fuzzy, colours = trees.cases, trees.crisp, trees.fuzzy, class_colours(view.session.outcome)
    story = (
        f"On held-out rows, the crisp tree is right {share_text(crisp.held_out)} of the time and the fuzzy tree "
        f"{share_text(fuzzy.held_out)}; always naming the commonest class gives {share_text(trees.baseline)}. "
        f"A nudge of {NUDGE} σ can move a crisp prediction by {100 * crisp.largest_move:.0f} points, and a fuzzy one "
        f"by {100 * fuzzy.largest_move:.0f}."
    )
    notes = frame.row_notes(view, cases)
    if (n_leaves := len(crisp.tree.leaves)) < N_LEAVES.of(view):
        notes.append(note(f"Both trees stop at {counted(n_leaves, 'rule')}, since no further split helps one of them."))
    if len(cases.names) > 3:
        notes.append(note("The regions are drawn over the first two inputs, with the others at their means."))

    def panel(name: str, scored: ScoredTree) -> Component:
        figures = {
            "Right on all rows": share_text(scored.accuracy),
            "Right on held-out rows": share_text(scored.held_out),
            "Largest move when nudged": f"{100 * scored.largest_move:.0f} points",
            "Rows that change class when nudged": share_text(scored.flipped),
        }
        rules = (tag("li", leaf.text(cases, list(colours))) for leaf in scored.tree.leaves)
        regions = _regions(scored.tree, cases, list(colours.values()))
        return card(
            heading(f"{name.capitalize()} tree", counted(n_leaves, "rule")),
            markup(picture(regions, HEIGHT, f"The regions of the {name} tree"), className="plane"),
            facts(figures.items()),
            markup(tag("ol", rules, class_="sentences")),
            span=6,
            id=f"tree-{name}",
        )

    key = legend(list(colours.items())[:10])
    return [card(sentence(story), key, *notes, id="tree-story"), panel("crisp", crisp), panel("fuzzy", fuzzy)]


def _regions(tree: DecisionTree, cases: Cases, colours: list[str]) -> list[Any]:
    """Each place in the colour of its class, paler where the support is divided."""
    inputs, classes = cases.values[:-1], cases.values[-1].astype(int)
    up = inputs[1] if len(inputs) > 1 else np.random.default_rng(SEED).random(len(classes))  # scattered, to be seen
    plane = Plane.around(xy := np.array([inputs[0], up]), HEIGHT)
    support = tree.support_in_plane(plane.field_points, cases)
    winners, strengths = support.argmax(axis=0), 0.6 * support.max(axis=0) ** 2
    shades = np.empty(len(winners), object)
    for winner in np.unique(winners):
        shades[winners == winner] = faded(colours[winner], strengths[winners == winner])
    dots = plane.class_dots(xy, cases.rows, classes, colours)
    return [plane.field(shades), plane.axes(cases.names[:-1], cases.scales), dots]
