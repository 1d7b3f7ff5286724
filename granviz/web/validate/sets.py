"""The two sets of rows that Drift compares: this table and another, or the sides of a split."""

from urllib.parse import urlencode

from dash.development.base_component import Component

from granviz.service.actions import action
from granviz.sources.files import MOST_BYTES
from granviz.table.scale import scale_of
from granviz.validation.splits import Split, middle_value, usual_split
from granviz.web.kit import navigation
from granviz.web.kit.choices import RETURN_TO, Number, OneOf, Text
from granviz.web.kit.controls import field, file_zone, menu, row, select
from granviz.web.kit.markup import intent
from granviz.web.kit.view import Changes, View
from granviz.web.other_tables import other_tables

MOST_LEVELS = 200

SECOND = Text("second")
SPLIT_BY = OneOf("by")
# Where the second set starts, by the kind of column.
AT_LEVEL = OneOf("at")
AT_NUMBER = Number("at")
AT_DATE = Number("at", 0, -6.3e10, 2.6e11)


def split_of(view: View) -> Split | None:
    """None when none is chosen, and no column suggests itself."""
    session = view.session
    if not (by := SPLIT_BY.of(view, ["", *session.names]) or usual_split(session)):
        return None
    reading = session.table.reading(by)
    if not reading.is_numeric:
        return Split.of(session, by, AT_LEVEL.of(view, _levels(view, by)))
    start = (AT_NUMBER if reading.kind == "number" else AT_DATE).of(view, middle_value(session, by))
    return Split.of(session, by, start)


def _levels(view: View, name: str) -> list[str]:
    return view.session.table.column(name).values[:MOST_LEVELS].tolist() or [""]


def controls(view: View) -> Component:
    second = SECOND.of(view)
    tables = {"": "a split of this table", **other_tables(view, second)}
    upload = "/api/upload?" + urlencode({RETURN_TO: view.url(), "as": SECOND})
    return row(
        menu("Compare with", SECOND, tables, second),
        *([] if second else _split_controls(view)),
        file_zone("Load a second table…", upload, MOST_BYTES, "small"),
    )


def _split_controls(view: View) -> list[Component]:
    if (split := split_of(view)) is None:
        return []
    by = select(
        "Divide by", view.session.names, split.by, intent(navigation.choose_value, {AT_LEVEL: None}, key=SPLIT_BY)
    )
    do = intent(split_at, column=split.by)
    if isinstance(split.start, str):
        return [by, select("The second set is", _levels(view, split.by), split.start, do)]
    return [by, field("The second set starts at", split.start_text, do, size=12)]


@action
def split_at(view: View, column: str, value: str) -> Changes:
    reading = view.session.table.reading(column)
    return {SPLIT_BY: column, AT_LEVEL: scale_of(reading).parse(value) if reading.is_numeric else value}
