"""What "best" means: the simplest grain that does about as well as any."""

import numpy as np
from numpy.typing import ArrayLike

TOLERANCE = 0.05
MORE_ERROR = 0.25  # of the error that the best candidate leaves
UNNOTICED = 0.005  # of the whole error


def simplest(sizes: ArrayLike, scores: ArrayLike, tolerance: float = TOLERANCE, *, whole: float = np.inf) -> int:
    """The index of the smallest candidate that does about as well as any. Of equally small ones, the better.

    `scores` says what each candidate gains on held-out rows over a single granule: a number each, or a line each with
    a number for every fold. About as well is within `tolerance` of the highest gain, or within one standard error of
    it over the folds (Breiman's rule). A candidate with a NaN is passed over. Offer the single granule, of size 1 and
    score 0, if "nothing" may be the answer.

    `whole` is the gain that would leave no error. Near it the tolerance narrows, since 92% leaves nearly three times
    the error that 97% does.
    """
    by_fold = np.asarray(scores, float).reshape(len(np.asarray(sizes)), -1)
    means = np.nan_to_num(by_fold.mean(axis=1), nan=-np.inf)
    top = int(means.argmax())
    by_error_left = max(MORE_ERROR * (whole - means[top]), UNNOTICED * whole)
    slack = np.full(len(means), min(tolerance * abs(means[top]), by_error_left))
    if (n_folds := by_fold.shape[1]) > 1:
        # Of the differences, since a fold that is hard for one candidate is hard for all.
        slack = np.fmax(slack, (by_fold[top] - by_fold).std(axis=1, ddof=1) / np.sqrt(n_folds))
    too_poor = means < means[top] - slack
    return int(np.lexsort((-means, np.asarray(sizes), too_poor))[0])
