"""The choices and the rail of the Fuzzy page."""

from typing import Any

from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.fuzzy.cases import Cases
from granviz.study.columns import first_interesting, strength
from granviz.web.kit.controls import note, title_card
from granviz.web.kit.markup import opening
from granviz.web.kit.rail import column_rail, switch_rail
from granviz.web.kit.view import View
from granviz.words import counted

VIEWS = {"terms": "Terms", "rules": "Rules", "clusters": "Clusters", "tree": "Tree", "summaries": "Summaries"}
KEYS = {"rules": "inputs", "clusters": "clustered", "tree": "branches", "summaries": "summed"}
MOST_COLUMNS = 30
CANDIDATES = 8  # the columns that are scored to choose the first view's


def chosen_view(view: View) -> str:
    return view.choice("view", VIEWS)


def title(view: View, text: str, *controls: Any, detail: str | None = None) -> Component:
    return title_card(text, VIEWS, chosen_view(view), *controls, detail=detail)


def numbers(view: View) -> list[str]:
    session = view.session
    return [name for name in session.names if session.table.reading(name).kind == "number"]


def with_terms(view: View) -> list[str]:
    return [name for name in view.session.names if view.session.table.reading(name).is_numeric]


def term_column(view: View) -> str:
    if not (names := with_terms(view)):
        raise GranvizError("Fuzzy terms need a number or a date. Change a column's kind on the Data page.")
    if view.text("column") in names:
        return view.text("column")
    return view.choice("column", names, first_interesting(view.session, numeric=True))


def output_column(view: View) -> str:
    """Of the rules: the target if it is a number, and else the one of the first few that has most values."""
    if len(names := numbers(view)) < 2:
        raise GranvizError("Rules need two number columns: an input and an output.")
    for name in (view.text("then"), view.session.target_name):
        if name in names:
            return str(name)
    return max(reversed(names[:CANDIDATES]), key=view.session.n_values)


def eligible(view: View) -> list[str]:
    kind = chosen_view(view)
    left_out = output_column(view) if kind == "rules" else view.session.target_name if kind == "tree" else None
    return [name for name in (view.session.names if kind == "summaries" else numbers(view)) if name != left_out]


def chosen_columns(view: View) -> list[str]:
    """At first, the column that the user came with, and then those that tell most about the target."""
    session, kind, names = view.session, chosen_view(view), eligible(view)

    def usual() -> list[str]:
        inputs = [name for name in names if name != session.target_name] or names
        if kind == "summaries":
            return inputs
        ranked = inputs[:CANDIDATES]
        if session.target_name:
            ranked.sort(key=lambda name: -strength(session, name).worth)
        carried = [name for name in inputs if name == view.text("column")]
        return list(dict.fromkeys([*carried, *ranked]))[: 1 if kind == "rules" else 2]

    return view.choices(KEYS[kind], set(names), usual)[:MOST_COLUMNS]


def rail(view: View) -> Any:
    if (kind := chosen_view(view)) == "terms":
        return column_rail(view, [term_column(view)], opening, only=with_terms(view))
    heading = {"summaries": "Columns", "clusters": "Number columns"}.get(kind, "Inputs")
    return switch_rail(view, heading, KEYS[kind], eligible(view), chosen_columns(view))


def row_notes(view: View, cases: Cases) -> list[Component]:
    """Which rows a result leaves out."""
    notes = []
    if (lacking := view.session.table.total - cases.n_complete) > 1e-6:
        notes.append(f"Left out for a missing, special or infinite value: {counted(lacking, 'row')}.")
    if cases.is_sample:
        notes.append(f"This is from a seeded sample of {counted(cases.rows.sum(), 'row')}.")
    return [note(" ".join(notes))] if notes else []
