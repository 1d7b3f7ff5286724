"""Telling weights that count rows from weights that only say how much one row matters."""

from granviz.arrays import Array
from granviz.table.numbers import all_whole


def are_single_rows(weights: Array | None) -> bool:
    """Whether the weights are fractional, and the typical one rounds to no more than one row.

    At a survey's effective size, Σw² equals Σw. Such a row is one observation however heavy it is, so folds and
    shuffles must move it whole. Larger weights are counts, even when they are fractional.
    """
    if weights is None or weights.dtype.kind != "f":
        return False
    return bool((weights * weights).sum() < 1.5 * weights.sum()) and not all_whole(weights)
