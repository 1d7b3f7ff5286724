"""Derived columns and spans in SQL, executed, against `apply` and against the clocks of Python's own library."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.recipe.derived import Linear
from granviz.recipe.spans import span_cuts
from granviz.table.calendar import CYCLES, SPANS
from granviz.table.reading import Reading

# The changes of the clocks in New York and on Lord Howe Island, where they are of half an hour; leap days; new years.
TURNS = [
    *("2013-03-10 07:00", "2013-11-03 06:00", "2051-03-12 07:00", "1967-04-30 07:00", "2024-04-06 15:00"),
    *("2024-10-05 15:30", "2024-02-29 05:00", "2024-03-01 05:00", "2000-02-29 13:00", "1900-03-01 05:00"),
    *("2014-01-01 05:00", "2013-12-31 13:00", "1970-01-01 05:00", "1970-01-01 00:00", "2024-02-28 18:15"),
]
INSTANTS = [
    datetime.fromisoformat(turn).replace(tzinfo=UTC) + timedelta(seconds=by)
    for turn in TURNS
    for by in (-3600, -0.25, 0, 1800, 3600)
]


def loaded(engine, tmp_path, frame, types):
    frame.assign(n=range(len(frame))).to_csv(tmp_path / "t.csv", index=False)
    engine.load_typed(tmp_path / "t.csv", "t", {**types, "n": "bigint"})


def selected(engine, recipe, output="label", keep=()):
    return engine.run(recipe.sql("t", engine.dialect, output, keep=["n", *keep])).sort_values("n")


def cycles_in(zone):
    cycles = [gv.Cycle("t", name, name, {"t": Reading("date", zone=zone)}) for name in CYCLES]
    return gv.Recipe({cycle.name: cycle.entry() for cycle in cycles}, derived=cycles)


@pytest.mark.parametrize(
    ("zone", "held"),
    [
        ("America/New_York", "timestamptz"),
        ("Australia/Lord_Howe", "text"),
        ("Asia/Kathmandu", "text"),
        (None, "timestamp"),
    ],
)
def test_cycles_agree_where_the_clock_or_the_calendar_turns(engine, tmp_path, zone, held):
    moments = [at.astimezone(ZoneInfo(zone or "UTC")) for at in INSTANTS]
    frame = pd.DataFrame({"t": [*(at.replace(tzinfo=zone and UTC).isoformat(" ") for at in INSTANTS), None]})
    recipe = cycles_in(zone)
    loaded(engine, tmp_path, frame, {"t": held})
    found, applied = selected(engine, recipe), recipe.apply(frame)
    for name, form in zip(CYCLES, ("%H:00", "%a", "%a %H:00", "%-d", "%b"), strict=True):
        assert found[name].tolist() == applied[name].tolist()
        written = found[name].str.replace(r"(?<=\d)(st|nd|rd|th)", "", regex=True)
        assert written.tolist() == [*(at.strftime(form) for at in moments), "Missing"]


def test_a_date_after_the_last_change_of_the_clocks_that_is_known_stops_the_query(engine, tmp_path):
    loaded(engine, tmp_path, pd.DataFrame({"t": ["2150-07-01 12:00:00+00:00"]}), {})
    with pytest.raises(Exception, match="only until 2100"):
        selected(engine, cycles_in("Europe/Paris"))
    assert selected(engine, cycles_in("Asia/Tokyo"))["hour of day"].tolist() == ["21:00"]


def test_formulas_agree_and_a_division_by_zero_is_missing(engine, tmp_path):
    frame = pd.DataFrame(
        {
            "a": [1, 7, 0, 5, None, -999, 3],
            "b": [3, 2, 0, 0, 1, 2, -4],
            "from": ["2024-02-28 23:59:00", "2023-12-31", "1969-12-31 12:00:00", None, *["2023-02-28"] * 3],
            "to": ["2024-03-01", "2024-01-01", "1970-01-01", "2020-01-01", "2023-03-01", "9999-12-31", "2022-02-28"],
        }
    )
    readings = {"a": Reading("number", special=(-999,)), "to": Reading("date", special=(253402214400,))}
    derived = [
        gv.Ratio("a", "b", "ratio"),
        gv.Difference("ratio", "b", "difference"),
        gv.DaysBetween("from", "to", "days"),
        Linear("linear", {"a": readings["a"], "b": Reading("number")}, (0.5, -2.0), -1.5),
    ]
    names = [column.name for column in derived]
    recipe = gv.fit(gv.Table(frame, kinds=readings), columns=names, derived=derived)
    assert "“ratio” is missing in 2 rows where “b” is 0." in recipe.notes
    loaded(engine, tmp_path, frame, {"a": "double precision", "b": "bigint"})
    assert selected(engine, recipe)[names].to_numpy().tolist() == recipe.apply(frame)[names].to_numpy().tolist()
    values = selected(engine, gv.Recipe(derived=recipe.derived), keep=names)[names].astype(float)
    nan = np.nan
    np.testing.assert_array_equal(values["ratio"], [1 / 3, 3.5, nan, nan, nan, nan, -0.75])
    np.testing.assert_array_equal(values["days"], [2, 1, 1, nan, 1, nan, -365])
    np.testing.assert_array_equal(values, gv.Recipe(derived=recipe.derived).apply(frame)[names])


def test_a_span_knows_nothing_of_other_dates(engine, tmp_path):
    ends = (pd.Timestamp(text).timestamp() for text in ("2013-03-01", "2013-12-31 23:00"))
    recipe = gv.Recipe({"t": span_cuts(SPANS["day"], *ends, gv.Cuts(dates=True, zone="America/New_York"))})
    texts = ["2013-03-01 04:59", "2013-03-11 03:59", "2013-03-11 04:00", "2014-01-01 04:59", "2014-01-01 05:00"]
    frame = pd.DataFrame({"t": [*(f"{text}:00+00:00" for text in texts), None]})
    loaded(engine, tmp_path, frame, {"t": "timestamptz"})
    expected = ["Unseen", "10 March 2013", "11 March 2013", "31 December 2013", "Unseen", "Missing"]
    assert selected(engine, recipe)["t"].tolist() == recipe.apply(frame)["t"].tolist() == expected
    counted = engine.run(recipe.counts_sql("t", engine.dialect))["t"].dropna()
    assert sorted(str(day)[:10] for day in counted) == [
        *("2013-02-28", "2013-03-10", "2013-03-11", "2013-12-31", "2014-01-01")
    ]
