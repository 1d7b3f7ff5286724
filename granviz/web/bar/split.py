"""The column by whose groups Bins, Compare and Dependency are split."""

from collections.abc import Callable
from typing import Any, TypeVar

from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.plots.figures import Chart
from granviz.results import Result
from granviz.service.actions import action
from granviz.web.kit.choices import OneOf
from granviz.web.kit.controls import card, column_select, heading, note, sentence
from granviz.web.kit.markup import intent
from granviz.web.kit.pictures import graph
from granviz.web.kit.view import Changes, View

SPLIT = OneOf("split", scope="workspace")
SPLIT_PAGES = ("/bins", "/compare", "/dependency")

R = TypeVar("R", bound=Result)


def split_by(view: View) -> str:
    """It is empty when the view is not split."""
    return SPLIT.of(view, ["", *view.session.all_names]) if SPLIT.is_given(view) else ""


def split_menu(view: View) -> Component | None:
    """Only on the pages that it acts on."""
    if view.path not in SPLIT_PAGES or view.problem:
        return None
    by = split_by(view)
    names = {"": "nothing", **{name: name for name in [*view.session.names, by] if name}}
    return column_select("Split by", names, by, intent(choose_split))


@action
def choose_split(view: View, value: str) -> Changes:
    return {SPLIT: value or None}


def split_card(view: View, compute: Callable[[str], R], chart: Callable[[R], Chart], detail: str) -> Any:
    """`compute` takes the column to split by. The rest of the page stays when that does not suit."""
    if not (by := split_by(view)):
        return None
    try:
        result = compute(by)
    except GranvizError as error:
        return card(note(str(error)), id="split")
    return card(
        heading(f"Split by {by}", detail), sentence(result.headline), graph("split-chart", chart(result)), id="split"
    )
