"""The parts that every view's "Copy as Python" shares."""

import datetime
import zoneinfo

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.service import derived_edits, samples, special_edits, table_edits
from granviz.service.lending import lend
from granviz.service.python_text import LINE_CHARACTERS, python_of
from granviz.service.scripts import Script
from granviz.service.session import Session


@pytest.mark.parametrize(
    "value",
    [
        "'''\"\"\"\n); import os #\\ \u2028 é😀",
        (1,),
        {"a": [np.float64(0.1) + 0.2, -np.inf, None, True], "b": ()},
        gv.Cuts([26, 35], names=["young", None, None], special=[-9], special_into=["missing"], missing_into=0),
        gv.Cuts(["2024-03-01"], zone="Asia/Tokyo"),
        gv.Groups([[f"level {index}" for index in range(40)], ["b"]]),
        gv.Target("risk", "classes", "bad", keep_unanswered=True),
    ],
)
def test_a_value_is_written_as_python_that_makes_it(value):
    text = python_of(value)
    assert eval(text, {"gv": gv, "datetime": datetime, "zoneinfo": zoneinfo}) == value
    assert max(map(len, text.split("\n"))) <= LINE_CHARACTERS + 1


def run(script, name, **variables):
    text = script.of(gv.summary, script.measured([name]), name, gv.Cuts([2]), target=script.target)
    exec(text.removesuffix("result.plot()\n"), variables)
    return variables


def test_a_script_reads_the_table_as_the_workspace_does(opened, tmp_path, monkeypatch):
    content = b"x;size;n;y\n1,5;big;2;a\n2,5;tiny;1;b\n7;wee;3;a\n"
    latest = opened(content, weights="n", weighting="counts", target="y")
    table_edits.set_kind(latest(), "size", "ordered")
    table_edits.type_order(latest(), "size", "wee, tiny, big")
    special_edits.set_special(latest(), "x", "7")
    (tmp_path / "table.csv").write_bytes(content)
    monkeypatch.chdir(tmp_path)
    data = run(Script(latest()), "x")["data"]
    assert (data.total, data.reading("size").order, data.reading("x").special) == (6, ("wee", "tiny", "big"), (7,))


def test_a_script_finds_a_sample_and_derives_its_columns(tmp_path, monkeypatch):
    workspace = samples.open_sample("iris.csv")
    derived_edits.add_membership(Session.at(workspace), columns=["petal_length"], most=3, k=2)
    session = Session.at(workspace)
    monkeypatch.chdir(tmp_path)
    data = run(Script(session), "petal_width")["data"]
    pd.testing.assert_frame_equal(data.to_pandas(), session.table.to_pandas())


def test_a_script_starts_from_the_frame_that_was_explored():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [*"abab"]})
    lent, _ = lend(gv.Table(frame), "y", None)
    assert run(Script(Session.at(lent.workspace)), "x", frame=frame)["result"].table["rows"].tolist() == [1, 3]
