"""A split's counts, and whether its tests hold their level."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import granviz as gv
from granviz.measures.differences import mean_differences, rate_differences, spread_p_value
from tests.helpers import repeated, sample

PENGUINS = sample("penguins").to_pandas()
NOISES = {
    "normal": lambda rng, group: rng.normal(size=len(group)),
    "skewed": lambda rng, group: rng.lognormal(0, 1.5, len(group)),
    "uneven": lambda rng, group: rng.normal(size=len(group)) * (1 + group),
}


def simulated(rng, kind, n_rows, shape, shift):
    """The cells differ, the later groups are rare, and each group is `shift` above the last."""
    shares = 1 / np.arange(1, shape[1] + 1) ** 1.3
    cell, group = rng.integers(shape[0], size=n_rows), rng.choice(shape[1], n_rows, p=shares / shares.sum())
    level = 2 * cell / shape[0] - 1 + shift * group

    def summed(values):
        return np.bincount(cell * shape[1] + group, values, np.prod(shape)).reshape(shape)

    if kind in NOISES:
        y = level + NOISES[kind](rng, group)
        moments = [summed(y**power) for power in range(3)]
        return mean_differences(moments, [own.sum(axis=0) for own in moments])
    events = rng.random(n_rows) < 1 / (1 + np.exp(4 * (kind == "rare") - level))
    rows, events = summed(np.ones(n_rows)), summed(events)
    return rate_differences(rows, events, (rows.sum(axis=0), events.sum(axis=0)))


@pytest.mark.parametrize("kind", ["common", "rare", *NOISES])
@pytest.mark.parametrize(("n_rows", "shape"), [(300, (4, 6)), (1500, (60, 3))])
def test_each_test_holds_its_level(kind, n_rows, shape):
    rng = np.random.default_rng(0)
    alike, shifted = ([simulated(rng, kind, n_rows, shape, shift) for _ in range(100)] for shift in (0, 0.4))
    p_values = np.array([(own.overall, own.within, other.pattern) for own, other in zip(alike, shifted, strict=True)])
    assert ((p_values < 0.01).sum(axis=0) <= 4).all()


def test_large_tables_get_the_textbook_p_values():
    rows, events = np.array([[900.0, 1100], [1200, 800]]), np.array([[300.0, 400], [700, 440]])
    table = np.array([events.sum(axis=0), (rows - events).sum(axis=0)])
    assert spread_p_value(table) == pytest.approx(stats.chi2_contingency(table, correction=False).pvalue, rel=0.01)
    tested = rate_differences(rows, events, (rows.sum(axis=0), events.sum(axis=0)))
    log_ratios = np.diff(np.log(events / (rows - events)))[:, 0]
    woolf = np.diff(log_ratios)[0] / np.sqrt((1 / events + 1 / (rows - events)).sum())
    assert tested.pattern == pytest.approx(2 * stats.norm.sf(abs(woolf)), rel=0.02)


def shops(seed, effect, n_rows=3000):
    rng = np.random.default_rng(seed)
    x, shop = rng.integers(4, size=n_rows), rng.integers(3, size=n_rows)
    if effect == "mix":
        x = np.minimum(x + shop, 3)
    level = 0.5 * x - 1 + {"shift": 0.4 * shop, "pattern": 0.5 * (shop - 1) * (x - 1.5)}.get(effect, 0)
    noisy = level + rng.logistic(size=n_rows)
    targets = {
        "number": noisy,
        "two": np.where(noisy > 0, "yes", "no"),
        "three": np.array([*"abc"])[np.digitize(noisy, [-1, 1])],
    }
    return pd.DataFrame({"x": x, "shop": np.array([*"pqr"])[shop], **targets})


@pytest.mark.parametrize("target", ["number", "two"])
@pytest.mark.parametrize(
    ("effect", "found", "words"),
    [
        ("none", [], "no more than by chance"),
        ("shift", ["overall", "within"], "in “p” to"),
        ("mix", ["overall"], "the gap is within chance"),
        ("pattern", ["pattern"], "where a common pattern gives"),
    ],
)
def test_levels_and_patterns_are_told_apart(target, effect, found, words):
    result = gv.split(shops(1, effect), "x", "shop", target)
    assert [test for test, p_value in result.p_values.items() if p_value < 0.01] == found
    assert words in result.headline


def test_three_classes_and_no_target():
    assert gv.split(shops(1, "pattern"), "x", "shop", "three").p_values["pattern"] < 0.001
    assert min(gv.split(shops(1, "none"), "x", "shop", "three").p_values.values()) > 0.01
    assert "differently" in gv.split(shops(1, "mix"), "x", "shop").headline
    assert "alike" in gv.split(shops(1, "none"), "x", "shop").headline


@pytest.mark.parametrize("target", ["number", "two", None])
def test_a_thinly_sampled_group_does_not_look_different(target):
    p_values = []
    for seed in range(25):
        frame = shops(seed, "none", 900).query("shop != 'r' or index % 6 == 0")
        weights = np.random.default_rng(seed + 99).uniform(1, 3, len(frame)) * np.where(frame["shop"] == "r", 3, 0.3)
        weights[frame["shop"] == "q"] *= 0.05
        table = gv.Table(frame.assign(w=weights), weights="w", weighting="survey")
        p_values += gv.split(table, "x", "shop", target).p_values.values()
    assert 0.3 < np.mean(p_values) < 0.7
    assert np.mean(np.array(p_values) < 0.01) < 0.05


def test_counts_stand_for_rows():
    frame = shops(2, "shift", 300).assign(w=lambda rows: rows.index % 4)
    weighted, long = (gv.split(data, "x", "shop", "two") for data in (gv.Table(frame, weights="w"), repeated(frame)))
    pd.testing.assert_frame_equal(weighted.table, long.table)
    assert weighted.p_values == pytest.approx(long.p_values)


def test_each_group_has_the_figures_of_a_filter_to_it():
    recipe, known = gv.Recipe({"bill_length_mm": gv.Cuts([42, 48])}), ["bill_length_mm", "island"]
    by_bin = gv.split(PENGUINS, known[0], "species", "bill_depth_mm", recipe=recipe)
    by_cell = gv.split(PENGUINS, known, "species", "bill_depth_mm", recipe=recipe).table
    gammas = gv.split_dependency(PENGUINS, known, "species", "sex", recipe=recipe, beta=0.2).table
    for species, rows in PENGUINS.groupby("species"):
        alone = gv.summary(rows, known[0], recipe, "bill_depth_mm").table.set_index("label")
        figures = ["rows", "share", "mean", "low", "high"]
        np.testing.assert_allclose(by_bin.table.loc[species].loc[alone.index, figures], alone[figures])
        assert by_cell.loc[species, "rows"].sum() == len(rows)
        own = gv.dependency(recipe.granulate(rows), known, "sex", 0.2)
        assert gammas.loc[species].tolist() == pytest.approx([len(rows), own.n_classes, own.gamma, own.chance])


def test_a_reversal_is_told_first():
    told = gv.split(PENGUINS, "bill_length_mm", "species", "bill_depth_mm").headline
    assert told.startswith("Over all rows the mean bill_depth_mm falls with bill_length_mm, but in each")


@pytest.mark.parametrize(("effect", "words"), [("mix", "Each bin's rate holds"), ("shift", "Not every bin's rate")])
def test_a_date_shows_whether_each_bin_holds(effect, words):
    frame = shops(1, effect)
    days = 121 * frame["shop"].map("pqr".index) + frame.index % 121
    result = gv.split(frame.assign(day=pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D")), "x", "day", "two")
    assert result.headline.startswith(words)
    assert [len(trace.x) for trace in result.plot().data] == [12] * 5


def test_thousands_of_groups_or_one_get_a_note():
    frame = shops(0, "none", 9000).assign(code=lambda rows: "c" + (rows.index % 3000).astype(str), one="same")
    many = gv.split(gv.Table(frame, kinds={"code": "category"}), "x", "code", "two")
    assert "3,000 granules, so all but the 7 largest are pooled" in many.headline
    assert (many.table["rows"].sum(), len(many.plot().data)) == (9000, 9)
    assert "in one group of one" in gv.split(frame, "x", "one", "two").headline
    for columns, message in [("shop", "split by itself"), ([], "one column"), ("z", "“z”")]:
        with pytest.raises(gv.GranvizError, match=message):
            gv.split(frame, columns, "shop")
