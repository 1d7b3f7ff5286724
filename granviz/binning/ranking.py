"""Putting a category's levels in a line, so that any method that cuts can also group."""

import numpy as np

from granviz.arrays import Array, ratio
from granviz.binning.smoothing import responses
from granviz.table.tally import Tally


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
    roots = np.sqrt(counts.sum(axis=1))
    scaled = ratio(counts, np.outer(roots, np.sqrt(counts.sum(axis=0))))
    axis = np.linalg.eigh(scaled @ scaled.T - np.outer(roots, roots) / counts.sum())[1][:, -1]
    return ratio(axis * np.sign(axis[np.argmax(np.abs(axis).round(9))]), roots).round(12)
