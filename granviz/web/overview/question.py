"""Asking for a target."""

from dash.development.base_component import Component

from granviz.service import table_edits
from granviz.service.session import Session
from granviz.table.likely_targets import likely_targets
from granviz.web.kit.controls import button, card, column_select, heading
from granviz.web.kit.markup import intent
from granviz.words import shorten

MOST_SUGGESTIONS = 3


def asks_for_target(session: Session) -> bool:
    return session.state.target is None and len(session.names) > 1


def question_card(session: Session) -> Component | None:
    if not asks_for_target(session):
        return None
    offers = [
        button(shorten(name, 28), intent(table_edits.choose_target, value=name), kind="" if at else "primary")
        for at, name in enumerate(likely_targets(session.table, session.names, MOST_SUGGESTIONS))
    ]
    names = {"": "choose…", **{name: name for name in session.names}}
    others = column_select("Another column" if offers else "Column", names, "", intent(table_edits.choose_target))
    detail = "Choose a column, and see what tells about it."
    return card(heading("What do you want to explain?", detail, *offers, others, main=True), id="question")
