import os
import shutil
import subprocess
import sys

import pytest

from granviz.cli import main
from granviz.service.actions import ACTIONS
from granviz.web.kit.page import UNEXPECTED
from tests.browser.driver import Server
from tests.helpers import ROOT


def test_names_and_ids_never_reach_a_path(client, home):
    workspace = client.put("/api/upload?name=../../a%22%0D%0Ab é.csv", data=b"a\n1\n").json["url"].partition("?w=")[2]
    assert [path.name for path in (home / "workspaces").iterdir()] == [workspace]
    header = client.get(f"/api/{workspace}/recipe.json").headers["Content-Disposition"]
    assert header == "attachment; filename*=UTF-8''a%22%0D%0Ab%20%C3%A9-recipe.json"
    intent = {
        "path": "/",
        "search": "",
        "revision": None,
        "action": "delete_workspace",
        "arguments": {"workspace": ".."},
    }
    assert "does not exist" in client.post("/api/intent", json=intent).json["error"]


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        ("nothing", {}),
        ("remove_cut", {"column": "age", "index": 99}),
        ("remove_cut", {"column": "age", "index": "x"}),
        ("split_bin", {"column": "age", "index": 99}),
        ("move_cut", {"column": "age", "index": 0, "n_cuts": 3, "value": 70}),
    ],
)
def test_a_bad_intent_changes_nothing(client, opened, action, arguments):
    latest = opened("german_credit")
    answer = client.post(
        "/api/intent",
        json={
            "path": "/",
            "search": f"w={latest().workspace.id}",
            "revision": 0,
            "action": action,
            "arguments": arguments,
        },
    )
    assert (answer.status_code, "error" in answer.json, latest().head.revision) == (200, True, 0)


def test_a_bug_in_an_action_is_logged_and_not_blamed_on_the_page(client, monkeypatch, caplog):
    monkeypatch.setitem(ACTIONS, "faulty", lambda view: {}["absent key"])
    intent = {"path": "/", "search": "", "revision": None, "action": "faulty", "arguments": {}}
    answer = client.post("/api/intent", json=intent)
    assert (answer.status_code, answer.json) == (500, {"error": UNEXPECTED})
    assert "KeyError: 'absent key'" in caplog.text


def test_the_command_prints_the_workspace_of_its_file(home):
    server = Server(home, ROOT / "data" / "iris.csv", "--target", "species")
    server.kill()
    (folder,) = (home / "workspaces").iterdir()
    assert server.printed == f"{server.url}/overview?w={folder.name}&token={server.token}"
    assert os.name != "posix" or folder.stat().st_mode & 0o077 == 0


def test_the_command_explains_a_bad_file(capsys):
    assert main(["absent.csv"]) == 1
    assert capsys.readouterr().err == "granviz: Cannot read absent.csv: No such file or directory.\n"


def test_the_library_loads_neither_dash_nor_prince():
    script = (
        "import sys, granviz, granviz.cli; granviz.fit, granviz.classing; print({'dash', 'prince'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True).stdout
        == "set()\n"
    )


def test_as_a_wsgi_application_it_needs_the_token_and_ignores_the_types_in_the_registry():
    script = """
import mimetypes
for suffix in (".js", ".css", ".svg"):
    mimetypes.add_type("text/plain", suffix)  # as Python does with what the Windows registry holds
from werkzeug.test import Client
from granviz.web.app import create_app
from granviz.web.tokens import access_token
client = Client(create_app())
print(client.get("/").status_code, client.get("/", query_string={"token": access_token()}).status_code)
client.get("/")
for path in ("_dash-component-suites/dash/dcc/async-graph.js", "assets/drag.js", "assets/style.css", "assets/icon.svg"):
    print(client.get(path).mimetype)
"""
    printed = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["403", "302", "text/javascript", "text/javascript", "text/css", "image/svg+xml"]


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_finds_the_programs_of_a_windows_environment():
    command = ["make", "--dry-run", "--always-make", "OS=Windows_NT", "run", "test"]
    planned = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert ".venv/Scripts/python app.py" in planned
    assert ".venv/bin" not in planned
