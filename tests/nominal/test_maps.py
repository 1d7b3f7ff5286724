import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.nominal import axes, burt
from granviz.nominal.tables import side_by_side
from tests.helpers import case, hidden_groups, references, repeated, sample

CATEGORIES = [name for name, kind in sample("automobile").kinds.items() if kind == "category"]


def rows_used(entry):
    frame = sample(entry["data"]).to_pandas()[entry["columns"]]
    return frame.dropna() if "listwise" in entry["missing"] else frame


def assert_close_up_to_signs(ours, theirs):
    """Each list holds several blocks of points, which must share one sign an axis."""
    ours, theirs = np.vstack(ours), np.vstack(theirs)
    ours = ours[:, : theirs.shape[1]]
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-8)


@references("r_ca", "CA")
def test_correspondence_agrees_with_r(entry):
    found, expected = gv.correspondence(rows_used(entry), *entry["columns"]), entry["result"]
    np.testing.assert_allclose(
        [*found.eigenvalues, found.total_inertia], [*expected["eigenvalues"], expected["total_inertia"]], atol=1e-8
    )
    ours = [found.rows.loc[expected["row_labels"]], found.columns.loc[expected["col_labels"]]]
    assert_close_up_to_signs(
        [*ours, *(side / np.sqrt(found.eigenvalues) for side in ours)],
        [expected[key] for key in ("row_principal", "col_principal", "row_standard", "col_standard")],
    )
    np.testing.assert_allclose(found.axes.rows.contribution.sum(axis=0), 1)
    np.testing.assert_allclose(found.axes.columns.quality.sum(axis=1), 1)


@references("r_ca", "MCA")
def test_multiple_correspondence_agrees_with_r(entry):
    found, expected = gv.multiple_correspondence(rows_used(entry), entry["columns"]), entry["result"]
    np.testing.assert_allclose(found.eigenvalues, expected["indicator_eigenvalues"], atol=1e-8)
    for name in ("adjusted_inertias", "greenacre_shares", "benzecri_shares"):
        np.testing.assert_allclose(getattr(found, name), expected[name], atol=1e-8)
    levels = found.levels.set_axis(
        [f"{name}:{level.replace('Missing', '(missing)')}" for name, level in found.levels.index]
    )
    assert_close_up_to_signs([levels.loc[expected["categories"]]], [expected["col_principal_indicator"]])
    np.testing.assert_allclose(found.points.quality.sum(axis=1), 1)


@references("sklearn_theil_u")
def test_uncertainties_agree_with_scikit_learn(entry):
    np.testing.assert_allclose(gv.uncertainties(rows_used(entry), entry["columns"]), entry["result"]["u"], atol=1e-9)


def test_signs_do_not_depend_on_row_order_and_weights_are_rows():
    frame = case("ca-sign-flip").to_pandas()
    tables = [gv.Table(frame, weights="n"), gv.Table(frame.iloc[::-1], weights="n"), repeated(frame, "n")]
    first, *others = (gv.correspondence(table, "drink", "time") for table in tables)
    np.testing.assert_allclose(first.eigenvalues, [0.3026, 0.1622], atol=5e-5)
    for other in others:
        pd.testing.assert_frame_equal(first.rows, other.rows)
        pd.testing.assert_frame_equal(first.columns, other.columns)


def test_new_rows_are_projected_and_unseen_levels_flagged():
    frame = case("mca-on-new-rows").to_pandas()
    found = gv.multiple_correspondence(frame[frame["part"] == "fit"], ["size", "tone"])
    placed = found.project(frame)
    assert placed["unseen"].tolist() == [False] * 6 + [True]
    pd.testing.assert_series_equal(placed.iloc[5], placed.iloc[0], check_names=False)
    assert (placed[1].iloc[:5] ** 2).mean() == pytest.approx(found.eigenvalues[0])


def test_a_supplementary_copy_lands_on_its_original():
    table = gv.Table(sample("hair_eye_color").to_pandas().assign(copy=lambda frame: frame["eye"]))
    found = gv.correspondence(table, "hair", "eye")
    np.testing.assert_allclose(found.supplementary(table.column("copy")).principal, found.columns)
    many = gv.multiple_correspondence(table, ["hair", "eye", "sex"])
    np.testing.assert_allclose(many.supplementary(table.column("copy")).principal, many.levels.loc["eye"], atol=1e-12)


def test_a_rare_level_is_placed_without_steering():
    frame = sample("hair_eye_color").to_pandas()[["hair", "eye"]].astype(str)
    odd = pd.concat([frame, pd.DataFrame({"hair": ["green"], "eye": ["blue"]})])
    found = gv.correspondence(odd, "hair", "eye", min_rows=5)
    np.testing.assert_allclose(found.eigenvalues, gv.correspondence(frame, "hair", "eye").eigenvalues)
    np.testing.assert_allclose(found.rows.loc["green"], found.columns.loc["blue"] / np.sqrt(found.eigenvalues))


def test_the_sparse_path_equals_the_dense_one(monkeypatch):
    frame, _ = hidden_groups(0, 0, n_levels=60, n_rows=4000)
    dense = gv.multiple_correspondence(frame, list(frame))
    monkeypatch.setattr(burt, "DENSE_SIDE", 40)
    pd.testing.assert_frame_equal(
        gv.multiple_correspondence(frame, list(frame)).levels.iloc[:, :4], dense.levels.iloc[:, :4], atol=1e-5
    )


def test_independent_and_constant_columns():
    frame = pd.DataFrame({"a": list("xxyy"), "b": list("pqpq"), "c": "k"})
    assert gv.correspondence(frame, "a", "b").rows.to_numpy().tolist() == [[0], [0]]
    assert gv.correspondence(frame, "a", "c").rows.shape == (2, 0)
    with pytest.raises(gv.GranvizError, match="other than"):
        gv.correspondence(frame, "a", "a")


def test_scales_beat_alphabetical_order_and_mca_meets_its_eigenvalue():
    table = sample("automobile")
    fits = {
        method: gv.quantification(table, CATEGORIES, method).average_squared_correlation
        for method in ("alphabetical", "focused", "mca")
    }
    assert fits["mca"] == pytest.approx(gv.multiple_correspondence(table, CATEGORIES).eigenvalues[0])
    assert fits["mca"] > fits["focused"] > fits["alphabetical"] + 0.1


@pytest.mark.parametrize("method", ["focused", "mca"])
def test_a_region_that_determines_its_countries_stays_visible(method):
    regions = dict(zip("abcdefgh", "NNSSEEWW", strict=True))
    frame = pd.DataFrame({"country": list(regions) * 5, "region": list(regions.values()) * 5})
    found = gv.quantification(frame, ["country", "region"], method)
    assert np.diff(np.sort(found.scales["region"])).min() > 0.5
    np.testing.assert_allclose(found.scales["country"], found.scales["region"][list(regions.values())])
    assert found.average_squared_correlation == pytest.approx(1)


def test_counting_in_blocks_equals_counting_each_pair():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"c{width}": rng.integers(width, size=25_000) for width in (2, 13, 3, 1, 7, 200, 5)})
    table = gv.Table(frame.assign(w=rng.integers(3, size=25_000)), weights="w")
    indicators = pd.get_dummies(frame.astype("category")).to_numpy(float)
    burt = side_by_side(table, table.columns(table.names), table.columns(table.names))
    np.testing.assert_array_equal(burt.toarray(), indicators.T @ (indicators * table.weights[:, np.newaxis]))


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_the_sparse_path_places_both_sides_of_a_table_that_is_not_square(monkeypatch, names):
    frame = pd.DataFrame(np.random.default_rng(0).integers([50, 70], size=(3000, 2)), columns=["a", "b"])
    dense = gv.correspondence(frame, *names)
    monkeypatch.setattr(axes, "DENSE_SIDE", 40)
    monkeypatch.setattr(axes, "FEW_CELLS", 0)
    found = gv.correspondence(frame, *names)
    assert found.total_inertia == pytest.approx(dense.total_inertia)
    pd.testing.assert_frame_equal(found.rows, dense.rows.iloc[:, : axes.SPARSE_AXES], atol=1e-6)
    pd.testing.assert_frame_equal(found.columns, dense.columns.iloc[:, : axes.SPARSE_AXES], atol=1e-6)


def test_results_give_their_numbers_as_frames():
    frame = sample("hair_eye_color").to_pandas().astype(str)
    found = gv.correspondence(frame, "hair", "eye", supplementary="sex", flip=[2])
    np.testing.assert_array_equal(found.counts, pd.crosstab(frame["hair"], frame["eye"]))
    np.testing.assert_allclose(found.table.loc["hair", "axis 2"], -gv.correspondence(frame, "hair", "eye").rows[2])
    assert found.table.loc["sex", "rows"].to_dict() == frame["sex"].value_counts().to_dict()
    assert found.inertias["share"].sum() == pytest.approx(1)
    matrix = gv.uncertainties(frame, ["hair", "eye", "sex"])
    assert isinstance(matrix, pd.DataFrame)
    assert f"removes {max(matrix.loc['hair', 'eye'], matrix.loc['eye', 'hair']):.0%}" in repr(matrix)
    assert matrix.plot().data[0].marker.color[0] == pytest.approx(matrix.loc["hair", "eye"], abs=1e-4)
    with pytest.raises(gv.GranvizError, match="two axes from 1 to 3"):
        found.plot(axes=(0, 4))


def test_results_with_nothing_to_draw_say_so():
    frame = pd.DataFrame({"a": list("xxyy"), "c": "k"})
    assert "no axis" in gv.correspondence(frame, "a", "c").plot("scree").layout.annotations[0].text
    assert "no pair" in gv.uncertainties(frame, ["a"]).plot().layout.annotations[0].text
    assert "nothing to group" in repr(gv.classing(frame, "c"))
    assert "group of its own" in gv.classing(frame, "a", groups=2).stability().plot().layout.annotations[0].text
