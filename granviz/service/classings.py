"""The numbers of the Classing page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from granviz.arrays import Array
from granviz.lazy import cached_property
from granviz.measures.information import information, xlogx
from granviz.nominal.classing import Classing, classing, groups_of, pooled
from granviz.nominal.stability import Stability, stability
from granviz.progress import Progress, unwatched
from granviz.recipe.entry import Origin
from granviz.recipe.granules import granule_of_code
from granviz.recipe.groups import Groups
from granviz.recipe.learned import target_level
from granviz.service.session import Session
from granviz.table.table import Table

METHOD = "classing"
MOST_GROUPS = 500


@dataclass(frozen=True)
class Plan:
    """The subject's own levels, against its partners at the recipe's grain."""

    session: Session
    name: str
    partners: tuple[str, ...]
    method: str
    n_axes: int | None = None

    @property
    def key(self) -> str:
        return self.session.key(("classing", self.name, self.method, self.n_axes), self.partners)

    def run(self, progress: Progress = unwatched) -> Classing:
        def compute() -> Classing:
            found = self._on(self._table(), progress)
            found.loss, found.suggested  # noqa: B018  (worked out now, on the job's thread)
            return found

        return self.session.kept(self.key, compute)

    def stability(self, clusters: Array, progress: Progress) -> Stability:
        table = self._table()
        return stability(self.run(), clusters, table.columns(table.names), self._on, progress)

    def _table(self) -> Table:
        return self.session.over([self.session.table.column(self.name), *map(self.session.granules, self.partners)])

    def _on(self, table: Table, progress: Progress = unwatched) -> Classing:
        return classing(
            table,
            self.name,
            self.partners,
            self.method,
            partners=len(self.partners),
            n_axes=self.n_axes,
            progress=progress,
        )


@dataclass(frozen=True, eq=False)
class Draft:
    """A cut of the tree, with the levels that were moved by hand and the names that were given.

    Both are tied to level codes, so they outlive a change of the tree: a level moves to the group that holds another,
    and a name goes to the group that holds a level.
    """

    found: Classing
    k: int
    clusters: Array
    names: dict[int, str]

    @classmethod
    def of(
        cls,
        found: Classing,
        k: int,
        moves: Sequence[tuple[int, int]],
        names: Mapping[int, str],
        start: Groups | None = None,
    ) -> "Draft":
        """With groups to `start` from, there are as many as those, whatever `k` is."""
        clusters, given = (found.tree.clusters(k), {}) if start is None else _matched(found, start)
        k, leaf_of = int(clusters.max()) + 1, {code: leaf for leaf, code in enumerate(found.codes.tolist())}
        for level, host in moves:
            if level in leaf_of and host in leaf_of:
                clusters[leaf_of[level]] = clusters[leaf_of[host]]
        given |= {int(clusters[leaf_of[code]]): name for code, name in names.items() if code in leaf_of}
        return cls(
            found, k, clusters, {cluster: name for cluster, name in given.items() if name and cluster in clusters}
        )

    def first_code(self, cluster: int) -> int:
        return int(self.found.codes[self.clusters == cluster][0])

    @cached_property
    def loss(self) -> float:
        if np.array_equal(self.clusters, self.found.tree.clusters(self.k)):
            return float(self.found.loss[self.k])
        counts = self.found.counts(self.found.partners[0])
        margins = xlogx(counts.sum(axis=1)).sum() + xlogx(counts.sum(axis=0)).sum() - xlogx(counts.sum())
        whole = float(xlogx(counts.data).sum() - margins) / counts.sum()
        return max(1 - float(information(pooled(counts, self.clusters))) / whole, 0) if whole > 1e-9 else 0.0

    def groups(self) -> Groups:
        subject, codes = self.found.subject, self.found.codes
        groups, cluster_of = (
            groups_of(subject, codes, self.clusters),
            dict(zip(self.found.levels, self.clusters.tolist(), strict=True)),
        )
        return replace(groups, names=tuple(self.names.get(cluster_of[group[0]]) for group in groups.groups))


def stored_groups(session: Session, found: Classing) -> Groups | None:
    """The column's groups in the recipe, if it has been grouped, and into few enough to list."""
    partition = session.entry(found.subject.name).partition
    is_grouped = session.is_edited(found.subject.name) and len(partition) < min(found.tree.n_leaves, MOST_GROUPS)
    return partition if is_grouped and isinstance(partition, Groups) else None


def _matched(found: Classing, groups: Groups) -> tuple[Array, dict[int, str]]:
    """Each leaf's group, numbered as the branch of the tree that it shares most leaves with; and their names."""
    from scipy.optimize import linear_sum_assignment

    granules, own = np.unique(granule_of_code(groups, found.subject)[found.codes], return_inverse=True)
    shared = np.zeros((len(granules),) * 2)
    np.add.at(shared, (own, found.tree.clusters(len(granules))), 1)
    _, branches = linear_sum_assignment(shared, maximize=True)
    named = {granule: name for granule, name in enumerate(groups.names) if name}
    pairs = zip(granules.tolist(), branches.tolist(), strict=True)
    return branches[own], {branch: named[granule] for granule, branch in pairs if granule in named}


def target_levels(session: Session, found: Classing, members: Sequence[Array]) -> Array | None:
    """The target's rate or mean over each set of leaves."""
    if (outcome := session.outcome_for(found.subject.name)).target is None:
        return None
    stats = session.tally(found.subject.name).stats[:, found.codes]
    return target_level(np.column_stack([stats[:, leaves].sum(axis=1) for leaves in members]), outcome)


def adopt(plan: Plan, draft: Draft) -> None:
    session = plan.session
    saw = session.target_name if session.target_name in plan.partners and plan.method != "frequency" else None
    entry = replace(
        session.entry(plan.name),
        partition=draft.groups(),
        origin=Origin(METHOD, {"by": plan.method, "groups": draft.k}, saw),
        scale={},
    )
    session.set_entries(f"the classing of {plan.name}", {plan.name: entry})
