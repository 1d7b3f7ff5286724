"""What two columns tell together beyond the sum of what they tell apart. Tables are classes × first × second."""

from itertools import combinations

import numpy as np

from granviz.arrays import Array, ratio
from granviz.measures.information import expected_counts

SCREEN_PARTS = (4, 8, 16, 64)
SCREEN_Z = 3.3
SCREEN_CORNER_Z = 3.9
CLEAR_Z = 2.5


def without_interaction(table: Array, rounds: int) -> Array:
    """The table in which the two columns' effects simply add, in log odds. With no target, independence."""
    if len(table) == 1:
        return expected_counts(table[0])[np.newaxis]
    margins = [table.sum(axis=axis, keepdims=True) for axis in range(3)]
    fitted = np.ones_like(table) * margins[0]
    for _ in range(rounds):  # iterative proportional fitting
        for axis in (1, 2, 0):
            fitted *= margins[axis] / np.maximum(fitted.sum(axis=axis, keepdims=True), 1e-300)
    return fitted


def interaction_nats(table: Array) -> float:
    """The log likelihood that the interaction gains, less two nats for each of its parameters."""
    gained = (table * np.log(np.maximum(ratio(table, without_interaction(table, 40)), 1e-300))).sum()
    return float(gained) - 2 * (len(table) - 1) * (table.shape[1] - 1) * (table.shape[2] - 1)


def may_interact(table: Array) -> bool:
    """A quick, lenient test on a fine table, which spares the full search for most pairs."""
    expected = without_interaction(table, 4)
    residuals = table - expected
    variances = expected * (1 - ratio(expected, expected.sum(axis=0))) if len(table) > 1 else expected
    for parts in SCREEN_PARTS:
        starts = [np.unique(np.arange(parts) * size // parts) for size in table.shape[1:]]
        found, mean = (np.add.reduceat(np.add.reduceat(a, starts[0], 1), starts[1], 2) for a in (residuals, expected))
        filled = mean.sum(axis=0) > 0
        freedom = max(len(table) - 1, 1) * (filled.sum() - filled.any(axis=0).sum() - filled.any(axis=1).sum() + 1)
        if ratio(found**2, mean).sum() > max(freedom, 0) + SCREEN_Z * np.sqrt(2 * max(freedom, 1)) + 3:
            return True
    # The best split into four quadrants finds a pattern in a small corner, which χ² would drown.
    corner = variances.cumsum(axis=1).cumsum(axis=2)
    left, low, whole = corner[:, :, -1:], corner[:, -1:], corner[:, -1:, -1:]
    precision = sum(
        1 / np.maximum(part, 1e-9) for part in (corner, left - corner, low - corner, whole - left - low + corner)
    )
    scores = residuals.cumsum(axis=1).cumsum(axis=2) ** 2 * precision
    return bool((scores[precision < 4] > SCREEN_CORNER_Z**2).any())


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
