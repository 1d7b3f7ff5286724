import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import granviz as gv
from granviz.binning.problem import Request
from granviz.progress import unwatched
from granviz.service import (
    bin_edits,
    exports,
    fit_edits,
    special_edits,
    table_edits,
    workspaces,
)
from granviz.service.history import StaleEditError
from granviz.service.memory import STORE
from granviz.service.session import Session
from tests.helpers import CASES, ROOT


def test_undo_and_redo_and_a_new_edit_ends_redo(loans):
    for text in ("30", "40"):
        bin_edits.type_cuts(loans(), "age", text)
    history = loans().workspace.history
    history.undo(loans().head)
    assert (loans().entry("age").partition.points, loans().head.redo) == ((30,), "the typed cuts of age")
    bin_edits.type_cuts(loans(), "age", "50")
    assert loans().head.redo is None
    for _ in range(3):
        history.undo(loans().head)
    assert (loans().is_edited("age"), loans().head.undo) == (False, None)


def test_an_edit_on_top_of_an_old_state_is_refused(loans):
    old = loans()
    bin_edits.type_cuts(loans(), "age", "30")
    with pytest.raises(StaleEditError):
        bin_edits.type_cuts(old, "age", "40")
    assert loans().entry("age").partition.points == (30,)


@pytest.mark.parametrize(
    ("text", "points"), [("26,35", (26, 35)), ("26,5; 40", (26.5, 40)), ("[30, 1e2]", (30, 100)), ("", ())]
)
def test_typed_cuts(loans, text, points):
    bin_edits.type_cuts(loans(), "age", text)
    assert loans().entry("age").partition.points == points


@pytest.mark.parametrize("text", ["1,000, 2,500", "26,5, 40", "1,000", "nan", "inf"])
def test_doubtful_typed_cuts_are_refused(loans, text):
    with pytest.raises(gv.GranvizError):
        bin_edits.type_cuts(loans(), "age", text)


def test_a_singleton_bucket(loans):
    bin_edits.isolate_value(loans(), "age", "30")
    assert "30" in loans().entry("age").partition.labels


def test_an_entry_lies_dormant_under_another_kind(loans):
    bin_edits.type_cuts(loans(), "age", "30")
    table_edits.set_kind(loans(), "age", "category")
    assert len(loans().entry("age").partition) == 53
    table_edits.set_kind(loans(), "age", "number")
    assert loans().entry("age").partition.points == (30,)


def test_binning_all_keeps_an_edit_that_was_made_meanwhile(loans):
    def edit_once(share):
        if not share:
            bin_edits.type_cuts(loans(), "age", "30")

    assert fit_edits.fit_all(loans(), Request("tree"), edit_once).names == [
        name for name in loans().inputs if name != "age"
    ]
    assert loans().entry("age").partition.points == (30,)


def test_the_export_keeps_codes_and_the_files_own_dialect(opened):
    assert (
        b"".join(exports.binned_csv(opened((CASES / "leading-zeros.csv").read_bytes())(), "label"))
        == b"branch\n007\n07\n7\n120\n"
    )
    session = opened("id;x;y\né;1,50;0,10\nà;2,25;0,20\n".encode("utf-16"), target="y")()
    assert b"".join(exports.binned_csv(session, "mean")).decode() == "\ufeffid;x;y\né;1,5;0,10\nà;2,25;0,20\n"


def test_the_export_equals_apply_across_chunks(opened, monkeypatch, tmp_path):
    monkeypatch.setattr(exports, "CHUNK_CELLS", 1)
    session = opened("automobile", target="symboling")()
    (tmp_path / "out.csv").write_bytes(b"".join(exports.binned_csv(session, "woe")))
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "out.csv"), session.recipe().apply(pd.read_csv(ROOT / "data" / "automobile.csv"), "woe")
    )


def test_a_damaged_cache_is_rebuilt(loans):
    workspace = loans().workspace
    STORE.forget(workspace.id)
    next(workspace.folder.glob("*.arrow")).write_bytes(b"damaged")
    assert len(loans().table.column("age").values) == 53


def test_a_refused_upload_leaves_nothing(opened, home):
    with pytest.raises(gv.GranvizError):
        opened(b"a,b\n")
    assert list((home / "workspaces").iterdir()) == []


def test_the_first_workspace_format_opens_whole(home):
    folder = home / "workspaces" / ("1" * 32)
    folder.mkdir(parents=True)
    shutil.copyfile(ROOT / "data" / "penguins.csv", folder / "upload")
    with closing(sqlite3.connect(folder / "history.sqlite")) as db:
        db.executescript((ROOT / "tests" / "formats" / "workspace-1.sql").read_text())
        session = Session.open(folder.name)
        assert session.state.target == gv.Target("sex", "classes", "female", even_padding=True, keep_unanswered=True)
        assert session.entry("body_mass_g").partition == gv.Cuts(
            [3500, 5000], names=["light", None, None], missing_into=0
        )
        assert session.entry("island").partition.groups == (("Biscoe", "Dream"), ("Torgersen",))
        assert (session.table.kinds["year"], session.head.redo) == ("category", "MDLP on bill_depth_mm")
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(gv.GranvizError, match="newer granviz"):
        Session.open(folder.name)
    assert [listing.n_rows for listing in workspaces.listings()] == [None]


def test_binning_all_leaves_a_method_that_was_chosen_for_one_column(loans):
    fit_edits.fit_all(loans(), Request("optimal"), unwatched)
    fit_edits.set_limit(loans(), "age", "trend", "monotone")
    special_edits.set_special(loans(), "age", "75")
    chosen = loans().entry("age")
    fit_edits.fit_all(loans(), Request("optimal", bins=2), unwatched)
    assert (loans().entry("age"), chosen.origin.options) == (chosen, {"trend": "monotone"})
    assert len(loans().entry("duration_months").partition) == 2
