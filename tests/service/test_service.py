import shutil
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.binning.problem import Request
from granviz.nominal.pairs import Pairs
from granviz.progress import unwatched
from granviz.service import (
    bin_edits,
    classings,
    exports,
    maps,
    pairs,
    special_edits,
    table_edits,
    variables,
    workspaces,
)
from granviz.service.history import StaleEditError
from granviz.service.jobs import Jobs
from granviz.service.memory import STORE, Store
from granviz.service.rough import Selection
from granviz.service.session import Session
from tests.helpers import CASES, ROOT


@pytest.fixture
def loans(opened):
    return opened("german_credit", target="credit_risk")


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


def test_cached_results_follow_exactly_the_partitions_that_they_need(loans):
    def key():
        return Selection(loans(), ("age", "purpose"), ("credit_risk",)).key("gamma")

    before = key()
    bin_edits.type_cuts(loans(), "duration_months", "30")
    assert key() == before
    bin_edits.type_cuts(loans(), "age", "30")
    assert key() != before


def test_after_a_cut_moves_only_that_columns_tables_are_counted_again(loans, monkeypatch):
    names, counted, count = ["age", "purpose", "savings", "job"], [], Pairs._count
    maps.build_map(loans(), names, [], 0, multiple=True)
    monkeypatch.setattr(Pairs, "_count", lambda own, a, b: counted.append({a.name, b.name}) or count(own, a, b))
    bin_edits.type_cuts(loans(), "age", "26, 35, 53")
    maps.build_map(loans(), names, [], 0, multiple=True)
    assert sorted(map(sorted, counted)) == [["age"], ["age", "job"], ["age", "purpose"], ["age", "savings"]]


def test_axes_keep_their_direction_when_a_cut_moves(opened):
    latest, ours, plain = opened("iris"), [], []
    for cut in np.arange(2, 5.6, 0.3).round(1):
        bin_edits.type_cuts(latest(), "petal_length", f"{cut}, 5.7")
        ours.append(
            maps.build_map(latest(), ["petal_length", "species"], [], 0, multiple=False)
            .clouds[1]
            .points.principal[0, 0]
        )
        plain.append(
            gv.correspondence(latest().grain(["petal_length", "species"]), "petal_length", "species").columns.iloc[0, 0]
        )
    assert len(set(np.sign(plain))) == 2
    assert len(set(np.sign(ours))) == 1


def test_the_map_of_grains_equals_counting_each(opened):
    session = opened("penguins")()
    sizes, bits = pairs.dependence_map(session, ["body_mass_g", "island"], unwatched)
    for i, j in np.ndindex(bits.shape):
        grid = pairs.pair_grid(session, ["body_mass_g", "island"], f"{sizes[0][i]}x{sizes[1][j]}")
        assert bits[i, j] == pytest.approx(pairs.corrected_bits(grid.stats[0]))


def test_binning_all_keeps_an_edit_that_was_made_meanwhile(loans):
    def edit_once(share):
        if not share:
            bin_edits.type_cuts(loans(), "age", "30")

    assert bin_edits.fit_all(loans(), Request("tree"), edit_once) == 19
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
        assert session.state.target == gv.Target("sex", "classes", "female", even_padding=True)
        assert session.entry("body_mass_g").partition == gv.Cuts(
            [3500, 5000], names=["light", None, None], missing_into=0
        )
        assert session.entry("island").partition.groups == (("Biscoe", "Dream"), ("Torgersen",))
        assert (session.table.kinds["year"], session.head.redo) == ("category", "MDLP on bill_depth_mm")
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(gv.GranvizError, match="newer granviz"):
        Session.open(folder.name)
    assert [listing.n_rows for listing in workspaces.listings()] == [None]


def test_the_store_is_bounded_in_bytes():
    store, made = Store(800_000), []
    for key in (1, 2, 1, 3, 2, "huge", 3):
        store.get("w", key, lambda key=key: made.append(key) or np.zeros(10**6 if key == "huge" else 15_000))
    assert made == [1, 2, 3, 2, "huge"]


def test_a_job_gives_way_to_the_next_in_its_slot():
    jobs, go = Jobs(), threading.Event()

    def work(job):
        go.wait()
        job.progress(1)
        return job.key

    first, second = (jobs.run("w", key, "slot", work, wait=0) for key in "ab")
    go.set()
    assert all(job.finished.wait(30) for job in (first, second))
    assert (first.done, second.result) == (False, "b")


def test_special_values_do_not_shape_a_mixture_and_outlast_its_cuts(opened):
    values = np.r_[np.random.default_rng(0).normal([0, 10], 1, (100, 2)).ravel().round(1), [-999] * 20]
    latest = opened(pd.DataFrame({"x": values}))
    special_edits.set_special(latest(), "x", "-999")
    found = variables.mixtures(latest(), ["x"], 3)
    assert (found.n_rows, found.n_components) == (200, 2)
    variables.adopt_crossings(latest(), found, 2)
    assert latest().entry("x").partition.special == (-999,)


def test_binning_all_leaves_a_method_that_was_chosen_for_one_column(loans):
    bin_edits.fit_all(loans(), Request("optimal"), unwatched)
    bin_edits.change_request(loans(), "age", trend="monotone")
    special_edits.set_special(loans(), "age", "75")
    chosen = loans().entry("age")
    bin_edits.fit_all(loans(), Request("optimal", bins=2), unwatched)
    assert (loans().entry("age"), chosen.origin.options) == (chosen, {"trend": "monotone"})
    assert len(loans().entry("duration_months").partition) == 2


def test_classing_starts_from_the_groups_in_the_recipe(loans):
    bin_edits.regroup(loans(), "purpose", ["new car", "repairs", "other"], together=True)
    bin_edits.rename(loans(), "purpose", loans().entry("purpose").partition.group_of["other"], "mine")
    found = classings.Plan(loans(), "purpose", ("job", "housing"), "focused").run()
    draft = classings.Draft.of(found, 2, [], {}, classings.stored_groups(loans(), found))
    groups, partner = draft.groups(), found.partners[0].name
    assert (draft.k, set(groups.groups[groups.names.index("mine")])) == (8, {"new car", "repairs", "other"})
    kept, whole = (
        gv.summary(loans().table, "purpose", own, partner).information
        for own in (groups, loans().starting_entry("purpose").partition)
    )
    assert draft.loss == pytest.approx(1 - kept / whole)
