"""Each fast search against a plain, slow one."""

from itertools import combinations
from math import lgamma, log

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import granviz as gv
from granviz.binning import clusters, splitting
from granviz.binning.fitting import outcome_for, tally_of
from granviz.binning.held_out import held_out_scores
from granviz.binning.problem import TRENDS, Request
from granviz.binning.solving import solve
from tests.helpers import rows_of, sample, seeds


def small_table(seed, n_values=8, n=90):
    rng = np.random.default_rng(seed)
    x = rng.integers(n_values, size=n)
    signal = rng.random(n_values)[x] + rng.normal(0, 0.35, n)
    return pd.DataFrame({"x": x, "two": signal > 0.5, "three": np.digitize(signal, [0.3, 0.7]), "number": signal})


def all_cuts(values, most):
    return [points for count in range(most) for points in combinations(np.unique(values)[1:].tolist(), count)]


def follows(trend, levels):
    steps = "".join("u" if step > 0 else "d" for step in np.diff(levels) if abs(step) > 1e-12)
    rules = {"ascending": "d", "descending": "u", "peak": "du", "valley": "ud"}
    return trend == "none" or (len(set(steps)) < 2 if trend == "monotone" else rules[trend] not in steps)


@seeds(4)
@pytest.mark.parametrize(("target", "score"), [("two", "iv"), ("three", "information"), ("number", "explained")])
def test_optimal_equals_brute_force(seed, target, score):
    table = gv.Table(small_table(seed))
    level = "mean" if target == "number" else "rate"
    tried = [gv.summary(table, "x", gv.Cuts(points), target) for points in all_cuts(table.frame["x"], 4)]
    for trend in TRENDS:
        allowed = [
            found for found in tried if found.table["share"].min() >= 0.12 and follows(trend, found.table[level])
        ]
        ours = gv.summary(
            table, "x", gv.cut(table, "x", "optimal", target, bins=4, min_share=0.12, trend=trend), target
        )
        assert ours.score(score) == pytest.approx(max(found.score(score) for found in allowed), abs=1e-10)
        assert follows(trend, ours.table[level])


@seeds(5)
def test_modl_equals_brute_force(seed):
    frame = small_table(seed, n=300)

    def cost(points):
        counts = pd.crosstab(np.digitize(frame["x"], points), frame["three"]).to_numpy()
        cells = sum(lgamma(line.sum() + 3) - lgamma(3) - sum(map(lgamma, line + 1)) for line in counts)
        return log(300) + lgamma(300 + len(counts)) - lgamma(len(counts)) - lgamma(301) + cells

    assert gv.cut(frame, "x", "modl", "three").points == min(all_cuts(frame["x"], 8), key=cost)


@seeds(5)
def test_kmedoids_equals_brute_force(seed):
    x = np.random.default_rng(seed).lognormal(size=11).round(2).repeat([1, 2, 3, 1, 1, 4, 1, 2, 1, 1, 1])

    def cost(points):
        bins = np.digitize(x, points)
        return sum(np.abs(x[bins == index] - np.median(x[bins == index])).sum() for index in set(bins))

    assert cost(gv.cut(pd.DataFrame({"x": x}), "x", "kmedoids", bins=4).points) == pytest.approx(
        min(map(cost, all_cuts(x, 4)))
    )


@pytest.mark.parametrize("method", ["kmeans", "kmedoids"])
@pytest.mark.parametrize("pinned", [(), (0.5, 6)])
def test_the_search_by_halves_equals_the_full_one(method, pinned, monkeypatch):
    frame = pd.DataFrame({"x": np.random.default_rng(1).lognormal(size=700)})

    def cost(cuts):
        groups = frame["x"].groupby(np.digitize(frame["x"], cuts.points))
        return (
            (frame["x"] - groups.transform("mean" if method == "kmeans" else "median")).abs()
            ** (1 + (method == "kmeans"))
        ).sum()

    fast = gv.cut(frame, "x", method, bins=7, pinned=pinned)
    monkeypatch.setattr(clusters, "FEW_EDGES", 10**6)
    assert cost(fast) == pytest.approx(cost(gv.cut(frame, "x", method, bins=7, pinned=pinned)), rel=1e-12)


def test_kmeans_on_many_values_is_within_a_thousandth_of_the_optimum(monkeypatch):
    table = gv.Table(pd.DataFrame({"x": np.random.default_rng(2).standard_t(2, 60_000)}))
    quick = gv.summary(table, "x", gv.cut(table, "x", "kmeans", bins=8)).inertia
    monkeypatch.setattr(clusters, "EXACT_UP_TO", 10**6)
    assert quick <= 1.001 * gv.summary(table, "x", gv.cut(table, "x", "kmeans", bins=8)).inertia


@seeds(3)
def test_pruned_splits_are_exact(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=30_000)
    table = gv.Table(
        pd.DataFrame(
            {"x": x, "y": np.digitize(np.sin(3 * x) * seed + rng.normal(size=len(x)), np.linspace(0, 1, seed + 1))}
        )
    )
    pruned = [gv.cut(table, "x", method, "y", bins=12) for method in ("tree", "mdlp")]
    monkeypatch.setattr(splitting, "FEW_BOUNDS", 10**9)
    assert pruned == [gv.cut(table, "x", method, "y", bins=12) for method in ("tree", "mdlp")]


@pytest.mark.parametrize(
    ("target", "model"), [("three", DecisionTreeClassifier(criterion="entropy")), ("number", DecisionTreeRegressor())]
)
def test_tree_agrees_with_scikit_learn(target, model):
    frame = small_table(0, n_values=200, n=5000)
    leaves = model.set_params(max_leaf_nodes=7).fit(frame[["x"]], frame[target]).apply(frame[["x"]].sort_values("x"))
    assert (
        rows_of(frame, "x", gv.cut(frame, "x", "tree", target, bins=7))
        == pd.Series(leaves).value_counts(sort=False).tolist()
    )


def test_auto_finds_a_sharp_step_and_a_spike_and_little_in_noise():
    rng = np.random.default_rng(0)
    x = np.r_[rng.random(60_000), np.full(1500, 0.8)]
    frame = pd.DataFrame(
        {
            "x": x,
            "y": rng.random(len(x)) < np.where(x == 0.8, 0.95, np.where(x < 0.3137, 0.1, 0.5)),
            "noise": rng.random(len(x)),
        }
    )
    cuts = np.array(gv.cut(frame, "x", target="y").points)
    assert np.abs(cuts - 0.3137).min() < 3e-4
    assert np.count_nonzero(np.abs(cuts - 0.8) < 2e-3) == 2
    assert len(gv.cut(frame, "noise", target="y")) <= 3


def test_auto_beats_quantiles_on_new_rows():
    frame = sample("ames_homes").to_pandas().assign(dear=lambda frame: frame.pop("sale_price") > 160_000)
    train, test = frame.iloc[::2], frame.iloc[1::2]

    def loss(method):
        rates = gv.fit(train, "dear", method, columns=["longitude", "year_built", "living_area"]).apply(test, "target")
        rates = rates[["longitude", "year_built", "living_area"]].clip(0.01, 0.99)
        return -np.log(rates.where(test["dear"], 1 - rates, axis=0)).mean()

    assert (loss("auto") < loss("frequency")).all()


@pytest.mark.parametrize("target", ["two", "number"])
def test_fifty_random_levels_are_worth_nothing_on_held_out_rows(target):
    frame = small_table(0, n=1500)
    table = gv.Table(frame.assign(level=np.random.default_rng(1).integers(50, size=1500).astype(str)))
    tallies = [tally_of(table, name, outcome_for(table, target)) for name in ("level", "x")]
    noise, signal = (held_out_scores(tally, [Request("optimal", 5)])[0] for tally in tallies)
    assert gv.summary(table, "level", gv.cut(table, "level", "optimal", target, bins=5), target).information > 0.01
    assert noise < 0 < signal


@pytest.mark.parametrize("method", ["mdlp", "tree", "chimerge"])
def test_the_steps_end_at_the_result(method):
    table = sample("iris")
    found = solve(tally_of(table, "sepal_length", outcome_for(table, "species")), Request(method))
    history = found.history
    assert tuple(history.points_after(len(history.steps))) == found.points
    assert len(history.points_after(0)) == (len(found.points) + len(history.steps) if method == "chimerge" else 0)


def test_pooling_and_the_dunn_index():
    frame = pd.DataFrame({"level": list("aaaaabbbcd"), "x": [0, 1, 2, 2, 2, 5, 6, 20, 21, 24]})
    assert gv.cut(frame, "level", "pool", min_share=0.2).groups == (("a",), ("b",), ("c", "d"))
    assert gv.summary(frame, "x", gv.Cuts([4, 10])).dunn == 3 / 4
