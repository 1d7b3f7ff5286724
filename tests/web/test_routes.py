import subprocess
import sys

import pytest
from flask import Flask

from granviz.cli import main
from granviz.web.guards import guard
from tests.browser.driver import Server
from tests.helpers import ROOT


@pytest.fixture
def client(app):
    return app.server.test_client()


@pytest.mark.parametrize("headers", [{"Host": "site.invalid"}, {"Origin": "http://site.invalid"}, {"Origin": "null"}])
def test_other_sites_are_refused(client, home, headers):
    assert client.put("/api/upload", data=b"a\n1\n", headers=headers).status_code == 403
    assert not home.exists()
    assert "url" in client.put("/api/upload", data=b"a\n1\n").json


def test_the_token_is_needed_once_and_then_kept_in_a_cookie():
    server = Flask(__name__)
    server.add_url_rule("/", view_func=lambda: "in")
    guard(server, "secret")
    client = server.test_client()
    assert [client.get(url).status_code for url in ("/", "/?token=wrong", "/?token=é")] == [403] * 3
    assert client.get("/?token=secret&w=1").location == "/?w=1"
    assert client.get("/").text == "in"


def test_names_and_ids_never_reach_a_path(client, home):
    workspace = client.put("/api/upload?name=../../a%22%0D%0Ab é.csv", data=b"a\n1\n").json["url"].removeprefix("/?w=")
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


def test_the_command_prints_the_workspace_of_its_file(home):
    server = Server(home, ROOT / "data" / "iris.csv", "--target", "species")
    server.kill()
    (folder,) = (home / "workspaces").iterdir()
    assert server.printed == f"{server.url}/?w={folder.name}"
    assert folder.stat().st_mode & 0o077 == 0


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
