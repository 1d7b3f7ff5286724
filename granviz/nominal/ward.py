"""Ward's clustering with weights, which SciPy's `linkage` does not take."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from granviz.arrays import Array
from granviz.lazy import cached_property
from granviz.progress import Progress, checkpoint, unwatched

Join = tuple[int, int, float]  # a leaf of each of two clusters, and the cost of joining them


@dataclass(frozen=True, eq=False)
class Tree:
    """Leaves are the nodes 0 to n − 1. Merge `i` joins the nodes `children[i]` into node n + i."""

    children: Array
    costs: Array

    @classmethod
    def of(cls, n_leaves: int, joins: Sequence[Join]) -> "Tree":
        parent = list(range(2 * n_leaves - 1))

        def root(node: int) -> int:
            while parent[node] != node:
                parent[node] = parent[parent[node]]
                node = parent[node]
            return node

        children = []
        for node, (first, second, _) in enumerate(joins, start=n_leaves):
            children.append((root(first), root(second)))
            parent[children[-1][0]] = parent[children[-1][1]] = node
        return cls(np.array(children, dtype=int).reshape(-1, 2), np.array([cost for *_, cost in joins], dtype=float))

    @property
    def n_leaves(self) -> int:
        return len(self.costs) + 1

    def ordered(self, positions: Array) -> "Tree":
        """The same tree, with the branch whose leaves have the lower mean position first at each merge."""
        sums, sizes = self.totals(positions), self.totals(np.ones(self.n_leaves))
        means = (sums / sizes).round(9)[self.children]
        return Tree(
            np.where((means[:, 0] > means[:, 1])[:, np.newaxis], self.children[:, ::-1], self.children), self.costs
        )

    def totals(self, amounts: Array) -> Array:
        """For each node, the sum of its leaves' amounts."""
        totals = np.concatenate([amounts, np.zeros_like(amounts[1:])])
        for node, (first, second) in enumerate(self.children.tolist(), start=self.n_leaves):
            totals[node] = totals[first] + totals[second]
        return totals

    @cached_property
    def extents(self) -> Array:
        """For each node, the span [start, end) of its leaves in drawing order."""
        sizes = self.totals(np.ones(self.n_leaves, dtype=int))
        starts = np.zeros(len(sizes), dtype=int)
        for node, (first, second) in reversed(list(enumerate(self.children.tolist(), start=self.n_leaves))):
            starts[first], starts[second] = starts[node], starts[node] + sizes[first]
        return np.column_stack([starts, starts + sizes])

    @cached_property
    def leaf_order(self) -> Array:
        return np.argsort(self.extents[: self.n_leaves, 0])

    def cut(self, k: int) -> Array:
        """The nodes that are the k clusters, in drawing order."""
        unmerged = np.ones(2 * self.n_leaves - k, dtype=bool)
        unmerged[self.children[: self.n_leaves - k]] = False
        nodes = np.flatnonzero(unmerged)
        return nodes[np.argsort(self.extents[nodes, 0])]

    def clusters(self, k: int) -> Array:
        """The cluster of each leaf, numbered in drawing order."""
        return np.searchsorted(self.extents[self.cut(k), 0], self.extents[: self.n_leaves, 0], side="right") - 1


def squared_distances(points: Array, point: Array) -> Array:
    return cdist(point[np.newaxis], points, "sqeuclidean")[0]


def join_costs(points: Array, masses: Array, point: Array, mass: float) -> Array:
    return squared_distances(points, point) * (masses * mass / (masses + mass))


def ward_joins(points: Array, masses: Array, progress: Progress = unwatched) -> list[Join]:
    """The joins, cheapest first, by the nearest-neighbour chain: n² time and no table of distances."""
    points, masses, leaves = points.copy(), masses.astype(float), list(range(len(masses)))
    joins: list[Join] = []
    floors = [0.0] * len(leaves)  # rounding must not sort a join before those that it builds on
    chain: list[int] = []
    while (n := len(leaves)) > 1:
        chain = chain or [0]
        last = chain[-1]
        costs = join_costs(points[:n], masses[:n], points[last], masses[last])
        costs[last] = np.inf
        nearest = int(costs.argmin())
        if len(chain) < 2 or (costs[nearest] < costs[chain[-2]] and nearest not in chain):
            chain.append(nearest)
            continue
        kept, gone = sorted(chain[-2:])
        floors[kept] = max(float(costs[chain[-2]]), floors[kept], floors[gone])
        joins.append((leaves[kept], leaves[gone], floors[kept]))
        _absorb(points, masses, kept, gone)
        # The last cluster fills the hole, so that the live ones stay one slice.
        points[gone], masses[gone], leaves[gone], floors[gone] = points[n - 1], masses[n - 1], leaves[-1], floors[n - 1]
        leaves.pop()
        chain = [gone if link == n - 1 else link for link in chain[:-2]]
        progress(1 - (n / len(masses)) ** 2)
    return sorted(joins, key=lambda join: join[2])


def neighbour_joins(points: Array, masses: Array, loose: int | None = None) -> list[Join]:
    """The joins when only neighbours in order may join. The last leaf, if it is `loose`, may join any."""
    points, masses = points.copy(), masses.astype(float)
    line = [leaf for leaf in range(len(masses)) if leaf != loose]

    def cost(first: int, second: int) -> float:
        return float(join_costs(points[[first]], masses[[first]], points[second], masses[second])[0])

    between = [cost(first, second) for first, second in pairwise(line)]
    joins: list[Join] = []
    while between or (loose is not None and line):
        checkpoint()
        to_loose = (
            [] if loose is None else join_costs(points[line], masses[line], points[loose], masses[loose]).tolist()
        )
        least = min(options := between + to_loose)
        if (at := options.index(least)) < len(between):
            gone = line.pop(at + 1)
            between.pop(at)
        else:
            assert loose is not None
            at, gone, loose = at - len(between), loose, None
        joins.append((line[at], gone, least))
        _absorb(points, masses, line[at], gone)
        for gap in range(max(at - 1, 0), min(at + 1, len(between))):
            between[gap] = cost(line[gap], line[gap + 1])
    return joins


def _absorb(points: Array, masses: Array, kept: int, gone: int) -> None:
    masses[kept] += masses[gone]
    points[kept] += (points[gone] - points[kept]) * (masses[gone] / masses[kept])
