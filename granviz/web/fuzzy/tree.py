"""A fuzzy decision tree beside the crisp tree of the same size."""

from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import SEED
from granviz.fuzzy.cases import Cases
from granviz.fuzzy.tree import NUDGE, Leaf, Tree, Verdict
from granviz.service import fuzzy
from granviz.web.fuzzy import frame
from granviz.web.kit.controls import awaited, card, count_stepper, facts, heading, legend, note, sentence, slider
from granviz.web.kit.markup import markup, tag
from granviz.web.kit.view import View
from granviz.web.palette import class_colours, faded
from granviz.web.plane import Plane
from granviz.words import counted, number_text, share_text

HEIGHT = 300.0
MOST_LEAVES, MOST_SOFTNESS = 16, 3


def _settings(view: View) -> tuple[int, float]:
    return view.integer("leaves", 4, 2, MOST_LEAVES), view.number("softness", 1, 0.1, MOST_SOFTNESS)


def title(view: View) -> Component:
    n_leaves, softness = _settings(view)
    return frame.title(
        view,
        "A tree with soft splits",
        count_stepper("leaves", n_leaves, 2, MOST_LEAVES, "rule"),
        slider(f"Edges {softness:.1f} σ wide", "softness", softness, 0.1, MOST_SOFTNESS, 0.1),
    )


def result(view: View) -> Any:
    session, names, settings = view.session, frame.chosen_columns(view), _settings(view)
    key = session.value_key(("trees", *settings), names, target=True)
    job = view.job(key, "fuzzy", lambda job: fuzzy.trees(session, names, *settings, job.progress), wait=2)
    return awaited(job, "Growing the trees", lambda found: _cards(view, *found))


def _cards(view: View, cases: Cases, verdicts: list[Verdict]) -> list[Component]:
    (crisp, soft), colours = verdicts, class_colours(view.session.outcome)
    n_leaves, commonest = len(crisp.tree.leaves), np.bincount(cases.values[-1].astype(int), cases.rows).max()
    story = (
        f"On held-out rows, the crisp tree is right {share_text(crisp.held_out)} of the time and the fuzzy tree "
        f"{share_text(soft.held_out)}; always naming the commonest class gives "
        f"{share_text(commonest / cases.rows.sum())}. A nudge of {NUDGE} σ can move a crisp prediction by "
        f"{100 * crisp.largest_move:.0f} points, and a fuzzy one by {100 * soft.largest_move:.0f}."
    )
    notes = frame.row_notes(view, cases)
    if n_leaves < _settings(view)[0]:
        notes.append(note(f"Both trees stop at {counted(n_leaves, 'rule')}, since no further split helps one of them."))
    if len(cases.names) > 3:
        notes.append(note("The regions are drawn over the first two inputs, with the others at their means."))

    def panel(name: str, verdict: Verdict) -> Component:
        figures = {
            "Right on all rows": share_text(verdict.accuracy),
            "Right on held-out rows": share_text(verdict.held_out),
            "Largest move when nudged": f"{100 * verdict.largest_move:.0f} points",
            "Rows that change class when nudged": share_text(verdict.flipped),
        }
        rules = (tag("li", _in_words(leaf, cases, list(colours))) for leaf in verdict.tree.leaves)
        return card(
            heading(f"{name} tree", counted(n_leaves, "rule")),
            markup(_regions(verdict.tree, cases, list(colours.values()), name), className="plane"),
            facts(figures.items()),
            markup(tag("ol", rules, class_="sentences")),
            span=6,
            id=f"tree-{name.lower()}",
        )

    key = legend(list(colours.items())[:10])
    return [card(sentence(story), key, *notes, id="tree-story"), panel("Crisp", crisp), panel("Fuzzy", soft)]


def _regions(tree: Tree, cases: Cases, colours: list[str], name: str) -> Markup:
    """Each place in the colour of its class, paler where the support is divided."""
    inputs, classes = cases.values[:-1], cases.values[-1]
    is_line = len(inputs) == 1  # the rows are then scattered upwards, to be seen
    up = np.random.default_rng(SEED).random(len(classes)) if is_line else inputs[1]
    plane = Plane.around(xy := np.array([inputs[0], up]), HEIGHT)
    points = plane.field_points
    others = np.repeat(cases.mean(inputs)[2:, np.newaxis], points.shape[1], axis=1)
    support = tree.support(np.vstack([points, others]))
    winners, strengths = support.argmax(axis=0), 0.6 * support.max(axis=0) ** 2
    shades = np.empty(len(winners), object)
    for winner in np.unique(winners):
        shades[winners == winner] = faded(colours[winner], strengths[winners == winner])
    tints = (classes == np.arange(len(colours))[:, np.newaxis]).astype(float)
    parts = [
        plane.field(shades),
        plane.axes(cases.names[0], None if is_line else cases.names[1]),
        plane.dots(xy, cases.rows, tints, lambda shares: colours[shares.argmax()]),
    ]
    return tag("svg", parts, height=HEIGHT + 36, role="img", aria_label=f"The regions of the {name.lower()} tree")


def _in_words(leaf: Leaf, cases: Cases, labels: list[str]) -> str:
    """Of several conditions on one side of a column, the last is the tightest, and stands for all."""
    tightest, phrases = {(condition.column, condition.above): condition for condition in leaf.conditions}, []
    for column in sorted({column for column, _ in tightest}):
        sides = [
            f"{'over' if own.above else 'under'} {'about ' if own.width else ''}{number_text(own.threshold)}"
            for above in (True, False)
            if (own := tightest.get((column, above)))
        ]
        phrases.append(f"{cases.names[column]} is {' but '.join(sides)}")
    given = " and ".join(phrases)
    rows = counted(round(leaf.counts.sum()), "row")
    then = f"{cases.names[-1]} is {labels[leaf.shares.argmax()]} ({leaf.shares.max():.0%} of {rows})"
    return f"If {given}, then {then}." if given else f"Always, {then}."
