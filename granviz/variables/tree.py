"""The Watanabe-Kraskov tree: again and again, join the two variables that share most into one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from granviz.arrays import Array, code_type, ratio
from granviz.errors import GranvizError, unknown
from granviz.measures.chance import are_whole, code_sum, expected_information
from granviz.measures.information import xlogx
from granviz.progress import Progress, unwatched
from granviz.table.column import Column
from granviz.table.counting import count_codes, count_keys, pack
from granviz.table.table import Data, Table, as_table

CRITERIA = {
    "corrected": "information above chance",
    "raw": "information",
    "normalised": "information over joint entropy",
    "correlation": "linear correlation",
}


@dataclass(frozen=True)
class Merge:
    """Information and entropy are in bits. `chance` is None under fractional weights."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    information: float
    chance: float | None  # the mean of the information with one side shuffled
    entropy: float  # of the joined variable
    score: float  # by the tree's criterion
    alone: float  # the share of rows that are the only one with their value of the joined variable


@dataclass(frozen=True, eq=False)
class VariableTree:
    """Whatever the order of the joins, their information sums to the total correlation."""

    columns: tuple[str, ...]
    merges: list[Merge]
    total_correlation: float
    shared: Array  # the information between each two columns

    def groups(self, k: int) -> list[tuple[str, ...]]:
        groups: list[tuple[str, ...]] = [(name,) for name in self.columns]
        for merge in self.merges[: len(groups) - k]:
            groups = [*(group for group in groups if group not in (merge.left, merge.right)), merge.left + merge.right]
        return groups

    def prototype(self, group: Sequence[str]) -> str:
        """The member that shares most with the others."""
        at = [self.columns.index(name) for name in group]
        return group[int(self.shared[np.ix_(at, at)].sum(axis=1).round(12).argmax())]


@dataclass(frozen=True, eq=False)
class _Variable:
    names: tuple[str, ...]
    codes: Array
    sizes: Array
    entropy: float


def variable_tree(
    data: Data, columns: Sequence[str], criterion: str = "corrected", *, progress: Progress = unwatched
) -> VariableTree:
    """Each distinct value is a granule, and so is missing.

    Raw information favours columns with many values, so by default its mean under shuffling is taken off. The others
    are "raw", "normalised", and "correlation": average linkage on |r|, with levels counted by their rank.
    """
    if criterion not in CRITERIA:
        raise unknown("criterion", criterion, CRITERIA)
    table = as_table(data)
    encoded = table.columns(columns)
    if not encoded or not table.total:
        raise GranvizError("A tree of variables needs at least one column and one row.")
    names, joiner = tuple(column.name for column in encoded), _Joiner(table, encoded, criterion)
    live = [joiner.variable((column.name,), column.codes, column.width) for column in encoded]
    separate, shared = sum(variable.entropy for variable in live), np.zeros((len(names), len(names)))
    offers: dict[tuple[_Variable, _Variable], tuple[float, float]] = {}
    n_offers = max((len(names) - 1) ** 2, 1)
    for (i, first), (j, second) in combinations(enumerate(live), 2):
        progress(len(offers) / n_offers)
        offers[first, second] = joiner.offer(first, second)
        shared[i, j] = shared[j, i] = offers[first, second][1]
    merges, made = [], len(offers)
    while offers:
        first, second = max(offers, key=lambda pair: round(offers[pair][0], 12))
        score, bits = offers[first, second]
        joined = joiner.variable(first.names + second.names, *joiner.keys(first, second))
        alone = np.count_nonzero(joined.sizes == 1) / table.total
        merges.append(
            Merge(first.names, second.names, bits, joiner.chance(first, second), joined.entropy, score, alone)
        )
        offers = {pair: offer for pair, offer in offers.items() if first not in pair and second not in pair}
        live = [variable for variable in live if variable not in (first, second)]
        for other in live:
            progress((made := made + 1) / n_offers)
            offers[other, joined] = joiner.offer(other, joined)
        live.append(joined)
    return VariableTree(names, merges, max(separate - live[0].entropy, 0), shared)


class _Joiner:
    def __init__(self, table: Table, columns: list[Column], criterion: str) -> None:
        self._weights, self._total, self._criterion = table.weights, table.total, criterion
        self._whole = table.weights is None or are_whole(table.weights)
        self._index = {column.name: index for index, column in enumerate(columns)}
        self._correlations = _correlations(columns, table.weights) if criterion == "correlation" else np.zeros(0)

    def variable(self, names: tuple[str, ...], keys: Array, n_keys: int) -> _Variable:
        if n_keys > 256:
            found, keys = np.unique(keys, return_inverse=True)
            keys, n_keys = keys.astype(code_type(len(found))), len(found)
        sizes = count_codes(keys, n_keys, self._weights)
        return _Variable(names, keys, sizes, self._entropy(sizes))

    def keys(self, first: _Variable, second: _Variable) -> tuple[Array, int]:
        return pack([(first.codes, len(first.sizes)), (second.codes, len(second.sizes))], len(first.codes))

    def chance(self, first: _Variable, second: _Variable) -> float | None:
        return expected_information(first.sizes, second.sizes) if self._whole else None

    def offer(self, first: _Variable, second: _Variable) -> tuple[float, float]:
        """The score of joining them, and the information that they share."""
        joint = self._entropy(count_keys(*self.keys(first, second), self._weights)[1])
        bits = max(first.entropy + second.entropy - joint, 0)
        if self._criterion == "correlation":
            return float(
                self._correlations[
                    np.ix_(*([self._index[name] for name in side.names] for side in (first, second)))
                ].mean()
            ), bits
        if self._criterion == "normalised":
            return float(ratio(bits, joint)), bits
        return bits - ((self.chance(first, second) or 0) if self._criterion == "corrected" else 0), bits

    def _entropy(self, sizes: Array) -> float:
        return max((float(xlogx(self._total)) - code_sum(sizes)) / self._total, 0)


def _correlations(columns: list[Column], weights: Array | None) -> Array:
    """|r| of each two columns. A missing value counts as the column's mean."""
    shares = np.ones(len(columns[0].codes)) if weights is None else weights.astype(float)
    scores = np.empty((len(columns), len(shares)), np.float32)
    for line, column in zip(scores, columns, strict=True):
        ranks = np.where(
            np.arange(len(column.values) + 1) < column.n_ordinary, np.arange(len(column.values) + 1), np.nan
        )
        values = (column.padded() if column.reading.is_numeric else ranks)[column.codes]
        known = np.isfinite(values)
        centred = np.where(known, values - ratio(np.where(known, values, 0) @ shares, known @ shares), 0) * np.sqrt(
            shares
        )
        line[:] = ratio(centred, np.linalg.norm(centred))
    return np.abs(scores @ scores.T).astype(float).round(6)
