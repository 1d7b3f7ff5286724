"""The open table: how it was read, and its target."""

from typing import Any, Literal

from dash import dcc
from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.service import table_edits
from granviz.service.columns import suggested_target
from granviz.service.session import Session
from granviz.table.outcome import Target
from granviz.web.controls import button, card, field, folded, heading, note, row, select, sentence
from granviz.web.markup import intent
from granviz.web.page import action
from granviz.web.view import View
from granviz.words import amount, counted, shorten

ANSWERS = {
    "case": {"merge": "levels that only look alike are one", "keep": "levels that only look alike stay apart"},
    "ragged": {"pad": "short rows are filled out", "drop": "rows of another width are left out"},
    "odd_rows": {"drop": "totals, units and notes are left out", "keep": "totals, units and notes count as data"},
    "strays": {"missing": "words among numbers count as missing", "keep": "words among numbers make a category"},
}
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}


def table_card(view: View) -> Component:
    session, source = view.session, view.session.state.source
    if (question := source.question) is not None:
        answers = [
            button(
                meaning[0].upper() + meaning[1:], intent("reread", option=question.option, value=value), kind="primary"
            )
            for value, meaning in question.answers.items()
        ]
        return card(
            heading(session.head.name, None, _reading_controls(session), main=True),
            note(question.text),
            row(*answers),
        )
    table = session.table
    weighted = f", counting as {amount(table.total)}" if source.weights else ""
    detail = f"{counted(len(table), 'row')}{weighted} · {counted(len(table.names), 'column')}"
    numbers = [name for name, reading in source.readings.items() if reading.kind == "number"]
    weights = select(
        "Row counts",
        {"": "none", **{name: name for name in numbers}},
        source.weights or "",
        intent("set_weights"),
        help="A column whose value counts as that many rows",
    )
    onward = dcc.Link("Go to Bins", href=view.url(path="/bins"), className="button primary")
    return card(
        heading(session.head.name, detail, weights, _reading_controls(session), onward, main=True),
        _target_row(session),
        sentence(_reading_sentence(session)),
    )


def _target_row(session: Session) -> Component:
    target = session.state.target
    if target is None:
        name = suggested_target(session)
        offer = name and button(f"Use {shorten(name, 40)}", intent("choose_target", value=name))
        return row(
            sentence(
                "No target yet. Choose the column to explain, in the header or the list below, or go on without one."
            ),
            offer,
        )
    controls: list[Any] = [sentence(f"The target is {target.column}.")]
    if session.table.reading(target.column).kind == "number":
        controls.append(
            select(
                "Treat it as", {"classes": "classes", "number": "a number"}, str(target.mode), intent("set_target_mode")
            )
        )
    if target.mode == "classes":
        help = "The class that rates, WoE and IV are about"
        controls.append(select("Event", session.outcome.labels, str(target.event), intent("set_event"), help=help))
    return row(*controls)


def _reading_sentence(session: Session) -> str:
    options, readings = session.state.source.options, session.state.source.readings.values()
    if options.sheet:
        parts = [f"the sheet {options.sheet}"]
    elif session.workspace.packing == "Parquet":
        parts = ["Parquet"]
    else:
        separator = SEPARATORS.get(options.separator or ",", repr(options.separator))
        parts = [f"{options.encoding} text", f"with a {separator} between cells"]
    if options.header != 1:
        parts.append(f"the header in row {options.header}" if options.header else "no header")
    if any(reading.decimal == "," for reading in readings):
        parts.append("decimal commas")
    parts += [
        text
        for order, text in (("dmy", "days before months"), ("mdy", "months before days"))
        if any(reading.date_order == order for reading in readings)
    ]
    answers = [ANSWERS[option][value] for option in ANSWERS if (value := getattr(options, option))]
    return " ".join([f"Read as {', '.join(parts)}.", *(f"{answer.capitalize()}." for answer in answers)])


def _reading_controls(session: Session) -> Component:
    options = session.state.source.options
    separator = options.separator or ","
    return folded(
        "Reading",
        *([field("Sheet", options.sheet, intent("reread", option="sheet"), size=18)] if options.sheet else []),
        field("Encoding", options.encoding or "", intent("reread", option="encoding"), size=14),
        select("Separator", {separator: separator, **SEPARATORS}, separator, intent("reread", option="separator")),
        field(
            "Header in row",
            "" if options.header is None else str(options.header),
            intent("reread", option="header"),
            size=4,
            help="0 if the file has no header",
        ),
        select(
            "1.234 has the decimal mark",
            {"": "as inferred", ".": "point", ",": "comma"},
            options.decimal or "",
            intent("reread", option="decimal"),
        ),
        select(
            "03/04/2025 starts with the",
            {"": "as inferred", "dmy": "day", "mdy": "month"},
            options.date_order or "",
            intent("reread", option="date_order"),
        ),
        *(
            select("In this file,", answers, value, intent("reread", option=option))
            for option, answers in ANSWERS.items()
            if (value := getattr(options, option))
        ),
    )


@action
def reread(
    view: View,
    option: Literal[
        "encoding", "separator", "header", "decimal", "date_order", "ragged", "odd_rows", "strays", "case", "sheet"
    ],
    value: str,
) -> None:
    if option == "header" and not value.strip().isdecimal():
        raise GranvizError("Type the number of the row that names the columns, or 0 if none does.")
    parsed = (
        int(value[:9]) if option == "header" else (value if option in ("separator", "sheet") else value.strip()) or None
    )
    table_edits.reread(view.session, **{option: parsed})


@action
def set_weights(view: View, value: str) -> None:
    table_edits.set_weights(view.session, value or None)


@action
def set_target_mode(view: View, value: Literal["classes", "number"]) -> None:
    table_edits.choose_target(view.session, Target(view.session.target_name or "", value))


@action
def set_event(view: View, value: str) -> None:
    table_edits.choose_target(view.session, Target(view.session.target_name or "", "classes", value))
