"""The tree of variables, its groups, and its joins."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array, ratio
from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.nominal.ward import Tree
from granviz.service import derived_edits, variables
from granviz.service.actions import action
from granviz.variables.tree import CRITERIA, VariableTree
from granviz.web.dendrogram import Dendrogram
from granviz.web.kit.controls import awaited, card, heading, hint, legend, menu, note, sentence
from granviz.web.kit.live import handle, track
from granviz.web.kit.markup import intent, link_button, markup, percent, table, tag, term
from granviz.web.kit.view import View
from granviz.web.palette import BLUE, PALE
from granviz.web.variables.frame import chosen_columns, title_card
from granviz.words import counted, listing, shorten

SAME_HEIGHT = 0.02  # of the range of the scores
IDENTIFYING = 0.5  # the share of rows alone at which a joined variable is as good as a row number


def title(view: View) -> Component:
    return title_card(
        view,
        "Which columns say the same thing?",
        menu("Join by", "criterion", CRITERIA, view.choice("criterion", CRITERIA)),
    )


def result(view: View) -> Any:
    session, names, criterion = view.session, chosen_columns(view), view.choice("criterion", CRITERIA)
    if len(names) < 2:
        raise GranvizError("A tree joins columns, so it needs at least two. Switch another on.")
    job = view.job(
        session.key(("variable tree", criterion), names),
        "variables",
        lambda job: variables.tree(session, names, criterion, job.progress),
        wait=1,
    )
    return awaited(job, "Joining the columns", lambda found: _Picture(view, found).cards())


@dataclass(frozen=True)
class _Picture:
    view: View
    found: VariableTree

    @cached_property
    def members(self) -> list[tuple[str, ...]]:
        """By node."""
        return [*((name,) for name in self.found.columns), *(merge.left + merge.right for merge in self.found.merges)]

    @cached_property
    def dendrogram(self) -> Dendrogram:
        """A join is drawn no lower than those before it, and at the same height as one that scores nearly the same."""
        merges, node_of = self.found.merges, {members: node for node, members in enumerate(self.members)}
        scores = np.minimum.accumulate([merge.score for merge in merges])
        heights = 0.08 + 0.92 * ratio(scores[0] - scores, scores[0] - scores[-1], 1)
        for index in range(1, len(heights)):
            heights[index] = heights[index - 1] if heights[index] - heights[index - 1] < SAME_HEIGHT else heights[index]
        tree = Tree(np.array([[node_of[merge.left], node_of[merge.right]] for merge in merges]), heights)
        return Dendrogram(tree, tree.totals(np.ones(tree.n_leaves)), most_leaves=tree.n_leaves, heights=heights)

    @cached_property
    def kept(self) -> Array:
        """By node: the information of the joins under it."""
        kept = np.zeros(len(self.members))
        for node, (merge, children) in enumerate(
            zip(self.found.merges, self.dendrogram.tree.children, strict=True), start=len(self.found.columns)
        ):
            kept[node] = kept[children].sum() + merge.information
        return kept

    def cards(self) -> list[Component]:
        picture, found = self.dendrogram, self.found
        ks = picture.cuttable
        # At first, the joins that score at least a fifth of the best are made, unless they identify rows.
        weak = next(
            (
                index
                for index, merge in enumerate(found.merges)
                if merge.score < 0.2 * found.merges[0].score or merge.alone > IDENTIFYING / 5
            ),
            len(found.merges),
        )
        at = int(
            np.abs(
                np.array(ks) - self.view.integer("k", len(found.columns) - max(weak, 1), 1, len(found.columns))
            ).argmin()
        )
        cuts = [picture.tree.cut(k).tolist() for k in ks]
        within = [float(self.kept[cut].sum()) for cut in cuts]
        texts = {
            "within": [f"{bits:.2f} bits" for bits in within],
            "between": [f"{max(found.total_correlation - bits, 0):.2f} bits" for bits in within],
        }
        frames = [
            *picture.frames(ks),
            *((name, "text", values) for name, values in texts.items()),
            *picture.group_frames(picture.nodes, ks),
        ]
        stops = track(
            intent("choose_value", key="k"),
            ks,
            picture.stops[np.array(ks) - 1],
            [counted(k, "group") for k in ks],
            at,
            frames,
        )
        plot = tag(
            "div",
            picture.draw(ks[at], lambda leaf: found.columns[leaf], self._describe),
            handle("tree", stops, "The cut of the tree"),
            class_="plot",
        )
        figures = [
            tag(
                "div",
                tag("div", term(label, help), class_="muted"),
                tag("strong", texts[name][at], data_live=name),
                class_="figure",
            )
            for name, label, help in (
                ("within", "Kept within groups", "The information of the joins that the cut makes."),
                (
                    "between",
                    "Lost between them",
                    "The rest of the total correlation: what treating the groups as independent gives up.",
                ),
            )
        ]
        groups = markup((self._group(node, node in cuts[at]) for node in picture.nodes), className="groups")
        tree_card = card(
            heading("The tree"),
            hint("Drag the cut. Joins that score nearly the same are drawn as one."),
            markup(plot, className="dendrogram", tracks={"tree": stops}),
            span=6,
        )
        return [
            tree_card,
            card(
                heading("The groups", "each with its prototype in bold"),
                markup(figures, className="figures"),
                groups,
                span=6,
                id="groups",
            ),
            self._joins(),
        ]

    def _describe(self, fork: int) -> str:
        merge = self.found.merges[fork - len(self.found.columns)]
        return (
            f"This join absorbs {merge.information:.3f} bits, of which {merge.chance:.3f} is chance. "
            f"Joint entropy: {merge.entropy:.2f} bits."
        )

    def _group(self, node: int, shown: bool) -> Markup:
        members, prototype = self.members[node], self.found.prototype(self.members[node])
        chips = tag(
            "div",
            (tag("span", name, class_="chip core" if name == prototype else "chip") for name in members),
            class_="chips",
        )
        top = None
        if len(members) > 1:
            identifies = self.found.merges[node - len(self.found.columns)].alone > IDENTIFYING
            add = (
                tag("span", "nearly a row identifier", class_="leaky")
                if identifies
                else link_button("Add as a column", intent("add_joined", names=members))
            )
            top = tag(
                "div", tag("span", f"{len(members)} columns share {self.kept[node]:.2f} bits", class_="muted grow"), add
            )
        return tag(
            "div",
            top,
            chips,
            class_="group" if shown else "group away",
            style=f"--swatch:{self.dendrogram.colours[node]}",
            data_live=f"group.{node}",
        )

    def _joins(self) -> Component:
        merges, total = self.found.merges, self.found.total_correlation or 1
        lucky = [min(merge.chance, merge.information) for merge in merges]
        parts = [
            (number, bits, colour)
            for number, (merge, chance) in enumerate(zip(merges, lucky, strict=True), start=1)
            for bits, colour in ((merge.information - chance, BLUE), (chance, PALE))
        ]
        bar = tag(
            "span",
            (
                tag(
                    "span",
                    style=f"width:{percent(bits / total)};background:{colour}",
                    title=f"Join {number}: {bits:.3f} bits",
                )
                for number, bits, colour in parts
                if bits > 1e-9
            ),
            class_="stack thick",
        )
        lines = (
            [
                f"{number}. {shorten(listing(merge.left, 2), 44)}",
                shorten(listing(merge.right, 2), 44),
                f"{merge.entropy:.2f}",
                f"{merge.information:.3f}",
                f"{merge.chance:.3f}",
                f"{merge.alone:.0%}",
            ]
            for number, merge in enumerate(merges, start=1)
        )
        first = next((number for number, merge in enumerate(merges, start=1) if merge.alone > IDENTIFYING), None)
        warning = first and note(
            f"By join {first}, most rows are alone in their joined value. Such a variable is a row "
            "identifier: it shares information with anything, all by chance."
        )
        story = (
            f"The total correlation is {self.found.total_correlation:.2f} bits. "
            f"The joins would absorb {sum(lucky) / total:.0%} of that by chance."
        )
        head = ["Join", "with", "Joint entropy", "Information", "By chance", "Rows alone"]
        return card(
            heading("The joins", "in order", legend([("above chance", BLUE), ("chance", PALE)])),
            sentence(story),
            markup(bar),
            warning or None,
            markup(table(head, lines, "joins")),
            id="joins",
        )


@action
def add_joined(view: View, names: list[str]) -> None:
    derived_edits.add_joined(view.session, names)
