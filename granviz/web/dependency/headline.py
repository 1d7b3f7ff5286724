"""γ, what stands beside it, and the trail of steps that led to it."""

from itertools import pairwise
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from granviz.service.rough import Checks, Selection
from granviz.web.dependency.choices import Step, selection_of, trail_of
from granviz.web.histogram import Band, count_ticks
from granviz.web.kit.controls import (
    awaited,
    button,
    card,
    explained,
    figure,
    figure_row,
    heading,
    legend,
    note,
    select,
    sentence,
)
from granviz.web.kit.markup import choose, intent, markup, percent, tag
from granviz.web.kit.view import View
from granviz.web.palette import BLUE, GREY
from granviz.words import amount, counted, listing, shorten

BETAS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4)
GAMMA = "The share of rows whose equivalence class settles the target: all of the class's rows agree on it."
CHANCE = "The mean of γ with the target shuffled. Small classes agree by accident."
BETA = "A class also counts as settled when at most this share of its rows disagree."


def headline(view: View) -> list[Component]:
    now = selection_of(view)
    betas = {f"{beta:g}": f"{beta:.0%}" for beta in sorted({*BETAS, now.beta})}
    controls = (
        select("Tolerated error", betas, f"{now.beta:g}", intent("tolerate"), help=BETA),
        button("Hold", intent("hold_selection"), label="Hold this selection, to set the next ones beside it"),
    )
    top = heading(explained("Dependency γ", GAMMA), None, *controls, main=True)
    cards = [
        card(
            top,
            gamma_figures(now, "gamma"),
            sentence(_story(now)),
            *map(note, _cautions(now)),
            span=6,
            id="dependency-card",
        )
    ]
    if "held_known" not in view.query:
        return [*cards, _trail_card(trail_of(view), 6)]
    held = selection_of(view, "held_")
    back = choose(known=list(held.known), targets=list(held.targets), beta=held.beta, trail=None)
    release = choose(held_known=None, held_targets=None, held_beta=None)
    title = heading(
        "Held",
        f"tolerated error {held.beta:.0%}" if held.beta else None,
        button("Go back to it", back),
        button("Release", release),
    )
    known = markup((tag("span", name, class_="chip") for name in held.known[:40]), className="chips")
    return [
        *cards,
        card(title, gamma_figures(held, "held-gamma"), sentence(_story(held)), known, span=6),
        _trail_card(trail_of(view), 12),
    ]


def gamma_figures(selection: Selection, name: str) -> Component:
    found = selection.headline
    parts = [
        figure("γ", f"{found.gamma:.3f}", id=name, large=True),
        figure("chance gives", f"{found.chance:.3f}", help=CHANCE, id=f"{name}-chance"),
        figure(
            "classes",
            f"{found.n_classes:,}",
            f"median {amount(found.median)}, largest {amount(found.largest)}",
            help="Sets of rows that are equal on all the known columns.",
            id=f"{name}-classes",
        ),
        figure(
            "rows alone",
            f"{found.alone:.1%}",
            help="A row that is alone in its class always settles the target, and shows nothing.",
        ),
    ]
    return figure_row(*parts)


def _story(selection: Selection) -> str:
    found, known, target = selection.headline, selection.known, listing(selection.targets)
    if found.n_decisions == 1:
        return f"{target} is constant, so any columns settle it, even none: γ is 1, and so is chance."
    if not known:
        outcome = (
            f"Its minority is within the tolerated error, so γ is {found.gamma:.0f}"
            if found.gamma
            else f"Its rows differ in {target}, so γ is 0"
        )
        return f"With no known column, all rows are in one class. {outcome}. Switch a column on."
    if set(selection.targets) <= set(known):
        return f"The target {target} is itself among the known columns, so γ is 1 by definition. Switch it off."
    subject = f"{known[0]} settles" if len(known) == 1 else f"These {len(known)} columns settle"
    story = f"{subject} {target} for {amount(found.settled_rows)} of {counted(found.n_rows, 'row')}."
    return f"{story} With {target} shuffled, that would be about {found.chance * found.n_rows:,.0f}."


def _cautions(selection: Selection) -> list[str]:
    found, kinds, cautions = selection.headline, selection.session.table.kinds, []
    if identifiers := [name for name in selection.known if kinds[name] == "identifier"]:
        cautions.append(
            f"{listing(identifiers)} is an identifier. It puts rows in classes of their own, which settle any "
            "target at all."
        )
    elif found.n_decisions > 1 and found.chance > max(0.8 * found.gamma, 0.1):
        cautions.append(
            "The classes are so small that chance alone gives most of this γ. Use fewer or coarser columns."
        )
    if (both := [name for name in selection.targets if name in selection.known]) and len(both) < len(selection.targets):
        cautions.append(f"{listing(both)} is known and also part of the target, which settles that part by definition.")
    if fitted := selection.fitted_to_target():
        cautions.append(
            f"The granules of {listing(fitted)} were fitted to this target. Neither shuffling nor the "
            "held-out rows correct for that."
        )
    return cautions


def _trail_card(steps: list[Step], span: int) -> Component:
    highest = max(max(gamma, chance) for _, gamma, chance in steps)
    band, places = Band(8, 112, 0, min(max(1.1 * highest, 0.05), 1)), (np.arange(len(steps)) + 0.5) / len(steps)
    parts = count_ticks(band, "{:g}".format, whole=False)
    gammas, chances = np.array([step[1:] for step in steps], dtype=float).T
    for series, colour, dashes in ((chances, GREY, "4 3"), (gammas, BLUE, None)):
        stroke = {"stroke": colour, "stroke_width": 2, "stroke_dasharray": dashes}
        points = [(percent(x), y) for x, y in zip(places, band.y(series), strict=True)]
        parts += [tag("line", x1=x1, y1=y1, x2=x2, y2=y2, **stroke) for (x1, y1), (x2, y2) in pairwise(points)]
    staggered = len(steps) > 4
    room = (span * 11 * (1 + staggered)) // len(steps) - 2
    for index, (place, (label, gamma, chance)) in enumerate(zip(places, steps, strict=True)):
        hover = tag("title", f"{label}: γ {gamma:.3f}, chance {chance:.3f}")
        parts.append(tag("circle", hover, cx=percent(place), cy=float(band.y(gamma)), r=4, fill=BLUE))
        parts.append(
            tag(
                "text",
                shorten(label, min(room, 22)),
                hover,
                x=percent(place),
                y=131 + 14 * (staggered and index % 2),
                class_="middle",
            )
        )
    picture = markup(
        tag("svg", parts, height=148, role="img", aria_label="γ and its chance level at each step"), className="trail"
    )
    return card(heading("Your steps", None, legend([("γ", BLUE), ("chance", GREY)])), picture, span=span, id="trail")


def checks(view: View) -> Any:
    now = selection_of(view)

    def draw(found: Checks) -> Component:
        test, held, bits = found.permutation, found.held_out, found.corrected_information
        at_floor = test is not None and test.shuffles > 0 and test.p_value <= 1 / (test.shuffles + 1)
        parts = [
            figure(
                "Permutation p-value",
                "–" if test is None else f"{'≤ ' if at_floor else ''}{test.p_value:.2g}",
                "too many rows to shuffle"
                if test is None
                else f"from {test.shuffles:,} shuffles"
                if test.shuffles
                else "exact",
                help="How often a shuffled target gives a γ at least this high.",
                id="p-value",
            ),
            figure(
                "Information above chance",
                f"{bits:z.3f} bits",
                f"of the target's {found.target_entropy:.3f}",
                help="What the classes tell about the target, less its mean with the target shuffled.",
            ),
            figure(
                "Certain rules, on held-out rows",
                "–" if held.accuracy is None else f"{held.accuracy:.0%} right",
                f"they reach {held.coverage:.0%} of those rows; the commonest class is right for "
                f"{held.baseline:.0%} of all",
                help=(
                    "Each settled class of four fifths of the rows is a rule. These are tried on the rest, five "
                    "times over."
                ),
            ),
        ]
        return card(html.Div(parts, className="figures spread"), className="checks")

    job = view.job(now.key("checks"), "checks", lambda job: now.checks(job.progress))
    return awaited(job, "Shuffling", draw, lambda bar: [card(bar, className="checks")])
