import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.recipe.spans import span_cuts
from granviz.table.calendar import SPANS


def dates(*texts):
    return pd.DataFrame({"t": pd.to_datetime(list(texts), format="ISO8601")})


def by_span(name, first, last):
    ends = (pd.Timestamp(text).timestamp() for text in (first, last))
    return gv.Recipe({"t": span_cuts(SPANS[name], *ends, gv.Cuts(dates=True))})


def test_a_cycle_is_on_the_clock_of_its_zone_and_is_saved():
    cycle = gv.Cycle("t", "hour of day")
    recipe = gv.Recipe({cycle.name: cycle.entry()}, derived=[cycle])
    frame = dates("2013-03-10 06:59Z", "2013-03-10 07:00Z", None)
    frame["t"] = frame["t"].dt.tz_convert("America/New_York")
    assert gv.Recipe.from_json(recipe.to_json()) == recipe
    assert recipe.apply(frame)[cycle.name].tolist() == ["01:00", "03:00", "Missing"]


def test_the_groups_of_a_cycle_are_arcs_in_turn():
    groups = gv.Groups([["Mon", "Sun", "Sat", "Fri"], ["Tue", "Thu"], ["Wed"]], ["off", None, None], 0, cycle="weekday")
    assert groups.groups[2] == ("Fri", "Sat", "Sun", "Mon")
    assert (groups.labels, groups.missing_into) == (["Tue, Thu", "Wed", "off", "Unseen"], 2)
    assert gv.Groups(groups.groups, cycle="weekday").labels[2] == "Fri to Mon"
    with pytest.raises(gv.GranvizError, match="Monday"):
        gv.Groups([["Monday"]], cycle="weekday")


def test_a_span_knows_nothing_of_other_dates():
    recipe = gv.Recipe.from_json(by_span("hour", "2013-01-01", "2013-12-31 23:30").to_json())
    frame = dates("2012-12-31 23:59", "2013-01-01", "2013-12-31 23:59", "2014-01-01", None)
    assert len(recipe["t"]) == 8760
    assert recipe.apply(frame)["t"].tolist() == [
        *("Unseen", "1 January 2013 00:00 to 01:00", "31 December 2013 23:00 to 24:00", "Unseen", "Missing")
    ]
    assert recipe.report(frame) == {"t": {"missing": 1, "unseen": 2}}
    assert np.array(recipe.learn(frame).entries["t"].learned.rows)[[0, -3, -2, -1]].tolist() == [1, 1, 1, 2]
