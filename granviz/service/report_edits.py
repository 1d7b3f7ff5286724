"""Edits to the composed report. Each is a step of the history, like any other."""

import secrets
from dataclasses import replace
from typing import Any

from granviz.errors import GranvizError
from granviz.service.actions import action
from granviz.service.memory import digest
from granviz.service.report_items import Excerpt, Item, Report
from granviz.service.session import Session
from granviz.words import counted

LONGEST_TITLE, LONGEST_NOTE = 200, 20_000  # characters


def basis_of(session: Session) -> str:
    """Equal for states in which every view shows the same. The entries go in by their hashes, since they are large."""
    rest = replace(session.state, entries={}, report=Report())
    return digest(tuple(session.head.hashes.items()), repr(rest))


def kept_excerpt(session: Session, item: Item) -> Excerpt:
    return session.workspace.history.kept(Excerpt, item.excerpt)


def add_view(session: Session, url: str, only: str | None, excerpt: Excerpt) -> None:
    items = session.state.report.items
    alike = (item for item in items if (item.url, item.only) == (url, only))
    if any(kept_excerpt(session, item).parts == excerpt.parts for item in alike):
        session.notices.append("This is in the report already.")
        return
    key = session.workspace.history.keep(excerpt)
    hidden = tuple(part.key for part in excerpt.parts if part.on_request)
    item = Item(secrets.token_hex(6), excerpt.title[:LONGEST_TITLE], url=url, only=only, excerpt=key, hidden=hidden)
    _edit(session, "adding to the report", items=(*items, item))
    session.notices.append(f"Added to the report, which has {counted(len(items) + 1, 'item')}.")


def renew(session: Session, item: Item, excerpt: Excerpt) -> None:
    """The note stays, and so does a title that the user gave."""
    is_retitled = item.title != kept_excerpt(session, item).title[:LONGEST_TITLE]
    title = item.title if is_retitled else excerpt.title[:LONGEST_TITLE]
    key = session.workspace.history.keep(excerpt)
    _edit_item(session, "an update of the report", item.id, title=title, excerpt=key)


@action
def add_report_text(session: Session, item: str) -> None:
    """`item` is the id that it is to have."""
    if session.state.report.item(item) is None:
        _edit(session, "adding to the report", items=(*session.state.report.items, Item(item, "Notes")))


@action
def remove_report_item(session: Session, item: str) -> None:
    if (gone := session.state.report.item(item)) is not None:
        items = tuple(other for other in session.state.report.items if other != gone)
        _edit(session, "a removal from the report", items=items)
        session.notices.append(f"“{gone.title}” was removed. Undo brings it back.")


@action
def move_report_item(session: Session, item: str, before: str | None) -> None:
    """To the end, if it is to come before none."""
    report = session.state.report
    others = [other for other in report.items if other.id != item]
    places = [*(other.id for other in others), None]
    if (moved := report.item(item)) is not None and before in places:
        others.insert(places.index(before), moved)
        _edit(session, "the order of the report", items=tuple(others))


@action
def retitle_report_item(session: Session, item: str, value: str) -> None:
    if not value.strip():
        raise GranvizError("An item needs a title. Type one.")
    _edit_item(session, "a title in the report", item, title=_within(value, LONGEST_TITLE))


@action
def annotate_report_item(session: Session, item: str, value: str) -> None:
    _edit_item(session, "a note in the report", item, note=_within(value, LONGEST_NOTE))


@action
def show_report_part(session: Session, item: str, part: str, on: bool) -> None:
    if (own := session.state.report.item(item)) is not None:
        hidden = {*own.hidden} - {part} if on else {*own.hidden, part}
        _edit_item(session, "what the report shows", item, hidden=tuple(sorted(hidden)))


@action
def retitle_report(session: Session, value: str) -> None:
    _edit(session, "the report's title", title=_within(value, LONGEST_TITLE))


@action
def set_report_appendix(session: Session, on: bool) -> None:
    _edit(session, "the report's appendix", appendix=on)


def _within(text: str, most: int) -> str:
    if len(text := text.strip()) > most:
        raise GranvizError(f"That has {len(text):,} characters, and the limit is {most:,}. Shorten it.")
    return text


def _edit_item(session: Session, label: str, item_id: str, **changes: Any) -> None:
    items = session.state.report.items
    _edit(session, label, items=tuple(replace(item, **changes) if item.id == item_id else item for item in items))


def _edit(session: Session, label: str, **changes: Any) -> None:
    session.edit(label, report=replace(session.state.report, **changes))
