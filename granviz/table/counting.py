"""Counting rows by the codes of one or more columns."""

from collections.abc import Sequence
from math import prod

import numpy as np

from granviz.arrays import Array, code_type, run_starts
from granviz.table.column import Column

CHUNK = 1 << 16  # rows that stay in the processor's cache
SMALL_KEY_SPACE = 1 << 15


def count_codes(codes: Array, n_codes: int, weights: Array | None) -> Array:
    """Rows by code."""
    if weights is not None:
        return np.bincount(codes, weights, n_codes).astype(weights.dtype)
    if n_codes > SMALL_KEY_SPACE or len(codes) <= CHUNK:
        return np.bincount(codes, minlength=n_codes)
    # bincount widens its input to 64 bits first, which is slow unless that copy stays in the cache.
    counts = np.zeros(n_codes, dtype=np.int64)
    for start in range(0, len(codes), CHUNK):
        counts += np.bincount(codes[start : start + CHUNK], minlength=n_codes)
    return counts


def count_keys(keys: Array, n_keys: int, weights: Array | None) -> tuple[Array, Array]:
    """The keys that occur, ascending, and the rows of each. A key with no weight does not occur."""
    if n_keys <= max(len(keys) // 2, 1024):
        counts = count_codes(keys, n_keys, weights)
        found = np.flatnonzero(counts)
        return found, counts[found]
    if weights is None:
        ascending = np.sort(keys)
        starts = np.flatnonzero(run_starts(ascending))
        return ascending[starts], np.diff(starts, append=len(keys))
    found, inverse = np.unique(keys, return_inverse=True)
    counts = count_codes(inverse, len(found), weights)
    return found[counts > 0], counts[counts > 0]


def pack(parts: Sequence[tuple[Array, int]], n_rows: int) -> tuple[Array, int]:
    """One key a row from (codes, width) pairs, ordered as the tuples of codes are, and the size of the key space."""
    # Narrow columns are joined in bytes first: a pass over bytes costs an eighth of a pass over 64-bit keys.
    narrow: list[tuple[Array, int]] = []
    for part in parts:
        joins = narrow and narrow[-1][1] * part[1] < 256
        narrow.append(_join([narrow.pop(), part]) if joins else part)
    batch = narrow[:1] or [(np.zeros(n_rows, np.uint8), 1)]
    for part in narrow[1:]:
        if prod(width for _, width in batch) * part[1] >= 2**63:
            found, ranks = np.unique(_join(batch)[0], return_inverse=True)
            batch = [(ranks, len(found))]
        batch.append(part)
    return _join(batch)


def pack_columns(columns: Sequence[Column], n_rows: int) -> tuple[Array, int]:
    return pack([(column.codes, column.width) for column in columns], n_rows)


def crosstab(columns: Sequence[Column], weights: Array | None) -> Array:
    """The table of counts with one axis a column."""
    keys, n_keys = pack_columns(columns, len(columns[0].codes))
    return count_codes(keys, n_keys, weights).reshape([column.width for column in columns])


def _join(parts: Sequence[tuple[Array, int]]) -> tuple[Array, int]:
    if len(parts) == 1:
        return parts[0]
    n_keys = prod(width for _, width in parts)
    keys = parts[0][0].astype(code_type(n_keys) if n_keys < 2**32 else np.int64)
    for codes, width in parts[1:]:
        keys *= width
        np.add(keys, codes, out=keys, casting="unsafe")
    return keys, n_keys
