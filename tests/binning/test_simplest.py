import numpy as np
import pandas as pd

import granviz as gv
from granviz.binning.fitting import outcome_for, tally_of
from granviz.binning.problem import Request
from granviz.binning.simplest import simplest
from granviz.binning.solving import solve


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


def table_of(x, rates):
    return gv.Table(pd.DataFrame({"x": x, "y": np.random.default_rng(1).random(len(x)) < rates}))


def test_auto_gives_a_smooth_trend_few_bins_that_keep_nearly_all():
    x = np.random.default_rng(0).random(200_000)
    table = table_of(x, 0.1 + 0.8 * x)
    few, many = (gv.cut(table, "x", target="y", **asked) for asked in ({}, {"bins": 30}))
    assert len(few) <= 8 < 15 < len(many)
    assert gv.summary(table, "x", few, "y").information > 0.97 * gv.summary(table, "x", many, "y").information


def test_auto_keeps_a_spike_and_a_small_step_beside_a_large_one():
    x = np.random.default_rng(0).integers(100, size=100_000)
    rates = np.where(x == 20, 0.5, 0.1) + 0.7 * (x >= 50)
    assert gv.cut(table_of(x, rates), "x", target="y").edges == (20, 21, 50)
    assert len(gv.cut(table_of(x, 0.1 + 0.7 * (x >= 50) + 0.05 * (x >= 75)), "x", target="y")) == 3


def test_auto_stops_at_twelve_bins_and_says_how_to_get_more():
    x = np.random.default_rng(0).integers(30, size=30_000)
    table = table_of(x, 0.2 + 0.5 * (x % 2))
    fitted = solve(tally_of(table, "x", outcome_for(table, "y")), Request())
    assert len(fitted.points) + 1 <= 12
    assert "30 bins would do better" in fitted.notes[0]
    assert len(gv.cut(table, "x", target="y", bins=30)) == 30


def test_classing_suggests_no_group_for_a_slight_difference():
    x = np.random.default_rng(0).integers(6, size=300_000)
    table = table_of(np.array(list("abcdef"))[x], np.array([0.1, 0.13, 0.5, 0.53, 0.9, 0.93])[x])
    assert gv.classing(table, "x").suggested == 3
