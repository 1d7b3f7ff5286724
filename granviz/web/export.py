"""The Export menu, and the routes behind it."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

from dash import html
from dash.development.base_component import Component
from flask import Response, request

from granviz.errors import unknown
from granviz.recipe.recipe import Recipe
from granviz.recipe.sql import DIALECTS
from granviz.recipe.sql.derived import inexpressible
from granviz.service import exports, recipe_edits, row_edits
from granviz.service.session import Session
from granviz.web.kit import navigation
from granviz.web.kit.choices import OneOf, Text
from granviz.web.kit.controls import button, field, file_zone, folded, hint, menu
from granviz.web.kit.markup import intent
from granviz.web.kit.view import View
from granviz.web.report import report
from granviz.web.routes import download, routes
from granviz.words import counted

MOST_RECIPE_BYTES = 200 << 20
CODINGS = {
    "label": "labels",
    "index": "bin numbers",
    "woe": "weights of evidence",
    "target": "target rates or means",
    "onehot": "one-hot columns",
    "thermometer": "thermometer columns",
    "mean": "bin means",
    "median": "bin medians",
    "boundary": "nearer boundaries",
    "scale": "level scales",
    "membership": "fuzzy degrees",
}
OUTPUT, DIALECT = OneOf("output", CODINGS, scope="workspace"), OneOf("dialect", DIALECTS, scope="workspace")
SQL_TABLE = Text("sql_table", scope="workspace")


def _table_name(session: Session) -> str:
    return PurePath(session.head.name).stem.replace(".", "_")


@dataclass(frozen=True)
class Choices:
    output: str
    dialect: str
    table: str  # that the SQL selects from

    @classmethod
    def of(cls, session: Session, query: Mapping[str, str]) -> "Choices":
        table = query.get("sql_table", "").strip() or _table_name(session)
        return cls(query.get("output", "label"), query.get("dialect", "duckdb"), table)


def _applying_sql(session: Session, chosen: Choices) -> str:
    recipe = session.recipe()
    query = recipe.sql(chosen.table, chosen.dialect, chosen.output, keep=session.state.source.readings)
    # As JSON, the user's text has no line break that could end the comment.
    target = recipe.target if chosen.output in ("woe", "target") else None
    about = "" if target is None else f" Target: {json.dumps(target.column)}; event: {json.dumps(target.event)}."
    return f"-- A granviz recipe, with columns coded as {CODINGS[chosen.output]}.{about}\n{query}\n"


EXPORTS: dict[str, tuple[str, Callable[[Session, Choices], Iterable[bytes] | bytes | str]]] = {
    "recipe.json": ("Recipe as JSON", lambda session, _: session.recipe().to_json()),
    "report.html": (
        "Report as one HTML file",
        lambda session, _: report(session, session.head.name, session.inputs),
    ),
    "table.csv": ("Table as CSV", lambda session, chosen: exports.binned_csv(session, chosen.output)),
    "table.parquet": ("Table as Parquet", lambda session, chosen: exports.binned_parquet(session, chosen.output)),
    "bins.xlsx": ("Excel workbook", lambda session, chosen: exports.workbook(session, chosen.output)),
    "apply.py": ("Python script", lambda session, chosen: exports.snippet(session, chosen.output)),
    "apply.sql": ("SQL that applies the recipe", _applying_sql),
    "counts.sql": (
        "SQL that counts by the recipe",
        lambda session, chosen: session.recipe().counts_sql(chosen.table, chosen.dialect),
    ),
}


def export_menu(view: View) -> Component:
    session, target = view.session, view.session.target or view.session.state.imported_target
    absent = {
        "woe": not target or target.mode != "classes",
        "target": not target,
        "scale": not any(entry.scale for entry in session.state.entries.values()),
        "membership": not any(entry.terms for entry in session.state.entries.values()),
    }
    codings = {output: text for output, text in CODINGS.items() if not absent.get(output)}
    chosen: dict[str, str] = {OUTPUT: OUTPUT.of(view, codings), DIALECT: DIALECT.of(view)}
    chosen[SQL_TABLE] = table = SQL_TABLE.of(view).strip() or _table_name(session)
    links: list[Any] = [
        html.A(text, href=f"/api/{session.workspace.id}/{name}?{urlencode(chosen)}", download="")
        for name, (text, _) in EXPORTS.items()
    ]
    if inexpressible(session.inputs, session.state.derived):
        links[6:] = [hint("SQL cannot express a mixture's component or a joined column.")]
    bring = file_zone(
        "Import a recipe…",
        f"/api/{session.workspace.id}/recipe.json?{urlencode({'back': view.url()})}",
        MOST_RECIPE_BYTES,
        "small",
    )
    parts = [
        *_imported(session),
        *links[:2],
        menu("Code columns as", OUTPUT, codings, chosen[OUTPUT]),
        *links[2:5],
        *map(hint, exports.workbook_notes(session, chosen[OUTPUT])),
        links[5],
        menu("Dialect", DIALECT, DIALECTS, chosen[DIALECT]),
        field("From the table", table, intent(navigation.choose_value, key=SQL_TABLE), size=16),
        *links[6:],
        bring,
    ]
    return folded("Export", *parts, kind="export")


def _imported(session: Session) -> list[Component]:
    """What exports still owe to an imported recipe, each with the way to end that."""
    parts = []
    if any(entry.learned for entry in session.edited.values()):
        parts += [
            hint("WoE and other figures are those of the imported recipe."),
            button("Relearn from this table", intent(recipe_edits.relearn)),
        ]
    if left_out := session.state.left_out:
        parts += [
            hint(f"The recipe goes without {counted(len(left_out), 'column')}."),
            button("Use every column", intent(row_edits.use_every_column)),
        ]
    return parts


@routes.get("/<workspace>/<name>")
def export(workspace: str, name: str) -> Response:
    if name not in EXPORTS:
        raise unknown("export", name, EXPORTS)
    session = Session.open(workspace)
    content = EXPORTS[name][1](session, Choices.of(session, request.args))
    return download(
        session,
        name,
        [content.encode()] if isinstance(content, str) else [content] if isinstance(content, bytes) else content,
    )


@routes.put("/<workspace>/recipe.json")
def import_recipe(workspace: str) -> dict[str, Any]:
    request.max_content_length = MOST_RECIPE_BYTES
    recipe_edits.import_recipe(session := Session.open(workspace), Recipe.from_json(request.get_data()))
    return {
        "url": View.back(request.args.get("back", f"/?w={workspace}")).url(),
        "revision": Session.open(workspace).head.revision,
        "notice": " ".join(session.notices),
    }
