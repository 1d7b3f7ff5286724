"""The tree of variables, its groups, and its joins."""

from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.plots.palette import BLUE, PALE
from granviz.service import derived_edits
from granviz.variables.tree import CRITERIA, VariableTree, tree_of
from granviz.web.dendrogram import Dendrogram
from granviz.web.kit import navigation
from granviz.web.kit.choices import Integer, OneOf
from granviz.web.kit.controls import awaited, card, heading, hint, legend, menu, note, sentence
from granviz.web.kit.live import handle, track
from granviz.web.kit.markup import intent, link_button, markup, percent, table, tag, term
from granviz.web.kit.view import View
from granviz.web.variables.frame import chosen_columns, title_card
from granviz.words import counted, listing, shorten

CRITERION = OneOf("criterion", CRITERIA)
N_GROUPS = Integer("k", low=1)
FIGURES = {
    "within": term("Kept within groups", "The information of the joins that the cut makes."),
    "between": term(
        "Lost between them", "The rest of the total correlation: what treating the groups as independent gives up."
    ),
}


def title(view: View) -> Component:
    criterion = menu("Join by", CRITERION, CRITERIA, CRITERION.of(view))
    return title_card(view, "Which columns say the same thing?", criterion)


def result(view: View) -> Any:
    job = view.compute(tree_of, view.session, chosen_columns(view), CRITERION.of(view), wait=1)
    return awaited(job, "Joining the columns", lambda tree: [*_cut_cards(view, tree), _joins_card(tree)])


def _cut_cards(view: View, tree: VariableTree) -> list[Component]:
    hierarchy, n_columns = tree.hierarchy, len(tree.columns)
    dendrogram = Dendrogram(hierarchy, hierarchy.totals(np.ones(n_columns)), n_columns, heights=hierarchy.costs)
    ks, wanted = dendrogram.cuttable, N_GROUPS.of(view, tree.suggested_groups)
    k = min(ks, key=lambda cuttable: abs(cuttable - wanted))
    bits = {
        name: [f"{bits_of(own):.2f} bits" for own in ks]
        for name, bits_of in (("within", tree.bits_kept), ("between", tree.bits_lost))
    }
    frames = [
        *dendrogram.frames(ks),
        *((name, "text", texts) for name, texts in bits.items()),
        *dendrogram.group_frames(dendrogram.nodes, ks),
    ]
    do, labels = intent(navigation.choose_value, key=N_GROUPS), [counted(own, "group") for own in ks]
    stops = track(do, ks, dendrogram.stops[np.array(ks) - 1], labels, ks.index(k), frames)

    def describe(fork: int) -> str:
        merge = tree.merge_at(fork)
        return (
            f"This join absorbs {merge.information:.3f} bits, of which {merge.chance:.3f} is chance. "
            f"Joint entropy: {merge.entropy:.2f} bits."
        )

    def figure(name: str) -> Markup:
        value = tag("strong", bits[name][ks.index(k)], data_live=name)
        return tag("div", tag("div", FIGURES[name], class_="muted"), value, class_="figure")

    plot = dendrogram.draw(k, lambda leaf: tree.columns[leaf], describe), handle("tree", stops, "The cut of the tree")
    cut = hierarchy.cut(k).tolist()
    groups = (_group(tree, node, dendrogram.colours[node], node in cut) for node in dendrogram.nodes)
    return [
        card(
            heading("The tree"),
            hint("Drag the cut. Joins that score nearly the same are drawn as one."),
            markup(tag("div", plot, class_="plot"), className="dendrogram", tracks={"tree": stops}),
            span=6,
        ),
        card(
            heading("The groups", "each with its prototype in bold"),
            markup(map(figure, FIGURES), className="figures"),
            markup(groups, className="groups"),
            span=6,
            id="groups",
        ),
    ]


def _group(tree: VariableTree, node: int, colour: str, is_shown: bool) -> Markup:
    members, top = tree.members[node], None
    prototype = tree.prototype(members)
    chips = (tag("span", name, class_="chip core" if name == prototype else "chip") for name in members)
    if len(members) > 1:
        add = link_button("Add as a column", intent(derived_edits.add_joined, columns=members))
        if tree.merge_at(node).identifies_rows:
            add = tag("span", "nearly a row identifier", class_="leaky")
        shared = f"{len(members)} columns share {tree.bits_within(members):.2f} bits"
        top = tag("div", tag("span", shared, class_="muted grow"), add)
    look = {"class_": "group" if is_shown else "group away", "style": f"--swatch:{colour}"}
    return tag("div", top, tag("div", chips, class_="chips"), **look, data_live=f"group.{node}")


def _joins_card(tree: VariableTree) -> Component:
    joins, total = list(enumerate(tree.merges, start=1)), tree.total_correlation or 1
    segments = (
        tag("span", style=f"width:{percent(bits / total)};background:{colour}", title=f"Join {number}: {bits:.3f} bits")
        for number, merge in joins
        for bits, colour in ((merge.above_chance, BLUE), (merge.by_chance, PALE))
        if bits > 1e-9
    )
    head = ["Join", "with", "Joint entropy", "Information", "By chance", "Rows alone"]
    lines = (
        [
            f"{number}. {shorten(listing(merge.left, 2), 44)}",
            shorten(listing(merge.right, 2), 44),
            f"{merge.entropy:.2f}",
            f"{merge.information:.3f}",
            f"{merge.chance:.3f}",
            f"{merge.alone:.0%}",
        ]
        for number, merge in joins
    )
    warnings = [
        f"By join {number}, most rows are alone in their joined value. Such a variable is a row identifier: it shares "
        "information with anything, all by chance."
        for number, merge in joins
        if merge.identifies_rows
    ]
    return card(
        heading("The joins", "in order", legend([("above chance", BLUE), ("chance", PALE)])),
        sentence(
            f"The total correlation is {tree.total_correlation:.2f} bits. "
            f"The joins would absorb {tree.chance_share:.0%} of that by chance."
        ),
        markup(tag("span", segments, class_="stack thick")),
        note(warnings[0]) if warnings else None,
        markup(table(head, lines, "joins")),
        id="joins",
    )
