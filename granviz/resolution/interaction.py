"""What two columns tell together beyond the sum of what they tell apart. Tables are classes × first × second."""

import math
from functools import lru_cache
from itertools import combinations

import numpy as np

from granviz.arrays import Array, ratio, run_lengths
from granviz.measures.information import expected_counts

SCREEN_PARTS = (4, 8, 16, 64)
SCREEN_Z = 3.3
SCREEN_CORNER_Z = 3.9
CLEAR_Z = 2.5


def without_interaction(table: Array, rounds: int) -> Array:
    """The table in which the two columns' effects simply add, in log odds. With no target, independence."""
    if len(table) == 1:
        return expected_counts(table[0])[np.newaxis]
    # Iterative proportional fitting. The table is kept as its factors, so that each sum is one product of matrices.
    cells, by_first, by_second = table.sum(axis=0), table.sum(axis=2), table.sum(axis=1)
    shared, first, second = cells, np.ones(by_first.shape), np.ones(by_second.shape)
    for _ in range(rounds):
        second = by_second / np.maximum(first @ shared, 1e-300)
        first = by_first / np.maximum(second @ shared.T, 1e-300)
        shared = cells / np.maximum(first.T @ second, 1e-300)
    return shared * first[:, :, np.newaxis] * second[:, np.newaxis]


def interaction_nats(table: Array) -> float:
    """The log likelihood that the interaction gains, less two nats for each of its parameters."""
    gained = (table * np.log(np.maximum(ratio(table, without_interaction(table, 40)), 1e-300))).sum()
    return float(gained) - 2 * (len(table) - 1) * (table.shape[1] - 1) * (table.shape[2] - 1)


def may_interact(table: Array) -> bool:
    """A quick, lenient test on a fine table, which spares the full search for most pairs."""
    expected = without_interaction(table, 4)
    residuals = table - expected
    return any(_departs(residuals, expected, parts) for parts in SCREEN_PARTS) or _has_odd_corner(residuals, expected)


def _departs(residuals: Array, expected: Array, parts: int) -> bool:
    """A χ² test, with each column's cells pooled into at most so many parts."""
    first, second = (_pooling(size, parts) for size in expected.shape[1:])
    excess, mean = first.T @ residuals @ second, first.T @ expected @ second
    filled = mean.any(axis=0)
    n_cells, n_first, n_second = (int(np.count_nonzero(a)) for a in (filled, filled.any(axis=1), filled.any(axis=0)))
    freedom = max(len(expected) - 1, 1) * max(n_cells - n_first - n_second + 1, 0)
    chi_square = np.vdot(excess, excess / np.maximum(mean, 1e-300))
    return bool(chi_square > freedom + SCREEN_Z * math.sqrt(2 * max(freedom, 1)) + 3)


@lru_cache(512)
def _pooling(size: int, parts: int) -> Array:
    """Cell × part: 1 where the cell lies in the part."""
    starts = np.unique(np.arange(parts) * size // parts)
    return np.repeat(np.eye(len(starts)), run_lengths(starts, size), axis=0)


def _has_odd_corner(residuals: Array, expected: Array) -> bool:
    """The best split into four quadrants finds a pattern in a small corner, which χ² would drown."""
    variances = expected
    if len(expected) > 1:
        variances = expected * (1 - expected / np.maximum(expected.sum(axis=0), 1e-300))
    if len(expected) == 2:  # one class mirrors the other
        residuals, variances = residuals[:1], variances[:1]
    corner = variances.cumsum(axis=1).cumsum(axis=2)
    left, low, whole = corner[:, :, -1:], corner[:, -1:], corner[:, -1:, -1:]
    precision = sum(
        1 / np.maximum(part, 1e-9) for part in (corner, left - corner, low - corner, whole - left - low + corner)
    )
    scores = residuals.cumsum(axis=1).cumsum(axis=2) ** 2 * precision
    return bool(((scores > SCREEN_CORNER_Z**2) & (precision < 4)).any())


def reverses(table: Array) -> bool:
    """Whether a step of one column clearly raises the target in one bin of the other, and lowers it in another.

    The classes must have an order, as two always do.
    """
    rows, clear = table.sum(axis=0), CLEAR_Z + np.log(table[0].size / 4) / 3  # more cells give chance more tries
    shares = (np.cumsum(table, axis=0)[:-1] + 0.5) / (rows + 1)
    variances = shares * (1 - shares) / (rows + 1)
    for axis in (1, 2):
        for first, second in combinations(range(table.shape[axis]), 2):
            spread = np.sqrt(variances.take(first, axis) + variances.take(second, axis))
            z = (shares.take(first, axis) - shares.take(second, axis)) / spread
            if ((z.max(axis=1) > clear) & (z.min(axis=1) < -clear)).any():
                return True
    return False
