"""A filter to a granule keeps exactly its rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import granviz as gv
from granviz.recipe.granules import granulated
from granviz.recipe.spans import span_cuts
from granviz.study.adapting import study_of
from granviz.study.picking import code_conditions, granule_conditions
from granviz.table.calendar import SPANS
from granviz.table.choosing import Filter

NUMBERS = [-np.inf, -999, -2.5, -1e-9, 0, 0.1 + 0.2, 1, 30, 1e20, np.inf]
POOLS = {
    "number": NUMBERS,
    "date": [pd.Timestamp("2024-03-30") + pd.Timedelta(hours=hours) for hours in (0, 0.001, 5, 24, 25, 48, 900)],
    "zoned": [
        pd.Timestamp("2024-03-30", tz="Europe/Paris") + pd.Timedelta(hours=hours) for hours in (0, 5, 24, 27, 48)
    ],
    "day": list(pd.date_range("2024-02-27", periods=6)),
    "time": [pd.Timedelta(seconds=seconds) for seconds in (-90_000, -60, 0, 0.25, 3600, 86_400, 100_000)],
}
LEVELS = ["a", "b", "a,b", "missing", "Missing", 'say "hi"', "=5", "<5", "1..2", "x=y", "two\nlines", "!=", "1", "1.0"]


def assert_keeps(table, conditions, is_inside):
    texts = tuple(own.text for own in conditions)
    assert Filter(texts).tidied(table).passing(table).tolist() == is_inside.tolist(), texts


def assert_each_granule_is_kept(table, name, partition):
    codes = granulated(partition, table.column(name)).codes
    for granule in np.unique(codes).tolist():
        assert_keeps(table, granule_conditions(table.column(name), partition, granule), codes == granule)


@settings(max_examples=150, deadline=None)
@given(st.data(), st.sampled_from(list(POOLS)))
def test_bins(data, kind):
    table = gv.Table(pd.DataFrame({"x": [*POOLS[kind], None]}))
    reading = table.reading("x")
    some = st.lists(
        st.sampled_from([own for own in table.column("x").values.tolist() if np.isfinite(own)]), unique=True
    )
    table = table.rereading("x", replace(reading, special=tuple(data.draw(some))))
    blank = gv.Cuts(dates=reading.kind == "date", times=reading.times, zone=reading.zone)
    cuts = replace(blank, special=tuple(map(blank.point, data.draw(some)))).with_edges(data.draw(some))
    if blank.dates and data.draw(st.booleans()):
        cuts = span_cuts(SPANS["day"], *table.column("x").values[[3, 4]], cuts)
    into = st.sampled_from([None, *range(len(cuts))])
    special_into = tuple(data.draw(into | st.just("missing")) for _ in cuts.special)
    assert_each_granule_is_kept(table, "x", replace(cuts, special_into=special_into, missing_into=data.draw(into)))


@settings(max_examples=150, deadline=None)
@given(st.data(), st.lists(st.sampled_from(LEVELS), min_size=1, unique=True), st.sampled_from(["x", "a=b", "x<"]))
def test_groups(data, levels, name):
    reading = gv.Reading("category")
    table = gv.Table(pd.DataFrame({name: [*levels, None], "a": 1}), kinds={name: reading})
    places = [data.draw(st.integers(0, 3)) for _ in levels]  # those at 3 are Unseen
    groups = [[level for level, at in zip(levels, places, strict=True) if at == place] for place in range(3)]
    groups = list(filter(None, groups))
    missing_into = data.draw(st.sampled_from([None, *range(len(groups))]))
    assert_each_granule_is_kept(table, name, gv.Groups(groups, missing_into=missing_into))


def test_an_arc_that_wraps():
    cycle = gv.Cycle("t", "weekday")
    table = gv.Recipe(derived=[cycle]).derive(gv.Table(pd.DataFrame({"t": pd.date_range("2024-01-01", periods=20)})))
    arcs = gv.Groups([["Sat", "Sun", "Mon"], ["Tue", "Wed", "Thu", "Fri"]], cycle="weekday")
    assert_each_granule_is_kept(table, cycle.name, arcs)


@pytest.mark.parametrize("made", [{}, {"above": 0}, {"cuts": [0, 30]}, {"among": [1, 30]}])
def test_the_granules_of_a_filtered_study_and_its_made_target(made):
    frame = pd.DataFrame(
        {"y": [*NUMBERS[1:-1], None] * 10, "few": [*NUMBERS[:4], None, np.inf] * 15, "many": range(90)}
    )
    whole = gv.Table(frame.assign(word=[*LEVELS, None] * 6), kinds={"y": gv.Reading("number", special=(-999.0,))})
    study = study_of(gv.where(whole, "word!=a", "few!=-999"), gv.Target("y", **made))
    for name in whole.names:
        codes = study.granules(name).codes
        for code in np.unique(codes).tolist():
            assert_keeps(study.table, code_conditions(study, whole, name, code), codes == code)
