"""One column counted against the target: all that a binning method or a score needs to know."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from granviz.arrays import Array, prefix_sums, sum_by
from granviz.lazy import cached_property
from granviz.table.column import Column
from granviz.table.counting import count_codes, count_keys, pack, pack_columns
from granviz.table.outcome import Outcome
from granviz.table.reading import Reading


@dataclass(frozen=True, eq=False)
class Pairs:
    """The distinct (position, target code) pairs in sorted order, and the rows of each."""

    positions: Array
    codes: Array
    rows: Array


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
    pairs: Pairs | None = None  # kept for a numeric target, whose sums cannot be split into folds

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

    def between(self, bounds: Sequence[int] | Array) -> Array:
        """The statistics of the bins that these bounds make."""
        return np.diff(self.cumulative[:, np.r_[0, bounds, len(self)].astype(int)])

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
        edges = np.r_[0, bounds, len(self)].astype(int)
        pairs = None
        if self.pairs is not None:
            sizes = np.r_[np.diff(edges), np.ones(self.aside.shape[1], int)]
            pairs = self._moved_pairs(np.repeat(np.arange(len(sizes)), sizes), len(sizes))
        stats = np.hstack([self.between(bounds), self.aside])
        return Tally(self.reading, self.values[edges[:-1]], self.highs[edges[1:] - 1], stats, self.outcome, pairs)

    def finite(self) -> "Tally":
        """With infinite values counted as the nearest finite one, since no cut or axis can reach them."""
        if not len(self) or np.isfinite(self.values[[0, -1]]).all():
            return self
        kept = np.flatnonzero(np.isfinite(self.values))
        values = self.values[kept] if kept.size else np.zeros(1)
        return replace(self.coarsened(kept[1:]), values=values, highs=values)

    def with_pairs(self, pairs: Pairs) -> "Tally":
        """The same positions, holding other rows of a numeric target."""
        return replace(self, stats=_pair_stats(pairs, self.outcome, self.stats.shape[1]), pairs=pairs)

    def _moved_pairs(self, positions: Array, width: int) -> Pairs | None:
        if self.pairs is None:
            return None
        moved = positions[self.pairs.positions]
        kept = moved < width
        return Pairs(moved[kept], self.pairs.codes[kept], self.pairs.rows[kept])


def tally(column: Column, outcome: Outcome, weights: Array | None) -> Tally:
    width = len(column.values) + 1
    values = column.values if column.reading.is_numeric else np.arange(width - 1, dtype=float)
    pairs = None
    if outcome.column is None:
        stats = count_codes(column.codes, width, weights)[np.newaxis]
    elif outcome.is_number:
        n_codes = len(outcome.class_of_code)
        parts = [(column.codes, width), (outcome.column.codes, n_codes)]
        keys, rows = count_keys(*pack(parts, len(column.codes)), weights)
        pairs = Pairs(*np.divmod(keys.astype(np.int64), n_codes), rows)
        stats = _pair_stats(pairs, outcome, width)
    else:
        parts = [(outcome.class_of_code.take(outcome.column.codes), len(outcome.labels) + 1), (column.codes, width)]
        stats = count_codes(*pack(parts, len(column.codes)), weights).reshape(-1, width)
        for counts in stats[1:]:
            stats[0] += counts
    return Tally(column.reading, values, values, stats, outcome, pairs)


def _pair_stats(pairs: Pairs, outcome: Outcome, width: int) -> Array:
    assert outcome.column is not None
    keys = outcome.class_of_code[pairs.codes].astype(np.int64) * width + pairs.positions
    counts = np.bincount(keys, pairs.rows, (len(outcome.labels) + 1) * width).reshape(-1, width)
    counts[0] = counts.sum(axis=0)
    deviations = np.append(outcome.column.values - outcome.centre, 0)[pairs.codes]
    sums = [np.bincount(pairs.positions, pairs.rows * deviations**power, width) for power in (1, 2)]
    return np.vstack([counts, sums])


def cross_stats(columns: Sequence[Column], outcome: Outcome, weights: Array | None) -> Array:
    """The statistics of each combination of the columns' codes, with one axis a column after the first."""
    keys, n_keys = pack_columns(columns, len(columns[0].codes))
    joined = Column("", Reading("number"), np.zeros(n_keys), keys, has_missing=False)
    return tally(joined, outcome, weights).stats[:, :-1].reshape(-1, *(column.width for column in columns))
