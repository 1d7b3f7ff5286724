from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.service import workspaces
from granviz.service.lending import lend
from granviz.service.session import Session
from granviz.service.table_edits import choose_target
from tests.helpers import ROOT

TOKYO = timezone(timedelta(hours=9))
COLUMNS = {
    "mixed": pd.Series([1, "two", 3.5, None], dtype=object),
    "numbers and their text": pd.Series([1.125, "2,5", 3, None], dtype=object),
    "digits": pd.Series(["01", "02", "10", None]),
    "either date": pd.Series(["03/04/2025", "04/05/2025", "01/02/2025", None]),
    "single": pd.Series([0.7, 0.1, np.inf, np.nan], dtype="float32"),
    "half": pd.Series([0.7, 0.1, 2, np.nan], dtype="float16"),
    "nullable": pd.Series([1, 2, 3, None], dtype="Int8"),
    "huge": pd.Series([2**70, 1, 2, 3], dtype=object),
    "decimal": pd.Series([Decimal("0.10"), Decimal("2.5"), Decimal(3), None]),
    "sparse": pd.Series([0, 0, 1.5, 2], dtype="Sparse[float]"),
    "flag": pd.Series([True, False, True, None]),
    "ordered": pd.Series(pd.Categorical(["z", "a", "m", None], ["z", "m", "a", "unused"], ordered=True)),
    "coded": pd.Series(pd.Categorical([3, 1, 2, None])),
    "intervals": pd.cut(pd.Series([1, 5, 20, None]), [0, 2, 10, 30]),
    "zoned": pd.Series(pd.date_range("2025-03-29", periods=4, tz="Europe/Berlin")),
    "offsets": pd.Series([datetime(2025, 1, 1, tzinfo=UTC), datetime(2025, 1, 2, tzinfo=TOKYO), None, None]),
    "days": pd.Series([date(2025, 1, 1), date(2025, 2, 1), date(1500, 1, 1), None]),
    "months": pd.Series(pd.period_range("2025-01", periods=4, freq="M")),
    "durations": pd.Series(pd.to_timedelta([1, 90, 4000, None], unit="s")),
    "times": pd.Series([time(1), time(13, 30), time(23), None]),
    "lists": pd.Series([[1], ["a", 2], {}, None]),
    "empty": pd.Series([None] * 4),
}


def session_of(table, target=None, recipe=None):
    lent, _ = lend(table, target, recipe)
    return Session.at(lent.workspace)


@pytest.fixture(scope="module")
def credit():
    return gv.read(ROOT / "data" / "german_credit.csv")


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_reads_as_it_does_in_python(name):
    table = gv.Table(pd.concat([COLUMNS[name]] * 10, ignore_index=True).to_frame(name))
    stored, given = session_of(table).table.column(name), table.column(name)
    assert stored.reading == given.reading
    assert stored.values.tolist() == given.values.tolist()
    assert stored.codes.tolist() == given.codes.tolist()


def test_the_recipe_applies_to_a_frame_with_awkward_names():
    names = [0, 2.0, (1, "a"), " age", "age", "e\u0301", "__index_level_0__"]
    frame = pd.DataFrame(np.arange(700).reshape(100, 7) % 31, columns=names, index=[5] * 100)
    recipe = session_of(gv.Table(frame)).recipe()
    assert list(recipe) == list(map(str, names))
    assert (recipe.apply(frame).dtypes == "category").all()


@pytest.mark.parametrize("weighting", ["counts", "survey", "relative"])
def test_kinds_weights_and_the_event_are_kept(weighting):
    frame = pd.DataFrame({"zone": [1, 2, 3] * 20, "id": list("abc") * 20, "y": [0, 1] * 30, "w": range(100, 160)})
    table = gv.Table(frame, "w", {"zone": "category", "id": "identifier"}, weighting=weighting)
    session = session_of(table, gv.Target("y", event=0))
    assert session.table.kinds == table.kinds
    assert session.table.weighting == weighting
    assert session.table.weights.tolist() == table.weights.tolist()
    assert session.target.event == "0"


def test_a_granulated_table_keeps_its_granules(credit):
    table = gv.Recipe({"age": gv.Cuts([26, 35])}).granulate(credit)
    assert session_of(table).table.column("age").labels == table.column("age").labels


@pytest.mark.parametrize("target", [None, "credit_risk"])
def test_a_recipe_comes_back_whole(credit, target):
    recipe = gv.fit(credit.frame[:600], gv.Target("credit_risk", event="good"))
    assert session_of(credit, target, recipe).recipe() == recipe


def test_a_target_overrules_that_of_the_recipe(credit):
    lent, notes = lend(credit, "housing", gv.fit(credit.frame[:600], "credit_risk"))
    assert lent.recipe().target.column == "housing"
    assert "imported figures" in notes[0]


@pytest.mark.parametrize(
    ("rows", "target", "recipe", "message"),
    [
        (0, None, None, "no rows"),
        (50, "risk", None, "no column “risk”"),
        (50, "risk", gv.Recipe({"age": gv.Cuts([30])}), "no column “risk”"),
        (50, None, gv.Recipe({"height": gv.Cuts([1])}), "none of the recipe's columns"),
    ],
)
def test_a_refusal_leaves_no_copy(credit, home, rows, target, recipe, message):
    with pytest.raises(gv.GranvizError, match=message):
        lend(gv.Table(credit.frame[:rows]), target, recipe)
    assert list(home.glob("workspaces/*")) == []


def test_only_an_edited_workspace_outlasts_its_release(credit):
    recipe = gv.Recipe({"age": gv.Cuts([30])})
    (untouched, _), (edited, _) = lend(credit, None, recipe), lend(credit, None, recipe)
    choose_target(Session.at(edited.workspace), "housing")
    assert not untouched.release()
    assert edited.release()
    assert [listing.id for listing in workspaces.listings()] == [edited.workspace.id]
    with pytest.raises(gv.GranvizError, match="was deleted"):
        untouched.recipe()
