"""The findings, as cards that fill their places while the search goes on."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from dash import html
from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.overview.findings import Finding, Findings
from granviz.overview.scan import findings_of, overall_text
from granviz.plots.findings import finding_chart
from granviz.service.jobs import Job
from granviz.web.kit.controls import awaited, button, card, sentence
from granviz.web.kit.markup import choose
from granviz.web.kit.pictures import graph
from granviz.web.kit.view import QUICK_SECONDS, View
from granviz.web.overview.choices import MORE
from granviz.web.overview.links import opening_of, use_of
from granviz.words import listing, shorten

FIRST_SHOWN, PLACES_HELD = 6, 4


def findings_job(view: View, wait: float = QUICK_SECONDS) -> Job[Findings]:
    return view.compute(findings_of, view.session, wait=wait)


def findings_part(view: View) -> Any:
    job = findings_job(view)

    def finished(findings: Findings) -> list[Component]:
        return _laid_out(view, findings, _about(view)) if findings else _statement(view, findings.headline)

    def so_far(bar: Component) -> list[Component]:
        return _laid_out(view, job.partial or [], bar, held=0 if job.cancelled else PLACES_HELD)

    try:
        return awaited(job, "Searching", finished, so_far)
    except GranvizError as error:  # such as a constant target
        return _statement(view, str(error))


def _about(view: View) -> Component:
    if view.session.target is None:
        return html.Span("Those that repeat, nest in or depend on each other.", className="muted name")
    text = f"{overall_text(view.session)} Each finding adds to those before it."
    return html.Span(text, className="muted name", title=text)


def _top(view: View, detail: Component | None) -> Component:
    if view.session.target is None:
        return html.Div([html.H2("Which columns go together", className="name"), detail], className="lead")
    title = f"What tells about {view.session.target_title}"
    return html.Div([html.H1(title, className="name", title=title), detail], className="lead")


def _statement(view: View, text: str) -> list[Component]:
    return [html.Div([_top(view, None), card(sentence(text), className="statement")])]


def _laid_out(view: View, findings: Sequence[Finding], detail: Component, held: int = 0) -> list[Component]:
    shown = findings if MORE.of(view) else findings[:FIRST_SHOWN]
    cards = [_card(view, finding, f"finding-{at + 1}") for at, finding in enumerate(shown)]
    cards += [card(className="finding awaited") for _ in range(held - len(cards))]
    words = "Fewer findings" if MORE.of(view) else f"More findings ({len(findings) - FIRST_SHOWN})"
    more = button(words, choose({MORE: None if MORE.of(view) else 1}), kind="link")
    grid = html.Div(cards, className="findings")
    return [html.Div([_top(view, detail), grid, more if len(findings) > FIRST_SHOWN else None])]


def _card(view: View, finding: Finding, name: str) -> Component:
    title = [html.H2(finding.title), html.Span(finding.tag, className="tag") if finding.tag else None]
    picture = graph(name, finding_chart(finding, compact=True), still=partial(finding_chart, finding))
    use = use_of(view.session, finding)
    links = [
        button("Open", opening_of(view.session, finding), kind="link", label=f"Open: {finding.title}"),
        button("Use this grain" if use else "In use", use or "", kind="link", disabled=use is None),
    ]
    also = f"also: {listing([shorten(own, 24) for own in finding.also], 2 if len(finding.also) == 2 else 1)}"
    same = html.Span(also, className="muted name", title=f"The same story: {listing(finding.also, 30)}")
    return card(
        html.Div(title, className="titles"),
        sentence(finding.sentence),
        picture,
        html.Div([*links, same if finding.also else None], className="links"),
        className="finding",
    )
