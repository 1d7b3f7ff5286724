"""Pooling the rare levels of a category. The tally comes with the commonest level first."""

import numpy as np

from granviz.binning.problem import USUAL_SHARE, Problem, Solution


def pool_rare(problem: Problem) -> Solution:
    tally, request = problem.tally, problem.request
    if request.min_share is not None:
        least_rows = request.min_share * tally.totals[0]
    else:
        least_rows = 0 if request.bins else USUAL_SHARE * tally.rows.sum()
    common = int(np.count_nonzero(tally.rows >= least_rows))
    return Solution(
        range(1, min(common + 1, problem.most_bins)), shortfall="The other levels are under the least share."
    )
