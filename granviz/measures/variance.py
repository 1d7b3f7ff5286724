"""Measures of a number, from each granule's rows, sum and sum of squares."""

import numpy as np

from granviz.arrays import Array, ratio

VANISHING = 1e-150


def squared_error(rows: Array, sums: Array, squares: Array) -> Array:
    """The sum of squared distances from the mean."""
    return np.maximum(squares - ratio(sums**2, rows), 0)


def deviation(rows: Array, sums: Array, squares: Array) -> Array:
    """The sample standard deviation; NaN with fewer than two rows, or where the squares were too small to keep."""
    squares = np.where((squares < VANISHING**2) & (sums != 0) & (abs(sums) < VANISHING), np.nan, squares)
    return np.sqrt(ratio(squared_error(rows, sums, squares), np.maximum(rows - 1, 0), np.nan))


def explained(rows: Array, sums: Array, squares: Array) -> Array:
    """R²: the share of the variance that lies between the granules."""
    total = squared_error(rows.sum(axis=-1), sums.sum(axis=-1), squares.sum(axis=-1))
    return np.clip(ratio(total - squared_error(rows, sums, squares).sum(axis=-1), total), 0, 1)


def held_out_error(train: tuple[Array, ...], test: tuple[Array, ...]) -> Array:
    """The squared error on the `test` rows of predicting each granule's training mean, or else the overall one."""
    overall = ratio(train[1].sum(axis=-1, keepdims=True), train[0].sum(axis=-1, keepdims=True))
    means = np.where(train[0] > 0, ratio(train[1], train[0]), overall)
    rows, sums, squares = test
    return (squares - 2 * means * sums + rows * means**2).sum(axis=-1)
