"""The Data and Bins pages say something true of any table, under any URL."""

import pytest

from granviz.web.kit.view import View
from granviz.web.kit.visits import link_to, note_visit
from tests.web.drawing import awkward_session, awkward_targets, draw, junk_query, junk_values, tiny_tables

pytestmark = pytest.mark.usefixtures("app")
CHOICES = ["axis=log&bars=density&smooth=boundary", "axis=quantile&bars=counts&sort=target&from=0.5&to=1e9"]


@awkward_targets
def test_each_awkward_column_shows_its_granules(opened, target, weights):
    session = awkward_session(opened, target, weights)
    for query, names in [("", session.names), *((query, session.names[::3]) for query in CHOICES)]:
        for name in names:
            shown = draw("bins", session, f"column={name}&{query}")
            assert f"{name} {session.table.reading(name).kind} ·" in shown
            assert all(
                label in shown
                for label in session.entry(name).partition.labels[: min(len(session.entry(name).partition), 3)]
            )
    assert draw("bins", session, "view=all").count("starting bins") == len(session.inputs)
    assert "left out" in draw("data", session)


@tiny_tables
def test_tiny_tables(opened, content):
    session = opened(content)()
    assert "First rows" in draw("data", session)
    for query in ["", *CHOICES]:
        assert ("distinct value" if session.names else "needs another column") in draw("bins", session, query)


@junk_values
def test_junk_choices_are_bounded(opened, value):
    session = opened("penguins", target="sex")()
    assert "Information value" in draw("bins", session, junk_query(value))
    assert "flipper_length_mm" in draw("bins", session, f"view=all&{junk_query(value)}")
    assert "Adelie" in draw("data", session, junk_query(value))


def test_a_page_is_as_it_was_left_but_for_the_column_in_hand(loans):
    def visit(path, query):
        return View.of(path, f"w={loans().workspace.id}&{query}")

    for path, query in [("/maps", "column=job&view=multiple"), ("/bins", "column=age&from=20&to=40&bars=counts&job=1")]:
        note_visit(visit(path, query))
    here = visit("/compare", "column=duration_months&output=woe")
    links = {path: View.back(link_to(here, path, note_visit(here))).query for path in ("/maps", "/bins", "/fuzzy")}
    assert (links["/maps"]["column"], links["/maps"]["view"], links["/maps"]["output"]) == (
        ["job"],
        ["multiple"],
        ["woe"],
    )
    assert (links["/bins"]["column"], links["/bins"].keys() - {"w", "output", "column"}) == (
        ["duration_months"],
        {"bars"},
    )
    assert links["/fuzzy"]["column"] == ["duration_months"]
