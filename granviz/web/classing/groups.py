"""The tree, and the groups that its cut gives. Both follow the handle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array
from granviz.lazy import cached_property
from granviz.nominal.classing import Classing, pooled
from granviz.service.classings import MOST_GROUPS, Draft, Plan, target_levels
from granviz.web.bars import stacked_bar
from granviz.web.dendrogram import Dendrogram
from granviz.web.histogram import level_figure, level_title
from granviz.web.kit.controls import button, card, field, heading, hint, legend, note, row, sentence, stepper
from granviz.web.kit.live import handle, track
from granviz.web.kit.markup import choose, intent, link_button, markup, name_field, tag, term
from granviz.web.kit.view import View
from granviz.web.palette import GREY, PALE, RAMP, Layer, blend, class_colours, series_colour
from granviz.words import counted, rounded, share_text, shorten

MOST_CHIPS, MOST_LAYERS = 10, 8


@dataclass(frozen=True)
class Bench:
    view: View
    plan: Plan
    draft: Draft

    @property
    def found(self) -> Classing:
        return self.draft.found

    @cached_property
    def counts(self) -> Any:
        return self.found.counts(self.found.partners[0])

    @cached_property
    def rows(self) -> Array:
        return self.counts.sum(axis=1)

    @cached_property
    def dendrogram(self) -> Dendrogram:
        return Dendrogram(self.found.tree, self.found.tree.totals(self.rows))

    @cached_property
    def picked(self) -> int | None:
        code = self.view.integer("level", -1, -1, self.found.subject.width)
        return code if code in self.found.codes else None

    def leaves_of(self, node: int) -> Array:
        start, end = self.found.tree.extents[node]
        return self.heaviest_first(self.found.tree.leaf_order[start:end])

    def heaviest_first(self, leaves: Array) -> Array:
        return leaves[np.lexsort((leaves, -self.rows[leaves]))]

    def label(self, leaf: int) -> str:
        return self.found.subject.labels[self.found.codes[leaf]]

    def layers(self, counts: Array) -> list[Layer]:
        """The groups' rows by the partner's commonest levels."""
        partner, session = self.found.partners[0], self.plan.session
        totals = self.counts.sum(axis=0)
        shown = np.sort(np.argsort(-totals, kind="stable")[: min(MOST_LAYERS, np.count_nonzero(totals))]).tolist()
        usual = class_colours(session.outcome) if partner.name == session.target_name else {}
        colours = [
            blend(RAMP, index / max(len(shown) - 1, 1)) if partner.reading.has_order else series_colour(index)
            for index in range(len(shown))
        ]
        colours = [colour if code < partner.n_ordinary else GREY for code, colour in zip(shown, colours, strict=True)]
        found = [
            Layer(partner.labels[code], usual.get(partner.labels[code], colour), counts[:, code])
            for code, colour in zip(shown, colours, strict=True)
        ]
        if np.count_nonzero(totals) > len(shown):
            found.append(Layer("others", PALE, counts.sum(axis=1) - counts[:, shown].sum(axis=1)))
        return found


def cards(bench: Bench) -> list[Component]:
    return [_tree_card(bench), _group_card(bench)]


def _tree_card(bench: Bench) -> Component:
    picture, draft, tree = bench.dendrogram, bench.draft, bench.found.tree
    ks = list(range(1, len(picture.leaves) + 1))
    losses = [share_text(draft.loss if k == draft.k else bench.found.loss[k]) for k in ks]
    frames = [*picture.frames(ks), ("loss", "text", losses), ("groups", "text", list(map(str, ks)))]
    frames += picture.group_frames(_listed_nodes(bench), ks)
    stops = track(
        intent("cut_tree"), ks, picture.stops, [counted(k, "group") for k in ks], min(draft.k, ks[-1]) - 1, frames
    )

    def label(node: int) -> str:
        leaves = bench.leaves_of(node)
        return (
            bench.label(leaves[0])
            if len(leaves) == 1
            else f"{shorten(bench.label(leaves[0]), 16)} +{len(leaves) - 1:,}"
        )

    def describe(fork: int) -> str:
        return f"This merge gives up {rounded(tree.costs[fork - tree.n_leaves], 3)} of inertia"

    plot = tag(
        "div", picture.draw(draft.k, label, describe), handle("tree", stops, "The cut of the tree"), class_="plot"
    )
    fewer, more = (
        intent("cut_tree", value=k) if 1 <= k <= min(tree.n_leaves, MOST_GROUPS) else None
        for k in (draft.k - 1, draft.k + 1)
    )
    top = (
        f"Its {tree.n_leaves:,} levels are drawn as their {len(ks)} main branches. " if tree.n_leaves > len(ks) else ""
    )
    return card(
        heading("The tree", None, stepper(counted(draft.k, "group"), fewer, more, "groups")),
        hint(f"{top}Drag the cut, or use the arrow keys. The further left a merge, the more it gives up."),
        markup(plot, className="dendrogram", tracks={"tree": stops}),
        span=6,
    )


def _listed_nodes(bench: Bench) -> list[int]:
    """Every group that a drag could show, and those of the present cut."""
    tree = bench.found.tree
    return sorted(
        {*bench.dendrogram.nodes, *tree.cut(bench.draft.k).tolist()}, key=lambda node: (tree.extents[node, 0], -node)
    )


def _group_card(bench: Bench) -> Component:
    found, draft, partner = bench.found, bench.draft, bench.found.partners[0].name
    cluster_of = {node: cluster for cluster, node in enumerate(found.tree.cut(draft.k).tolist())}
    nodes = _listed_nodes(bench)
    members = [
        bench.heaviest_first(np.flatnonzero(draft.clusters == cluster_of[node]))
        if node in cluster_of
        else bench.leaves_of(node)
        for node in nodes
    ]
    counts = pooled(
        bench.counts[np.concatenate(members)],
        np.repeat(np.arange(len(nodes)), [len(leaves) for leaves in members]),
        len(nodes),
    )
    stack, outcome = bench.layers(counts), bench.plan.session.outcome
    levels = target_levels(bench.plan.session, found, members)

    def line(index: int, node: int) -> Markup | None:
        leaves, rows = members[index], counts[index].sum()
        if not len(leaves):
            return None
        host = int(found.codes[leaves[0]])
        name = name_field(
            draft.names.get(cluster_of.get(node, -1), ""),
            intent("name_group", host=host),
            f"Name of the group of {bench.label(leaves[0])}",
            f"name:{host}",
            placeholder=f"{counted(len(leaves), 'level')}; type a name",
        )
        here = bench.picked is not None and bench.picked not in found.codes[leaves]
        move = link_button("move here", intent("move_to_group", level=bench.picked, host=host)) if here else None
        top = tag(
            "div",
            name,
            move,
            tag("span", counted(rows, "row"), class_="muted"),
            stacked_bar(stack, index, rows),
        )
        level = (
            None if levels is None else f"{shorten(level_title(outcome), 30)}: {level_figure(outcome, levels[index])}"
        )
        colour = bench.dendrogram.colours.get(node, GREY)
        return tag(
            "div",
            top,
            level and tag("div", level, class_="muted"),
            _chips(bench, leaves),
            class_="group" if node in cluster_of else "group away",
            style=f"--swatch:{colour}",
            data_live=f"group.{node}",
        )

    lost = term(
        f"Information lost about {shorten(partner, 24)}",
        "The share of what the levels tell about their most associated partner that the groups no longer tell.",
    )
    figures = [
        tag("div", tag("div", title, class_="muted"), tag("strong", value, data_live=key), class_="figure")
        for title, value, key in (
            ("Groups", len(np.unique(draft.clusters)), "groups"),
            (lost, share_text(draft.loss), "loss"),
        )
    ]
    in_use = (
        bench.plan.session.is_edited(bench.plan.name)
        and draft.groups() == bench.plan.session.entry(bench.plan.name).partition
    )
    picked = "" if bench.picked is None else found.subject.labels[bench.picked]
    return card(
        heading(
            "The groups",
            None,
            button("In use" if in_use else "Use these groups", intent("adopt_groups"), kind="primary", disabled=in_use),
        ),
        markup(figures, className="figures"),
        *_verdicts(bench),
        row(hint(f"Bars: {shorten(partner, 24)}"), legend((layer.label, layer.colour) for layer in stack)),
        markup(map(line, range(len(nodes)), nodes), className="groups"),
        row(
            field("Move a level", picked, intent("find_level"), size=16, placeholder="click or type it"),
            button("Take back the moves", choose(moves=None)) if bench.view.texts("moves") else None,
        ),
        span=6,
        id="groups",
    )


def _chips(bench: Bench, leaves: Array) -> Markup:
    codes = bench.found.codes
    shown = [
        *leaves[:MOST_CHIPS].tolist(),
        *(leaf for leaf in leaves[MOST_CHIPS:].tolist() if codes[leaf] == bench.picked),
    ]
    chips = [
        tag(
            "button",
            bench.label(leaf),
            class_="chip",
            aria_pressed=str(codes[leaf] == bench.picked).lower(),
            data_do=choose(level=None if codes[leaf] == bench.picked else int(codes[leaf])),
        )
        for leaf in shown
    ]
    return tag(
        "div",
        chips,
        tag("span", f"and {len(leaves) - len(shown):,} more", class_="muted") if len(leaves) > len(shown) else None,
        class_="chips",
    )


def _verdicts(bench: Bench) -> list[Component]:
    found = bench.found
    if found.tree.n_leaves == 1:
        return [note(f"{bench.plan.name} has one level, so there is nothing to group.")]
    if found.suggested == 1:
        parts = [note("No grouping stands out from chance: these partners do not tell the levels apart.")]
    else:
        go = (
            None
            if found.suggested == bench.draft.k
            else button(f"Cut at {found.suggested}", intent("cut_tree", value=found.suggested))
        )
        parts = [
            row(
                sentence(
                    f"{counted(found.suggested, 'group')} are suggested: more would cost more to describe "
                    "than they tell."
                ),
                go,
            )
        ]
    if rare := int(found.rare.sum()):
        parts.append(
            note(f"{counted(rare, 'rare level')} did not shape the tree. Each goes with the level most like it.")
        )
    return parts
