"""Ranking a column of numbers: the step that a million-row job spends most of its time in."""

import numpy as np
import pandas as pd

from granviz.arrays import Array, code_type, run_starts, spans

SAMPLE = 2048
NARROW_RANGE = 1 << 16


def encode_numbers(numbers: Array) -> tuple[Array, Array]:
    """The sorted distinct values, and each row's index among them. NaN gets the index after the last."""
    if numbers.dtype.kind == "i" and len(numbers):
        low, high = int(numbers.min()), int(numbers.max())
        if high - low < NARROW_RANGE and max(high, -low) < 2**53:
            return _by_offset(numbers, low, high)
    numbers = numbers.astype(np.float64, copy=False)
    sample = numbers[:: max(len(numbers) // SAMPLE, 1)]
    if len(numbers) > 4 * SAMPLE and len(np.unique(sample)) < 0.9 * len(sample) - np.isnan(sample).sum():
        return _by_hashing(numbers)
    return _by_sorting(numbers)


def _by_offset(integers: Array, low: int, high: int) -> tuple[Array, Array]:
    offsets = np.subtract(integers, low, out=np.empty(len(integers), code_type(high - low + 1)), casting="unsafe")
    present = np.ones(high - low + 1, dtype=bool) if high - low < 2 else np.bincount(offsets) > 0
    values = (np.flatnonzero(present) + low).astype(np.float64)
    return values, offsets if present.all() else (np.cumsum(present) - 1).astype(code_type(len(values))).take(offsets)


def _by_hashing(numbers: Array) -> tuple[Array, Array]:
    """Quicker than sorting when values repeat."""
    first_seen, distinct = pd.factorize(numbers)
    values, ranks = _by_sorting(np.append(distinct, np.nan))
    return values, ranks.take(first_seen)


def _by_sorting(numbers: Array) -> tuple[Array, Array]:
    order, ascending = _sort(numbers)
    present = int(np.searchsorted(ascending, np.nan))
    starts = run_starts(ascending[:present])
    values = ascending[:present] if starts.all() else ascending[:present][starts]
    starts[:1] = False
    codes = np.empty(len(numbers), code_type(len(values)))
    ranks = np.arange(present, dtype=codes.dtype) if len(values) == present else np.cumsum(starts, dtype=codes.dtype)
    codes[order[:present]] = ranks
    codes[order[present:]] = len(values)
    return values, codes


def _sort(numbers: Array) -> tuple[Array, Array]:
    """An argsort and its result, NaN last.

    NumPy sorts values three times as fast as it sorts indices, so each row's index rides in the lowest bits of its
    value. Only values that agree in all the other bits can come out in the wrong order, and those are sorted again.
    """
    index_bits = (1 << len(numbers).bit_length()) - 1
    keys = np.clip(numbers, -1e308, 1e308)  # infinity and NaN have no low bits to spare
    keys[np.isnan(keys)] = 1.5e308
    bits, order = keys.view(np.int64), np.arange(len(numbers))
    bits &= ~index_bits
    bits |= order
    keys.sort()
    np.bitwise_and(bits, index_bits, out=order)
    ascending = numbers.take(order)
    muddled = np.unique(bits[np.flatnonzero(ascending[1:] < ascending[:-1])] & ~index_bits)
    ends = np.sort(np.column_stack([muddled, muddled | index_bits]).view(np.float64), axis=1)
    first, last = np.searchsorted(keys, ends[:, 0]), np.searchsorted(keys, ends[:, 1], side="right")
    rows = np.sort(spans(first, last - first))
    rows = rows[run_starts(rows)]  # the runs of 0 and of -0 meet
    mended = rows[np.argsort(ascending[rows])]
    order[rows], ascending[rows] = order[mended], ascending[mended]
    return order, ascending
