"""How good a classing is: its loss beside that of other methods, and its stability."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from granviz.nominal.classing import METHODS, area_between
from granviz.nominal.stability import Stability
from granviz.progress import part_of
from granviz.service.classings import Draft
from granviz.web import figures
from granviz.web.classing.choices import draft_of, plan_of
from granviz.web.kit.controls import Waiting, awaited, button, card, explained, heading, hint, sentence
from granviz.web.kit.markup import choose, intent, markup, table, tag, term
from granviz.web.kit.view import View
from granviz.web.palette import BLUE, GREEN, GREY, ORANGE, faded
from granviz.words import listing, share_text, shorten

COLOURS = {"focused": BLUE, "mca": GREEN, "simple": ORANGE, "frequency": GREY}
UNASKED_LEVELS = 100  # up to this many, stability is worked out without being asked for
MOST_SHOWN_GROUPS = 12


def losses(view: View) -> Any:
    plan = plan_of(view)

    def work(job: Any) -> dict[str, pd.Series]:
        plans = {
            method: plan if method == plan.method else replace(plan, method=method, n_axes=None) for method in METHODS
        }
        return {
            method: other.run(part_of(job.progress, done, len(plans))).loss
            for done, (method, other) in enumerate(plans.items())
        }

    def draw(curves: dict[str, pd.Series]) -> Component:
        found, own = plan.run(), curves[plan.method]
        k, last = draft_of(view, found).k, len(own)
        ks = np.unique(np.r_[1 : min(last, 60) + 1, np.geomspace(1, last, 80).round(), k]).astype(int).tolist()
        clicks = {"customdata": [intent("cut_tree", value=at) for at in ks], "hovertemplate": "%{x} groups: %{y:.1%}"}
        data = [
            figures.curve(
                ks,
                curve[ks],
                METHODS[method],
                COLOURS[method],
                dash="solid" if method == plan.method else "dot",
                **clicks,
            )
            for method, curve in curves.items()
        ]
        across = figures.axis(
            "groups", type="log" if last > 60 else "linear", dtick="D2" if last > 60 else -(-last // 12)
        )
        chart = figures.graph(
            "losses",
            [*data, figures.dot(k, own[k], COLOURS[plan.method])],
            260,
            xaxis=across,
            yaxis=figures.axis(showgrid=True, tickformat=".0%", rangemode="tozero"),
        )
        lines = (
            [METHODS[method], share_text(curve[k]), "" if method == plan.method else f"{area_between(own, curve):+.3f}"]
            for method, curve in curves.items()
        )
        area = term(
            "Area",
            f"The mean height of this curve above that of {METHODS[plan.method]}. The lower curve is the "
            "better classing.",
        )
        detail = f"about {found.partners[0].name}, which “one other column” classes by"
        return card(
            heading("Information lost", detail),
            chart,
            markup(table(["Classing by", f"Lost at {k}", area], lines)),
            span=6,
            id="losses-card",
        )

    return awaited(
        view.job(plan.key + "losses", "losses", work, wait=1),
        "Classing by the other methods",
        draw,
        lambda bar: [card(bar, span=6, className="tall")],
    )


def stability(view: View) -> Any:
    plan = plan_of(view)
    top = heading(
        explained(
            "Stability",
            "The rows are drawn again with replacement, and the levels classed afresh. This is how often two "
            "levels then share a group.",
        )
    )
    if len(view.session.table.column(plan.name).values) > UNASKED_LEVELS and not view.text("stability"):
        return card(
            top, hint("This classes the levels many times over."), button("Resample", choose(stability=1)), span=6
        )
    tree = view.job(plan.key, "classing", lambda job: plan.run(job.progress))
    if not tree.done:
        return None if tree.cancelled else Waiting([card(top, span=6)])
    draft = draft_of(view, tree.result)
    job = view.job(
        view.session.key((plan.key, "stability", draft.k, tuple(view.texts("moves")))),
        "stability",
        lambda job: plan.stability(draft.clusters, job.progress),
        wait=1,
    )
    return awaited(
        job,
        "Resampling",
        lambda found: card(top, *_stability(draft, found), span=6, id="stability"),
        lambda bar: [card(top, bar, span=6)],
    )


def _stability(draft: Draft, found: Stability) -> list[Component]:
    levels, shares = draft.found.levels, found.by_level
    if np.isnan(shares).all():
        return [sentence("Each level is a group of its own, so there are no pairs to keep together.")]
    clusters = np.unique(draft.clusters)[:MOST_SHOWN_GROUPS].tolist()
    loose = [
        f"{shorten(levels[leaf], 20)} ({shares[leaf]:.0%})"
        for leaf in np.argsort(shares, kind="stable")[:4]
        if shares[leaf] < 0.7
    ]
    story = f"In {found.resamples} resamples, a level stays with {np.nanmean(shares):.0%} of its group on average."
    if loose:
        story += f" Least settled: {listing(loose, 4)}."

    def line(number: int, cluster: int) -> list[Any]:
        name = draft.names.get(cluster) or listing(
            [levels[leaf] for leaf in np.flatnonzero(draft.clusters == cluster)], 1
        )
        together = found.between_groups[cluster, clusters]
        return [
            f"{number}. {shorten(name, 20)}",
            *(
                tag("td", share_text(share, 0), style=f"background:{colour}")
                for share, colour in zip(together, faded(GREEN, 0.6 * together), strict=True)
            ),
        ]

    head = ["Together with group", *range(1, len(clusters) + 1)]
    return [sentence(story), markup(table(head, (line(*item) for item in enumerate(clusters, start=1)), "tight"))]
