"""A fuzzy decision tree beside the crisp tree of the same size."""

from typing import Any

from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.fuzzy.tree_pair import (
    MOST_RULES,
    MOST_SOFTNESS,
    NO_TARGET,
    USUAL_RULES,
    TreeKind,
    TreePair,
    fuzzy_tree,
    trees_of,
)
from granviz.plots.fuzzy_trees import class_regions
from granviz.service.scripts import Script
from granviz.web.fuzzy import frame
from granviz.web.kit.choices import Integer, Number
from granviz.web.kit.controls import awaited, card, count_stepper, facts, heading, note, sentence, slider
from granviz.web.kit.markup import markup, tag
from granviz.web.kit.pictures import graph
from granviz.web.kit.view import View
from granviz.words import counted, share_text

N_LEAVES = Integer("leaves", USUAL_RULES, 2, MOST_RULES)
SOFTNESS = Number("softness", 1, 0.1, MOST_SOFTNESS)


def title(view: View) -> Component:
    softness = SOFTNESS.of(view)
    count = count_stepper(N_LEAVES, N_LEAVES.of(view), int(N_LEAVES.low), int(N_LEAVES.high), "rule")
    width = slider(f"Edges {softness:.1f} σ wide", SOFTNESS, softness, SOFTNESS.low, SOFTNESS.high, 0.1)
    return frame.title(view, "A tree with soft splits", count, width)


def result(view: View) -> Any:
    job = view.compute(trees_of, view.session, frame.chosen_columns(view), N_LEAVES.of(view), SOFTNESS.of(view), wait=2)
    return awaited(job, "Growing the trees", lambda trees: _cards(view, trees))


def script(view: View, script: Script) -> str:
    if script.target is None:
        raise GranvizError(NO_TARGET)
    names = frame.chosen_columns(view)
    options = {"n_rules": N_LEAVES.of(view), "softness": SOFTNESS.of(view), "recipe": script.target_bins()}
    return script.of(fuzzy_tree, script.measured(names), names, script.target, **options)


def _cards(view: View, trees: TreePair) -> list[Component]:
    notes = frame.row_notes(view, trees.cases)
    if (n_leaves := len(trees.crisp.tree.leaves)) < N_LEAVES.of(view):
        notes.append(note(f"Both trees stop at {counted(n_leaves, 'rule')}, since no further split helps one of them."))
    if len(trees.cases.names) > 3:
        notes.append(note("The regions are drawn over the first two inputs, with the others at their means."))
    return [card(sentence(trees.headline), *notes, id="tree-story"), _panel(trees, "crisp"), _panel(trees, "fuzzy")]


def _panel(trees: TreePair, kind: TreeKind) -> Component:
    scored, rules = trees.scored(kind), trees.rules(kind)
    figures = {
        "Right on all rows": share_text(scored.accuracy),
        "Right on held-out rows": share_text(scored.held_out),
        "Largest move when nudged": f"{100 * scored.largest_move:.0f} points",
        "Rows that change class when nudged": share_text(scored.flipped),
    }
    return card(
        heading(f"{kind.capitalize()} tree", f"{counted(len(rules), 'rule')}; paler is less sure"),
        graph(f"{kind}-regions", class_regions(trees, kind)),
        facts(figures.items()),
        markup(tag("ol", (tag("li", rule) for rule in rules), class_="sentences")),
        span=6,
        id=f"tree-{kind}",
    )
