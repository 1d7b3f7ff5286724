"""Validate: whether the recipe holds on rows that it has not seen."""

from typing import Any

import dash

from granviz.web.kit.choices import OneOf
from granviz.web.kit.controls import card, heading, tabs
from granviz.web.kit.page import Page
from granviz.web.kit.view import View
from granviz.web.validate import cross, drift, sets

page = Page("validate", "/validate")
SHOWN = OneOf("view", {"folds": "Cross-validation", "drift": "Drift"})


def chosen_view(view: View) -> str:
    return SHOWN.of(view, default="folds" if view.session.target_name else "drift")


@page.region()
def title(view: View) -> Any:
    kind = chosen_view(view)
    text = "Does the recipe hold on new rows?" if kind == "folds" else "Have the rows changed?"
    return card(
        heading(text, None, tabs(SHOWN, SHOWN.options, kind), main=True),
        sets.controls(view) if kind == "drift" else None,
    )


@page.region("later")
def result(view: View) -> Any:
    return cross.cross_validation(view) if chosen_view(view) == "folds" else drift.drift(view)


@page.python
def script(view: View) -> str:
    return cross.script(view) if chosen_view(view) == "folds" else drift.script(view)


dash.register_page(__name__, path=page.path, name="Validate", order=8, layout=page.build())
