"""The open table: how it was read, its target, its columns and its first rows."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from dash import dcc
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.errors import GranvizError
from granviz.service import table_edits
from granviz.service.columns import Profile, doubt, profile, suggested_target
from granviz.service.session import Session
from granviz.table.outcome import Target
from granviz.table.reading import KINDS, Kind
from granviz.web.controls import awaited, button, card, field, folded, heading, note, pager, row, select, sentence
from granviz.web.markup import intent, link_button, markup, percent, table, tag
from granviz.web.page import action
from granviz.web.palette import BLUE
from granviz.web.rows import row_table
from granviz.web.view import View
from granviz.words import amount, counted, shorten

PER_PAGE = 40
PREVIEW_ROWS = 8
MOST_DOUBTS = 5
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
    parts += ["no header"] if not options.header else [f"the header in row {options.header}"] * (options.header > 1)
    parts += ["decimal commas"] * any(reading.decimal == "," for reading in readings)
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


def _page(view: View) -> tuple[int, list[str]]:
    names = view.session.table.names
    page = view.integer("columns", 0, 0, max(len(names) - 1, 0) // PER_PAGE)
    return page, names[page * PER_PAGE :][:PER_PAGE]


def preview_card(view: View) -> Component:
    table, (_, names) = view.session.table, _page(view)
    return card(
        heading("First rows", "as they are in the file"),
        row_table(table, np.arange(min(PREVIEW_ROWS, len(table))), names),
        id="preview",
    )


def columns_card(view: View) -> Any:
    session, (page, names) = view.session, _page(view)

    def work(job: Any) -> dict[str, Profile]:
        found: dict[str, Profile] = {}
        for name in names:
            job.progress(len(found) / len(names))
            found[name] = profile(session, name)
            doubt(session, name)  # while the column is encoded
        return found

    def draw(found: dict[str, Profile]) -> Component:
        head = [
            "Column",
            "Kind",
            "Distinct",
            "Missing",
            "Distribution",
            "Values",
            tag("span", "Target", class_="unseen"),
        ]
        listed = markup(table(head, (_column_line(session, name, found[name]) for name in names), "columns"))
        return card(
            heading("Columns", None, pager("columns", page, len(session.table.names), PER_PAGE, "Columns")),
            *_doubt_notes(session, names),
            listed,
            id="columns",
        )

    return awaited(view.job(session.key(("profiles", page)), "profiles", work), "Counting the columns", draw)


def _doubt_notes(session: Session, names: list[str]) -> Iterator[Component]:
    """Each with its remedies."""
    found = [own for name in names if (own := doubt(session, name))]
    if cases := [own for own in found if own.about == "case"]:
        yield from (note(own.text) for own in cases[:MOST_DOUBTS])
        yield row(
            button("Merge such levels", intent("reread", option="case", value="merge")),
            button("Keep them apart", intent("reread", option="case", value="keep")),
        )
    for own in [own for own in found if own.about == "serials"][:MOST_DOUBTS]:
        yield note(own.text)
        yield row(
            button("Read them as dates", intent("set_kind", column=own.column, value="date")),
            button("Keep the numbers", intent("set_kind", column=own.column, value="number")),
        )


def _column_line(session: Session, name: str, found: Profile) -> list[Any]:
    kind = session.table.reading(name).kind
    options = [tag("option", other, selected="" if other == kind else None) for other in KINDS]
    kinds = tag(
        "span",
        tag("select", options, aria_label=f"Kind of {name}", data_key=f"kind:{name}"),
        data_do=intent("set_kind", column=name),
    )
    if kind == "identifier":
        title, role = (
            tag("span", name, title=name),
            tag("span", "left out", class_="muted", title="Change its kind to use it"),
        )
    else:
        title = link_button(name, intent("visit", path="/bins", changes={"column": name}), name)
        role = (
            tag("span", "target", class_="chip")
            if name == session.target_name
            else link_button("make target", intent("choose_target", value=name), aria_label=f"Make {name} the target")
        )
    return [
        title,
        kinds,
        f"{found.n_distinct:,}",
        amount(found.missing),
        _sketch(found.bars),
        tag("span", found.example, class_="muted", title=found.example),
        role,
    ]


def _sketch(bars: list[float]) -> Markup:
    step, tallest = 1 / max(len(bars), 8), max(bars, default=0) or 1
    heights = [max(22 * rows / tallest, 1.0) if rows else 0.0 for rows in bars]
    rects = [
        tag("rect", x=percent(index * step), width=percent(0.85 * step), y=22 - height, height=height)
        for index, height in enumerate(heights)
    ]
    return tag("svg", rects, height=22, class_="sketch", fill=BLUE, aria_hidden="true")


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
def set_kind(view: View, column: str, value: Kind) -> None:
    table_edits.set_kind(view.session, column, value)


@action
def set_weights(view: View, value: str) -> None:
    table_edits.set_weights(view.session, value or None)


@action
def set_target_mode(view: View, value: Literal["classes", "number"]) -> None:
    table_edits.choose_target(view.session, Target(view.session.target_name or "", value))


@action
def set_event(view: View, value: str) -> None:
    table_edits.choose_target(view.session, Target(view.session.target_name or "", "classes", value))
