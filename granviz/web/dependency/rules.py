"""The rules, to read and to download."""

from collections.abc import Callable
from typing import Any

from dash import html
from dash.development.base_component import Component
from flask import Response, request

from granviz.rough.rules import MOST_RULES, Rule, Rules, induce_rules
from granviz.sources.writing import csv_chunks
from granviz.web.dependency.choices import selection_of
from granviz.web.dependency.conditions import condition_chip, short_names
from granviz.web.kit.controls import awaited, card, heading, hint, pager, tabs
from granviz.web.kit.markup import choose, markup, table, tag
from granviz.web.kit.view import View
from granviz.web.routes import download, routes
from granviz.words import amount, share_text, shorten

PER_PAGE = 12
KINDS = {"certain": "Certain", "possible": "Possible"}
SORTS: dict[str, tuple[str, str, Callable[[Rule], Any]]] = {
    "length": ("If", "The conditions that the rule needs", lambda rule: len(rule.conditions)),
    "decision": ("Then", "The class of the target", lambda rule: rule.decision),
    "support": ("Support", "The rows that meet the conditions and have this class", lambda rule: -rule.support),
    "confidence": (
        "Confidence",
        "The share of the rows that meet the conditions that have this class",
        lambda rule: -rule.confidence,
    ),
    "coverage": ("Coverage", "The share of this class's rows that meet the conditions", lambda rule: -rule.coverage),
}


def rules(view: View) -> Any:
    now = selection_of(view)
    job = view.job(now.key("rules"), "rules", lambda job: induce_rules(now.found, progress=job.progress))
    return awaited(job, "Shortening the rules", lambda found: _rule_card(view, found))


def _rule_card(view: View, found: Rules) -> Component:
    kind, sort = (
        view.choice("kind", KINDS, None if any(rule.certain for rule in found.rules) else "possible"),
        view.choice("sort", SORTS, "support"),
    )
    descending = view.text("reverse") == "1"
    listed = sorted(
        (rule for rule in found.rules if rule.certain == (kind == "certain")), key=SORTS[sort][2], reverse=descending
    )
    page = view.integer("rules", 0, 0, max(len(listed) - 1, 0) // PER_PAGE)

    columns = sorted({column for rule in found.rules for column, _ in rule.conditions})
    names = short_names(columns)

    def header(key: str) -> Any:
        do = choose(sort=key, reverse=1 if key == sort and not descending else None, rules=None)
        return tag(
            "button",
            SORTS[key][0],
            None if key != sort else " ▴" if descending else " ▾",
            title=f"{SORTS[key][1]}. Click to sort",
            data_do=do,
            data_key=f"sort:{key}",
        )

    def line(rule: Rule) -> list[Any]:
        chips = [condition_chip(column, granule, names) for column, granule in rule.conditions]
        return [
            tag("span", chips or "always", class_="chips"),
            shorten(rule.decision, 30),
            amount(rule.support),
            share_text(rule.confidence),
            share_text(rule.coverage),
        ]

    link = html.A(
        "Download",
        href=view.url(path=view.path).replace(view.path, "/api/rules.csv", 1),
        download="",
        className="button",
    )
    detail = (
        "each reaches only classes that settle the target"
        if kind == "certain"
        else "each reaches only classes in which its class occurs"
    )
    return card(
        heading("Rules", detail, tabs("kind", KINDS, kind), link),
        markup(table(list(map(header, SORTS)), map(line, listed[page * PER_PAGE :][:PER_PAGE]), "rules"))
        if listed
        else hint(f"There is no {kind} rule."),
        pager("rules", page, len(listed), PER_PAGE, "Rules"),
        None
        if found.complete
        else hint(f"These are the rules of the largest classes: up to {MOST_RULES} of each kind."),
        id="rules",
    )


@routes.get("/rules.csv")
def rules_csv() -> Response:
    view = View.of("/dependency", request.query_string.decode(errors="replace"))
    return download(view.session, "rules.csv", csv_chunks([induce_rules(selection_of(view).found).to_pandas()]))
