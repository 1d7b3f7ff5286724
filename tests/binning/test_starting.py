"""Starting granules are readable, and owe nothing to the target."""

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.nominal.maps import level_map
from granviz.service import bin_edits
from tests.helpers import sample, seeds


def start(values, **options):
    return gv.summary(gv.Table(pd.DataFrame({"x": values}), **options), "x")


def shops():
    """Thirty levels of 100 rows, and two hundred of 5."""
    names = np.repeat([f"shop {number}" for number in range(230)], [100] * 30 + [5] * 200)
    return pd.DataFrame({"shop": names, "kind": np.random.default_rng(0).choice(list("abc"), len(names))})


def test_cuts_are_round_whatever_the_target():
    for target in (None, "credit_risk"):
        assert gv.summary(sample("german_credit"), "credit_amount", target=target).partition.points == (
            1500,
            2500,
            4000,
        )


@seeds(5)
@pytest.mark.parametrize("unit", [1e-9, 1, -1e12])
def test_rounding_leaves_four_bins_of_like_sizes(seed, unit):
    bins = start(unit * np.random.default_rng(seed).lognormal(size=1000))
    assert [float(f"{point:.2g}") for point in bins.partition.points] == list(bins.partition.points)
    assert [125 <= rows <= 375 for rows in bins.table["rows"]] == [True] * 4


def test_a_value_that_fills_a_bin_stays_alone():
    assert start(np.r_[np.zeros(900), np.arange(14, 314)]).table["rows"].iloc[0] == 900


@pytest.mark.parametrize(
    ("first", "last", "second_bin"),
    [
        ("2013-01-01", "2014-01-01 05:00", "April to June 2013"),
        ("2013-02-10", "2013-07-20", "March 2013"),
        ("2008-05-01", "2013-09-01", "2009"),
        ("2013-03-04", "2013-03-08 23:00", "5 March 2013"),
    ],
)
def test_dates_start_in_calendar_units(first, last, second_bin):
    assert start(pd.date_range(first, last, periods=2000)).partition.labels[1] == second_bin


def test_only_a_very_large_category_has_its_rare_levels_pooled():
    assert list(map(len, start(shops()["shop"]).partition.groups)) == [1] * 30 + [200]
    assert len(start(shops()["shop"][:3150]).partition) == 60
    assert len(start(np.arange(1000) % 100, kinds={"x": "category"}).partition) == 100


def test_a_map_has_every_level_of_its_subject_and_can_merge_them(opened):
    latest = opened(shops())

    def widths(*names):
        return [cloud.column.n_ordinary for cloud in level_map(latest(), names).clouds]

    assert (widths("shop", "kind"), widths("kind", "shop")) == ([230, 3], [3, 31])
    bin_edits.merge_granules(latest(), "shop", ["shop 1", "shop 200"], every_level=True)
    assert widths("shop", "kind") == [229, 3]
