"""Bins of equal frequency, as nearly as ties allow."""

from itertools import pairwise

import numpy as np

from granviz.arrays import Array
from granviz.binning.grids import nearest_bounds
from granviz.binning.problem import Problem, Solution


def equal_frequency(problem: Problem) -> Solution:
    tally, bins = problem.tally, problem.most_bins
    if bins == len(tally):
        return Solution(range(1, len(tally)))
    below = tally.cumulative[0]
    edges = np.array(sorted(_fixed_edges(problem)))
    rows, room = np.diff(below[edges]), np.diff(edges)
    shares = np.ones(len(rows), dtype=int)
    for _ in range(bins - len(rows)):  # each further bin goes to the stretch whose bins are then the largest
        shares[np.argmax(np.where(shares < room, rows / np.sqrt(shares * (shares + 1)), 0))] += 1
    bounds = [_divide(below, start, end, parts) for (start, end), parts in zip(pairwise(edges), shares, strict=True)]
    return Solution(np.concatenate([edges[1:-1], *bounds]))


def _fixed_edges(problem: Problem) -> set[int]:
    """The ends, the pins, and both sides of each value that is too heavy to share a bin."""
    rows, bins = problem.tally.rows, problem.most_bins
    edges = {0, *problem.pins.tolist(), len(rows)}
    left = problem.tally.cumulative[0, -1]
    if rows.max() * bins <= left:
        return edges
    heaviest = np.flatnonzero(rows >= np.partition(rows, -bins)[-bins])
    for taken, position in enumerate(heaviest[np.argsort(-rows[heaviest], kind="stable")][: bins - 1].tolist()):
        if rows[position] * (bins - taken) <= left:
            break
        if len(edges | {position, position + 1}) <= bins + 1:
            edges |= {position, position + 1}
        left -= rows[position]
    return edges


def _divide(below: Array, start: int, end: int, parts: int) -> Array:
    """Distinct bounds nearest to the equal shares of the rows from `start` to `end`."""
    steps = np.arange(1, parts)
    bounds = nearest_bounds(below, below[start] + (below[end] - below[start]) * steps / parts)
    return np.maximum.accumulate(np.clip(bounds - steps, start, end - parts)) + steps
