from itertools import permutations

import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import mutual_info_score, roc_auc_score

from granviz.measures import chance, description, evidence, information
from tests.helpers import seeds


@seeds(5)
def test_scores_agree_with_scipy_and_scikit_learn(seed):
    table = np.random.default_rng(seed).integers(1, 30, (2, 6))
    events, others = table
    assert information.information(table) == pytest.approx(mutual_info_score(None, None, contingency=table) / np.log(2))
    assert information.chi_square(table) == pytest.approx(stats.chi2_contingency(table).statistic)
    rates = events / (events + others)
    assert evidence.gini(events, others) == pytest.approx(
        2 * roc_auc_score([1] * 6 + [0] * 6, np.tile(rates, 2), sample_weight=table.ravel()) - 1
    )
    assert evidence.kolmogorov_smirnov(events, others) == pytest.approx(
        stats.ks_2samp(rates.repeat(events), rates.repeat(others)).statistic
    )
    interval = stats.binomtest(events[0], table[:, 0].sum()).proportion_ci(method="wilson")
    assert [end[0] for end in evidence.rate_interval(events, events + others)] == pytest.approx(interval)


def test_expected_information_is_the_mean_over_all_shuffles():
    granules, classes = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 2]
    mean = np.mean([mutual_info_score(granules, shuffled) for shuffled in set(permutations(classes))]) / np.log(2)
    assert chance.expected_information(np.bincount(granules), np.bincount(classes)) == pytest.approx(mean)


@pytest.mark.parametrize("scale", [1, 10**9])
def test_shuffles_keep_the_margins_and_have_the_right_mean(scale):
    table = np.array([[5, 0, 9, 1, 30], [2, 7, 0, 4, 3], [0, 1, 8, 8, 2]]) * scale
    tables = chance.shuffled_tables(table, 2000)
    assert (tables.sum(axis=0) == table.sum(axis=0)).all()
    assert (table.sum(axis=1) == tables.sum(axis=2).T).all()
    np.testing.assert_allclose(tables.mean(axis=1) / scale, information.expected_counts(table) / scale, atol=0.15)


@pytest.mark.parametrize("counts", [[1, 0, 3], [4000, 2], [0.5, 2.25]])
def test_folds_add_up_and_repeat(counts):
    folds = chance.split_counts(np.array(counts))
    np.testing.assert_allclose(folds.sum(axis=0), counts)
    np.testing.assert_array_equal(folds, chance.split_counts(np.array(counts)))


def test_held_out_bits_by_hand():
    # Shares of 3.5/4 in the granule against 3.5/7 overall.
    train, test = np.array([[3, 0, 0], [0, 3, 0]]), np.array([[2, 0, 5], [0, 0, 0]])
    assert information.held_out_bits(train, test) == pytest.approx(2 * np.log2(0.875 / 0.5))


def test_expected_information_of_large_cells_agrees_with_the_full_sum(monkeypatch):
    margins = np.array([1, 40, 159, 700, 1100]), np.array([100, 300, 1600])
    quick = chance.expected_information(*margins)
    monkeypatch.setattr(chance, "LARGE_MEAN", np.inf)
    assert quick == pytest.approx(chance.expected_information(*margins), rel=1e-4)


@pytest.mark.parametrize("scale", [1, 1.0, 0.5, 1000])
def test_log_factorials_are_the_same_whether_or_not_they_are_looked_up(scale):
    counts = np.arange(1000) * scale
    np.testing.assert_array_equal(description.log_factorial(counts), special.gammaln(counts + 1.0))


@pytest.mark.parametrize("n_rows", [3, 15, 400, 20_000])
def test_expected_information_of_nearly_empty_cells_agrees_with_the_full_sum(monkeypatch, n_rows):
    rng = np.random.default_rng(n_rows)
    margins = [np.bincount(rng.geometric(n_rows**-power, n_rows)) for power in (0.4, 0.6)]
    quick = chance.expected_information(*margins)
    monkeypatch.setattr(chance, "TINY_MEAN", 0)
    assert quick == pytest.approx(chance.expected_information(*margins), abs=1e-9)
