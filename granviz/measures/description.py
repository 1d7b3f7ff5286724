"""Boullé's description lengths, in nats."""

import math

import numpy as np

from granviz.arrays import Array


def log_factorial(counts: Array) -> Array:
    from scipy.special import gammaln

    return gammaln(np.asarray(counts) + 1.0)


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
