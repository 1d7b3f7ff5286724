"""How good a classing is: its loss beside that of other methods, and its stability."""

from typing import Any

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from granviz.nominal.classing import METHODS, area_between
from granviz.nominal.grouping import Grouping
from granviz.nominal.plans import classed, loss_curves, resampled
from granviz.nominal.stability import Stability
from granviz.plots import figures
from granviz.plots.palette import BLUE, GREEN, GREY, ORANGE, faded
from granviz.web.classing.actions import cut_tree
from granviz.web.classing.choices import RESAMPLE, grouping_of, plan_of
from granviz.web.kit.controls import Waiting, awaited, button, card, explained, heading, hint, sentence
from granviz.web.kit.markup import choose, intent, markup, table, tag, term
from granviz.web.kit.pictures import untitled_graph
from granviz.web.kit.view import View
from granviz.words import listing, share_text, shorten

COLOURS = {"focused": BLUE, "mca": GREEN, "simple": ORANGE, "frequency": GREY}
UNASKED_LEVELS = 100  # up to this many, stability is worked out without being asked for
MOST_SHOWN_GROUPS = 12
EVEN_STEPS = 60  # with more levels than this, the axis of groups is logarithmic
STABILITY = (
    "The rows are drawn again with replacement, and the levels classed afresh. This is how often two levels then "
    "share a group."
)


def losses(view: View) -> Any:
    return awaited(
        view.compute(loss_curves, plan_of(view), wait=1),
        "Classing by the other methods",
        lambda curves: _loss_card(grouping_of(view), curves),
        lambda bar: [card(bar, span=6, className="tall")],
    )


def _loss_card(grouping: Grouping, curves: dict[str, pd.Series]) -> Component:
    chosen, k = grouping.plan.method, len(grouping.members)
    own = curves[chosen]
    last = len(own)
    ks = np.unique(np.r_[1 : min(last, EVEN_STEPS) + 1, np.geomspace(1, last, 80).round(), k]).astype(int).tolist()
    clicks = {
        "customdata": [intent(cut_tree, column=grouping.plan.name, value=at) for at in ks],
        "hovertemplate": "%{x} groups: %{y:.1%}",
    }
    data = [
        figures.curve(ks, curve[ks], METHODS[by], COLOURS[by], dash="solid" if by == chosen else "dot", **clicks)
        for by, curve in curves.items()
    ]
    steps = {"type": "log", "dtick": "D2"} if last > EVEN_STEPS else {"type": "linear", "dtick": -(-last // 12)}
    chart = untitled_graph(
        "losses",
        [*data, figures.dot(k, own[k], COLOURS[chosen])],
        260,
        xaxis={**figures.axis("groups"), **steps},
        yaxis=figures.axis(showgrid=True, tickformat=".0%", rangemode="tozero"),
    )
    lines = (
        [METHODS[by], share_text(curve[k]), "" if by == chosen else f"{area_between(own, curve):+.3f}"]
        for by, curve in curves.items()
    )
    area = f"The mean height of this curve above that of {METHODS[chosen]}. The lower curve is the better classing."
    detail = f"about {grouping.classing.partners[0].name}, which “one other column” classes by"
    listed = markup(table(["Classing by", f"Lost at {k}", term("Area", area)], lines))
    return card(heading("Information lost", detail), chart, listed, span=6, id="losses-card")


def stability(view: View) -> Any:
    plan, top = plan_of(view), heading(explained("Stability", STABILITY))
    if view.session.n_values(plan.name) > UNASKED_LEVELS and not RESAMPLE.of(view):
        ask = button("Resample", choose({RESAMPLE: 1}))
        return card(top, hint("This classes the levels many times over."), ask, span=6)
    if not (tree := view.compute(classed, plan)).done:
        return None if tree.cancelled else Waiting([card(top, span=6)])
    grouping = grouping_of(view)
    return awaited(
        view.compute(resampled, plan, grouping.clusters, wait=1),
        "Resampling",
        lambda shares: card(top, *_stability(grouping, shares), span=6, id="stability"),
        lambda bar: [card(top, bar, span=6)],
    )


def _stability(grouping: Grouping, shares: Stability) -> list[Component]:
    levels = grouping.classing.levels
    if shares.mean is None:
        return [sentence("Each level is a group of its own, so there are no pairs to keep together.")]
    story = f"In {shares.resamples} resamples, a level stays with {shares.mean:.0%} of its group on average."
    if loose := [f"{shorten(levels[leaf], 20)} ({shares.by_level[leaf]:.0%})" for leaf in shares.unsettled[:4]]:
        story += f" Least settled: {listing(loose, 4)}."
    shown = grouping.members[:MOST_SHOWN_GROUPS]

    def line(index: int) -> list[Any]:
        name = grouping.name_of(shown[index][0]) or listing([levels[leaf] for leaf in shown[index]], 1)
        together = shares.between_groups[index, : len(shown)]
        cells = [
            tag("td", share_text(share, 0), style=f"background:{colour}")
            for share, colour in zip(together, faded(GREEN, 0.6 * together), strict=True)
        ]
        return [f"{index + 1}. {shorten(name, 20)}", *cells]

    head = ["Together with group", *range(1, len(shown) + 1)]
    return [sentence(story), markup(table(head, map(line, range(len(shown))), "tight"))]
