"""A tree and a cut of it. The root is on the left, and the leaves are listed on the right."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array, ratio
from granviz.lazy import cached_property
from granviz.nominal.ward import Tree
from granviz.plots import figures
from granviz.plots.figures import Chart, Spec, plain
from granviz.plots.palette import GREY, SERIES
from granviz.words import counted, shorten

LEAST_TICK_GAP = 0.05  # of the width
TOP = 38


@dataclass(frozen=True)
class TreeLayout:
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

    @cached_property
    def stems(self) -> dict[int, float]:
        """Where the line that leads to each node starts."""
        stems = {child: self.places[fork][0] for fork in self.forks for child in self.children(fork)}
        return {node: stems.get(node, 0.0) for node in self.nodes}

    def span(self, fork: int) -> list[float]:
        """The top and the bottom of the line that joins its children."""
        return [self.places[child][1] for child in self.children(fork)]


def tree_chart(
    layout: TreeLayout, title: str, k: int, label: Callable[[int], str], describe: Callable[[int], str], leaves: str
) -> Chart:
    """Cut into `k` groups. `label` names a leaf's node, `describe` tells of a fork, and `leaves` titles their axis."""
    colouring = layout.colouring(k)
    paths: dict[str, list[tuple[float | None, float | None]]] = defaultdict(list)
    for node in layout.nodes:
        x, y = layout.places[node]
        paths[colouring[node]] += [(layout.stems[node], y), (x, y), (None, None)]
        if node in layout.forks:
            paths[colouring[node]] += [*((x, end) for end in layout.span(node)), (None, None)]
    data = [
        figures.curve([x for x, _ in path], [y for _, y in path], "", colour, hoverinfo="skip")
        for colour, path in paths.items()
    ]
    nodes = {
        "type": "scatter",
        "mode": "markers",
        "x": [layout.places[node][0] for node in layout.nodes],
        "y": [layout.places[node][1] for node in layout.nodes],
        "marker": {
            "color": [colouring[node] for node in layout.nodes],
            "line": {"width": 0},
            "size": [1 if node in layout.forks else 7 for node in layout.nodes],
        },
        "hoverinfo": "text",
        "hovertext": [plain(describe(node) if node in layout.forks else label(node)) for node in layout.nodes],
    }
    ends = layout.leaves.tolist()
    downs = [layout.places[leaf][1] for leaf in ends]
    names = {**figures.ticks(downs, (shorten(label(leaf), 40) for leaf in ends)), "side": "right"}
    return figures.chart(
        title,
        [*data, nodes],
        2 * TOP + layout.line * len(ends),
        xaxis=figures.axis("groups, if the tree is cut here", range=[0, 1.015], **_group_ticks(layout)),
        yaxis=figures.axis(leaves, range=[downs[-1] + layout.line, downs[0] - layout.line], **names),
        showlegend=False,
        **(_cut(layout, k) if k <= len(ends) else {}),
    )


def _group_ticks(layout: TreeLayout) -> Spec:
    stops, ticks = layout.stops.tolist(), [1]
    for k in layout.cuttable:
        if stops[k - 1] - stops[ticks[-1] - 1] >= LEAST_TICK_GAP:
            ticks.append(k)
    return {**figures.ticks((stops[k - 1] for k in ticks), map(str, ticks)), "ticks": "outside"}


def _cut(layout: TreeLayout, k: int) -> Spec:
    x = float(layout.stops[k - 1])
    line = {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": {"dash": "dash", "width": 1.2}}
    text = {"text": f"{counted(k, 'group')}, a colour each", "x": x, "y": 1, "yref": "paper", "yanchor": "bottom"}
    side = "left" if x < 0.2 else "center"  # else it would run out of the picture
    return {"shapes": [line], "annotations": [{**text, "xanchor": side, "showarrow": False}]}
