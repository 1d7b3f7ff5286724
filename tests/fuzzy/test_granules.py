"""Terms, clusters, trees and summaries."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import granviz as gv
from granviz.binning.fitting import outcome_for, tally_of
from granviz.fuzzy import tree
from granviz.fuzzy.cases import cases_of
from granviz.fuzzy.column_terms import placed_terms
from granviz.fuzzy.peaks import cut_peaks
from granviz.fuzzy.scored_rules import rule_steps
from granviz.fuzzy.table_summary import summary_of
from granviz.fuzzy.tally import FuzzyTally, fuzzy_tally
from granviz.fuzzy.tree_pair import compare
from granviz.recipe.terms import degrees
from granviz.service import bin_edits, fit_edits, special_edits, term_edits
from tests.helpers import pure_noise, references, repeated, sample, seeds


@seeds(5)
def test_degrees_add_up_to_one(seed):
    rng = np.random.default_rng(seed)
    peaks = np.sort(rng.normal(size=seed + 1))
    found = degrees(peaks, np.r_[peaks, rng.normal(0, 2, 200), -np.inf, np.inf, np.nan])
    np.testing.assert_array_equal(found[:, : len(peaks)], np.eye(len(peaks)))
    np.testing.assert_allclose(found[:, :-1].sum(axis=0), 1)
    assert np.isnan(found[:, -1]).all()


def test_prefix_sums_count_each_row_by_its_degree():
    table, peaks = sample("german_credit"), [22.0, 30.5, 61.0]
    soft, frame = FuzzyTally.of(tally_of(table, "age", outcome_for(table, "credit_risk"))), table.to_pandas()
    plain = degrees(peaks, frame["age"].to_numpy(float))
    np.testing.assert_allclose(
        soft.stats(np.array([peaks]))[:2, 0], [plain.sum(axis=1), plain @ (frame["credit_risk"] == "bad")]
    )
    assert soft.undecided(peaks, 0.75) == (plain.max(axis=0) < 0.75).mean()


def test_terms_cross_at_the_cuts_where_triangles_allow():
    table = gv.Table(pd.DataFrame({"x": np.linspace(0, 30, 3001)}))
    assert cut_peaks(tally_of(table, "x", outcome_for(table, None)), [10, 20]) == [5, 15, 25]


@references("skfuzzy_cmeans")
def test_c_means_agrees_with_scikit_fuzzy(entry):
    table, start = sample(entry["data"]), entry["parameters"]["start"]
    found = gv.fuzzy_clusters(table, entry["columns"], len(start), entry["parameters"]["m"], start=start)
    ranges = np.ptp(table.to_pandas()[entry["columns"]].to_numpy(), axis=0)
    np.testing.assert_allclose(found.centres / ranges, entry["result"]["centres"] / ranges, atol=1e-4)
    assert found.partition_coefficient == pytest.approx(entry["result"]["fpc"], abs=1e-4)
    np.testing.assert_allclose(found.memberships(table).sum(axis=1), 1)


@pytest.mark.parametrize("columns", [["a"], ["a", "b"]])
def test_clusters_treat_weights_as_rows_and_cope_with_few_values(columns):
    frame = pd.DataFrame({"a": [1, 2, 3, 10, 12, None], "b": [5, 5, 6, 1, 2, 3], "w": [3, 1, 0, 2, 5, 1]})
    weighted = gv.fuzzy_clusters(gv.Table(frame, "w"), columns, 2)
    np.testing.assert_allclose(weighted.centres, gv.fuzzy_clusters(repeated(frame)[::-1], columns, 2).centres)
    assert weighted.memberships(frame).isna().all(axis=1).tolist() == [False] * 5 + [True]
    np.testing.assert_allclose(gv.fuzzy_clusters(frame, columns, 9).centres["a"], [1, 2, 3, 10, 12])


def labelled(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(250, 2)), columns=["a", "b"])
    table = gv.Table(frame.assign(y=(frame["a"] + frame["b"] + rng.normal(0, 0.4, 250) > 0).astype(float)))
    return cases_of(table, table.columns(["a", "b", "y"]))


@seeds(3)
def test_the_crisp_tree_is_scikit_learns(seed):
    cases = labelled(seed)
    inputs, classes = cases.values[:2].T, cases.values[2]
    theirs = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=5).fit(inputs, classes)
    np.testing.assert_allclose(tree.grow(cases, 2, 5, 0)[-1].support(cases.values).T, theirs.predict_proba(inputs))


@seeds(3)
def test_a_fuzzy_tree_shares_each_row_out_and_moves_less(seed):
    crisp, soft = compare(cases := labelled(seed), 2, 6, 1.0)
    assert len(crisp.tree.leaves) == len(soft.tree.leaves) == 6
    np.testing.assert_allclose(sum(leaf.degrees(cases.values) for leaf in soft.tree.leaves), 1)
    assert soft.largest_move < crisp.largest_move / 3
    assert min(crisp.held_out, soft.held_out) > 0.75


def test_a_summarys_truth_by_hand(opened):
    frame = pd.DataFrame(
        {"x": [0] * 60 + [5] * 40 + [10] * 60, "y": ["a"] * 60 + ["a", "b"] * 20 + ["b"] * 50 + [None] * 10}
    )
    latest = opened(frame)
    term_edits.set_peaks(latest(), "x", "the terms", [0, 10])
    low, high = sorted(summary_of(latest(), ["x", "y"], "y").sentences, key=lambda own: own.then)
    assert low.text == "Most rows where x is low have y a."
    assert (low.rows, low.share, low.usual, low.truth) == pytest.approx((80, 70 / 80, 80 / 150, (1 - 70 / 80) / 0.15))
    assert (high.given, high.rows, high.share) == (("x", "high"), 70, 60 / 70)


@seeds(4)
def test_noise_has_no_summary(opened, seed):
    session = opened(pure_noise(seed, 300))()
    assert summary_of(session, session.names).sentences == []


def test_terms_outlast_edits_to_the_bins_and_leave_special_values_out(opened):
    latest = opened(pd.DataFrame({"x": [-999, *range(21)], "y": [500, *range(21)]}))
    special_edits.set_special(latest(), "x", "-999")
    assert [term.peak for term in placed_terms(latest(), "x", "grid", 3)] == [0, 10, 20]
    assert rule_steps(latest(), ["x", "y"], 2, 0)["grid"][-1].rules.greatest_error < 1e-9
    term_edits.set_peaks(latest(), "x", "the terms", [0, 20])
    term_edits.rename_term(latest(), "x", 20, "tall")
    term_edits.set_peaks(latest(), "x", "a new term", [0, 10, 20])
    coded = gv.Recipe.from_json(latest().recipe().to_json()).apply(
        pd.DataFrame({"x": [15, -999], "y": 0}), "membership"
    )
    np.testing.assert_array_equal(coded[["x: low", "x: medium", "x: tall"]], [[0, 0.5, 0.5], [np.nan] * 3])
    fit_edits.step_bins(latest(), "x", 5)
    bin_edits.reset_column(latest(), "x")
    assert [term.name for term in latest().entry("x").terms] == ["low", "medium", "tall"]
    with pytest.raises(gv.GranvizError, match="same name"):
        term_edits.rename_term(latest(), "x", 0, "tall")


def test_terms_count_the_event_against_all_other_classes(opened):
    session, peaks = opened("iris", target="species")(), [1.0, 4.0, 7.0]
    frame, event = sample("iris").to_pandas(), session.outcome.labels[session.outcome.event]
    plain, is_event = degrees(peaks, frame["petal_length"].to_numpy(float)), frame["species"] == event
    stats = fuzzy_tally(session, "petal_length").stats(np.array([peaks]))[:, 0]
    np.testing.assert_allclose(stats, [plain.sum(axis=1), plain @ ~is_event, plain @ is_event], atol=1e-8)
