import numpy as np
import pandas as pd
import pytest

from tests.web.copying import assert_copied, edited_penguins, tick_texts
from tests.web.drawing import awkward_session, awkward_targets, draw, junk_query, junk_values, tiny_tables
from tests.web.extremes import TOO_EXTREME, extreme_session, extremes, times_session

pytestmark = pytest.mark.usefixtures("app")

VIEWS = {
    "view=tree&k=3": "The total correlation is",
    "view=tree&criterion=correlation": "Kept within groups",
    "view=transform&turned=number&turned=constant": "at least two number columns that vary. “constant” is",
    "view=mixture&column=number": "For number, BIC picks",
    "view=mixture&column=day": "BIC picks",
    "view=mixture&column=constant": "“constant” is constant or empty",
    "view=mixture&mixed=number&mixed=endless": "“endless” is constant or empty",
}


@awkward_targets
def test_awkward_columns(opened, target, weights):
    session = awkward_session(opened, target, weights)
    for query, expected in VIEWS.items():
        assert expected in draw("variables", session, query), query
    if not weights:
        assert "PC1 carries" in draw("variables", session, "view=transform&turned=number&turned=w&turned=endless")


@pytest.mark.parametrize(("method", "axis"), [("factor", "Factor 1"), ("ica", "IC1"), ("mds", "Axis 1")])
def test_each_method_draws_its_axes(opened, method, axis):
    drawn = draw("variables", opened("iris", target="species")(), f"view=transform&method={method}")
    assert f"{axis} carries" in drawn
    assert ("As a column" in drawn) == (method != "mds")


@tiny_tables
def test_tiny_tables(opened, content):
    session = opened(content)()
    tree = "The total correlation is 0.00 bits" if len(session.names) > 1 else "A tree joins from 2"
    assert tree in draw("variables", session)
    assert "at least two number columns that vary" in draw("variables", session, "view=transform")
    mixture = "is constant or empty" if session.numbers else "needs a number column"
    assert mixture in draw("variables", session, "view=mixture")


@junk_values
def test_choices_in_a_url_are_bounded(opened, value):
    session, two = opened("penguins", target="sex")(), "{0}=body_mass_g&{0}=bill_depth_mm"
    for query, expected in {
        f"view=tree&{two.format('joined')}": "The total correlation is",
        f"view=transform&{two.format('turned')}": "PC1 carries",
        "view=mixture&mixed=body_mass_g&most=2": "BIC picks",
    }.items():
        assert expected in draw("variables", session, f"{query}&{junk_query(value)}")


@extremes
def test_extreme_values_work_or_are_named(opened, extreme):
    session, refusal = extreme_session(opened, extreme), "to compute with"
    assert "The total correlation is" in draw("variables", session, "criterion=correlation")
    drawn = draw("variables", session, "view=transform")
    assert "PC1 carries" in drawn
    assert (refusal in drawn) == (extreme in TOO_EXTREME)
    for query in ("mixed=x", "mixed=x&mixed=y"):
        expected = refusal if extreme in TOO_EXTREME else "BIC picks"
        assert expected in draw("variables", session, f"view=mixture&most=2&{query}")


def test_every_column_and_axis_of_a_wide_pca_can_be_reached(opened):
    session = opened(pd.DataFrame(np.random.default_rng(0).normal(size=(150, 104))).add_prefix("c"))()
    drawn = draw("variables", session, "view=transform&axes_page=99")
    assert all(own in drawn for own in ("the best 100 of 104 columns", "Axes 97 to 100 of 100", "PC100 Variance"))
    everything = "&".join(f"turned={name}" for name in session.names)
    assert "Axes 1 to 4 of 104" in draw("variables", session, f"view=transform&{everything}")


@pytest.mark.parametrize("query", ["mixed=x", "mixed=x&mixed=y", "mixed=y&mixed=x"])
def test_times_are_written_as_times(opened, query):
    assert "12:00" in tick_texts("variables", times_session(opened), f"view=mixture&most=2&{query}")


@pytest.mark.parametrize(
    ("query", "pictures"),
    [
        (
            "joined=PC1&joined=species&joined=body_mass_g&joined=flipper_length_mm&joined=year&criterion=raw&k=2",
            {"tree": {"k": 2}, "join-bits": {"kind": "joins"}},
        ),
        (
            "view=transform&turned=PC1&turned=flipper_length_mm&turned=year&method=ica&up=3",
            {"component-rows": {"up": 3}, "loadings": {"kind": "loadings"}},
        ),
        ("view=mixture&mixed=flipper_length_mm&most=3", {"mixture-3": {"k": 3}, "criteria": {"kind": "criteria"}}),
        ("view=mixture&mixed=flipper_length_mm&mixed=PC1&most=2", {"mixture-2": {"k": 2}}),
    ],
)
def test_each_view_is_copied_as_python(opened, query, pictures):
    assert_copied("variables", edited_penguins(opened)(), query, pictures)
