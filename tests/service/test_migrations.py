"""Work that was stored in format 1 shows and codes what it did. The expected results were written by that release."""

import json
import shutil

import pytest

import granviz as gv
from granviz.service import table_edits, workspaces
from granviz.service.memory import STORE
from granviz.service.session import Session
from tests.formats.shown import shown
from tests.helpers import ROOT


@pytest.fixture
def stored(home):
    """By the name of its file, each workspace's id and what it showed."""
    shutil.unpack_archive(ROOT / "tests" / "formats" / "home-1.zip", home)
    expected = json.loads((home / "shown.json").read_text())
    for workspace in expected:
        STORE.forget(workspace)
    return {listing.name: (listing.id, expected[listing.id]) for listing in workspaces.listings()}


@pytest.mark.parametrize("name", ["counts.csv", "shares.parquet", "fractions.xlsx"])
def test_a_workspace_shows_and_codes_what_it_did_at_every_step(stored, name):
    workspace, expected = stored[name]
    assert shown(Session.open(workspace)) == expected["last"]
    while (session := Session.open(workspace)).head.undo:
        session.workspace.history.undo(session.head)
    assert shown(session) == expected["first"]


def test_a_workspace_of_text_needs_no_copy_of_its_cells(stored, home):
    workspace, expected = stored["counts.csv"]
    STORE.forget(workspace)
    for copy in (home / "workspaces" / workspace).glob("cells-*"):
        copy.unlink()
    assert shown(Session.open(workspace)) == expected["last"]


def test_reading_the_file_again_brings_its_types_and_can_be_undone(stored):
    workspace, expected = stored["shares.parquet"]
    table_edits.reread(Session.open(workspace))
    session = Session.open(workspace)
    assert (session.table.kinds["band"], session.table.weighting) == ("ordered", "relative")
    session.workspace.history.undo(session.head)
    assert shown(Session.open(workspace)) == expected["last"]


@pytest.mark.parametrize("output", ["label", "woe", "mean"])
def test_a_recipe_codes_rows_as_it_did(stored, home, output):
    recipe = gv.Recipe.from_json(gv.Recipe.load(home / "recipe.json").to_json())
    expected = json.loads((home / "coded.json").read_text())[output]
    assert recipe.apply(gv.read(home / "table.csv"), output)[list(recipe)].to_csv() == expected
