"""The actions that change only what a tab is looking at."""

from typing import Any

from granviz.service.actions import action
from granviz.service.jobs import JOBS
from granviz.web.kit.choices import COLUMN, in_scope
from granviz.web.kit.view import Changes, View


@action
def choose(view: View, changes: dict[str, Any]) -> Changes:
    return changes


@action
def choose_value(view: View, key: str, value: str | int) -> Changes:
    return {key: value}


@action
def open_column(view: View, value: str) -> Changes:
    """Drops the choices that belonged to the last column."""
    return {**dict.fromkeys(in_scope("column")), COLUMN: value}


@action
def visit(view: View, path: str, changes: dict[str, Any]) -> str:
    return view.url(changes, "/" + path.lstrip("/\\"))


@action
def switch_item(view: View, key: str, item: str, on: bool, default: tuple[str, ...] = ()) -> Changes:
    """It acts on the URL as it is now, so quick clicks on several switches add up before the page is redrawn."""
    items = [text for text in view.query.get(key, default) if text]
    return {key: list(dict.fromkeys([*items, item])) if on else [other for other in items if other != item]}


@action
def cancel_job(view: View, key: str) -> None:
    JOBS.cancel(key)


@action
def restart_job(view: View, key: str) -> None:
    JOBS.forget(key)
