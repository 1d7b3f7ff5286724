import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.recipe.derived import Gaussian, Linear, Lookup
from granviz.recipe.entry import Entry
from granviz.recipe.terms import Term
from granviz.table.reading import Reading
from tests.helpers import ROOT, case, sample

FRAME = pd.DataFrame(
    {"x": [1, 2, 6, 10, 20, -999, None], "y": list("abababa"), "other": list("pqrstuv")}, index=list("ABCDEFG")
)
NAN = np.nan


@pytest.fixture
def recipe():
    return gv.Recipe({"x": gv.Cuts([10], special=[-999])}, "y").learn(FRAME)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("index", [0, 0, 0, 1, 1, 2, 3]),
        ("mean", [3, 3, 3, 15, 15, -999, NAN]),
        ("median", [2, 2, 2, 15, 15, -999, NAN]),
        ("boundary", [1, 1, 6, 10, 20, -999, NAN]),
        ("target", [1 / 3] * 3 + [0.5, 0.5, 1, 0]),
        ("woe", np.log([1.5, 1.5, 1.5, 0.75, 0.75, 3 / 11, 2.5])),
    ],
)
def test_outputs_by_hand(recipe, output, expected):
    result = recipe.apply(FRAME, output)
    np.testing.assert_allclose(result["x"], expected)
    pd.testing.assert_frame_equal(result[["y", "other"]], FRAME[["y", "other"]])


def test_wide_outputs(recipe):
    assert recipe.apply(FRAME)["x"].tolist()[2:] == [
        "under 10",
        "10 and over",
        "10 and over",
        "exactly -999",
        "Missing",
    ]
    assert recipe.apply(FRAME, "onehot").filter(like="x: ").to_numpy().argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 2, 3]
    thermometer = gv.Recipe({"x": gv.Cuts([2, 10], special=[-999])}).apply(FRAME, "thermometer")
    np.testing.assert_array_equal(
        thermometer[["x < 2", "x < 10"]].T, [[1, 0, 0, 0, 0, NAN, NAN], [1, 1, 1, 0, 0, NAN, NAN]]
    )


def test_apply_never_learns_and_never_touches_its_input():
    frame = FRAME.assign(z=1.0)
    with pytest.raises(gv.GranvizError, match=r"recipe\.learn"):
        gv.Recipe({"x": gv.Cuts([10])}).apply(frame, "woe")
    result = gv.Recipe({"x": gv.Cuts([10])}).apply(frame)
    result.loc["A", "z"] = 2.0
    assert frame["z"].eq(1).all()


def test_unseen_and_missing_levels_are_counted_apart():
    table = case("unseen-category").to_pandas()
    recipe = gv.fit(table[table["part"] == "fit"], "bad", columns=["region"], method="tree")
    new = table[table["part"] == "new"]
    assert recipe.apply(new)["region"].tolist() == ["Unseen", "Missing"]
    assert recipe.apply(new).attrs["report"] == {"region": {"missing": 1, "unseen": 1}}
    assert recipe.apply(new, "woe")["region"].tolist() == [0, 0]
    assert recipe.apply(new, "target")["region"].tolist() == [0.5, 0.5]


def test_a_special_code_survives_saving_and_matches_text(tmp_path):
    table = case("special-code-lost-at-apply")
    gv.Recipe({"balance": gv.Cuts(special=["0"])}, "bad").learn(table).save(tmp_path / "recipe.json")
    for data in (table, table.frame, table.to_pandas()):
        woe = gv.Recipe.load(tmp_path / "recipe.json").apply(data, "woe")["balance"]
        np.testing.assert_allclose(woe, np.log([0.5] * 3 + [2] * 3 + [1] * 2))


def test_merged_granules():
    cuts = gv.Cuts([5], special=[-1, -2, -3], special_into=[1, "missing", None], names=["low", None])
    assert cuts.labels == ["low", "5 and over, or -1", "exactly -3", "Missing, or -2"]
    assert cuts.assign(np.array([0, 5, -1, -2, -3, NAN])).tolist() == [0, 1, 1, 3, 2, 3]
    split = replace(cuts, missing_into=1).with_edges([2, 5])
    assert (split.names, split.special_into, split.missing_into) == ((), (2, "missing", None), 2)
    assert cuts.with_edges([6], moved=True).names == ("low", None)


def test_labels():
    assert gv.Cuts([-5, -4, 3, 4], whole=True).labels[:5] == ["under -5", "just -5", "from -4 to 2", "3", "4 and over"]
    assert gv.Cuts(["2024-04-01", pd.Timestamp("2024-01-01")]).labels[:3] == [
        "before 2024-01-01",
        "2024-01-01 to 2024-03-31",
        "2024-04-01 and later",
    ]
    assert gv.Groups([["Missing"], [4.0, "x"]]).labels == ["Missing", "4, x", "Missing (2)", "Unseen"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: gv.Cuts([1, "abc"]),
        lambda: gv.Cuts([np.nan]),
        lambda: gv.Cuts("26, 35"),
        lambda: gv.Cuts([1, "2024-01-01"]),
        lambda: gv.Cuts(range(1000)),
        lambda: gv.Cuts([1], names=["a", "a"]),
        lambda: gv.Cuts([1], missing_into=2),
        lambda: gv.Groups([["a"], ["a"]]),
        lambda: gv.Groups(["ab"]),
        lambda: gv.Recipe({"x": [26, 35]}),
        lambda: gv.Recipe({"absent": gv.Cuts([1])}).apply(FRAME),
        lambda: gv.Recipe({"other": gv.Cuts([1])}).apply(FRAME),
        lambda: gv.Recipe({"x": gv.Cuts([1])}).apply(FRAME, "nonsense"),
    ],
)
def test_bad_requests_are_refused(make):
    with pytest.raises(gv.GranvizError):
        make()


def full_recipe():
    number = Reading("number")
    derived = [
        Linear("double", {"x": number}, (2.0,), 1.0),
        Gaussian("part", {"double": number}, ("low", "high"), (0.5, 0.5), ((0.0,), (30.0,)), (((4.0,),), ((4.0,),))),
        Lookup(
            "both",
            {"x": Entry(gv.Cuts([10])), "y": Entry(gv.Groups([["a"], ["b"]]))},
            {"one": ((0, 0), (1, 1)), "two": ((0, 1),)},
        ),
    ]
    entries = {
        "x": Entry(gv.Cuts([10], ["low", None], [-999], [0], 1), terms=(Term("small", 0), Term("large", 20))),
        "other": Entry(gv.Groups([list("pqr"), list("stu")], missing_into=0), scale={"s, t, u": 1.5}),
        "day": gv.Cuts(["2024-01-03"]),
    }
    return gv.Recipe(entries, "y", derived).learn(FRAME.assign(day=pd.date_range("2024-01-01", periods=7)))


def test_the_first_format_opens_whole():
    stored = gv.Recipe.load(ROOT / "tests" / "formats" / "recipe-1.json")
    assert stored == gv.Recipe.from_json(stored.to_json())
    assert (dict(stored), stored.derived) == (dict(fresh := full_recipe()), fresh.derived)
    assert gv.Recipe.from_json(fresh.to_json()) == fresh
    np.testing.assert_allclose(stored.entries["x"].learned.woe, np.log([0.75, 1.5]))
    frame = FRAME.assign(day=["2024-01-02"] * 6 + ["3 Jan 2024"])
    result = stored.apply(frame, "index")
    assert result["day"].tolist() == [0] * 6 + [1]
    assert result["double"].tolist()[:3] == [3, 5, 13]
    assert result["part"].tolist()[2:5] == ["low", "high", "high"]
    assert result["both"].tolist()[:5] == ["one", "two", "one", "one", "Unseen"]
    assert stored.apply(frame, "scale")["other"].tolist() == [0, 0, 0, 1.5, 1.5, 1.5, 0]
    np.testing.assert_allclose(stored.apply(frame, "membership")["x: large"], [0.05, 0.1, 0.3, 0.5, 1, NAN, NAN])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda document: document.update(version=99), "newer"),
        (lambda document: document.pop("format"), "not a granviz recipe"),
        (lambda document: document["columns"]["x"]["partition"].update(points=["ten"]), "columns → x → partition"),
        (lambda document: document["columns"]["x"]["partition"].update(points=[1, 2, 3]), "do not match"),
        (lambda document: document["columns"]["x"].update(extra=1), "extra"),
    ],
)
def test_a_spoilt_recipe_says_what_is_wrong(recipe, spoil, message):
    document = json.loads(recipe.to_json())
    spoil(document)
    with pytest.raises(gv.GranvizError, match=message):
        gv.Recipe.from_json(json.dumps(document))


def test_the_summary_apply_and_granulate_agree():
    table = sample("automobile")
    recipe = gv.fit(table, "symboling")
    applied, grain = recipe.apply(table), recipe.granulate(table).to_pandas()
    for name, partition in recipe.items():
        rows = gv.summary(table, name, partition).table.set_index("label")["rows"].to_dict()
        assert applied[name].value_counts().to_dict() == rows == grain[name].value_counts().to_dict()
