"""Pooling the rare levels of a category. The tally comes with the commonest level first."""

import numpy as np

from granviz.binning.problem import Problem, Solution


def pool_rare(problem: Problem) -> Solution:
    tally, request = problem.tally, problem.request
    min_share = request.min_share if request.min_share is not None else 0 if request.bins else 0.05
    common = int(np.count_nonzero(tally.rows >= min_share * tally.totals[0]))
    return Solution(
        range(1, min(common + 1, problem.most_bins)), shortfall="The other levels are under the least share."
    )
