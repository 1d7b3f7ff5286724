"""Every view under a filter, with held-out rows, without a column, and against a made target."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from granviz.binning.problem import Request
from granviz.progress import unwatched
from granviz.service import fit_edits, row_edits, table_edits
from granviz.web.kit.pictures import stills_in
from tests.web.copying import assert_same_numbers, copied
from tests.web.drawing import draw, regions

pytestmark = pytest.mark.usefixtures("app")

VIEWS = {
    "bins": ["column=income", "column=city", "column=day", "view=all"],
    "compare": ["column=income", "column=city", "view=two", "view=areas", "view=scan"],
    "dependency": ["", "known=city&known=income"],
    "maps": ["column=city&other=age", "view=multiple", "view=scales"],
    "classing": ["column=city"],
    "variables": ["", "view=transform", "view=mixture"],
    "fuzzy": ["", "view=rules", "view=clusters", "view=tree", "view=summaries"],
    "validate": ["view=folds", "view=drift"],
}
every_view = pytest.mark.parametrize(("page", "query"), [(page, query) for page in VIEWS for query in VIEWS[page]])


def orders(seed, n=400):
    rng = np.random.default_rng(seed)
    income, city = rng.integers(20, 90, n), rng.choice([*"abcdef", None], n)
    delay = (rng.normal(40 - income / 2, 12) + 15 * np.isin(city, ["a", "b"])).round()
    return pd.DataFrame(
        {
            "income": np.where(rng.random(n) < 0.05, np.nan, income),
            "age": rng.integers(18, 70, n),
            "weight": rng.normal(5, 1, n).round(2),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=n), "D"),
            "city": city,
            "shop": rng.choice(["north", "south", "west"], n),
            "delay": delay,
        }
    )


def shown(page, session, query):
    """The view's words, and its pictures with all their numbers."""
    pictures = [still().figure().to_json() for _, still in stills_in(regions(page, session, query))]
    return re.split(r"(?<=\.) ", draw(page, session, query)), pictures


def late(opened, frame):
    latest = opened(frame)
    table_edits.type_threshold(latest(), "delay", "15")
    return latest


@every_view
def test_a_filter_shows_what_a_file_of_only_those_rows_does(opened, page, query):
    seed = sum(map(ord, page + query))
    frame, rng = orders(seed), np.random.default_rng(seed)
    city, age = rng.choice([*"cdef"]), rng.integers(50, 65)
    whole, few = late(opened, frame), late(opened, frame[(frame["city"] != city) & (frame["age"] < age)])
    row_edits.tick_level(whole(), "city", city, on=True, negated=True)
    row_edits.type_range(whole(), "age", "high", str(age))
    same_cuts = {name: replace(whole().entry(name), reading=None) for name in whole().names}
    for latest in (whole, few):
        latest().set_entries("the same cuts", same_cuts)
    assert shown(page, whole(), query) == shown(page, few(), query)


@every_view
@pytest.mark.parametrize("target", ["made", "number"])
def test_nothing_that_is_fitted_or_suggested_depends_on_the_held_out_targets(opened, page, query, target):
    def fitted(frame):
        latest = late(opened, frame) if target == "made" else opened(frame, target="delay")
        row_edits.hold_out_level(latest(), "shop", "west")
        fit_edits.fit_all(latest(), Request("tree", 4), unwatched)
        return latest().recipe(), shown(page, latest(), query)

    frame = orders(1)
    assert fitted(frame) == fitted(frame.assign(delay=frame["delay"].mask(frame["shop"] == "west", frame["age"] * 3)))


@every_view
def test_the_copied_script_obeys_every_choice(opened, page, query):
    latest = late(opened, orders(2, 600))
    row_edits.tick_level(latest(), "city", "c", on=True, negated=True)
    row_edits.hold_out_percent(latest(), "25")
    row_edits.leave_out_column(latest(), "shop")
    result, words = copied(page, latest(), query), draw(page, latest(), query)
    assert "north" not in words + repr(result)
    pictures = [still().figure() for _, still in stills_in(regions(page, latest(), query))]
    if query == "view=all":
        assert result == latest().recipe()
        return
    assert result.headline in words or any(has_same_numbers(result.plot(), picture) for picture in pictures)


def has_same_numbers(figure, other):
    try:
        assert_same_numbers(figure, other)
    except AssertionError:
        return False
    return True
