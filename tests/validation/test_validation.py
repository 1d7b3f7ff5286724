import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import granviz as gv
from granviz.progress import unwatched
from granviz.service import bin_edits, validations
from granviz.validation.cross import cross_validate
from granviz.validation.drift import stability_index
from tests.helpers import repeated, sample


@estimator_checks.parametrize_with_checks([gv.Granulator(), gv.Granulator("frequency", "index", bins=3)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "name",
    [
        "transformer_get_feature_names_out",
        "transformer_get_feature_names_out_pandas",
        "set_output_transform_pandas",
        "dataframe_column_names_consistency",
    ],
)
def test_scikit_learns_checks_of_names(name):
    getattr(estimator_checks, f"check_{name}")("Granulator", gv.Granulator())


def test_a_pipeline_on_a_mixed_frame_and_stored_woe():
    frame = sample("german_credit").to_pandas()
    y = frame.pop("credit_risk")
    assert (
        cross_val_score(
            make_pipeline(gv.Granulator(output="woe"), LogisticRegression()), frame, y, scoring="roc_auc", cv=3
        ).mean()
        > 0.76
    )
    fitted = gv.Granulator(output="woe").fit(frame, y)
    np.testing.assert_array_equal(fitted.transform(frame[:3]), fitted.transform(frame)[:3])
    assert fitted.get_feature_names_out().tolist() == list(frame)


def test_on_noise_the_refitted_score_is_at_chance_and_the_leaky_one_is_not():
    rng = np.random.default_rng(0)
    table = gv.Table(pd.DataFrame(rng.normal(size=(400, 30))).assign(y=rng.integers(2, size=400)))
    recipe = gv.fit(table, "y", "optimal", bins=5)
    found = cross_validate(table, recipe.entries, recipe.target)
    means = found.scores.groupby(["coding", "model", "refitted"])["score"].mean()
    assert means["woe", "linear", True] == pytest.approx(found.chance, abs=0.07)
    assert means["woe", "linear", False] > 0.8
    assert len(means) == 28


def test_weights_are_rows_in_any_order_and_hand_cuts_are_named():
    frame = sample("penguins").to_pandas()[["body_mass_g", "island", "sex"]].assign(w=np.arange(344) % 3)
    recipe = gv.Recipe({**gv.fit(frame, "sex", columns=["island"]).entries, "body_mass_g": gv.Cuts([4000])}, "sex")
    weighted, plain = (
        cross_validate(table, recipe.entries, recipe.target)
        for table in (gv.Table(frame, weights="w"), gv.Table(repeated(frame)[::-1]))
    )
    pd.testing.assert_frame_equal(weighted.scores, plain.scores)
    assert weighted.fixed == ["body_mass_g"]


def test_the_stability_index_by_hand():
    assert stability_index(np.array([50, 50]), np.array([25, 75])) == pytest.approx(
        0.25 * np.log(2) + 0.25 * np.log(1.5)
    )
    assert stability_index(np.array([10, 0]), np.array([10, 10])) == pytest.approx(
        0.5 * np.log(2) + 0.475 * np.log(10.5)
    )


def test_drift_counts_unseen_missing_and_out_of_range_rows(opened):
    first = opened(pd.DataFrame({"x": [1, 2, 3, 4], "c": list("aabb"), "gone": 1, "y": list("pqpq")}), target="y")
    bin_edits.type_cuts(first(), "x", "3")
    second = opened(pd.DataFrame({"x": [0, 2, None, 9, 9], "c": ["a", "new", "b", None, "b"]}))
    found = validations.drift_to_table(first(), second(), unwatched)
    assert (found["x"].rows.tolist(), found["x"].outside, found["x"].missing) == ([[2, 2, 0], [2, 2, 1]], 3, (0, 1))
    assert (found["c"].unseen, found["c"].missing) == (1, (0, 1))
    assert "no column “gone”" in found["gone"]
    split = validations.drift_across(first(), "c", "b", unwatched)["x"]
    assert split.rows[:, :2].tolist() == [[2, 0], [0, 2]]
    assert split.levels[0, 0] == 0.5
