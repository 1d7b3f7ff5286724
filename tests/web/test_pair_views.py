"""Two columns, Areas and Scan as they are taken away: their scripts and their figures."""

import numpy as np
import pandas as pd
import pytest

from granviz.service import bin_edits, derived_edits, special_edits
from tests.web.copying import assert_same_numbers, copied, saved, script_of, variables_of
from tests.web.drawing import awkward_session, draw

pytestmark = pytest.mark.usefixtures("app")


@pytest.fixture
def homes(opened):
    rng, n = np.random.default_rng(0), 600
    lon, lat, area = rng.uniform(10, 11, n), rng.uniform(50, 51, n), rng.lognormal(5, 1, n).round()
    frame = pd.DataFrame({"lon": lon, "lat": lat, "area": np.where(rng.random(n) < 0.1, 77, area)})
    frame["district"] = np.array(list("abcd"))[(lon > 10.5) + 2 * (lat > 50.5)]
    frame["price"] = (100 * np.log(area) * (1 + (lon > 10.5)) + rng.normal(0, 40, n)).round()
    latest = opened(frame.assign(w=rng.integers(1, 4, n)), target="price", weights="w")
    special_edits.set_special(latest(), "area", "77")
    bin_edits.type_cuts(latest(), "area", "100, 300")
    bin_edits.type_cuts(latest(), "price", "500, 900")
    bin_edits.regroup(latest(), "district", ["a", "b"], together=True)
    return latest()


@pytest.mark.parametrize("choices", ["other=district&third=lon", "other=lon&colour=count", "other=price"])
def test_two_columns_are_copied_as_python(homes, choices):
    query = f"view=two&column=area&{choices}&grids=recipe&grids=3x2&grids=joint&alpha=0.6&support=0.05"
    words, figures = draw("compare", homes, query), saved("compare", homes, query)
    made = variables_of("compare", homes, query)
    result, colour = made["result"], "count" if "count" in choices else None
    for index, (grain, own) in enumerate(result.table.iterrows(), 1):
        score = f"Explains {own['explains']:z.1%}" if "district" in choices else f"{own['shared_bits']:z.3f} bits"
        assert score in words
        assert_same_numbers(result.plot(grain, colour), figures[f"grid-{index}"])
        assert result.plot(grain, colour).data[0].hovertext == figures[f"grid-{index}"].data[0].hovertext
    assert len(result.implications) == words.count("⇒") + words.count("⇔")
    joint, by_bins = made["joint"], made["by_bins"]
    assert joint.headline in words
    assert_same_numbers(joint.plot(colour=colour), figures["grid-joint"])
    assert_same_numbers(by_bins.plot(), figures["grain-map"])


@pytest.mark.parametrize("choices", ["shift=3", "units=regions"])
def test_areas_are_copied_as_python(homes, choices):
    query = f"view=areas&measure=area&second=price&{choices}"
    result, figures = copied("compare", homes, query), saved("compare", homes, query)
    assert result.headline in draw("compare", homes, query)
    for kind in ("maps", "spread", "correlation"):
        assert result.plot(kind).to_json() == figures[f"area-{kind}"].to_json()


def test_an_unedited_table_needs_no_recipe(loans):
    assert "Recipe" not in script_of("compare", loans(), "view=two")


@pytest.mark.parametrize("target", ["two", "number", "many"])
def test_awkward_grids_are_saved_with_a_key(opened, target):
    figure = saved("compare", awkward_session(opened, target, None), "view=two&column=endless&other=grade")["grid-1"]
    assert figure.layout.showlegend if target == "many" else figure.data[0].marker.showscale


def test_areas_are_offered_only_with_coordinates(homes, loans):
    assert "Areas" in draw("compare", homes, "view=two")
    assert "Areas" not in draw("compare", loans(), "view=two")
    assert "[chart area-maps]" in draw("compare", loans(), "view=areas")


def test_a_derived_cycle_is_drawn_from_its_seam(opened):
    times = pd.date_range("2024-01-01", periods=480, freq="h")
    latest = opened(pd.DataFrame({"at": times, "load": np.arange(480) % 7, "dark": times.hour < 6}), target="dark")
    derived_edits.add_cycle(latest(), "at", "hour of day")
    hour = latest().state.derived[0].name
    bin_edits.type_cuts(latest(), hour, "06:00, 18:00")
    query = f"view=two&column={hour}&other=load&grids=recipe"
    figure = saved("compare", latest(), query)["grid-1"]
    assert figure.layout.xaxis.ticktext[0] == "06:00"
    assert_same_numbers(copied("compare", latest(), query).plot(), figure)
