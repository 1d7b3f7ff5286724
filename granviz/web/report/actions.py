"""The report's edits that need a view to be drawn."""

from typing import Any

from granviz.errors import GranvizError
from granviz.service import report_edits
from granviz.service.actions import action
from granviz.web.kit.page import page_at
from granviz.web.kit.view import View
from granviz.web.report.excerpts import excerpt_of, item_url, patiently, with_columns_named

PATIENCE_SECONDS = 10  # other gestures wait meanwhile


@action
def add_to_report(view: View, only: str | None = None, choices: dict[str, Any] | None = None) -> None:
    """`only` is the id of one card. `choices` are further ones of the view in which it is to be looked for."""
    session, url = view.session, item_url(View.back(view.url(choices)))
    if page_at(view.path).shows_a_row(View.back(url)):
        raise GranvizError("A report holds no rows of the table, so this view of one row cannot be added.")
    excerpt = patiently(lambda: excerpt_of(session, url, only), PATIENCE_SECONDS)
    if not excerpt.parts:
        raise GranvizError("This view has nothing to put in the report yet.")
    # The columns that a page opens on can change with an edit, and the item must stay about its own.
    named = with_columns_named(session, url)
    is_same = patiently(lambda: excerpt_of(session, named, only), PATIENCE_SECONDS) == excerpt
    report_edits.add_view(session, named if is_same else url, only, excerpt)


@action
def update_report_item(view: View, item: str) -> None:
    if (own := view.session.state.report.item(item)) is None or not own.url:
        return
    excerpt = patiently(lambda: excerpt_of(view.session, own.url, own.only), PATIENCE_SECONDS)
    if not own.shown_of(excerpt):
        raise GranvizError("Its page no longer shows this. Keep it as it was, or remove it.")
    report_edits.renew(view.session, own, excerpt)
