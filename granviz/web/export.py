"""The Export menu, and the routes behind it."""

from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

from dash import html
from dash.development.base_component import Component
from flask import Response, request

from granviz.errors import unknown
from granviz.recipe.recipe import Recipe
from granviz.recipe.sql import DIALECTS
from granviz.service import exports
from granviz.service.session import Session
from granviz.web.controls import file_zone, folded, hint, menu
from granviz.web.report import report
from granviz.web.routes import download, routes
from granviz.web.view import View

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

Export = Callable[[Session, str, str], Iterable[bytes] | bytes | str]  # of the session, the output and the dialect


def _table_name(session: Session) -> str:
    return PurePath(session.head.name).stem.replace(".", "_")


EXPORTS: dict[str, tuple[str, Export]] = {
    "recipe.json": ("Recipe as JSON", lambda session, *_: session.recipe().to_json()),
    "report.html": ("Report as one HTML file", lambda session, *_: report(session)),
    "table.csv": ("Table as CSV", lambda session, output, _: exports.binned_csv(session, output)),
    "table.parquet": ("Table as Parquet", lambda session, output, _: exports.binned_parquet(session, output)),
    "bins.xlsx": ("Excel workbook", lambda session, output, _: exports.workbook(session, output)),
    "apply.py": ("Python script", lambda session, output, _: exports.snippet(session, output)),
    "apply.sql": (
        "SQL that applies the recipe",
        lambda session, output, dialect: session.recipe().sql(
            _table_name(session), dialect, output, keep=session.state.source.readings
        ),
    ),
    "counts.sql": (
        "SQL that counts by the recipe",
        lambda session, _, dialect: session.recipe().counts_sql(_table_name(session), dialect),
    ),
}


def export_menu(view: View) -> Component:
    session, target = view.session, view.session.state.target
    absent = {
        "woe": not target or target.mode != "classes",
        "target": not target,
        "scale": not any(entry.scale for entry in session.state.entries.values()),
        "membership": not any(entry.terms for entry in session.state.entries.values()),
    }
    codings = {output: text for output, text in CODINGS.items() if not absent.get(output)}
    chosen = {"output": view.choice("output", codings), "dialect": view.choice("dialect", DIALECTS)}
    links: list[Any] = [
        html.A(text, href=f"/api/{session.workspace.id}/{name}?{urlencode(chosen)}", download="")
        for name, (text, _) in EXPORTS.items()
    ]
    if any(column.name in session.inputs for column in session.state.derived):
        links[6:] = [hint("SQL cannot express derived columns.")]
    bring = file_zone(
        "Import a recipe…",
        f"/api/{session.workspace.id}/recipe.json?{urlencode({'back': view.url()})}",
        MOST_RECIPE_BYTES,
        "small",
    )
    parts = [
        *links[:2],
        menu("Code columns as", "output", codings, chosen["output"]),
        *links[2:6],
        menu("Dialect", "dialect", DIALECTS, chosen["dialect"]),
        *links[6:],
        bring,
    ]
    return folded("Export", *parts, kind="export")


@routes.get("/<workspace>/<name>")
def export(workspace: str, name: str) -> Response:
    if name not in EXPORTS:
        raise unknown("export", name, EXPORTS)
    session = Session.open(workspace)
    content = EXPORTS[name][1](session, request.args.get("output", "label"), request.args.get("dialect", "duckdb"))
    return download(
        session,
        name,
        [content.encode()] if isinstance(content, str) else [content] if isinstance(content, bytes) else content,
    )


@routes.put("/<workspace>/recipe.json")
def import_recipe(workspace: str) -> dict[str, Any]:
    request.max_content_length = MOST_RECIPE_BYTES
    exports.import_recipe(Session.open(workspace), Recipe.from_json(request.get_data()))
    return {
        "url": View.back(request.args.get("back", f"/?w={workspace}")).url(),
        "revision": Session.open(workspace).head.revision,
    }
