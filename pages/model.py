"""Model: a scorecard on the working recipe, and how far it can be trusted."""

from typing import Any

import dash

from granviz.web.addresses import MODEL_PATH
from granviz.web.kit.controls import note
from granviz.web.kit.page import Page
from granviz.web.kit.view import View
from granviz.web.model.cost import cost_cards
from granviz.web.model.frame import SHOWN, beside_scorecard, has_model, settings_row, title_card, with_scorecard
from granviz.web.model.one_row import row_cards
from granviz.web.model.pairs import pairs_card
from granviz.web.model.performance import performance_cards
from granviz.web.model.points import points_cards
from granviz.web.model.scripts import script
from granviz.web.model.selection import selection_cards
from granviz.web.model.verdict import offer_card, verdict_card
from granviz.web.overview.question import question_card

page = Page("model", MODEL_PATH)
page.python(script)
page.shows_a_row = lambda view: SHOWN.of(view) == "row"
ANSWERS = {
    "card": verdict_card,
    "selection": selection_cards,
    "cost": cost_cards,
    "performance": performance_cards,
    "row": lambda view: with_scorecard(view, lambda scorecard: row_cards(view, scorecard)),
}


def shows_card(view: View) -> bool:
    return SHOWN.of(view) == "card" and has_model(view.session)


@page.region()
def title(view: View) -> Any:
    if has_model(view.session):
        return title_card(SHOWN.of(view), settings_row(view.session))
    return [title_card(SHOWN.of(view), note("A model needs a target.")), question_card(view.session)]


@page.region("later")
def answer(view: View) -> Any:
    return ANSWERS[SHOWN.of(view)](view) if has_model(view.session) else None


@page.region("later")
def offer(view: View) -> Any:
    return offer_card(view) if shows_card(view) and not view.session.imported_model else None


@page.region("later")
def pairs(view: View) -> Any:
    return pairs_card(view) if shows_card(view) and not view.session.imported_model else None


@page.region("later")
def points(view: View) -> Any:
    return beside_scorecard(view, lambda scorecard: points_cards(view, scorecard)) if shows_card(view) else None


dash.register_page(__name__, path=page.path, name="Model", order=7, layout=page.build())
