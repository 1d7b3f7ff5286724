import pickle

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from tests.helpers import ROOT, checkerboard


@pytest.fixture(scope="module")
def ames():
    return pd.read_csv(ROOT / "data" / "ames_homes.csv")


def test_cells_hold_the_rows_and_the_means_that_pandas_gives(ames):
    recipe = gv.Recipe({"lot_area": gv.Cuts([8000, 12000]), "year_built": gv.Cuts([1970])})
    cells = gv.grid(ames, list(recipe), gv.Target("sale_price"), recipe=recipe).cells()
    expected = ames.groupby([np.digitize(ames.lot_area, [8000, 12000]), ames.year_built >= 1970]).sale_price
    assert cells["rows"].tolist() == expected.size().tolist()
    assert cells["mean"].tolist() == pytest.approx(expected.mean().tolist())


def test_an_implication_names_what_is_given_first():
    frame = pd.DataFrame({"land": ["N"] * 20 + ["S"] * 20, "town": ["a"] * 10 + ["b"] * 10 + ["c"] * 20})
    found = gv.grid(frame, ["land", "town"], grains="recipe").implications
    one_way = found.loc[~found["bilateral"], ["if", "is", "then", "is_then"]]
    assert one_way.to_numpy().tolist() == [["town", "a", "land", "N"], ["town", "b", "land", "N"]]


def test_skewed_columns_get_cells_of_like_sizes_and_even_ones_keep_their_scale():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"skewed": rng.lognormal(0, 1, 2000), "even": rng.random(2000)})
    figure = gv.grid(frame, ["skewed", "even"], grains="8x8").plot()
    assert min(figure.data[0].width) > 0.1
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("skewed (spaced by rank)", "even")


def test_the_colour_scale_is_in_the_targets_terms():
    frame = pd.DataFrame({"a": list("ppqq") * 50, "b": list("rsrs") * 50, "y": ["yes", "no", "no", "no"] * 50})
    cells = gv.grid(frame, ["a", "b"], gv.Target("y", event="yes"), grains="recipe").plot().data[0]
    assert cells.text == ("100%", "0%", "0%", "0%")
    assert cells.marker.colorbar.ticktext == ("0%", "25% overall", "≥ 68%")
    assert cells.marker.color == pytest.approx([1, -1, -1, -1], abs=0.06)


def test_a_joint_cut_is_pickled_as_a_recipe_without_its_rows():
    cut = gv.joint_cut(checkerboard(0)[0], ["x", "y"], "label")
    copy = pickle.loads(pickle.dumps(cut))
    assert type(copy) is gv.Recipe
    assert copy == cut


def test_units_hold_the_means_that_pandas_gives(ames):
    found = gv.areas(ames, ["longitude", "latitude"], "lot_area", regions="neighborhood")
    means = ames.groupby("neighborhood").lot_area.mean()
    assert found.units.set_index("unit")["mean"].to_dict() == pytest.approx(means.to_dict())
    assert found.table.loc["neighborhood"].to_dict() == pytest.approx({"units": 28, "spread": means.std(ddof=0)})


def test_maps_are_drawn_in_the_tables_coordinates(ames):
    for trace in gv.areas(ames, ["longitude", "latitude"], "lot_area", shift=3).plot().data:
        for starts, lengths, column in ((trace.x, trace.width, ames.longitude), (trace.base, trace.y, ames.latitude)):
            ends = min(starts), max(map(sum, zip(starts, lengths, strict=True)))
            assert ends == pytest.approx((column.min(), column.max()), abs=5e-4)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda data: gv.grid(data, "lot_area"), "two different columns"),
        (lambda data: gv.grid(data, ["lot_area", "nowhere"]), "nowhere"),
        (lambda data: gv.grid(data, ["lot_area", "zoning"], grains="fine"), "names no grid"),
        (lambda data: gv.grid(data, ["lot_area", "zoning"], alpha=90), "alpha from 0.5 to 1"),
        (lambda data: gv.grid(data, ["lot_area", "zoning"]).plot(colour="target"), "colouring"),
        (lambda data: gv.grid(data, ["lot_area", "zoning"]).cells("3x3"), "3x3"),
        (lambda data: gv.grid(data[:0], ["lot_area", "bedrooms"]), "no rows"),
        (lambda data: gv.grain_map(data[:0], ["lot_area", "bedrooms"]), "no rows"),
        (lambda data: gv.areas(data, ["longitude", "latitude"], "zoning"), "“zoning” is not"),
        (lambda data: gv.areas(data, ["longitude", "latitude"], "lot_area", shift=8), "from 0 to 7"),
    ],
)
def test_bad_input_is_refused_with_its_cause(ames, call, cause):
    with pytest.raises(gv.GranvizError, match=cause):
        call(ames)
