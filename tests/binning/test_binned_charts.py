import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.plots.bins import panel_charts
from tests.web.copying import assert_fit_for_paper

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
    figure = gv.summary(TABLE, "level", target="two").plot()
    assert len(figure.layout.yaxis.ticktext) == 30
    assert f"the 30 largest of {FRAME['level'].nunique()}" in figure.layout.title.text


def test_panels_share_their_scale():
    summaries = [gv.summary(TABLE, "number", gv.Cuts(cuts), "two") for cuts in ([0], [-2.5, 0, 2.5])]
    coarse, fine = panel_charts(summaries)
    assert coarse.layout["yaxis"]["range"] == fine.layout["yaxis"]["range"]
