"""Saying which codes were set apart unasked, with the click that undoes it."""

from dash.development.base_component import Component

from granviz.service import special_edits
from granviz.service.session import Session
from granviz.table.doubts import codes_remark
from granviz.web.kit.controls import button, note, row
from granviz.web.kit.markup import intent


def codes_note(session: Session, name: str) -> Component | None:
    """Until the user has settled the column's special values."""
    reading = session.table.reading(name)
    if not reading.special or name in session.state.source.kinds:
        return None
    return row(
        note(codes_remark(name, reading, reading.special)),
        button("Treat as ordinary", intent(special_edits.set_special, column=name, value="")),
    )
