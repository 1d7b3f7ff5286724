"""The tree of variables, and the information of its joins."""

from functools import partial
from typing import Any

import numpy as np

from granviz.plots import figures
from granviz.plots.dendrogram import TreeLayout, tree_chart
from granviz.plots.figures import Chart, Spec, plain
from granviz.plots.palette import BLUE, PALE
from granviz.variables.tree import CRITERIA, MOST_JOINED_COLUMNS, VariableTree
from granviz.words import listing

ONE_COLUMN = "One column has nothing to join."


def layout_parts(tree: VariableTree) -> tuple[Any, ...]:
    """The fields of its `TreeLayout`."""
    hierarchy = tree.hierarchy
    return hierarchy, hierarchy.totals(np.ones(len(tree.columns))), MOST_JOINED_COLUMNS, hierarchy.costs


def nearest_cut(layout: TreeLayout, wanted: int) -> int:
    return min(layout.cuttable, key=lambda k: abs(k - wanted))


def join_text(tree: VariableTree, fork: int) -> str:
    merge = tree.merge_at(fork)
    return (
        f"This join absorbs {merge.information:.3f} bits, of which {merge.chance:.3f} is chance. "
        f"Joint entropy: {merge.entropy:.2f} bits."
    )


def cut_tree(tree: VariableTree, k: int | None = None) -> Chart:
    title = f"{listing(tree.columns, 3)}, joined by {CRITERIA[tree.criterion]}"
    if not tree.merges:
        return figures.note_chart(title, ONE_COLUMN)
    layout = TreeLayout(*layout_parts(tree))
    k = nearest_cut(layout, tree.suggested_groups if k is None else k)
    return tree_chart(layout, title, k, lambda leaf: listing(tree.members[leaf], 2), partial(join_text, tree), "column")


def joins(tree: VariableTree) -> Chart:
    title, merges = f"The information of each join of {listing(tree.columns, 3)}", tree.merges
    if not merges:
        return figures.note_chart(title, ONE_COLUMN)

    def bars(name: str, bits: list[float], colour: str) -> Spec:
        joined = [plain(f"{listing(merge.left, 2)} with {listing(merge.right, 2)}") for merge in merges]
        told: Spec = {"hovertext": joined, "hovertemplate": "%{hovertext}: %{y:.3f} bits"}
        return figures.bars(range(1, len(merges) + 1), np.round(bits, 4).tolist(), name, colour, **told)

    above, chance = [merge.above_chance for merge in merges], [merge.by_chance for merge in merges]
    return figures.chart(
        title,
        [bars("above chance", above, BLUE), bars("chance", chance, PALE)],
        200,
        barmode="stack",
        xaxis=figures.axis("join, in order", dtick=1 if len(merges) <= 30 else 5),
        yaxis=figures.axis("information, in bits", showgrid=True),
    )
