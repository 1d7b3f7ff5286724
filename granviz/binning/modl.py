"""Boullé's MODL (2006): the bins that describe the classes in the fewest nats, the bins' own description included."""

from functools import partial

from granviz.arrays import Array
from granviz.binning.grids import refine
from granviz.binning.optimal import EXACT_UP_TO, candidate_bounds
from granviz.binning.problem import Problem, Solution
from granviz.binning.segments import best_chain, free_chains, gain_matrix, priced
from granviz.measures.description import cell_cost, grouping_cost, interval_cost

PATIENCE = 8  # further bins to try after the best so far; a spike needs two before it pays
# Large counts make every value look like a run of rows that agree. The cuts then double with each finer grid, and the
# work grows as their cube.
MOST_REFINED_CUTS = 150


def modl(problem: Problem) -> Solution:
    bounds = refine(
        lambda candidates: modl_among(problem, candidates),
        candidate_bounds(problem, 128, 64),
        problem.tally,
        problem.pins,
        MOST_REFINED_CUTS,
    )
    if len(bounds) > MOST_REFINED_CUTS and len(problem.tally) > EXACT_UP_TO:
        stop = f"The search stopped refining at over {MOST_REFINED_CUTS} cuts, so more or better ones may exist."
        return Solution(bounds, notes=[stop])
    return Solution(bounds, shortfall="More bins would cost more to describe than they save.")


def modl_among(problem: Problem, candidates: Array) -> Array:
    tally, outcome = problem.tally, problem.tally.outcome
    edges = tally.edges(candidates)
    gain = gain_matrix(problem, edges, lambda stats: -cell_cost(outcome.classes(stats)))
    rows = float(outcome.labelled(tally.cumulative[:, -1]))
    price = partial(interval_cost, rows) if tally.reading.has_order else partial(grouping_cost, len(tally))
    return edges[
        best_chain(priced(free_chains(gain), price, problem.most_bins, PATIENCE), pinned=bool(len(problem.pins)))
    ]
