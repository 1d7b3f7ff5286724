"""Boullé's description lengths, in nats."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from granviz.arrays import Array

TABULATED = 1 << 16
WORTH_A_LOOK_UP = 256  # counts; for fewer, checking that they are whole costs more than it saves


def log_factorial(counts: ArrayLike) -> Array:
    counts = np.asarray(counts)
    if counts.size >= WORTH_A_LOOK_UP and counts.max() < TABULATED:
        whole = counts.astype(np.intp, copy=False)
        if whole is counts or (whole == counts).all():
            return _log_factorials().take(whole)
    return _log_gamma(counts + 1.0)


@cache
def _log_factorials() -> Array:
    return _log_gamma(np.arange(TABULATED) + 1.0)


def _log_gamma(numbers: Array) -> Array:
    from scipy.special import gammaln

    return gammaln(numbers)


def log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def cell_cost(counts: Array) -> Array:
    """To give each cell's class counts, and then which of its rows has which class."""
    n_classes = len(counts)
    return (
        log_factorial(counts.sum(axis=0) + n_classes - 1) - math.lgamma(n_classes) - log_factorial(counts).sum(axis=0)
    )


def interval_cost(n_rows: float, n_intervals: int) -> float:
    """To give the number of intervals, and where they meet among the ranked rows."""
    return math.log(max(n_rows, 1)) + log_choose(n_rows + n_intervals - 1, n_intervals - 1)


def grouping_cost(n_levels: int, n_groups: int) -> float:
    """To give the number of groups, and the group of each level.

    The count of groupings is taken as k^V / k!, which is tight unless there are nearly as many groups as levels.
    """
    return math.log(n_levels) + n_levels * math.log(n_groups) - math.lgamma(n_groups + 1)
