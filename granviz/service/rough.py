"""The numbers of the Dependency page."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from granviz.arrays import Array
from granviz.lazy import cached_property
from granviz.progress import Progress, part_of
from granviz.rough.classes import BOUNDARY
from granviz.rough.dependency import Dependency, dependency
from granviz.rough.reducts import Reducts, reducts
from granviz.rough.significance import HeldOut, Permutation
from granviz.rough.subsets import Subset, best_subsets
from granviz.service.session import Session

REDUCT_SECONDS, SUBSET_SECONDS = 10, 3
MOST_TILES = 300

Conditions = list[tuple[str, str]]  # each known column, and the granule of it


@dataclass(frozen=True)
class Headline:
    """γ, and what always stands beside it."""

    gamma: float
    chance: float
    settled_rows: float
    n_rows: float
    n_classes: int
    alone: float
    largest: float
    median: float
    n_decisions: int


@dataclass(frozen=True)
class Checks:
    permutation: Permutation | None
    corrected_information: float
    target_entropy: float
    held_out: HeldOut


@dataclass(frozen=True)
class Tile:
    """One class, or all the smaller classes of one verdict. `rank` is that of its largest, by size."""

    rows: float
    verdict: int
    rank: int
    n_classes: int
    conditions: Conditions


@dataclass(frozen=True)
class Selection:
    session: Session
    known: tuple[str, ...]
    targets: tuple[str, ...]
    beta: float = 0

    def key(self, *what: Any) -> str:
        return self.session.key(
            (*what, tuple(sorted(self.known)), self.targets, self.beta), [*sorted(self.known), *self.targets]
        )

    def flipped(self, name: str, *, target: bool = False) -> "Selection":
        old = self.targets if target else self.known
        new = tuple(other for other in old if other != name) if name in old else (*old, name)
        return replace(self, targets=new) if target else replace(self, known=new)

    def compute(self) -> Dependency:
        given = [name for name in self.session.table.names if name in self.known]  # one order, so one set of keys
        return dependency(self.session.grain([*given, *self.targets]), given, self.targets, self.beta)

    @cached_property
    def found(self) -> Dependency:
        return self.session.kept(self.key("dependency"), self.compute)

    @cached_property
    def headline(self) -> Headline:
        def compute() -> Headline:
            found = self.found
            sizes, times = found.size_counts
            median = float(sizes[np.searchsorted(np.cumsum(times), times.sum() / 2)])
            decisions = int(np.count_nonzero(found.decisions.sizes))
            return Headline(
                found.gamma,
                found.chance,
                found.settled_rows,
                found.n_rows,
                found.n_classes,
                found.alone,
                float(sizes[-1]),
                median,
                decisions,
            )

        return self.session.cached((self.key("headline"),), [], compute)

    def gamma(self) -> float:
        """Alone, with no classes kept."""
        return self.session.cached((self.key("gamma"),), [], lambda: self.compute().gamma)

    def what_if(self, *, target: bool, progress: Progress) -> dict[str, float]:
        """How γ would change if each switch were flipped."""
        names, changes = self.session.table.names, {}
        for done, name in enumerate(names):
            progress(done / len(names))
            if (other := self.flipped(name, target=target)).targets:
                changes[name] = other.gamma() - self.headline.gamma
        return changes

    def checks(self, progress: Progress) -> Checks:
        found = self.found
        test, held_out = found.permutation(part_of(progress, 0, 2)), found.held_out(part_of(progress, 1, 2))
        return Checks(test, found.corrected_information, found.target_entropy, held_out)

    def fitted_to_target(self) -> list[str]:
        session = self.session
        return [
            name for name in self.known if session.is_edited(name) and session.entry(name).origin.target in self.targets
        ]

    def by_size(self) -> Array:
        """The classes, the largest first."""
        return self.session.kept(self.key("by size"), lambda: np.argsort(-self.found.sizes, kind="stable"))

    def conditions(self, classes: Array) -> list[Conditions]:
        return [
            [(column.name, column.label(column.codes[row])) for column in self.found.given]
            for row in self.found.examples(classes)
        ]

    def tiles(self) -> list[Tile]:
        found, order = self.found, self.by_size()
        own, rest = order[:MOST_TILES], order[MOST_TILES:]
        described = zip(own, self.conditions(own), strict=True)
        tiles = [
            Tile(found.sizes[index].item(), int(found.verdicts[index]), rank, 1, conditions)
            for rank, (index, conditions) in enumerate(described)
        ]
        verdicts = found.verdicts[rest] - BOUNDARY
        rows, counts = np.bincount(verdicts, found.sizes[rest]), np.bincount(verdicts)
        for verdict in np.argsort(-rows, kind="stable")[: min(np.count_nonzero(rows), MOST_TILES)].tolist():
            tiles.append(
                Tile(
                    rows[verdict].item(),
                    verdict + BOUNDARY,
                    MOST_TILES + int(np.argmax(verdicts == verdict)),
                    int(counts[verdict]),
                    [],
                )
            )
        return tiles

    def rows_of(self, index: int) -> Array:
        return np.flatnonzero(self.found.row_keys == self.found.cells.keys[self.found.cells.starts[index]])


def search_columns(whole: Selection, progress: Progress) -> tuple[Reducts, list[Subset]]:
    """The reducts of the known columns, and their best subset of each size."""
    share = REDUCT_SECONDS / (REDUCT_SECONDS + SUBSET_SECONDS)
    grain = whole.session.grain([*whole.known, *whole.targets], progress=lambda _: progress(0))
    found = reducts(
        grain, whole.known, whole.targets, seconds=REDUCT_SECONDS, progress=lambda done: progress(share * done)
    )
    return found, best_subsets(whole.compute(), SUBSET_SECONDS, lambda done: progress(share + (1 - share) * done))
