import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

import granviz as gv
from granviz.fuzzy.cases import cases_of
from granviz.fuzzy.rules import on_terms
from granviz.fuzzy.tuning import Loss
from granviz.recipe.terms import degrees, named_terms
from tests.helpers import case, repeated, sample, seeds

X = np.linspace(0, 1, 201)
METHODS = pytest.mark.parametrize("method", ["grid", "adaptive"])


def peaks(found, name):
    return [term.peak for term in found.terms[name]]


def surface(seed, n_rows=200):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((n_rows, 3)).round(2), columns=list("abc"))
    return frame.assign(y=np.sin(4 * frame["a"]) + frame["b"] * frame["c"] + rng.normal(0, 0.1, n_rows))


@METHODS
@pytest.mark.parametrize("terms", [2, 4, 9])
def test_one_input_interpolates_through_its_peaks(method, terms):
    found = gv.fuzzy_rules(sample("motorcycle"), "milliseconds", "acceleration", method, terms)
    x, y = np.transpose([(rule.conditions["milliseconds"].peak, rule.output.peak) for rule in found.rules])
    asked = np.linspace(-5, 70, 301)
    assert len(found.rules) == terms
    np.testing.assert_allclose(found.predict(pd.DataFrame({"milliseconds": asked})), np.interp(asked, x, y), atol=1e-9)


def test_adaptive_peaks_lie_on_the_rows_of_greatest_error():
    frame = pd.DataFrame({"x": X, "y": np.sin(7 * X) + X})
    for terms in range(1, 8):
        before, after = (gv.fuzzy_rules(frame, "x", "y", terms=count) for count in (terms, terms + 1))
        assert set(peaks(after, "x")) - set(peaks(before, "x")) == {before.worst[0]}
        assert after.predict(pd.DataFrame({"x": before.worst[:1]}))[0] == pytest.approx(before.worst[1])


@seeds(3)
def test_the_grid_is_wang_and_mendels(seed):
    frame = surface(seed)
    found, best = gv.fuzzy_rules(frame, list("abc"), "y", "grid", 3), {}
    grids = {name: np.linspace(own.min(), own.max(), 3) for name, own in frame.items()}
    memberships = [degrees(grids[name], frame[name].to_numpy()).T for name in frame]
    for row in zip(*memberships, strict=True):
        *cell, output = (own.round(12).argmax() for own in row)
        best[tuple(cell)] = max(best.get(tuple(cell), (0, 0)), (np.prod([own.max() for own in row]), output))
    fired = np.array(
        [np.prod([own[:, term] for own, term in zip(memberships, cell, strict=False)], 0) for cell in best]
    )
    outputs = np.array([grids["y"][output] for _, output in best.values()])
    np.testing.assert_allclose(found.predict(frame), outputs @ fired / fired.sum(axis=0))


@pytest.mark.parametrize("centre", [0.2, 0.5, 0.8])
def test_adaptive_terms_catch_a_narrow_extreme(centre):
    frame = pd.DataFrame({"x": X, "y": np.exp(-(((X - centre) / 0.03) ** 2))})
    grid, adaptive = (gv.fuzzy_rules(frame, "x", "y", method, 4).greatest_error for method in ("grid", "adaptive"))
    assert adaptive < 0.25 < 0.9 < grid


def test_adaptive_terms_chase_an_outlier_and_tuning_draws_them_back():
    frame, clean = pd.DataFrame({"x": X, "y": np.where(X[150] == X, 5, X)}), pd.DataFrame({"x": X})
    found = gv.fuzzy_rules(frame, "x", "y", terms=3)
    assert X[150] in peaks(found, "x")
    assert np.abs(found.predict(clean) - X).max() > 4
    assert np.abs(found.tuned().predict(clean) - X).max() < 0.5


@pytest.mark.parametrize("inputs", ["a", "ab", "abc"])
def test_the_gradient_is_the_losss(inputs):
    found = gv.fuzzy_rules(surface(0), list(inputs), "y", "grid", 4)
    loss = Loss(found.base, found.cases)
    at = loss.parameters() + np.random.default_rng(0).normal(0, 0.2, len(loss.parameters()))
    np.testing.assert_allclose(loss(at)[1], approx_fprime(at, lambda own: loss(own)[0], 1e-8), atol=1e-5)
    assert found.tuned().rmse < found.rmse


def test_an_input_that_fires_no_rule_is_a_gap():
    frame = case("fuzzy-rule-gap").to_pandas()
    found = gv.fuzzy_rules(frame[frame["part"] == "fit"], "x", "y", "grid", 3)
    assert degrees(peaks(found, "x"), np.array([5.0])).ravel().tolist() == [0, 1, 0]
    np.testing.assert_array_equal(found.predict(frame), [1, 9, np.nan])
    assert "1 had no row" in found.notes[0]


@METHODS
def test_order_missing_values_and_weights(method):
    frame = surface(1).assign(w=np.arange(200) % 3)
    gappy = pd.concat([repeated(frame), pd.DataFrame({"a": [np.nan, np.inf, 0.5], "b": 0.5, "y": [1, 1, np.nan]})])
    plain, weighted = (
        gv.fuzzy_rules(data, ["a", "b"], "y", method)
        for data in (gappy.sample(frac=1, random_state=0), gv.Table(frame, "w"))
    )
    assert plain.rules == weighted.rules
    assert plain.rmse == pytest.approx(weighted.rmse)
    assert np.isnan(plain.predict(pd.DataFrame({"a": [np.nan], "b": [0.5]}))).all()


def test_repeated_inputs_count_at_their_mean_and_the_search_ends():
    found = gv.fuzzy_rules(pd.DataFrame({"x": [1, 1, 2, 2], "y": [0, 2, 10, 30]}), "x", "y", terms=9)
    assert [rule.output.peak for rule in found.rules] == [1, 20]
    assert found.greatest_error == 10


def test_it_stops_at_a_limit_on_the_error():
    frame = pd.DataFrame({"x": X, "y": np.sin(7 * X)})
    found = gv.fuzzy_rules(frame, "x", "y", terms=30, max_error=0.2)
    assert found.greatest_error <= 0.2 < gv.fuzzy_rules(frame, "x", "y", terms=len(found.rules) - 1).greatest_error


@METHODS
def test_a_constant_output(method):
    found = gv.fuzzy_rules(pd.DataFrame({"x": X, "y": 0.1}), "x", "y", method, tune=True)
    np.testing.assert_allclose(found.predict(pd.DataFrame({"x": [-1, 0.4]})), 0.1)
    assert found.notes == ["A constant column has just one term: y."]


@pytest.mark.parametrize(
    ("inputs", "terms", "message"),
    [
        ("abcd", 2, "1 to 3 inputs"),
        ("abc", 17, "4,913 rules"),
        ("a", 0, "from 1 to 30"),
        ("y", 2, "is the output"),
        ("t", 2, "not a number"),
        ("e", 2, "No row has"),
    ],
)
def test_refusals(inputs, terms, message):
    with pytest.raises(gv.GranvizError, match=message):
        gv.fuzzy_rules(surface(0).assign(d=1, t="text", e=np.nan), list(inputs), "y", terms=terms)


def test_on_given_terms_the_rows_vote():
    table = gv.Table(pd.DataFrame({"x": [0, 1, 1, 9], "y": [0, 8, 9, 1]}))
    found = on_terms(cases_of(table, table.columns(["x", "y"])), [named_terms([2, 5, 8]), named_terms([2, 7])])
    assert [(rule.conditions["x"].name, rule.output.name) for rule in found.rules] == [("low", "high"), ("high", "low")]
