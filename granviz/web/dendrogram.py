"""A tree with a cut that can be dragged. The root is on the left, and the leaves are listed on the right."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from granviz.arrays import Array, ratio
from granviz.lazy import cached_property
from granviz.nominal.ward import Tree
from granviz.plots.palette import GREY, SERIES
from granviz.web.kit.markup import percent, tag
from granviz.words import shorten

TOP = 38


@dataclass(frozen=True)
class Dendrogram:
    """Only the top of a large tree is drawn: each of its leaves is then a cluster."""

    tree: Tree
    weights: Array  # of every node
    most_leaves: int = 48
    heights: Array | None = None  # of the merges, from 0 to 1; by default they follow the costs

    @cached_property
    def leaves(self) -> Array:
        return self.tree.cut(min(self.tree.n_leaves, self.most_leaves))

    @cached_property
    def forks(self) -> list[int]:
        """The drawn merges, from the root down. Cutting into k groups undoes the first k − 1."""
        root = 2 * self.tree.n_leaves - 2
        return list(range(root, root - len(self.leaves) + 1, -1))

    @cached_property
    def nodes(self) -> list[int]:
        """All that are drawn, so ordered that the groups of any cut come out in the order of the leaves."""
        return sorted([*self.forks, *self.leaves.tolist()], key=lambda node: (self.tree.extents[node, 0], -node))

    @property
    def line(self) -> int:
        """The pixels from one leaf to the next."""
        return int(np.clip(560 // len(self.leaves), 15, 30))

    def children(self, fork: int) -> list[int]:
        return self.tree.children[fork - self.tree.n_leaves].tolist()

    @cached_property
    def colours(self) -> dict[int, str]:
        """A node's colour when it is a group. The heavier part of a split keeps it, so a drag recolours little."""
        colours = {2 * self.tree.n_leaves - 2: SERIES[0]}
        for count, fork in enumerate(self.forks, start=1):
            lighter, heavier = sorted(self.children(fork), key=lambda node: self.weights[node])
            fresh = SERIES[count % len(SERIES)]
            colours[heavier], colours[lighter] = (
                colours[fork],
                fresh if fresh != colours[fork] else SERIES[(count + 5) % len(SERIES)],
            )
        return colours

    @cached_property
    def places(self) -> dict[int, tuple[float, float]]:
        """Across, from 0 to 1, and down, in pixels.

        A little of each step is even, so that tied merges can be cut apart.
        """
        costs = np.sqrt(np.maximum.accumulate(self.tree.costs)[::-1][: len(self.forks)])
        heights = 0.85 * ratio(costs, costs.max(initial=0)) + 0.15 * np.linspace(1, 0, len(costs) + 1)[:-1]
        heights = heights if self.heights is None else self.heights[::-1]
        places = {leaf: (1.0, float(TOP + self.line * index)) for index, leaf in enumerate(self.leaves.tolist())}
        for fork, height in reversed(list(zip(self.forks, heights, strict=True))):
            places[fork] = (1 - 0.95 * height, float(np.mean([places[child][1] for child in self.children(fork)])))
        return places

    @property
    def stops(self) -> Array:
        """Where the cut stands for 1, 2, 3, … groups."""
        marks = np.array([0, *(self.places[fork][0] for fork in self.forks), 1])
        return (marks[1:] + marks[:-1]) / 2

    @property
    def cuttable(self) -> list[int]:
        """The numbers of groups that a cut can give: it cannot pass between merges of one height."""
        marks = [0, *(self.places[fork][0] for fork in self.forks), 1]
        return [k for k in range(1, len(marks)) if marks[k] > marks[k - 1]]

    def colouring(self, k: int) -> dict[int, str]:
        """Each node's colour under a cut: its group's, or grey above the cut."""
        colouring = {2 * self.tree.n_leaves - 2: GREY if k > 1 and self.forks else SERIES[0]}
        for count, fork in enumerate(self.forks, start=1):
            for child in self.children(fork):
                colouring[child] = (
                    colouring[fork] if count >= k else GREY if child in self.forks[: k - 1] else self.colours[child]
                )
        return colouring

    def frames(self, ks: Sequence[int]) -> Iterator[tuple[str, str, list[str]]]:
        colourings = [self.colouring(k) for k in ks]
        for node in self.nodes:
            yield f"branch.{node}", "color", [colouring[node] for colouring in colourings]

    def group_frames(self, nodes: Sequence[int], ks: Sequence[int]) -> Iterator[tuple[str, str, list[str]]]:
        """Each node's line in a list of groups shows only under the cuts that make it a group."""
        cuts = [set(self.tree.cut(k).tolist()) for k in ks]
        for node in nodes:
            yield f"group.{node}", "class", ["group" if node in cut else "group away" for cut in cuts]

    def draw(self, k: int, label: Callable[[int], str], describe: Callable[[int], str]) -> Markup:
        colouring, parents = self.colouring(k), {child: fork for fork in self.forks for child in self.children(fork)}
        branches = []
        for node in self.nodes:
            x, y = self.places[node]
            parts = [
                tag(
                    "line",
                    x1=percent(self.places[parents[node]][0] if node in parents else 0),
                    x2=percent(x),
                    y1=y,
                    y2=y,
                )
            ]
            if node in self.forks:
                ends = [self.places[child][1] for child in self.children(node)]
                hover = tag("title", describe(node))
                parts.append(tag("line", hover, x1=percent(x), x2=percent(x), y1=ends[0], y2=ends[1]))
            else:
                text = label(node)
                parts += [
                    tag("circle", cx="100%", cy=y, r=3.5),
                    tag("text", shorten(text, 26), tag("title", text), x="100%", dx=9, y=y + 4, class_="value"),
                ]
            branches.append(tag("g", parts, color=colouring[node], class_="branch", data_live=f"branch.{node}"))
        return tag(
            "svg", branches, height=TOP + self.line * len(self.leaves), role="img", aria_label="The tree of levels"
        )
