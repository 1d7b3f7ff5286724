"""A column's figures on held-out rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score, roc_curve

import granviz as gv
from tests.helpers import sample

LOANS = sample("german_credit").to_pandas()
FITTED, HELD = LOANS[:150], LOANS[150:]


@pytest.mark.parametrize(("column", "partition"), [("age", gv.Cuts([22, 23, 35, 53, 70])), ("purpose", None)])
def test_the_scores_are_those_of_the_fitted_rates_as_predictions(column, partition):
    fitted = FITTED[FITTED["purpose"] != FITTED["purpose"].iloc[0]]  # so that a level is Unseen
    result = gv.summary(fitted, column, partition, "credit_risk", held_out=HELD)
    table, scores = result.table, result.scores["held_out"]
    granules = gv.Recipe({column: result.partition}).apply(HELD, "index")[column]
    overall, is_bad = (fitted["credit_risk"] == "bad").mean(), HELD["credit_risk"] == "bad"
    predicted, woe = table["rate"].fillna(overall)[granules], table["woe"][granules].to_numpy()
    passed, caught, _ = roc_curve(is_bad, predicted)
    assert scores["gini"] == pytest.approx(2 * roc_auc_score(is_bad, predicted) - 1)
    assert scores["ks"] == pytest.approx((caught - passed).max())
    assert scores["fitted_iv"] == pytest.approx(woe[~is_bad].mean() - woe[is_bad].mean())
    errors = [brier_score_loss(is_bad, own) for own in (predicted, [overall] * len(HELD))]
    assert result.held_out == pytest.approx(1 - errors[0] / errors[1])
    alone = gv.summary(HELD, column, result.partition, "credit_risk")
    assert (result.held_out_score, result.scores.loc["iv", "fitted"]) == pytest.approx((alone.iv, result.iv))
    for name in ("rows", "rate", "woe", "iv"):
        np.testing.assert_allclose(table.loc[alone.table.index, f"held_out_{name}"], alone.table[name])


def test_bins_that_point_the_wrong_way_have_a_negative_gini():
    frame = pd.DataFrame({"x": [0, 0, 0, 1, 1, 1], "y": [0, 0, 1, 0, 1, 1]})
    scores = gv.summary(frame, "x", target="y", held_out=frame.assign(x=1 - frame["x"])).scores
    assert scores.loc["gini"].tolist() == pytest.approx([1 / 3, -1 / 3])
    assert scores.loc["fitted_iv", "held_out"] == pytest.approx(-scores.loc["iv", "held_out"])


def test_a_number_is_scored_against_the_fitted_means():
    held = HELD.assign(credit_amount=HELD["credit_amount"] + 500.0)
    result = gv.summary(FITTED, "duration_months", gv.Cuts([12, 24]), "credit_amount", held_out=held)
    bins, amounts = np.digitize(held["duration_months"], [12, 24]), held["credit_amount"]
    np.testing.assert_allclose(result.table["held_out_mean"], amounts.groupby(bins).mean())
    errors = [
        ((amounts - own) ** 2).sum() for own in (result.table["mean"].to_numpy()[bins], FITTED["credit_amount"].mean())
    ]
    assert result.held_out == result.held_out_score == pytest.approx(1 - errors[0] / errors[1])


def test_rows_with_no_event_have_rates_but_no_gini():
    result = gv.summary(FITTED, "age", target="credit_risk", held_out=HELD.query("credit_risk == 'good'"))
    assert (result.table["held_out_rate"] == 0).all()
    assert np.isnan(result.scores.loc["gini", "held_out"])


def test_rows_that_cannot_be_scored_are_refused():
    for target, held, message in [
        (None, HELD, "against a target"),
        ("credit_risk", HELD.drop(columns="age"), "no column “age”"),
        ("credit_risk", HELD.assign(credit_risk="open"), "None of the held-out rows"),
    ]:
        with pytest.raises(gv.GranvizError, match=message):
            gv.summary(FITTED, "age", target=target, held_out=held)


def test_the_iv_in_folds_is_near_0_on_noise_and_near_the_iv_of_a_signal():
    rng = np.random.default_rng(0)
    frames = [pd.DataFrame({"x": rng.normal(size=1000), "y": rng.random(1000) < 0.3}) for _ in range(10)]
    scores = pd.DataFrame([gv.summary(own, "x", "tree", "y", bins=6).scores.loc["iv"] for own in frames]).mean()
    assert abs(scores["held_out"]) < 0.03 < 0.08 < scores["fitted"]
    signal = gv.summary(LOANS, "checking_status", target="credit_risk")
    assert signal.held_out_score == pytest.approx(signal.iv, rel=0.1)
