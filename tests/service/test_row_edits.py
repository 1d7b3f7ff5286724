"""Who takes part, in a workspace."""

import pandas as pd
import pytest

from granviz.errors import GranvizError
from granviz.service import bin_edits, row_edits, table_edits
from granviz.study.columns import stats_of, strengths
from granviz.table.outcome import Target


def test_a_filter_changes_the_counts_and_no_cut(loans, monkeypatch):
    cuts, _ = loans().entry("age").partition, loans().table.columns(["housing", "credit_risk"])
    monkeypatch.setattr("granviz.table.table.encode", lambda *_: pytest.fail("encoded again"))
    for _ in range(2):
        row_edits.add_filter(loans(), conditions=("housing = rent",))
    assert len(loans().state.filters) == 1
    assert (stats_of(loans(), "age")[0].sum(), loans().entry("age").partition) == (179, cuts)
    row_edits.remove_filter(loans(), conditions=("housing=rent",))
    assert stats_of(loans(), "age")[0].sum() == 1000


def test_a_filter_that_leaves_no_row_is_refused(loans):
    row_edits.add_filter(loans(), conditions=("age<30",))
    with pytest.raises(GranvizError, match="No row would be left by “age over 40”"):
        row_edits.add_filter(loans(), conditions=("age>40",))
    assert len(loans().state.filters) == 1


@pytest.mark.parametrize(("level", "words"), [("good", "In none of these rows"), ("bad", "In all of these rows")])
def test_the_target_waits_while_one_class_is_left(loans, level, words):
    target = loans().target
    row_edits.add_filter(loans(), conditions=(f"credit_risk={level}",))
    assert (loans().target, "credit_risk" in loans().inputs) == (None, False)
    assert words in loans().target_problem
    row_edits.remove_filter(loans(), conditions=(f"credit_risk={level}",))
    assert loans().target == target


def test_a_filter_waits_while_its_column_is_read_in_another_way(loans):
    row_edits.add_filter(loans(), conditions=("age<30",))
    n_rows = len(loans().table)
    table_edits.set_kind(loans(), "age", "category")
    assert (len(loans().table), *loans().rows.dormant.values()) == (
        1000,
        "“age” has no order, so it takes = or != and not <.",
    )
    table_edits.set_kind(loans(), "age", "number")
    assert len(loans().table) == n_rows < 1000


def test_no_edit_lets_held_out_rows_back_in(loans):
    row_edits.hold_out_rows(loans(), where="age>=50")
    with pytest.raises(GranvizError, match="held-out rows could no longer be told apart"):
        table_edits.set_kind(loans(), "age", "category")
    assert loans().table.column("age").values.max() == 49
    assert loans().held_out_study.table.column("age").values.min() == 50


def test_a_second_table_is_held_out_under_the_filter(loans, opened):
    later = opened(pd.DataFrame({"age": [20, 25, 60], "credit_risk": ["good", "bad", "good"]}))
    row_edits.add_filter(loans(), conditions=("age<30",))
    row_edits.hold_out_rows(loans(), second=later().workspace.id)
    assert len(loans().held_out_study.table) == 2


def test_a_column_that_was_left_out_stays_out_when_it_is_edited(loans):
    assert "age" in strengths(loans())
    row_edits.leave_out_column(loans(), "age", "protected")
    bin_edits.type_cuts(loans(), "age", "30")
    assert "age" not in {*strengths(loans()), *loans().recipe()}
    row_edits.use_column(loans(), "age")
    assert loans().recipe()["age"].points == (30,)


def test_a_made_target_is_its_columns_granules(loans):
    table_edits.set_target(loans(), Target("age", above=40))
    assert loans().granules("age").labels == ["40 or less", "over 40"]
    table_edits.set_event(loans(), "age", "40 or less")
    assert (loans().target.above, loans().target.event) == (40, "40 or less")
