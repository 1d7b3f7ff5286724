"""Array aliases, and the few array idioms that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Counts are integers until a weight is fractional, so most arrays have no fixed element type.
Array = NDArray[Any]

SEED = 20_270_102  # of every fold, shuffle and sample


def ratio(numerator: ArrayLike, denominator: ArrayLike, otherwise: float = 0.0) -> Array:
    """Elementwise division that gives `otherwise` where the denominator is zero."""
    top, bottom = np.broadcast_arrays(numerator, denominator)
    return np.divide(top, bottom, out=np.full(top.shape, otherwise, float), where=bottom != 0)


def prefix_sums(amounts: Array) -> Array:
    """Running totals along the last axis, from zero: the span [i, j) sums to `result[j] - result[i]`."""
    totals = np.zeros((*amounts.shape[:-1], amounts.shape[-1] + 1), dtype=amounts.dtype)
    np.cumsum(amounts, axis=-1, out=totals[..., 1:])
    return totals


def run_starts(ascending: Array) -> Array:
    """True at the first of each run of equal values."""
    starts = np.ones(len(ascending), dtype=bool)
    np.not_equal(ascending[1:], ascending[:-1], out=starts[1:])
    return starts


def sum_by(groups: Array, amounts: Array, n_groups: int) -> Array:
    """Add up the last axis of `amounts` by group."""
    lines = amounts.reshape(int(np.prod(amounts.shape[:-1])), amounts.shape[-1])
    sums = np.array([np.bincount(groups, line, n_groups) for line in lines], dtype=amounts.dtype)
    return sums.reshape(*amounts.shape[:-1], n_groups)


def spans(starts: Array, lengths: Array) -> Array:
    """The ranges `start, …, start + length - 1`, one after the other."""
    offsets = np.cumsum(lengths) - lengths
    return np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())


def code_type(n_codes: int) -> np.dtype:
    """The smallest unsigned type that holds the codes 0 to `n_codes`."""
    return np.min_scalar_type(n_codes)
