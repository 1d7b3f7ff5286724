"""The title and the rail of the Maps page."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from granviz.service.actions import action
from granviz.web.kit.controls import menu, select, tabs, title_card
from granviz.web.kit.markup import choose, intent
from granviz.web.kit.rail import rail_list, switch
from granviz.web.kit.view import Changes, View
from granviz.web.maps.choices import VIEWS, Choices
from granviz.words import counted

SIDES = {"active": "In the analysis", "extra": "Supplementary"}


def title(view: View) -> Component:
    chosen, names = Choices(view), view.session.names
    subject, controls = chosen.subject, []
    text = f"{counted(len(chosen.names), 'column')}{' together' if chosen.kind == 'multiple' else ', each on a line'}"
    if chosen.kind in ("simple", "focused"):
        controls.append(select("Levels of", names, subject, intent("choose_subject")))
        text = (
            f"{subject} and {chosen.names[1]}"
            if chosen.kind == "simple"
            else f"{subject}, by {counted(len(chosen.names) - 1, 'partner')}"
        )
    if chosen.kind == "simple":
        controls.append(menu("Against", "other", [name for name in names if name != subject], chosen.names[1]))
    kinds = {
        "simple": "correspondence analysis",
        "multiple": "multiple correspondence analysis",
        "focused": "focused correspondence analysis",
        "scales": "quantification",
    }
    return title_card(text, VIEWS, chosen.kind, *controls, detail=kinds[chosen.kind])


def rail(view: View) -> Any:
    chosen = Choices(view)
    sides = {"active": SIDES["active"]} if chosen.kind == "scales" else SIDES
    side, names = view.choice("side", sides), view.session.names
    has_subject = chosen.kind in ("simple", "focused")

    def item(name: str) -> Any:
        if side == "extra":
            return switch(name, name in chosen.extra, intent("toggle", key="extra", item=name))
        if chosen.kind == "simple":
            return switch(name, name in chosen.names, choose(other=name, lasso=None))
        key, on = ("partners", chosen.names[1:]) if has_subject else ("among", chosen.names)
        return switch(name, name in on, intent("toggle", key=key, item=name, default=[] if view.texts(key) else on))

    left_out = chosen.names if side == "extra" else [chosen.subject] * has_subject
    return [
        html.Div(tabs("side", sides, side), className="rail-head"),
        rail_list(view, [name for name in names if name not in left_out], item),
    ]


@action
def choose_subject(view: View, value: str) -> Changes:
    return {
        "column": value,
        **dict.fromkeys(("partners", "lasso", "rows", "k", "moves", "names", "level", "stability")),
    }
