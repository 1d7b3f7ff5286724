import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.plots.bins import panel_charts
from tests.web.copying import assert_fit_for_paper, assert_same_numbers

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "number": np.where(RANDOM.random(3000) < 0.1, np.nan, RANDOM.normal(size=3000)),
        "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(RANDOM.integers(0, 900, 3000), "D"),
        "level": RANDOM.choice([f"<b>{index}</b>" for index in range(500)], 3000),
        "constant": 1,
        "empty": np.nan,
        "two": RANDOM.choice(["no", "yes"], 3000),
        "three": RANDOM.choice(["a", "b", "c"], 3000),
        "amount": RANDOM.normal(size=3000),
    }
)
TABLE = gv.Table(FRAME)


@pytest.mark.parametrize("target", [None, "two", "three", "amount"])
@pytest.mark.parametrize("column", ["number", "date", "level", "constant", "empty"])
def test_any_column_plots_against_any_target(column, target):
    figure = gv.summary(TABLE, column, target=target).plot()
    assert_fit_for_paper(figure)
    assert column in figure.layout.title.text
    assert not any("<b>" in text for text in figure.layout.yaxis.ticktext or [])


def test_the_chart_shows_the_rates_and_the_rows_of_the_table():
    summary = gv.summary(TABLE, "number", gv.Cuts([0]), "two")
    _, _, labels, _, *bars = summary.plot().data
    assert labels.y == pytest.approx(summary.table["rate"].tolist())
    assert sum(sum(bar.y) for bar in bars) == FRAME["number"].count()


def test_many_levels_are_cut_to_the_largest_and_the_title_says_so():
    apart = gv.Groups([level] for level in FRAME["level"].dropna().unique())
    figure = gv.summary(TABLE, "level", apart, target="two").plot()
    assert len(figure.layout.yaxis.ticktext) == 30
    assert f"the 30 largest of {FRAME['level'].nunique()}" in figure.layout.title.text


def test_panels_share_their_scale():
    summaries = [gv.summary(TABLE, "number", gv.Cuts(cuts), "two") for cuts in ([0], [-2.5, 0, 2.5])]
    coarse, fine = panel_charts(summaries)
    assert coarse.layout["yaxis"]["range"] == fine.layout["yaxis"]["range"]


@pytest.mark.parametrize("target", [None, "two", "three", "amount"])
def test_a_recipe_and_its_parts_show_themselves(target):
    recipe = gv.fit(TABLE, target, "frequency", columns=["number", "date", "level", "empty"])
    for name, partition in recipe.items():
        assert_fit_for_paper(recipe.plot(name))
        assert_fit_for_paper(partition.plot())
        assert partition.table["label"].tolist() == partition.labels
    for whole in (recipe, gv.Recipe(dict(recipe)), gv.Recipe()):
        assert_fit_for_paper(whole.plot())
        assert whole.headline[:12] in whole._repr_html_()
    assert "<b>" not in recipe["level"]._repr_html_() + TABLE._repr_html_()


@pytest.mark.parametrize(("target", "score"), [("two", "iv"), ("three", "information"), (None, "entropy")])
def test_a_recipe_remembers_the_figures_of_its_table(target, score):
    recipe = gv.fit(TABLE, target, "frequency", columns=["number", "level"])
    summaries = {name: gv.summary(TABLE, name, recipe) for name in recipe}
    assert recipe.table[score].to_dict() == pytest.approx({name: own.score(score) for name, own in summaries.items()})
    assert recipe.table[score].is_monotonic_decreasing
    assert_same_numbers(recipe.plot("level"), summaries["level"].plot())


def test_the_spread_of_a_numeric_target_is_that_between_the_granules():
    recipe = gv.fit(TABLE, "amount", "frequency", columns=["number"])
    between = gv.summary(TABLE, "number", recipe).explained * FRAME["amount"].var(ddof=0)
    assert recipe.table.loc["number", "spread"] == pytest.approx(between**0.5)


def test_a_method_is_refitted_in_each_fold_and_its_cuts_are_not():
    searched = gv.summary(TABLE, "number", "tree", "two", bins=12)
    assert searched.partition == gv.cut(TABLE, "number", "tree", "two", bins=12)
    assert searched.steps().table["bins"].tolist() == list(range(2, 13))
    fixed = gv.summary(TABLE, "number", searched.partition, "two")
    assert searched.held_out_score < min(0, fixed.held_out_score)
    assert fixed.held_out_score < fixed.iv


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("take steps", lambda: gv.summary(TABLE, "number").steps()),
        ("Only numbers", lambda: gv.summary(TABLE, "level").smoothed()),
        ("smoother", lambda: gv.summary(TABLE, "number").smoothed("mode")),
        ("is for a method", lambda: gv.summary(TABLE, "number", bins=3)),
        ("has classes", lambda: gv.summary(TABLE, "number", target="amount").plot(woe=True)),
        ("These cuts are numbers", lambda: gv.summary(TABLE, "level", gv.Cuts([1]))),
        ("numbr", lambda: gv.Recipe({"number": gv.Cuts()}).plot("numbr")),
    ],
)
def test_what_cannot_be_shown_is_refused(message, call):
    with pytest.raises(gv.GranvizError, match=message):
        call()


def test_a_recipe_plots_no_mean_for_rows_that_have_no_target():
    frame = pd.DataFrame({"x": [1, 1, 2, 2, None], "y": [1.5, 2.5, 6, None, None]})
    recipe = gv.Recipe.from_json(gv.Recipe({"x": gv.Cuts([2])}, gv.Target("y", "number")).learn(frame).to_json())
    assert recipe.plot("x").data[1].y == (2, 6, None)
    assert recipe.table.loc["x", "spread"] == pytest.approx(np.std([2, 2, 6]))


def test_thousands_of_spans_are_pooled_and_the_title_says_so():
    ends = pd.date_range("2020-01-01", "2022-07-01", freq="6h")
    cuts = gv.Cuts(ends[1:-1], known=(ends[0].timestamp(), ends[-1].timestamp()))
    figure = gv.summary(TABLE, "date", cuts, "two").plot()
    assert figure.layout.title.text.endswith("each step shows 3 bins")
    assert len(figure.data[0].x) <= 1500
