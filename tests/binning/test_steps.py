"""A step gets one cut, however many rows are missing around it."""

import numpy as np
import pandas as pd
import pytest

import granviz as gv

NUMBER = gv.Target("y", "number")


def cut(x, y, method="auto", target="y", **options):
    return gv.cut(pd.DataFrame({"x": x, "y": y}), "x", method, target, **options)


@pytest.mark.parametrize("n_rows", [10, 20, 100, 1000, 20_000])
def test_auto_cuts_a_clean_step_once(n_rows):
    x, half, third = np.arange(n_rows), n_rows // 2, n_rows // 3
    assert cut(x, x >= half).points == (half,)
    assert cut(x, 7.3 * (x >= half), target=NUMBER).points == (half,)
    stairs = np.searchsorted([third, 2 * third], x, side="right")
    assert cut(x, stairs).points == (third, 2 * third)
    assert cut(x, 5 + 0.1 * stairs, target=NUMBER).points == (third, 2 * third)


@pytest.mark.parametrize("limits", [{"trend": "monotone"}, {"bins": 6}, {"min_share": 0.02}])
def test_limits_add_no_cut_to_a_clean_step(limits):
    x = np.arange(100)
    assert cut(x, x >= 50, **limits).points == (50,)


def test_a_pinned_cut_stays_between_equal_neighbours():
    x = np.arange(100)
    assert cut(x, x >= 50, pinned=[20]).points == (20, 50)


def test_one_stray_row_gets_no_bin():
    x = np.arange(1000)
    assert cut(x, (x >= 500) ^ (x == 200)).points == (500,)


def test_auto_cuts_a_noisy_step_once():
    x, rng = np.arange(1000), np.random.default_rng(0)
    for _ in range(5):
        for y in (rng.random(1000) < np.where(x < 500, 0.1, 0.9), 5 * (x >= 500) + rng.normal(size=1000)):
            assert cut(x, y).points == pytest.approx((500,), abs=10)


@pytest.mark.parametrize("target", ["y", NUMBER])
def test_levels_that_do_not_differ_are_one_group(target):
    level = np.sqrt(np.arange(100)).astype(int)
    groups = cut([f"L{code}" for code in level], 3 * (level >= 7), target=target).group_of
    assert len({groups[f"L{code}"] for code in range(7)}) == len({groups[f"L{code}"] for code in range(7, 10)}) == 1
    assert groups["L0"] != groups["L9"]


def test_values_with_equal_rates_are_one_bin():
    frame = pd.DataFrame(
        [(x, y, 8 if y == (x >= 10) else 2) for x in range(20) for y in (0, 1)], columns=["x", "y", "w"]
    )
    assert gv.cut(gv.Table(frame, weights="w"), "x", target="y").points == (10,)


@pytest.mark.parametrize("method", ["optimal", "auto", "mdlp", "modl", "chimerge", "tree"])
@pytest.mark.parametrize(("filler", "special"), [(np.nan, []), (-999, [-999])])
def test_a_step_among_mostly_missing_rows_is_cut(method, filler, special):
    x, y = np.r_[np.arange(400), np.full(5600, filler)], np.r_[np.arange(400) >= 200, np.arange(5600) % 2]
    assert cut(x, y, method, special=special).points == (200,)


def test_a_given_least_share_is_of_all_rows():
    x, y = np.r_[np.arange(400), np.full(5600, np.nan)], np.r_[np.arange(400) >= 200, np.arange(5600) % 2]
    assert cut(x, y, "optimal", min_share=0.05).points == ()


def test_missing_rows_change_neither_pooling_nor_a_histogram():
    levels = ["a"] * 200 + ["b"] * 190 + ["c"] * 5 + ["d"] * 5
    for values, method in ((levels, "pool"), (list(np.linspace(0, 1, 400)), "auto")):
        alone, diluted = (gv.cut(pd.DataFrame({"x": values + [None] * n}), "x", method) for n in (0, 56_000))
        assert len(alone) > 2
        assert diluted == alone
