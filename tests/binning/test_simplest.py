import numpy as np

from granviz.binning.simplest import simplest


def test_a_coarser_grain_that_keeps_nearly_all_is_best():
    sizes, scores = [6936, 12, 53, 365, 1458], [0.190, 0.019, 0.036, 0.113, 0.185]
    assert simplest(sizes, scores) == 4
    assert simplest(sizes, scores, tolerance=0.01) == 0


def test_a_lead_that_the_folds_do_not_agree_on_does_not_count():
    coarse = np.array([0.1, 0.5, 0.2, 0.4, 0.3])
    assert simplest([2, 8], [coarse, coarse + np.array([0.3, -0.2, 0.2, -0.2, 0.15])]) == 0
    assert simplest([2, 8], [coarse, coarse + 0.05]) == 1


def test_of_equal_sizes_the_better_is_best():
    assert simplest([7, 7, 24], [0.97, 0.99, 1]) == 1


def test_one_granule_is_best_when_all_others_lose():
    assert simplest([4, 1, 2], [-0.02, 0, -0.001]) == 1


def test_a_candidate_with_no_score_is_passed_over():
    assert simplest([2, 4], [np.nan, 0.1]) == 1
    assert simplest([2, 4], [[np.nan, 0.3], [0.1, 0.1]]) == 1
