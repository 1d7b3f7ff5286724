import os
import re
import webbrowser
from concurrent.futures import ThreadPoolExecutor

import pytest
from flask import Flask

from granviz.errors import GranvizError
from granviz.web.guards import guard
from granviz.web.launching import open_browser
from granviz.web.tokens import access_token

posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")


@pytest.mark.parametrize("headers", [{"Host": "site.invalid"}, {"Origin": "http://site.invalid"}, {"Origin": "null"}])
def test_other_sites_are_refused(client, home, headers):
    assert client.put("/api/upload", data=b"a\n1\n", headers=headers).status_code == 403
    assert not home.exists()
    assert "url" in client.put("/api/upload", data=b"a\n1\n").json


def test_another_account_can_neither_list_nor_download_nor_delete(app, client, visitor, home):
    workspace = client.put("/api/upload", data=b"a\n1\n").json["url"].partition("?w=")[2]
    deletion = {
        "path": "/",
        "search": "",
        "revision": None,
        "action": "delete_workspace",
        "arguments": {"workspace": workspace},
    }
    admitted = {
        rule.rule
        for rule in app.server.url_map.iter_rules()
        for method in rule.methods
        if visitor.open(re.sub("<.*?>", workspace, rule.rule), method=method, json=deletion).status_code != 403
    }
    assert admitted == {"/api/health"}
    assert "not signed in" in visitor.post("/api/intent", json=deletion).json["error"]
    assert (home / "workspaces" / workspace).is_dir()
    client.post("/api/intent", json=deletion)
    assert not (home / "workspaces" / workspace).exists()


def test_the_token_is_needed_once_and_then_kept_in_a_lasting_cookie(visitor):
    refusals = [visitor.get(url) for url in ("/", "/?token=", "/?token=wrong", "/?token=é")]
    assert {(answer.status_code, answer.headers.get("Set-Cookie")) for answer in refusals} == {(403, None)}
    answer = visitor.get("/bins?token=secret&w=1")
    assert answer.location == "/bins?w=1"
    assert {"HttpOnly", "Max-Age=31536000"} < set(answer.headers["Set-Cookie"].split("; "))
    assert visitor.get("/").status_code == 200
    assert visitor.get("/?token=older").location == "/"


@pytest.mark.parametrize("given", [{"query_string": "token=secret"}, {"headers": {"Authorization": "Bearer secret"}}])
def test_a_script_needs_no_cookies(visitor, given):
    assert "url" in visitor.put("/api/upload", data=b"a\n1\n", **given).json


def test_servers_with_different_tokens_do_not_sign_each_other_out():
    def guarded(token):
        server = Flask(__name__)
        server.add_url_rule("/", view_func=lambda: token)
        guard(server, token)
        return server

    servers = {token: guarded(token) for token in ("first", "é; =")}
    browser = servers["first"].test_client()
    for token, browser.application in servers.items():
        assert browser.get("/").status_code == 403
        browser.get("/", query_string={"token": token})
    for token, browser.application in servers.items():
        assert browser.get("/").text == token


def test_the_sign_in_page_repeats_a_bookmark_only_as_text(visitor):
    page = visitor.get("/bins", query_string={"column": '"><b>{{7*7}}'}).text
    assert 'name="column" value="&#34;&gt;&lt;b&gt;{{7*7}}"' in page
    assert "secret" not in page


def test_a_home_keeps_one_token_unless_it_is_fixed(tmp_path, monkeypatch):
    with ThreadPoolExecutor(8) as servers:
        (token,) = set(servers.map(lambda _: access_token(), range(8)))
    assert access_token() == token
    monkeypatch.setenv("GRANVIZ_HOME", str(tmp_path / "other"))
    assert access_token() != token
    monkeypatch.setenv("GRANVIZ_TOKEN", "fixed")
    assert access_token() == "fixed"


@posix_only
def test_a_token_that_others_could_read_is_replaced_and_so_is_an_empty_one(home):
    first = access_token()
    (home / "token").chmod(0o644)
    assert access_token() != first
    assert (home / "token").stat().st_mode & 0o777 == 0o600
    (home / "token").write_text("\n")
    assert len(access_token()) == len(first)


def test_a_home_that_cannot_be_made_is_named(home):
    home.touch()
    with pytest.raises(GranvizError, match=r"Cannot keep the token in .*GRANVIZ_HOME"):
        access_token()


@posix_only
def test_the_browser_is_given_a_private_file_and_not_the_link(tmp_path, monkeypatch):
    given = []

    def browser(address):
        (page,) = tmp_path.iterdir()
        given.append((address == page.as_uri(), page.stat().st_mode & 0o777))

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr(webbrowser, "open", browser)
    open_browser("http://127.0.0.1:8050/?token=secret")
    assert given == [(True, 0o600)]
    assert list(tmp_path.iterdir()) == []
