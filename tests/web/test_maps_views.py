import tracemalloc

import numpy as np
import pandas as pd
import pytest

from granviz.errors import GranvizError
from granviz.web.kit.view import View
from granviz.web.maps.choices import switch_partner
from tests.web.drawing import awkward_session, awkward_targets, draw, junk_query, junk_values, tiny_tables

pytestmark = pytest.mark.usefixtures("app")

MAP = ["[chart map]", "Inertia", "The table"]
VIEWS = {
    "": [*MAP, "each line's shares", "[chart uncertainties]"],
    "view=multiple&extra=day&scaling=asymmetric": [*MAP, "columns together", "Quality"],
    "view=focused&table=residuals&extra=many": [*MAP, "by 3 partners", "from independence", "[chart uncertainties]"],
    "view=scales": ["Alphabetical", "Put these scales in the recipe", "How far the two analyses agree"],
}


def absent(parts, drawn):
    return [part for part in parts if part not in drawn]


@awkward_targets
def test_awkward_columns(opened, target, weights):
    session = awkward_session(opened, target, weights)
    for query, parts in VIEWS.items():
        for column in session.names[:: 3 if query else 1]:
            assert not absent([column, *parts], draw("maps", session, f"column={column}&{query}")), (column, query)


@tiny_tables
@pytest.mark.parametrize("query", VIEWS)
def test_tiny_tables(opened, content, query):
    drawn = draw("maps", opened(content)(), query)
    if content.startswith(b"a,b,c"):
        assert ("Alphabetical" if "scales" in query else "all lie at the centre") in drawn
    else:
        assert any(cause in drawn for cause in ("has only one", "at least two columns", "needs another column"))


@junk_values
def test_choices_in_a_url_are_bounded(opened, value):
    session = opened("penguins", target="sex")()
    assert not absent(VIEWS[""], draw("maps", session, junk_query(value)))
    assert "at least two columns" in draw("maps", session, f"view=scales&{junk_query(value)}")


def test_every_column_of_a_wide_table_can_be_reached(opened):
    levels = [f"v{number:02}" for number in range(70)]
    session = opened(pd.DataFrame({"a": list("pqr") * 140, "b": levels * 6}))()
    pages = [draw("maps", session, f"column=a&other=b&table_columns={page}") for page in range(3)]
    assert "Columns 61 to 70 of 70" in pages[2]
    assert [" ".join(levels[30 * page :][:30]) in drawn for page, drawn in enumerate(pages)] == [True] * 3


def test_a_selection_offers_only_the_levels_that_are_still_there(opened):
    session = opened("hair_eye_color")()
    first, second = session.granules("hair").labels[:2]
    lasso = "&".join(f'lasso=["hair", "{label}"]' for label in (first, second, "gone"))
    assert "Merge 2 levels of hair" in draw("maps", session, f"column=hair&other=eye&{lasso}")


def test_the_last_partner_stays(opened):
    view = View.of("/maps", f"w={opened('penguins')().workspace.id}&partners=sex")
    assert switch_partner(view, "species", "sex", on=True) == {"partners": ["sex"]}
    with pytest.raises(GranvizError, match="Switch another on first"):
        switch_partner(view, "species", "sex", on=False)


def test_one_long_label_does_not_widen_the_others(opened):
    levels = ["many words, " * 8200, *(f"level {number}" for number in range(199))]
    frame = pd.DataFrame({"a": levels * 4, "b": np.random.default_rng(0).choice(list("pqrst"), 800)})
    session = opened(frame, kinds={"a": "category"})()
    draw("maps", session, "column=b")  # loads the libraries
    tracemalloc.start()
    drawn = draw("maps", session, "column=a")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "Levels 1 to 25 of 200" in drawn
    assert peak < 40e6
