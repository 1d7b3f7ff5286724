"""Filters, held-out rows and made targets, in the library."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import granviz as gv
from granviz.table.conditions import Condition, among

FRAME = pd.DataFrame(
    {
        "x": [1, 2.5, 5, None, np.inf, -999],
        "a<b": ["Washington, DC", "missing", None, 'say "hi"', "p", "q"],
        "size": pd.Categorical([*"SMLLSM"], [*"SML"], ordered=True),
        "at": pd.to_datetime(
            ["2024-02-29 23:59", "2024-03-01 00:00", "2024-03-01 18:00", "2024-03-02 00:00", None, None]
        ),
        "row": range(6),
    }
)
TABLE = gv.Table(FRAME, kinds={"x": gv.Reading("number", special=(-999,)), "row": "number", "a<b": "category"})


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("x<5", [0, 1]),
        ("x <= 5", [0, 1, 2]),
        ("x>2.5", [2, 4]),
        ("x==-999", [5]),
        ("x=1..5,missing", [0, 1, 3]),
        ("x!=1,5..", [1, 3, 5]),
        ("x=", [3]),
        ("a<b=Washington, DC", [0]),
        ("a<b=missing", [1]),
        ('a<b="Washington, DC", p,', [0, 2, 4]),
        ("size>=M", [1, 2, 3, 5]),
        ("size<M", [0, 4]),
        ("at=2024-03-01", [1, 2]),
        ("at<=2024-03-01", [0, 1, 2]),
        ("at>2024-03-01 00:00", [2, 3]),
    ],
)
def test_a_condition_keeps_these_rows(condition, rows):
    assert gv.where(TABLE, condition).to_pandas()["row"].tolist() == rows
    assert len(gv.where(TABLE, condition, leave_out=True)) == 6 - len(rows)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("x", "no condition"),
        ("y=1", "no column “y”"),
        ("x<much", "not a number"),
        ("a<b=P", "no level"),
        ("a<b<p", "has no order"),
        ("x>1e300 or True", "not a number"),
        ("row>9", "No row is left by the filter: row over 9"),
    ],
)
def test_a_bad_condition_names_its_fault(condition, message):
    with pytest.raises(gv.GranvizError, match=message):
        gv.where(TABLE, condition)


def test_any_levels_survive_being_written_as_a_condition():
    levels = ["a", "b", "a,b", '"a"', "missing", "=", "a..b", "two\nlines", "<"]
    column = gv.Table(pd.DataFrame({"c=": levels}), kinds={"c=": "category"}).column("c=")
    rng = np.random.default_rng(0)
    for _ in range(200):
        chosen, missing = rng.choice(levels, rng.integers(1, 4), replace=False).tolist(), rng.random() < 0.3
        met = Condition.parse(among(column, chosen, missing=missing).text, ["c", "c="]).codes(column)
        assert ({*column.values[met[:-1]]}, met[-1]) == ({*chosen}, missing)


@pytest.mark.parametrize("weighting", [None, "counts", "survey"])
def test_a_filtered_table_is_fitted_as_one_with_only_those_rows(weighting):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": rng.normal(size=900).round(2), "c": rng.choice([*"abcde"], 900)})
    frame = frame.assign(y=rng.random(900) < 0.2 + 0.4 * (frame["x"] > 0), w=rng.integers(1, 5, 900))
    given = {"weights": weighting and "w", "weighting": weighting}
    own = gv.fit(gv.where(gv.Table(frame, **given), "c!=a", "x>-1"), "y")
    other = gv.fit(gv.Table(frame[(frame["c"] != "a") & (frame["x"] > -1)], **given), "y")
    assert dict(own) == dict(other)
    assert own.entries["x"].learned.woe == pytest.approx(other.entries["x"].learned.woe)


def test_filtered_rows_come_out_as_the_frame_that_went_in():
    frame, recipe = pd.DataFrame({"x": [1, 5, 9]}, index=[*"abc"]), gv.Recipe({"x": gv.Cuts([6])})
    assert recipe.apply(gv.where(frame, "x>1"), "index")["x"].to_dict() == {"b": 0, "c": 1}
    assert recipe.apply(gv.where(pl.from_pandas(frame), "x>1"), "index")["x"].to_list() == [0, 1]


def test_held_out_rows_are_the_same_each_time_and_apart_from_the_others():
    frame = pd.DataFrame({"x": np.arange(1000.0)})
    fitted, held = (side.to_pandas()["x"] for side in gv.hold_out(frame, 0.3))
    assert (len(held), sorted([*fitted, *held])) == (300, frame["x"].tolist())
    assert held.equals(gv.hold_out(frame, 0.3)[1].to_pandas()["x"])
    assert [len(side) for side in gv.hold_out(frame, where="x>=900")] == [900, 100]
    for bad in ({"share": 1}, {"where": "x>=0"}, {}):
        with pytest.raises(gv.GranvizError, match="old out"):
            gv.hold_out(frame, **bad)


def test_counted_rows_are_shared_between_the_two_sets():
    table = gv.Table(pd.DataFrame({"x": [1, 2], "n": [10_000, 30_000]}), weights="n")
    fitted, held = gv.hold_out(table, 0.25)
    assert (fitted.weights + held.weights).tolist() == [10_000, 30_000]
    assert held.weights == pytest.approx([2500, 7500], rel=0.05)


@pytest.mark.parametrize(
    ("target", "event", "events", "others"),
    [
        (gv.Target("x", above=2.5), "over 2.5", 2, 2),
        (gv.Target("x", cuts=[5, 2]), "5 and over", 2, 2),
        (gv.Target("size", among=["S", "M"]), "S or M", 4, 2),
        (gv.Target("x", above=1, event="1 or less"), "1 or less", 1, 3),
    ],
)
def test_a_made_target_leaves_missing_and_special_values_out(target, event, events, others):
    recipe = gv.Recipe.from_json(gv.Recipe({"row": gv.Cuts()}, target).learn(TABLE).to_json())
    assert recipe.target.event == event
    line = gv.summary(TABLE, "row", gv.Cuts(), recipe.target).table.iloc[0]
    assert (line[event], line["rate"]) == (events, events / (events + others))
    assert recipe.granulate(TABLE).to_pandas()[target.column].tolist().count(event) == events


def test_a_threshold_fits_as_a_yes_no_column_does():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame({"x": rng.normal(size=2000)}).assign(delay=lambda own: 9 * own["x"] + rng.normal(9, 9, 2000))
    made = gv.fit(frame, gv.Target("delay", above=15))
    plain = gv.fit(frame.assign(delay=frame["delay"] > 15), "delay")
    assert made.apply(frame, "woe")["x"].equals(plain.apply(frame, "woe")["x"])
    assert list(made) == ["x"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "size", "above": 1}, "not a number"),
        ({"column": "row", "above": 9}, "Every “row” is “9 or less”"),
        ({"column": "size", "among": ["XL"]}, "no level"),
        ({"column": "x", "above": "15"}, "finite number"),
        ({"column": "x", "above": 1, "cuts": [2]}, "only one"),
    ],
)
def test_a_target_that_cannot_be_made_says_why(options, message):
    with pytest.raises(gv.GranvizError, match=message):
        gv.fit(TABLE, gv.Target(**options))


def test_a_column_that_is_left_out_is_not_fitted():
    assert list(gv.fit(TABLE.leaving_out(["x", "a<b", "at"]), method="frequency")) == ["size", "row"]
