"""The cuts that tell most about the target, under limits on bins, their size and their trend."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from granviz.arrays import Array
from granviz.binning.grids import fine_grid, inner, nearest_bounds, quantile_bounds, refine
from granviz.binning.problem import Problem, Solution
from granviz.binning.segments import PHASES, Chain, Slopes, best_chain, free_chains, gain_matrix, trend_chains
from granviz.binning.smoothing import noise_variance
from granviz.binning.splitting import Splitter
from granviz.measures.evidence import evidence
from granviz.measures.information import code_length
from granviz.table.tally import Tally

EXACT_UP_TO = 400
TREE_ON_ALL_UP_TO = 200_000
MOST_OPTIMAL_BINS = 100


def optimal(problem: Problem) -> Solution:
    tally, bins = problem.tally, min(problem.most_bins, MOST_OPTIMAL_BINS)
    worth = _information_value(tally) if tally.outcome.has_classes and len(tally.outcome.labels) == 2 else fit_of(tally)

    def solve(candidates: Array) -> Array:
        edges = tally.edges(candidates)
        families = chains_by_trend(gain_matrix(problem, edges, worth), tally, edges, problem.request.trend)
        return edges[
            best_chain(chain.from_iterable(islice(family, bins) for family in families), pinned=bool(len(problem.pins)))
        ]

    bounds = refine(solve, candidate_bounds(problem, max(128, 3 * bins), 20), tally, problem.pins)
    return Solution(bounds, shortfall="More bins would not score higher within the limits on size and trend.")


def chains_by_trend(gain: Array, tally: Tally, edges: Array, trend: str | None) -> list[Iterator[Chain]]:
    if trend is None:
        return [free_chains(gain)]
    outcome, below = tally.outcome, tally.cumulative[:, edges]
    slopes = Slopes(outcome.amounts(below), outcome.labelled(below))
    return [trend_chains(gain, slopes, phases) for phases in PHASES[trend]]


def fit_of(tally: Tally) -> Callable[[Array], Array]:
    """A bin's part of the information, or of the variance explained, up to terms that no cut changes."""
    outcome = tally.outcome
    if outcome.is_number:
        return lambda stats: outcome.amounts(stats) ** 2 / outcome.labelled(stats)
    return lambda stats: -code_length(outcome.classes(stats))


def nats_of_fit(tally: Tally, bounds: Array) -> float:
    """What turns `fit_of` into a log likelihood."""
    return 0.5 / noise_variance(tally.between(bounds), tally.outcome) if tally.outcome.is_number else np.log(2)


def candidate_bounds(problem: Problem, n_quantiles: int, n_leaves: int) -> Array:
    """Every gap when they are few. Else quantiles, the tightest end bins, and a greedy tree's cuts."""
    tally = problem.tally
    if len(tally) <= EXACT_UP_TO:
        return np.arange(1, len(tally))
    outcome = tally.outcome
    fine = tally if len(tally) <= TREE_ON_ALL_UP_TO else fine_grid(tally, problem.pins)
    # With two classes, variance is the Gini impurity, so these are the cuts among which CART-based tools choose.
    amounts = outcome.amounts(fine.cumulative) if outcome.is_number or len(outcome.labels) == 2 else None
    splitter = Splitter(replace(problem, tally=fine, pins=fine.bounds(tally.values[problem.pins])), amounts)
    for split in islice(splitter, n_leaves - 1):
        splitter.take(split)
    below = tally.cumulative[0]
    ends = nearest_bounds(below, np.array([problem.least_rows, below[-1] - problem.least_rows]))
    if least := problem.least_events:
        events = problem.events_below
        ends = np.r_[ends, events.searchsorted(least), events.searchsorted(events[-1] - least, side="right") - 1]
    greedy = tally.bounds(fine.values[np.array(splitter.bounds, dtype=int)])
    return inner(
        tally, problem.pins, quantile_bounds(tally, n_quantiles), greedy, ends, ends + np.resize([1, -1], len(ends))
    )


def _information_value(tally: Tally) -> Callable[[Array], Array]:
    totals = tally.outcome.events(tally.totals)
    return lambda stats: evidence(*tally.outcome.events(stats), totals, even_padding=tally.outcome.even_padding)[1]
