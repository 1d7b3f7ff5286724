import numpy as np
import pandas as pd
import prince
import pytest

import granviz as gv
from tests.helpers import sample
from tests.nominal.test_maps import assert_close_up_to_signs

NAMES = ["purpose", "housing", "job"]


@pytest.fixture(scope="module")
def loans():
    frame = sample("german_credit").to_pandas()[NAMES].astype(object)
    frame.loc[::7, "housing"] = None
    return frame


@pytest.mark.parametrize("partners", [["housing"], ["housing", "job"]])
def test_passive_levels_are_the_supplementary_ones_of_prince(loans, partners):
    found = gv.correspondence(loans, "purpose", partners, passive={"purpose": ["business"], "housing": None})
    counts = pd.concat([pd.crosstab(loans["purpose"], loans[name].fillna("Missing")) for name in partners], axis=1)
    core = counts.drop(index="business", columns="Missing")
    theirs = prince.CA(n_components=2, engine="scipy").fit(core)
    np.testing.assert_allclose(found.eigenvalues[:2], theirs.eigenvalues_)
    columns = found.columns.set_axis(found.columns.index.get_level_values(-1))
    assert_close_up_to_signs(
        [found.rows.loc[counts.index], columns.loc[counts.columns]],
        [theirs.row_coordinates(counts[core.columns]), theirs.column_coordinates(counts.loc[core.index])],
    )


def test_passive_levels_in_mca_follow_the_formulas_on_the_indicator_matrix(loans):
    passive = {"purpose": ["business"], "housing": ["Missing"]}
    found = gv.multiple_correspondence(loans, NAMES, passive=passive)
    indicators = pd.get_dummies(loans.fillna("Missing"), prefix_sep=":").astype(float)
    active = indicators.drop(columns=["purpose:business", "housing:Missing"])
    left, values, _ = np.linalg.svd((active - active.mean()) / np.sqrt(3 * active.sum()), full_matrices=False)
    np.testing.assert_allclose(found.eigenvalues, values[:-1] ** 2)
    assert found.total_inertia == pytest.approx((values**2).sum())
    scores = left[:, :3] * np.sqrt(len(loans))
    means = indicators.T @ scores / indicators.sum().to_numpy()[:, np.newaxis]
    levels = found.levels.set_axis([":".join(level) for level in found.levels.index])
    assert_close_up_to_signs(
        [levels.loc[means.index], found.project(loans).drop(columns="unseen")], [means, scores * values[:3]]
    )
    between = (active.corr() * np.sqrt(np.outer(1 - active.mean(), 1 - active.mean()))) ** 2
    owners = active.columns.str.split(":").str[0].to_numpy()
    assert found.greenacre_total == pytest.approx(between.to_numpy()[owners[:, np.newaxis] != owners].sum() / 6)
    scales = gv.quantification(loans, NAMES, "mca", passive=passive, min_rows=0).scales
    assert abs(scales["housing"].corr(found.levels.loc["housing"][1])) == pytest.approx(1)


def test_a_number_names_a_level_by_its_value():
    frame = pd.DataFrame({"a": [1, 2, 3, 1, 2, 3, 1], "b": list("xyxxyyy")})
    assert gv.correspondence(frame, "a", "b", passive={"a": [3.0]}).axes.rows.active.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("passive", "message"),
    [
        ({"housing": ["owm"]}, "Did you mean “own”"),
        ({"age": [None]}, "no column in the analysis “age”"),
        ({"housing": ["own", "rent", "for free", None]}, "Leave at least one"),
        (["own"], "by column"),
    ],
)
def test_passive_levels_that_cannot_be_are_refused(loans, passive, message):
    with pytest.raises(gv.GranvizError, match=message):
        gv.multiple_correspondence(loans, NAMES, passive=passive)
