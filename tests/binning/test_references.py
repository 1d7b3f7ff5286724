import numpy as np
import pytest

import granviz as gv
from tests.helpers import references, rows_of, sample


@references("weka_mdlp")
def test_mdlp_agrees_with_weka(entry):
    table, (column,) = sample(entry["data"]), entry["columns"]
    assert rows_of(table, column, gv.cut(table, column, "mdlp", entry["target"])) == entry["result"]["bin_counts"]


@references("r_discretization_chimerge")
def test_chimerge_agrees_with_r(entry):
    table, (column,) = sample(entry["data"]), entry["columns"]
    assert rows_of(table, column, gv.cut(table, column, "chimerge", entry["target"])) == entry["result"]["bin_counts"]


@references("ckwrap_kmeans")
def test_kmeans_reaches_the_optimum(entry):
    table, (column,) = sample(entry["data"]), entry["columns"]
    cuts = gv.cut(table, column, "kmeans", bins=entry["parameters"]["k"])
    assert gv.summary(table, column, cuts).inertia == pytest.approx(entry["result"]["total_withinss"], rel=1e-9)


@references("optbinning")
def test_optimal_is_no_worse_than_optbinning_and_scores_its_cuts_alike(entry):
    table, (column,), limits, result = sample(entry["data"]), entry["columns"], entry["parameters"], entry["result"]
    theirs = gv.summary(table, column, gv.Cuts(np.nextafter(result["splits"], np.inf)), entry["target"])
    assert (theirs.iv, theirs.gini) == pytest.approx((result["iv"], result["gini"]))
    np.testing.assert_allclose(theirs.table["woe"], result["woe"], atol=1e-12)
    trend = "monotone" if limits["monotonic_trend"] else "none"
    ours = gv.cut(table, column, "optimal", entry["target"], bins=limits["max_n_bins"], trend=trend)
    assert gv.summary(table, column, ours, entry["target"]).iv >= result["iv"] - 1e-12


def test_the_worked_example():
    found = gv.summary(sample("german_credit"), "age", gv.Cuts([26, 35, 53]), "credit_risk")
    assert found.table["rows"].tolist() == [190, 358, 356, 96]
    assert (found.iv, found.gini) == pytest.approx((0.113, 0.180), abs=5e-4)
    assert found.chance["iv"] == pytest.approx(3 / (1000 * 0.3 * 0.7), rel=0.15)
