"""Reading the file in another way."""

from dash.development.base_component import Component

from granviz.errors import GranvizError, unknown
from granviz.service import table_edits
from granviz.service.actions import action
from granviz.service.session import Session
from granviz.table.options import ReadOptions
from granviz.web.kit.choices import RETURN_TO
from granviz.web.kit.controls import field
from granviz.web.kit.markup import intent
from granviz.web.kit.view import View

ZONE_HELP = "In which times that have an offset are seen: UTC, Asia/Tokyo, +09:00, or “written” to ignore offsets"


def zone_field(label: str, zone: str, placeholder: str) -> Component:
    return field(label, zone, intent(reread, option="zone"), size=16, help=ZONE_HELP, placeholder=placeholder)


@action
def reread(
    view: View,
    option: str,
    value: str,
) -> str | None:
    if option not in (known := [*vars(ReadOptions()), "weighting"]):
        raise unknown("option", option, known)
    if option == "header" and not value.strip().isdecimal():
        raise GranvizError("Type the number of the row that names the columns, or 0 if none does.")
    parsed = (
        int(value[:9]) if option == "header" else (value if option in ("separator", "sheet") else value.strip()) or None
    )
    table_edits.reread(view.session, **{option: parsed})
    if RETURN_TO.of(view) and Session.at(view.session.workspace).state.source.question is None:
        return View.back(RETURN_TO.of(view)).url()
    return None
