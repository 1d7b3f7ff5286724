"""The numbers of the Classing page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from granviz.arrays import Array, ratio
from granviz.measures.information import information
from granviz.nominal.classing import Classing, classing, groups_of, pooled
from granviz.nominal.stability import Stability, stability
from granviz.progress import Progress, unwatched
from granviz.recipe.entry import Origin
from granviz.recipe.groups import Groups
from granviz.service.session import Session
from granviz.table.table import Table

METHOD = "classing"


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
    def of(cls, found: Classing, k: int, moves: Sequence[tuple[int, int]], names: Mapping[int, str]) -> "Draft":
        clusters, leaf_of = found.tree.clusters(k), {code: leaf for leaf, code in enumerate(found.codes.tolist())}
        for level, host in moves:
            if level in leaf_of and host in leaf_of:
                clusters[leaf_of[level]] = clusters[leaf_of[host]]
        return cls(
            found, k, clusters, {int(clusters[leaf_of[code]]): name for code, name in names.items() if code in leaf_of}
        )

    @property
    def loss(self) -> float:
        counts = self.found.counts(self.found.partners[0])
        whole = information(counts.toarray())
        return max(1 - float(ratio(information(pooled(counts, self.clusters)), whole, 1)), 0) if whole > 1e-9 else 0.0

    def groups(self) -> Groups:
        subject, codes = self.found.subject, self.found.codes
        groups, cluster_of = (
            groups_of(subject, codes, self.clusters),
            dict(zip(self.found.levels, self.clusters.tolist(), strict=True)),
        )
        return replace(groups, names=tuple(self.names.get(cluster_of[group[0]]) for group in groups.groups))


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
