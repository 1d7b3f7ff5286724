"""Classing: a tree over a category's levels, and what each cut of it loses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import sparse

from granviz.arrays import Array, ratio
from granviz.binning.simplest import simplest
from granviz.errors import GranvizError, unknown
from granviz.lazy import cached_property
from granviz.measures.description import cell_cost, grouping_cost, interval_cost
from granviz.measures.information import xlogx
from granviz.nominal.multiple import multiple_correspondence
from granviz.nominal.passive import rare_limit, steering
from granviz.nominal.simple import correspondence
from granviz.nominal.tables import DEFAULT_PARTNERS, levelled, margin, pair_table, partners_of
from granviz.nominal.ward import Join, Tree, neighbour_joins, squared_distances, ward_joins
from granviz.progress import Progress, checkpoint, unwatched
from granviz.recipe.groups import Groups
from granviz.table.column import Column
from granviz.table.table import Data, Table, as_table, listed
from granviz.table.target_defaults import FEW_VALUES

METHODS = {
    "focused": "focused CA",
    "mca": "MCA",
    "simple": "one other column",
    "frequency": "frequency alone",
}
MOST_SUGGESTED = 40
MOST_CELLS = 30_000_000
LEVELS_AT_ONCE = 512  # of a partner, whose counts are then held for every node of the tree


@dataclass(frozen=True, eq=False, repr=False)
class Classing:
    """The leaves of `tree` are the subject's `codes`. Loss is measured against the first of the `partners`."""

    table: Table
    subject: Column
    partners: tuple[Column, ...]
    codes: Array
    tree: Tree
    rare: Array  # the leaves that did not shape the axes

    def __repr__(self) -> str:
        return f"<granviz classing of {self.subject.name!r}: {len(self.codes):,} levels>"

    @property
    def levels(self) -> list[str]:
        return [self.subject.labels[code] for code in self.codes]

    @cached_property
    def rows(self) -> Array:
        """Of each leaf."""
        return margin(self.table, self.subject)[self.codes]

    def heaviest_first(self, leaves: Array) -> Array:
        return leaves[np.lexsort((leaves, -self.rows[leaves]))]

    def leaves_of(self, node: int) -> Array:
        """The heaviest first."""
        start, end = self.tree.extents[node]
        return self.heaviest_first(self.tree.leaf_order[start:end])

    @property
    def merges(self) -> pd.DataFrame:
        """As in SciPy: merge `i` makes node `len(levels) + i`. Its cost is the inertia that it gives up."""
        return pd.DataFrame(
            {"left": self.tree.children[:, 0], "right": self.tree.children[:, 1], "cost": self.tree.costs}
        )

    @cached_property
    def loss(self) -> pd.Series:
        """By number of groups: the share of the information about the most associated column that is lost."""
        lengths = self._node_lengths
        added = np.maximum(lengths[self.tree.n_leaves :] - lengths[self.tree.children].sum(axis=1), 0)
        shares = self._share_lost(np.r_[0, np.cumsum(added)])
        return pd.Series(shares[::-1], pd.RangeIndex(1, len(shares) + 1, name="k"), name="loss")

    def loss_of(self, clusters: Array) -> float:
        """The same share for any clusters of the leaves, whether or not a cut gives them."""
        lengths = self._code_lengths(lambda counts: pooled(counts, clusters))
        return float(self._share_lost(lengths.sum() - self._node_lengths[: self.tree.n_leaves].sum()))

    @cached_property
    def _node_lengths(self) -> Array:
        return self._code_lengths(lambda counts: self.tree.totals(counts.toarray("C")))

    def _code_lengths(self, add_up: Callable[[sparse.csc_array], Array]) -> Array:
        """The bits that the first partner's values take within each set of leaves that `add_up` forms."""
        counts = self.counts(self.partners[0]).tocsc()
        rows, within = [], []
        for start in range(0, counts.shape[1], LEVELS_AT_ONCE):
            checkpoint()
            block = add_up(counts[:, start : start + LEVELS_AT_ONCE])
            rows.append(block.sum(axis=1))
            within.append(xlogx(block).sum(axis=1))
        return xlogx(sum(rows)) - sum(within)

    def _share_lost(self, bits: Array) -> Array:
        whole = self._node_lengths[-1] - self._node_lengths[: self.tree.n_leaves].sum()
        return np.clip(bits / whole, 0, 1) if whole > 1e-9 * self.table.total else np.zeros_like(bits)

    @cached_property
    def suggested(self) -> int:
        """The fewest groups that predict the partners about as well as any number does.

        A cut's score is the nats that it saves when each row is predicted from the rows before it, less those that the
        grouping takes to describe. It is 1 when the levels differ no more than chance would have them.
        """
        tree, most = self.tree, min(self.tree.n_leaves, MOST_SUGGESTED)
        finest = tree.clusters(most)
        tables = [pooled(self.counts(partner), finest) for partner in self.partners]
        tables = [counts[:, counts.any(axis=0)] for counts in tables]

        @cache
        def cost(node: int) -> float:
            start, end = tree.extents[node]
            first, last = finest[tree.leaf_order[[start, end - 1]]]
            return sum(float(cell_cost(counts[first : last + 1].sum(axis=0))) for counts in tables)

        prior = interval_cost if self.subject.reading.has_order else grouping_cost
        lengths = [prior(tree.n_leaves, k) + sum(map(cost, tree.cut(k))) for k in range(1, most + 1)]
        return simplest(range(most), lengths[0] - np.array(lengths)) + 1

    def counts(self, partner: Column) -> sparse.csr_array:
        """The leaves against a partner's levels."""
        return pair_table(self.table, self.subject, partner)[self.codes]

    def partner_counts(self, members: Sequence[Array]) -> Array:
        """Each set of leaves against the first partner's levels. The sets may overlap."""
        owners = np.repeat(np.arange(len(members)), [len(leaves) for leaves in members])
        return pooled(self.counts(self.partners[0])[np.concatenate(members)], owners)

    def groups(self, k: int | None = None) -> Groups:
        """The tree cut into `k` groups (by default, as suggested). Missing is one of them when it stands alone."""
        k = self.suggested if k is None else k
        if not (isinstance(k, Integral) and k >= 1):
            raise GranvizError("The number of groups must be a whole number from 1.")
        return groups_of(self.subject, self.codes, self.tree.clusters(min(int(k), self.tree.n_leaves)))


def pooled(counts: sparse.csr_array, clusters: Array) -> Array:
    """The lines of a table added up by cluster."""
    members = sparse.csr_array(
        (np.ones(len(clusters)), (clusters, np.arange(len(clusters)))),
        shape=(clusters.max() + 1, len(clusters)),
    )
    return (members @ counts).toarray()


def groups_of(column: Column, codes: Array, clusters: Array) -> Groups:
    members: dict[int, list[str]] = {cluster: [] for cluster in np.unique(clusters).tolist()}
    missing = None
    for code, cluster in zip(codes.tolist(), clusters.tolist(), strict=True):
        if code < len(column.values):
            members[cluster].append(column.label(code))
        else:
            missing = cluster
    kept = [cluster for cluster, levels in members.items() if levels]
    return Groups(
        tuple(tuple(members[cluster]) for cluster in kept),
        missing_into=kept.index(missing) if missing in kept else None,
    )


def classing(
    data: Data,
    column: str,
    using: str | Sequence[str] | None = None,
    method: str = "focused",
    *,
    partners: int = DEFAULT_PARTNERS,
    n_axes: int | None = None,
    min_rows: float | None = None,
    progress: Progress = unwatched,
) -> Classing:
    """Join a column's levels by Ward's method, on their coordinates from correspondence analysis.

    `using` defaults to every other category, and every number with few values. "focused" takes the `partners` most
    associated of those, "simple" the one, "mca" all of them, and "frequency" joins levels of like frequency. `n_axes`
    defaults to all, and for "mca" to the elbow. A level with fewer than `min_rows` rows (by default 10, or 0.1% of the
    rows if that is less) does not shape the axes, and goes with the level nearest to it. An ordered column joins
    neighbours only.
    """
    if partners < 1 or (n_axes is not None and n_axes < 1):
        raise GranvizError("Use at least one partner and one axis.")
    return placement(as_table(data), column, using, method, partners, min_rows).joined(n_axes, progress)


@dataclass(frozen=True, eq=False)
class Placement:
    """The coordinates of the subject's levels on every axis. Trees on any number of axes share them."""

    table: Table
    subject: Column
    partners: tuple[Column, ...]
    codes: Array
    points: Array
    usual_axes: int | None
    masses: Array
    common: Array

    def joined(self, n_axes: int | None, progress: Progress = unwatched) -> Classing:
        points, codes = self.points[:, : n_axes or self.usual_axes], self.codes
        if self.subject.reading.has_order:
            loose = len(codes) - 1 if codes[-1] == len(self.subject.values) else None
            joins, positions = neighbour_joins(points, self.masses, loose), codes.astype(float)
        else:
            joins, positions = _free_joins(points, self.masses, self.common, progress), points[:, :1].sum(axis=1)
        tree = Tree.of(len(codes), joins).ordered(positions)
        return Classing(self.table, self.subject, self.partners, codes, tree, ~self.common)


def placement(
    table: Table, column: str, using: str | Sequence[str] | None, method: str, partners: int, min_rows: float | None
) -> Placement:
    """The first half of `classing`."""
    if method not in METHODS:
        raise unknown("classing method", method, METHODS)
    subject, *pool = levelled(table, [column, *(_categorical(table) if using is None else listed(using))])
    chosen = partners_of(table, subject, pool, partners)
    if subject.width * chosen[0].width > MOST_CELLS:
        raise GranvizError(f"“{column}” and “{chosen[0].name}” have too many levels between them. Group one first.")
    min_rows = rare_limit(table.total) if min_rows is None else min_rows
    rows = margin(table, subject)
    codes = np.flatnonzero(rows)
    usual_axes = None
    if method == "frequency":
        points, min_rows = np.log(rows[codes, np.newaxis]), 0
    elif method == "mca":
        analysis = multiple_correspondence(table, [subject.name, *(other.name for other in pool)], min_rows=min_rows)
        points, usual_axes = analysis.points.principal[analysis.span(subject.name)][codes], analysis.elbow
    else:
        names = [partner.name for partner in chosen[: 1 if method == "simple" else None]]
        points = correspondence(table, column, names, min_rows=min_rows).axes.rows.principal[codes]
    masses, common = rows[codes] / rows.sum(), steering(rows[codes], min_rows)
    return Placement(table, subject, tuple(chosen), codes, points, usual_axes, masses, common)


def _free_joins(points: Array, masses: Array, common: Array, progress: Progress) -> list[Join]:
    """Rare levels join a common one first, at no cost, so that they cannot form groups of their own."""
    hosts = np.flatnonzero(common)
    centres, weights = points[hosts], masses[hosts]
    guests = []
    for leaf in np.flatnonzero(~common).tolist():
        checkpoint()
        # Ward's cost would draw every rare level to the lightest host; the plain distance does not.
        guests.append((int(hosts[squared_distances(centres, points[leaf]).argmin()]), leaf, 0.0))
    return guests + [(int(hosts[a]), int(hosts[b]), cost) for a, b, cost in ward_joins(centres, weights, progress)]


def _categorical(table: Table) -> list[str]:
    return [
        name
        for name, kind in table.kinds.items()
        if kind in ("category", "ordered") or (kind == "number" and len(table.column(name).values) <= FEW_VALUES)
    ]


def area_between(first: pd.Series, second: pd.Series) -> float:
    """The mean height of the second loss curve above the first: positive when the first is the better classing."""
    return float(ratio(np.trapezoid(second - first), len(first) - 1))
