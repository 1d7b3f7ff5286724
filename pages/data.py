"""Data: open a table, and see how it was read."""

from typing import Any

import dash

from granviz.errors import GranvizError
from granviz.service.scripts import Script
from granviz.study.description import describe
from granviz.web.data import description, start
from granviz.web.data.columns import columns_card, preview_card
from granviz.web.data.new_column import new_column_card
from granviz.web.kit.page import Page
from granviz.web.kit.view import View

page = Page("data", "/", needs_table=False)


@page.region()
def table(view: View) -> Any:
    try:
        view.session  # noqa: B018
    except GranvizError:  # the header says why, if a workspace was asked for
        return None
    return [description.table_card(view), None if view.problem else preview_card(view)]


@page.region("later")
def columns(view: View) -> Any:
    return None if view.problem else columns_card(view)


@page.region("later")
def new_column(view: View) -> Any:
    return None if view.problem else new_column_card(view)


@page.region()
def others(view: View) -> Any:
    return [*start.welcome(view), start.sample_card(), start.workspace_card(view)]


@page.python
def script(view: View) -> str:
    script = Script(view.session)
    return script.of(describe, script.measured(view.session.table.names))


dash.register_page(__name__, path=page.path, name="Data", order=0, layout=page.build())
