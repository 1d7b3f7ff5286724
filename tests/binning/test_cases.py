"""Inputs on which other tools have failed their users."""

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from tests.helpers import case, rows_of


def test_ties_stay_together_and_a_shortfall_is_explained():
    table = case("ties")
    assert rows_of(table, "late", gv.cut(table, "late", "frequency", bins=3)) in ([7, 1, 2], [7, 2, 1])
    assert "4 distinct values" in gv.cut(table, "late", "frequency", bins=6).notes[0]


def test_a_heavy_value_in_the_middle_stands_alone():
    frame = pd.DataFrame({"x": [*range(20), *[20] * 60, *range(21, 41)]})
    assert rows_of(frame, "x", gv.cut(frame, "x", "frequency", bins=5)) == [10, 10, 60, 10, 10]


def test_a_constant_column():
    table = case("constant-column")
    cuts = gv.cut(table, "fee", "width", bins=4)
    assert (cuts.points, rows_of(table, "fee", cuts), gv.summary(table, "fee", cuts).entropy) == ((), [3], 0)
    assert "constant" in cuts.notes[0]
    assert gv.dependency(table, ["fee"], ["y"]).gamma == 0


def test_missing_values_are_a_granule():
    table = case("missing-values")
    cuts = gv.cut(table, "score", "width", bins=2)
    assert (cuts.points, rows_of(table, "score", cuts)) == ((30,), [2, 2, 1])


def test_labels_that_would_look_alike():
    table = case("look-alike-labels")
    found = gv.summary(table, "x", gv.cut(table, "x", "frequency", bins=4)).table
    assert found["rows"].tolist() == [2, 2, 2, 2]
    assert found["label"].nunique() == 4


def test_the_printed_cut_is_the_real_cut():
    table = case("label-disagrees-with-bin")
    labels = gv.fit(table, method="width", bins=3).apply(table)["x"].tolist()
    assert labels == ["under 0.333", "under 0.333", "0.333 to under 0.667", "0.667 and over"]


def test_no_edge_is_invented():
    assert gv.cut(case("invented-edge-in-label"), "children", "width", bins=2).labels[:2] == ["under 3", "3 and over"]


def test_a_pure_bin_is_smoothed_and_marked():
    missing = gv.summary(case("pure-bin"), "debt", gv.Cuts(), "bad").table.iloc[-1]
    assert (missing["label"], missing["rows"], missing["rate"], missing["smoothed"]) == ("Missing", 2, 1, True)
    assert missing["woe"] == pytest.approx(np.log(0.5 / 2.5))


def test_cuts_by_hand_are_not_overruled():
    table = case("manual-cuts-overruled")
    recipe = gv.Recipe({"x": gv.Cuts([1.5, 2.5, 3.5, 4.5])}, gv.Target("bad", event=1)).learn(table)
    assert gv.summary(table, "x", recipe["x"], recipe.target).table["rate"].tolist() == [0.25, 0.75, 0.25, 0.75, 0.25]
