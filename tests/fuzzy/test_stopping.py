"""The inner loops of the slow fits ask whether they are still wanted."""

from unittest.mock import Mock

import pytest

import granviz as gv
from granviz.fuzzy import tree
from granviz.fuzzy.cases import cases_of
from granviz.progress import WATCHER
from tests.helpers import sample

NAMES = ["sepal_length", "petal_length"]
FITS = {
    "mixture": lambda table: gv.mixture(table, NAMES, 3),
    "clusters": lambda table: gv.fuzzy_clusters(table, NAMES),
    "rules": lambda table: gv.fuzzy_rules(table, *NAMES, terms=16),
    "tuning": lambda table: gv.fuzzy_rules(table, *NAMES, "grid", tune=True),
    "tree": lambda table: tree.grow(cases_of(table, table.columns([*NAMES, "petal_width"])), 3, 8, 1),
}


@pytest.mark.parametrize("name", FITS)
def test_a_fit_can_be_stopped_midway(name):
    table, cancelled_at_the_tenth = sample("iris"), Mock(side_effect=[None] * 9 + [InterruptedError])
    token = WATCHER.set(Mock(check=cancelled_at_the_tenth))
    try:
        with pytest.raises(InterruptedError):
            FITS[name](table)
    finally:
        WATCHER.reset(token)
