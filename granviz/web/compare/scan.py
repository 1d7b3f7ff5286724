"""The scan's findings, as they come."""

from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array
from granviz.plots.palette import layers
from granviz.resolution.findings import Finding, Findings, scan_question
from granviz.resolution.grids import shape_text
from granviz.resolution.pair_grids import JOINT
from granviz.resolution.resolutions import RECIPE
from granviz.resolution.scan import findings_of, scan
from granviz.service.scripts import Script
from granviz.table.outcome import Stat
from granviz.web.compare.choices import COLOUR, FINDINGS_PAGE, GRIDS, OTHER, PANELS, SHOWN, THIRD
from granviz.web.compare.frame import edits, title_card
from granviz.web.compare.grid_picture import small_grid
from granviz.web.kit.controls import awaited, card, hint, pager, sentence
from granviz.web.kit.markup import markup, opening, percent, tag
from granviz.web.kit.view import View

PER_PAGE = 20


def title(view: View) -> Component:
    explanation = (
        "Every column and pair is searched at the grain that suits it. A finding must pay for its cuts, and for "
        "how many were tried; a pair counts only for what it adds to its columns."
    )
    return title_card(view, scan_question(view.session.target_name), below=hint(explanation))


def python(view: View) -> str:
    script = Script(view.session)
    return script.of(scan, script.measured(view.session.inputs), **edits(view, script, []))


def panels(view: View) -> Any:
    def finished(findings: Findings) -> Component:
        return _findings_card(view, sentence(findings.headline, " Click one to open it." if findings else ""), findings)

    job = view.compute(findings_of, view.session)
    return awaited(job, "Scanning", finished, lambda bar: [_findings_card(view, bar, job.partial or [])])


def _findings_card(view: View, top: Component, findings: list[Finding]) -> Component:
    page = FINDINGS_PAGE.of(view, high=max(len(findings) - 1, 0) // PER_PAGE)
    shown = markup((_finding(view, own) for own in findings[page * PER_PAGE :][:PER_PAGE]), className="findings")
    return card(top, shown, pager(FINDINGS_PAGE, page, len(findings), PER_PAGE, "Findings"), id="findings")


def _finding(view: View, finding: Finding) -> Markup:
    outcome, (first, *others) = view.session.outcome, finding.columns
    if others:
        picture = small_grid(finding.stats(outcome), outcome)
        opens = {SHOWN: "two", OTHER: others[0], GRIDS: [JOINT, RECIPE, "2x2"], THIRD: None, COLOUR: None}
    else:
        picture = _shares(view, finding.stats(outcome))
        plain = ["frequency:2", "frequency:8"] if view.session.table.reading(first).has_order else ["tree:2"]
        opens = {SHOWN: "one", PANELS: ["modl:", RECIPE, *plain]}
    flags = ["only jointly"] if finding.joint_only else ["reverses an effect"] if finding.reverses else []
    if finding.grain_only:
        seen = f"equal bins show it from {finding.visible_at[0]}" if finding.visible_at else "no equal bins show it"
        flags.append(f"only at some grain: {seen}")
    top = tag("span", tag("strong", " × ".join(finding.columns)), [tag("span", flag, class_="flag") for flag in flags])
    added = " added" if others and outcome.target else ""
    detail = f"{shape_text(finding.counts.shape[1:])} granules; {finding.bits:.3f} bits a row{added}"
    words = tag("span", top, tag("span", finding.sentence), tag("span", detail, class_="muted"))
    do = opening(first, opens)
    return tag("button", picture, words, class_="finding", data_do=do, data_key=f"finding:{finding.columns}")


def _shares(view: View, stats: Array) -> Markup:
    """A bar of class shares for each granule."""
    stats = stats[:, stats[Stat.ROWS] > 0]
    step, base, bars = 1 / stats.shape[1], np.zeros(stats.shape[1]), []
    for layer in layers(stats, view.session.outcome):
        share = layer.rows / stats[Stat.ROWS]
        base = base + share
        bars += [
            tag(
                "rect",
                x=percent(i * step),
                width=percent(0.94 * step),
                y=percent(1 - base[i]),
                height=percent(share[i]),
                fill=layer.colour,
            )
            for i in range(len(share))
        ]
    return tag("svg", bars, height=64, aria_hidden="true")
