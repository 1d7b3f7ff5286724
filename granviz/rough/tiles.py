"""The equivalence classes of a selection from the largest down, and what they settle of the target."""

from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.rough.classes import BOUNDARY
from granviz.rough.dependency import Dependency
from granviz.rough.selection import Selection
from granviz.study.memo import memoized

MOST_TILES = 300
MOST_DECISIONS = 30

Conditions = list[tuple[str, str]]  # each known column, and the granule of it


@dataclass(frozen=True)
class Tile:
    """One class, or all the smaller classes of one verdict. `rank` is that of its largest, by size."""

    rows: float
    verdict: int
    rank: int
    n_classes: int
    conditions: Conditions


@memoized
def tiles(selection: Selection) -> list[Tile]:
    """The largest first."""
    whole, order = selection.dependency, _by_size(selection)
    largest, rest = order[:MOST_TILES], order[MOST_TILES:]
    listed = [
        Tile(whole.sizes[index].item(), int(whole.verdicts[index]), rank, 1, conditions)
        for rank, (index, conditions) in enumerate(zip(largest, _conditions(whole, largest), strict=True))
    ]
    verdicts = whole.verdicts[rest] - BOUNDARY
    rows, counts = np.bincount(verdicts, whole.sizes[rest]), np.bincount(verdicts)
    for verdict in _heaviest(rows, MOST_TILES).tolist():
        rank = MOST_TILES + int(np.argmax(verdicts == verdict))
        listed.append(Tile(rows[verdict].item(), verdict + BOUNDARY, rank, int(counts[verdict]), []))
    return sorted(listed, key=lambda tile: -tile.rows)


@dataclass(frozen=True, eq=False)
class EquivalenceClass:
    size: float
    verdict: int
    conditions: Conditions
    members: Array  # the positions of its rows


def class_at(selection: Selection, rank: int) -> EquivalenceClass:
    """Rank 0 is the largest."""
    return _described(selection.dependency, _by_size(selection)[[rank]])[0]


def all_classes(selection: Selection) -> list[EquivalenceClass]:
    """In the order of their first rows. It is meant for short tables."""
    whole = selection.dependency
    return _described(whole, np.argsort(whole.examples(np.arange(whole.n_classes))))


@dataclass(frozen=True)
class Approximation:
    """Of one class of the target, in rows."""

    code: int
    label: str
    rows: float
    lower: float
    upper: float

    @property
    def boundary(self) -> float:
        return self.upper - self.lower

    @property
    def accuracy(self) -> float | None:
        return self.lower / self.upper if self.upper else None


@memoized
def approximations(selection: Selection) -> list[Approximation]:
    """Of the commonest classes of the target, in their own order."""
    decisions = selection.dependency.decisions
    lower, upper = selection.dependency.approximation_sizes()
    codes = np.sort(_heaviest(decisions.sizes, MOST_DECISIONS))
    return [
        Approximation(code, label, decisions.sizes[code].item(), lower[code].item(), upper[code].item())
        for code, label in zip(codes.tolist(), decisions.labels(codes), strict=True)
    ]


@memoized
def _by_size(selection: Selection) -> Array:
    return np.argsort(-selection.dependency.sizes, kind="stable")


def _heaviest(rows: Array, most: int) -> Array:
    return np.argsort(-rows, kind="stable")[: min(np.count_nonzero(rows), most)]


def _conditions(whole: Dependency, classes: Array) -> list[Conditions]:
    examples = whole.examples(classes)
    return [[(column.name, column.label(column.codes[row])) for column in whole.given] for row in examples]


def _described(whole: Dependency, classes: Array) -> list[EquivalenceClass]:
    described = zip(classes, whole.keys[classes], _conditions(whole, classes), strict=True)
    return [
        EquivalenceClass(
            whole.sizes[index].item(), int(whole.verdicts[index]), conditions, np.flatnonzero(whole.row_keys == key)
        )
        for index, key, conditions in described
    ]
