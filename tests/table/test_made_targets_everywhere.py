"""A made target gives what a column of its classes does, and a left-out column takes no part."""

import pandas as pd
import pytest

import granviz as gv
from tests.helpers import ROOT

FRAME = pd.read_csv(ROOT / "data" / "german_credit.csv")[["housing", "job", "purpose", "age"]]
OLD = gv.Target("age", above=40)
CLASSED = FRAME.assign(age=FRAME["age"].gt(40).map({True: "over 40", False: "40 or less"}))
GIVEN = ["housing", "job"]
CALLS = {
    "dependency": lambda data, target: gv.dependency(data, GIVEN, target, 0.3).gamma,
    "search": lambda data, target: gv.dependency(data, target=target).figures.n_decisions,
    "reducts": lambda data, target: gv.reducts(data, target=target).gamma,
    "rules": lambda data, target: gv.rules(data, GIVEN, target, 0.3).to_csv(),
    "summaries": lambda data, target: gv.linguistic_summaries(data, target=target).table.to_csv(),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_explains_the_classes_and_not_the_number(name):
    assert CALLS[name](FRAME, OLD) == CALLS[name](CLASSED, "age") != CALLS[name](FRAME, "age")


def test_a_result_names_the_made_target():
    assert "settle age over 40 for" in gv.dependency(FRAME, GIVEN, OLD).headline


def test_rules_for_a_number_refuse_classes():
    with pytest.raises(gv.GranvizError, match="need a number, but age over 40 is classes"):
        gv.fuzzy_rules(FRAME.assign(x=FRAME.index), "x", OLD)


def test_a_search_passes_over_a_column_that_was_left_out():
    table = gv.Table(CLASSED.assign(leak=CLASSED["age"]))
    assert gv.reducts(table, target="age").gamma == 1 > gv.reducts(table.leaving_out("leak"), target="age").gamma
