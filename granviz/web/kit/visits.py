"""Each page of a workspace is as it was left."""

import json
from contextlib import suppress

from granviz.errors import GranvizError
from granviz.web.kit.choices import COLUMN, in_scope
from granviz.web.kit.page import PAGES
from granviz.web.kit.view import View

Queries = dict[str, dict[str, list[str]]]


def note_visit(view: View) -> Queries:
    """The choices that each page was left with, this one's included. They are no edits, so the history has none."""
    visits: Queries = {}
    with suppress(GranvizError, OSError):
        path = view.session.workspace.folder / "views.json"
        with suppress(OSError, ValueError):
            visits = json.loads(path.read_text(encoding="utf-8"))
        passing = in_scope("workspace", "moment")
        query = {key: values for key, values in view.query.items() if key not in passing}
        earlier, visits = visits, _under_target(visits, view.session.target_name or "")
        if any(page.path == view.path for page in PAGES.values()):
            visits[view.path] = query
        if visits != earlier:
            path.write_text(json.dumps(visits), encoding="utf-8")
    return visits


def _under_target(visits: Queries, name: str) -> Queries:
    """Without the choices that belonged to another target."""
    header = {"target": [name]}
    stale = set() if visits.get("header") == header else in_scope("target")
    kept = {path: {key: own for key, own in query.items() if key not in stale} for path, query in visits.items()}
    return {**kept, "header": header}


def link_to(view: View, path: str, visits: Queries) -> str:
    """A page that is about one column at a time turns to the column in hand, and keeps its other choices."""
    if path not in visits or path == view.path:
        return view.url(path=path)
    left_with, in_hand = visits[path], view.query.get(COLUMN)
    follows = any(page.follows_column for page in PAGES.values() if page.path == path)
    if follows and in_hand and in_hand != left_with.get(COLUMN):
        of_column = in_scope("column")
        return view.url({key: own for key, own in left_with.items() if key not in {COLUMN, *of_column}}, path)
    return view.url({COLUMN: None, **left_with}, path)
