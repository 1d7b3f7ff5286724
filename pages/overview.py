"""Overview: what tells about the target, which columns matter, and what to check."""

from typing import Any

import dash

from granviz.overview.ranking import rank
from granviz.overview.scan import scan
from granviz.service.scripts import Script, call
from granviz.web.kit.page import Page
from granviz.web.kit.view import View
from granviz.web.overview import binning
from granviz.web.overview.choices import columns_as_binned, shows_all_columns
from granviz.web.overview.columns import short_card, whole_card
from granviz.web.overview.findings import findings_cards, findings_heading
from granviz.web.overview.question import question_card
from granviz.web.overview.to_check import checks_card

page = Page("overview", "/overview")


@page.region()
def top(view: View) -> Any:
    return binning.binning_card(view) if shows_all_columns(view) else question_card(view.session)


@page.region("later")
def progress(view: View) -> Any:
    return binning.binning_progress(view) if shows_all_columns(view) else findings_heading(view)


@page.region("later")
def findings(view: View) -> Any:
    return None if shows_all_columns(view) else findings_cards(view)


@page.region("later")
def columns(view: View) -> Any:
    return whole_card(view) if shows_all_columns(view) else short_card(view)


@page.region("later")
def checks(view: View) -> Any:
    return None if shows_all_columns(view) else checks_card(view)


@page.python
def python(view: View) -> str:
    session, script = view.session, Script(view.session)
    data = script.measured(session.names)
    # With no target, there is no best grain, and the table shows the present ones.
    as_binned = columns_as_binned(view) or (session.inputs if session.target is None and session.edited else None)
    recipe = script.recipe(as_binned, whole=True) if as_binned else None
    if shows_all_columns(view):
        return script.of(rank, data, target=script.target, recipe=recipe)
    script.named("ranking", call(rank, data, target=script.target, recipe=recipe))
    return script.of(scan, data, target=script.target)


dash.register_page(__name__, path=page.path, name="Overview", order=1, layout=page.build())
