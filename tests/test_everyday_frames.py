"""DataFrames and arguments as people pass them."""

import numpy as np
import pandas as pd
import pytest

import granviz as gv


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    return pd.DataFrame({"x": x, "flag": x > 0, "y": (x + rng.normal(size=600) > 0).astype(int)})


@pytest.mark.parametrize(
    "spelling", [{True: 1, False: 0}, {True: "true", False: "false"}, {True: "TRUE", False: "FALSE"}]
)
def test_truth_values_keep_their_group_however_they_are_written(frame, spelling):
    recipe = gv.fit(frame, "y", columns="flag")
    expected = recipe.apply(frame, output="woe")["flag"]
    assert expected.nunique() == 2
    assert recipe.apply(frame.assign(flag=frame.flag.map(spelling)), output="woe")["flag"].equals(expected)


def test_weights_that_add_up_to_one_are_shares(frame):
    plain = gv.cut(frame, "x", target="y")
    assert plain.points
    assert gv.cut(gv.Table(frame.assign(w=1 / len(frame)), weights="w"), "x", target="y") == plain


def test_weights_are_given_by_name(frame):
    with pytest.raises(gv.GranvizError, match="name of the weight column"):
        gv.Table(frame, weights=frame.y)


def test_columns_may_be_named_by_numbers(frame):
    numbered = frame.set_axis(range(3), axis=1)
    assert gv.fit(numbered, 2)[0] == gv.fit(frame, "y")["x"]
    assert gv.correspondence(numbered, 1, 2) is not None


def test_durations_are_seconds_and_periods_are_dates():
    times = pd.DataFrame(
        {"wait": pd.to_timedelta(range(21), unit="min"), "month": pd.period_range("2020-01", periods=21, freq="M")}
    )
    assert gv.Table(times).kinds == {"wait": "number", "month": "date"}
    assert gv.cut(times, "wait", "width", bins=2).points == (600,)
    assert gv.fit(times).apply(times, output="index")["month"].is_monotonic_increasing


def test_auto_mostly_leaves_a_category_of_noise_whole():
    def n_groups(seed):
        rng = np.random.default_rng(seed)
        noise = pd.DataFrame({"z": rng.choice(list("abcdefgh"), 1000), "y": rng.integers(2, size=1000)})
        return len(gv.cut(noise, "z", target="y"))

    assert sum(n_groups(seed) > 1 for seed in range(50)) <= 15
