"""Saying which codes were set apart unasked, with the click that undoes it."""

from dash.development.base_component import Component

from granviz.service import special_edits
from granviz.service.session import Session
from granviz.study.columns import codes_set_apart
from granviz.table.doubts import codes_remark
from granviz.table.scale import scale_of
from granviz.web.kit.controls import button, note, row
from granviz.web.kit.markup import intent


def codes_note(session: Session, name: str) -> Component | None:
    reading, special = session.table.reading(name), session.special_values(name)
    # Until the user has settled the column, all of them came with the file.
    codes = codes_set_apart(session, name) if name in session.state.source.kinds else reading.special
    if not (codes := tuple(code for code in codes if code in special)):
        return None
    others = "; ".join(scale_of(reading).text(value) for value in special if value not in codes)
    undo = intent(special_edits.set_special, column=name, value=others)
    return row(note(codes_remark(name, reading, codes)), button("Treat as ordinary", undo))
