"""The scan's findings, as they come."""

from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.resolution.findings import Finding
from granviz.resolution.scan import scan_columns
from granviz.service.jobs import Job
from granviz.service.pairs import JOINT, RECIPE
from granviz.web.compare.frame import title_card
from granviz.web.compare.grid_picture import small_grid
from granviz.web.kit.controls import awaited, card, hint, pager, sentence
from granviz.web.kit.markup import choose, markup, percent, tag
from granviz.web.kit.view import View
from granviz.web.palette import layers
from granviz.words import counted

PER_PAGE = 20


def title(view: View) -> Component:
    target = view.session.target_name
    explanation = (
        "Every column and pair is searched at the grain that suits it. A finding must pay for its cuts, and for "
        "how many were tried; a pair counts only for what it adds to its columns."
    )
    return title_card(
        view, f"What tells about {target}" if target else "Which columns depend on each other", below=hint(explanation)
    )


def panels(view: View) -> Any:
    session = view.session

    def work(job: Job[list[Finding]]) -> list[Finding]:
        return scan_columns(
            session.table, session.inputs, session.outcome, job.progress, lambda found: setattr(job, "partial", found)
        )

    def finished(found: list[Finding]) -> Component:
        n = len(session.inputs)
        pairs = counted(n * (n - 1) // 2, "pair")
        tried = f"{counted(n, 'column')} and {pairs}" if session.target_name else pairs
        story = (
            f"{counted(len(found), 'finding')} among {tried}. Click one to open it."
            if found
            else f"Nothing stands out from chance among {tried}."
        )
        return card(sentence(story), *_listed(view, found), id="findings")

    job = view.job(session.key(("scan",), target=True), "scan", work)
    return awaited(job, "Scanning", finished, lambda bar: [card(bar, *_listed(view, job.partial or []), id="findings")])


def _listed(view: View, found: list[Finding]) -> list[Component | None]:
    page = view.integer("found", 0, 0, max(len(found) - 1, 0) // PER_PAGE)
    return [
        markup((_finding(view, finding) for finding in found[page * PER_PAGE :][:PER_PAGE]), className="findings"),
        pager("found", page, len(found), PER_PAGE, "Findings"),
    ]


def _finding(view: View, finding: Finding) -> Markup:
    outcome, first = view.session.outcome, finding.columns[0]
    stats = (
        finding.counts
        if outcome.target is None
        else np.concatenate([finding.counts.sum(axis=0, keepdims=True), finding.counts])
    )
    if outcome.is_number:  # the classes' ranks stand in for the target, whose sums the scan does not keep
        ranks = np.arange(len(finding.counts)) - (len(finding.counts) - 1) / 2
        stats = np.concatenate([stats, [np.tensordot(ranks**power, finding.counts, 1) for power in (1, 2)]])
    if len(finding.columns) == 2:
        picture, do = (
            small_grid(stats, outcome),
            choose(view="two", column=first, other=finding.columns[1], grids=[JOINT, RECIPE, "2x2"], third=None),
        )
    else:
        others = ["frequency:2", "frequency:8"] if view.session.table.reading(first).has_order else ["tree:2"]
        picture, do = _shares(view, stats), choose(view="one", column=first, panels=["modl:", RECIPE, *others])
    flags = ["only jointly"] if finding.joint_only else ["reverses an effect"] if finding.reverses else []
    if finding.grain_only:
        seen = finding.visible_at or ()
        flags.append(
            f"only at some grain: {'no equal bins show it' if not seen else f'equal bins show it from {seen[0]}'}"
        )
    shape = " × ".join(str(len(finding.partitions[name])) for name in finding.columns)
    top = tag("span", tag("strong", " × ".join(finding.columns)), [tag("span", flag, class_="flag") for flag in flags])
    detail = tag(
        "span",
        f"{shape} bins; {finding.bits:.3f} bits a "
        f"row{' added' if len(finding.columns) == 2 and outcome.target else ''}",
        class_="muted",
    )
    return tag(
        "button",
        picture,
        tag("span", top, tag("span", finding.sentence), detail),
        class_="finding",
        data_do=do,
        data_key=f"finding:{finding.columns}",
    )


def _shares(view: View, stats: Any) -> Markup:
    """A bar of class shares for each granule."""
    stats = stats[:, stats[0] > 0]
    step, base, bars = 1 / stats.shape[1], np.zeros(stats.shape[1]), []
    for layer in layers(stats, view.session.outcome):
        share = layer.rows / stats[0]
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
