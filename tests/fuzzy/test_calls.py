import numpy as np
import pandas as pd
import pytest

import granviz as gv
from tests.helpers import sample
from tests.web.copying import assert_fit_for_paper

PETALS = ["petal_length", "petal_width"]


@pytest.fixture(scope="module")
def iris():
    return sample("iris").to_pandas()


def test_terms_count_rows_as_their_recipe_gives_degrees(iris):
    terms = gv.fuzzy_terms(iris, "petal_length", "species", peaks=[6, 1.5, 4])
    degrees = terms.recipe.apply(iris[["petal_length"]], "membership")
    assert terms.table["peak"].to_dict() == {"low": 1.5, "medium": 4, "high": 6}
    np.testing.assert_allclose(terms.table["rows"], degrees.sum())


def test_terms_of_a_date_peak_at_dates():
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=91)})
    terms = gv.fuzzy_terms(days, "day", peaks=["2024-01-10", pd.Timestamp("2024-03-01")])
    assert terms.table["peak"].tolist() == [pd.Timestamp("2024-01-10"), pd.Timestamp("2024-03-01")]


@pytest.mark.parametrize("kind", ["crisp", "fuzzy"])
def test_a_tree_predicts_as_well_as_it_says(iris, kind):
    trees = gv.fuzzy_tree(iris, PETALS, gv.Target("species"))
    assert (trees.predict(iris, kind) == iris["species"]).mean() == pytest.approx(trees.table["accuracy"][kind])
    assert trees.predict(iris[:1].assign(petal_width=np.nan), kind).tolist() == [None]


def test_an_axis_as_a_column_gives_the_coordinates(iris):
    turned = gv.transformation(iris, target="species")
    derived = gv.Recipe(derived=[turned.derived("PC2")]).derive(iris).to_pandas()
    np.testing.assert_allclose(derived["PC2"], turned.coordinates["PC2"], atol=1e-9)


def test_one_column_is_fitted_without_its_special_values(iris):
    coded = pd.DataFrame({"x": [*iris["petal_length"], *[-999] * 20]})
    table = gv.Table(coded, kinds={"x": gv.Reading("number", special=(-999,))})
    for call in (gv.mixture, gv.fuzzy_clusters):
        np.testing.assert_allclose(call(table, "x", 2).table, call(iris, "petal_length", 2).table)


def test_nothing_to_draw_gives_a_note(iris):
    noise = pd.DataFrame(np.random.default_rng(0).random((50, 2)), columns=["a", "b"])
    assert "No sentence about" in gv.linguistic_summaries(noise).plot().layout.annotations[0].text
    assert "nothing to join" in gv.variable_tree(iris, ["species"]).plot().layout.annotations[0].text


def test_many_classes_and_columns_stay_readable():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 40))).add_prefix("c")
    turned = gv.transformation(frame.assign(y=[f"k{row % 50}" for row in range(400)]), target="y")
    assert len(turned.plot().data) <= 11
    assert "other classes" in [trace.name for trace in turned.plot().data]
    assert "30 columns that load most" in turned.plot("loadings").layout.title.text.replace("<br>", " ")


@pytest.mark.parametrize("n_inputs", [1, 2, 3])
def test_rules_show_themselves(iris, n_inputs):
    rules = gv.fuzzy_rules(iris, list(iris)[:n_inputs], "petal_width", "grid")
    assert rules.table.shape == (len(rules.rules), n_inputs + 1)
    assert rules.headline in repr(rules)
    assert_fit_for_paper(rules.plot())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda iris: gv.fuzzy_terms(iris, "species"), "not a number or a date"),
        (lambda iris: gv.fuzzy_terms(iris, "petal_width", placing="even"), "placing"),
        (lambda iris: gv.fuzzy_terms(iris, "petal_width", n_terms=0), "from 1 to 12"),
        (lambda iris: gv.fuzzy_terms(iris, "petal_width", peaks=["wide"]), "not a number"),
        (lambda iris: gv.fuzzy_tree(iris, PETALS, "petal_width"), "cannot also be an input"),
        (lambda iris: gv.fuzzy_tree(iris, PETALS, "species", softness=-1), "softness"),
        (lambda iris: gv.linguistic_summaries(iris, ["petal", *PETALS]), "petal"),
        (lambda iris: gv.transformation(iris, ["petal", *PETALS]), "petal"),
        (lambda iris: gv.transformation(iris).plot(up=5), "from 1 to 4"),
        (lambda iris: gv.compare_fuzzy_rules(iris, *PETALS, 2, most=2).plot("own"), "kind of plot"),
    ],
)
def test_a_mistake_is_named(iris, call, cause):
    with pytest.raises(gv.GranvizError, match=cause):
        call(iris)
