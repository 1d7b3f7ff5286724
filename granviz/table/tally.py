"""One column counted against the target: all that a binning method or a score needs to know."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from granviz.arrays import Array, prefix_sums, sum_by
from granviz.lazy import cached_property
from granviz.table.column import Column
from granviz.table.counting import count_codes, count_pairs, pack, pack_columns
from granviz.table.outcome import Outcome
from granviz.table.reading import Reading
from granviz.table.single_rows import are_single_rows


@dataclass(frozen=True, eq=False)
class Pairs:
    """The distinct (position, target code) pairs in sorted order, and the rows of each."""

    positions: Array
    codes: Array
    rows: Array
    single: bool = False  # under survey weights: a pair for each row, in the table's order


@dataclass(frozen=True, eq=False)
class Tally:
    """Statistics by position: first each ordinary value in order, then the special values, then Missing.

    For a column of levels, `values` holds their codes. A position of a coarsened tally covers the values from
    `values[i]` to `highs[i]`. *Bound* `i` is the gap before position `i`.
    """

    reading: Reading
    values: Array
    highs: Array
    stats: Array
    outcome: Outcome
    pairs: Pairs | None = None  # kept for a numeric target or survey weights, whose sums cannot be split into folds

    def __len__(self) -> int:
        return len(self.values)

    @property
    def nbytes(self) -> int:
        return 2 * self.stats.nbytes + (0 if self.pairs is None else 3 * self.pairs.rows.nbytes)

    @property
    def rows(self) -> Array:
        """Rows at each ordinary position."""
        return self.stats[0, : len(self)]

    @property
    def aside(self) -> Array:
        """The statistics of the special values and of Missing."""
        return self.stats[:, len(self) :]

    @cached_property
    def cumulative(self) -> Array:
        """The statistics below each bound."""
        return prefix_sums(self.stats[:, : len(self)])

    @property
    def totals(self) -> Array:
        return self.cumulative[:, -1] + self.aside.sum(axis=1)

    def bounds(self, points: Sequence[float] | Array) -> Array:
        """The bound at which each cut falls."""
        return np.searchsorted(self.values, points)

    def edges(self, bounds: Sequence[int] | Array) -> Array:
        """The inner `bounds`, with the two ends."""
        return np.concatenate([[0], bounds, [len(self)]]).astype(int, copy=False)

    def between(self, bounds: Sequence[int] | Array) -> Array:
        """The statistics of the bins that these bounds make."""
        return np.diff(self.cumulative[:, self.edges(bounds)])

    def regrouped(self, positions: Array, values: Array, highs: Array, n_aside: int | None = None) -> "Tally":
        """A tally in which the old position `i` has become `positions[i]`, or is left out if that is past the end."""
        width = len(values) + (self.aside.shape[1] if n_aside is None else n_aside)
        stats = sum_by(positions, self.stats, width + 1)[:, :width]
        return Tally(self.reading, values, highs, stats, self.outcome, self._moved_pairs(positions, width))

    def select(self, kept: Array, *, renumber: bool = False) -> "Tally":
        """Only these ordinary positions, in this order. `renumber` gives them the values 0, 1, 2 and so on."""
        order = np.r_[kept, len(self) : self.stats.shape[1]]
        positions = np.full(self.stats.shape[1], len(order))
        positions[order] = np.arange(len(order))
        values, highs = (np.arange(len(kept), dtype=float),) * 2 if renumber else (self.values[kept], self.highs[kept])
        pairs = self._moved_pairs(positions, len(order))
        return Tally(self.reading, values, highs, self.stats[:, order], self.outcome, pairs)

    def occupied(self, *, labelled: bool = False) -> "Tally":
        """Without the positions that hold no rows, or no rows with a target."""
        rows = self.outcome.labelled(self.stats[:, : len(self)]) if labelled else self.rows
        return self if rows.all() else self.select(np.flatnonzero(rows))

    def setting_aside(self, special: Sequence[float]) -> "Tally":
        """With these values taken out of the ordinary ones, and placed before Missing."""
        if not special:
            return self
        ordinary = ~np.isin(self.values, special)
        positions = np.append(np.cumsum(ordinary) - 1, ordinary.sum() + len(special))
        for slot, value in enumerate(special):
            positions[:-1][self.values == value] = ordinary.sum() + slot
        return self.regrouped(positions, self.values[ordinary], self.highs[ordinary], len(special) + 1)

    def coarsened(self, bounds: Array) -> "Tally":
        """With the positions between these ascending inner bounds joined."""
        edges = self.edges(bounds)
        pairs = None
        if self.pairs is not None:
            sizes = np.r_[np.diff(edges), np.ones(self.aside.shape[1], int)]
            pairs = self._moved_pairs(np.repeat(np.arange(len(sizes)), sizes), len(sizes))
        stats = np.hstack([self.between(bounds), self.aside])
        return Tally(self.reading, self.values[edges[:-1]], self.highs[edges[1:] - 1], stats, self.outcome, pairs)

    def finite(self) -> "Tally":
        """With infinite values counted as the nearest finite one, since no cut or axis can reach them."""
        if self._is_finite:
            return self
        kept = np.flatnonzero(np.isfinite(self.values))
        values = self.values[kept] if kept.size else np.zeros(1)
        return replace(self.coarsened(kept[1:]), values=values, highs=values)

    def without_infinite(self) -> "Tally":
        return self if self._is_finite else self.select(np.flatnonzero(np.isfinite(self.values)))

    @property
    def _is_finite(self) -> bool:
        return not len(self) or (math.isfinite(self.values[0]) and math.isfinite(self.values[-1]))

    def with_pairs(self, pairs: Pairs) -> "Tally":
        """The same positions, holding other rows."""
        return replace(self, stats=_pair_stats(pairs, self.outcome, self.stats.shape[1]), pairs=pairs)

    def _moved_pairs(self, positions: Array, width: int) -> Pairs | None:
        if self.pairs is None:
            return None
        moved = positions[self.pairs.positions]
        kept = slice(None) if positions.max() < width else moved < width
        return Pairs(moved[kept], self.pairs.codes[kept], self.pairs.rows[kept], self.pairs.single)


def tally(column: Column, outcome: Outcome, weights: Array | None) -> Tally:
    width = len(column.values) + 1
    values = column.values if column.reading.is_numeric else np.arange(width - 1, dtype=float)
    pairs = None
    if outcome.column is None:
        stats = count_codes(column.codes, width, weights)[np.newaxis]
    elif weights is not None and are_single_rows(weights):
        pairs = Pairs(column.codes, outcome.column.codes, weights, single=True)
        stats = _pair_stats(pairs, outcome, width)
    elif outcome.is_number:
        pairs = Pairs(*count_pairs((column.codes, width), (outcome.column.codes, len(outcome.class_of_code)), weights))
        stats = _pair_stats(pairs, outcome, width)
    else:
        parts = [outcome.class_of_rows(), (column.codes, width)]
        stats = count_codes(*pack(parts, len(column.codes)), weights).reshape(-1, width)
        for counts in stats[1:]:
            stats[0] += counts
    return Tally(column.reading, values, values, stats, outcome, pairs)


def _pair_stats(pairs: Pairs, outcome: Outcome, width: int) -> Array:
    assert outcome.column is not None
    # Filled in place: with a position for each of millions of rows, a copy costs as much as the counting.
    stats, amounts = np.zeros((len(outcome.labels) + (3 if outcome.is_number else 1), width)), pairs.rows.astype(float)
    keys = np.multiply(outcome.class_of_code.take(pairs.codes), width, dtype=np.intp)
    keys += pairs.positions
    np.add.at(stats.ravel(), keys, amounts)
    for counts in outcome.classes(stats):
        stats[0] += counts
    if not outcome.is_number:
        return stats
    deviations = np.append(outcome.column.values - outcome.centre, 0).take(pairs.codes)
    for sums in stats[-2:]:
        amounts *= deviations
        np.add.at(sums, pairs.positions, amounts)
    return stats


def cross_stats(columns: Sequence[Column], outcome: Outcome, weights: Array | None) -> Array:
    """The statistics of each combination of the columns' codes, with one axis a column after the first."""
    keys, n_keys = pack_columns(columns, len(columns[0].codes))
    joined = Column("", Reading("number"), np.zeros(n_keys), keys, has_missing=False)
    return tally(joined, outcome, weights).stats[:, :-1].reshape(-1, *(column.width for column in columns))
