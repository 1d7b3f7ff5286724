"""Putting a category's levels in a line, so that any method that cuts can also group."""

import numpy as np

from granviz.arrays import Array, ratio
from granviz.binning.smoothing import responses
from granviz.table.tally import Tally

ROUNDING = 1e-12


def rank_by_frequency(tally: Tally) -> Array:
    return np.argsort(-tally.rows, kind="stable")


def rank_by_target(tally: Tally, smoothed: Array | None = None) -> Array:
    """By the target's mean or event rate; with more classes, along the axis on which the levels differ most.

    `smoothed` takes the place of the observed responses.
    """
    outcome, stats = tally.outcome, tally.stats[:, : len(tally)]
    amounts = responses(stats, outcome) if smoothed is None else smoothed
    line = (
        first_axis_scores(amounts) @ amounts if len(amounts) > 2 else amounts[0 if outcome.is_number else outcome.event]
    )
    return np.argsort(line / outcome.labelled(stats), kind="stable")


def first_axis_scores(counts: Array) -> Array:
    """The classes' standard coordinates on the first axis of correspondence analysis."""
    roots, level_roots = np.sqrt(counts.sum(axis=1)), np.sqrt(counts.sum(axis=0))
    both = np.outer(roots, level_roots)
    residuals = ratio(counts, both) - both / counts.sum()
    if len(roots) <= len(level_roots):
        axis = np.linalg.eigh(residuals @ residuals.T)[1][:, -1]
    else:  # the work grows as the cube of the side, and a joint grid has thousands of lines to a few levels
        axis = residuals @ np.linalg.eigh(residuals.T @ residuals)[1][:, -1]
        length = np.linalg.norm(axis)
        axis = axis / length if length > ROUNDING else np.zeros(len(axis))
    return ratio(axis * np.sign(axis[np.argmax(np.abs(axis).round(9))]), roots).round(12)
