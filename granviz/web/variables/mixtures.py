"""Mixtures of 1 to K components, side by side."""

from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.service import derived_edits, variables
from granviz.service.actions import action
from granviz.study.cut_line import axis_of, require_line
from granviz.variables.gaussians import Gaussians
from granviz.variables.mixture import Mixture
from granviz.variables.points import points_of
from granviz.web import figures
from granviz.web.histogram import Band
from granviz.web.kit.controls import awaited, button, card, count_stepper, heading, note, row, sentence
from granviz.web.kit.markup import intent, markup, percent, tag
from granviz.web.kit.view import View
from granviz.web.palette import BLUE, GREEN, ORANGE, PALE, series_colour
from granviz.web.plane import polyline, stretched
from granviz.web.variables.frame import chosen_columns, title_card
from granviz.words import counted, listing, shorten

CRITERIA = {"aic": ("AIC", ORANGE), "bic": ("BIC", BLUE), "mdl": ("MDL", GREEN)}
MOST, HEIGHT, N_CELLS = 9, 170, 44


def _most(view: View) -> int:
    return view.integer("most", 6, 2, MOST)


def title(view: View) -> Component:
    count = count_stepper("most", _most(view), 2, MOST, "component", "up to ")
    return title_card(view, "How many kinds of row?", count)


def result(view: View) -> Any:
    session, names, most = view.session, chosen_columns(view), _most(view)
    job = view.job(
        session.value_key(("mixture", most), names),
        "variables",
        lambda job: variables.mixtures(session, names, most, job.progress),
        wait=1,
    )
    return awaited(job, "Fitting the mixtures", lambda found: _cards(view, found))


def _cards(view: View, found: Mixture) -> list[Component]:
    choices, names = (
        {key: int(found.criteria[key].idxmin()) for key in CRITERIA},
        [column.name for column in found.columns],
    )
    data = []
    for key, (label, colour) in CRITERIA.items():
        excess = found.criteria[key] - found.criteria[key].min()
        data.append(
            figures.curve(
                excess.index,
                excess,
                f"{label}: {choices[key]}",
                colour,
                mode="lines+markers",
                marker={"size": [13 if k == choices[key] else 5 for k in excess.index]},
            )
        )
    reach = float((found.criteria["bic"].iloc[1:] - found.criteria["bic"].min()).max()) if len(found.fits) > 2 else 0
    chart = figures.graph(
        "criteria",
        data,
        200,
        xaxis=figures.axis("components", dtick=1),
        yaxis=figures.axis("above the best", showgrid=True, range=[-0.1 * reach, 1.5 * reach] if reach else None),
    )
    story = (
        f"For {listing(names)}, BIC picks {counted(choices['bic'], 'component')}, MDL {choices['mdl']} and AIC "
        f"{choices['aic']}. A component need not be a real kind: a skewed column takes several."
    )
    notes = []
    if found.n_rows < view.session.table.total - 1e-6:
        rows = f"{'a seeded sample of ' if found.is_sample else ''}{counted(found.n_rows, 'row')}"
        notes.append(f"Fitted on {rows} with an ordinary value in each column.")
    if len(names) > 2:
        notes.append(f"The pictures show {names[0]} across and {names[1]} up; the fit uses all {len(names)} columns.")
    draw = _line_drawer(view, found) if len(names) == 1 else _plane_drawer(view, found)

    def panel(k: int, fit: Gaussians) -> Component:
        picked = markup(tag("span", CRITERIA[key][0], class_="flag") for key in CRITERIA if choices[key] == k)
        cuts = (
            button("Use the crossings as cuts", intent("use_crossings", k=k), disabled=k == 1)
            if len(names) == 1
            else None
        )
        add = button("Add as a column", intent("add_membership", k=k), disabled=k == 1)
        picture = tag("svg", draw(k, fit), height=HEIGHT + 18, role="img", aria_label=counted(k, "component"))
        return card(
            heading(counted(k, "component"), None, picked), markup(picture), row(cuts, add), span=4, className="panel"
        )

    return [
        card(sentence(story), *map(note, notes), chart, id="mixture-choice"),
        *(panel(k, fit) for k, fit in found.fits.items()),
    ]


def _line_drawer(view: View, found: Mixture) -> Any:
    axis = axis_of(view.session, require_line(view.session, found.columns[0].name), "linear")
    edges, places = axis.bar_edges(64), np.linspace(0, 1, 161)
    rows = np.diff(axis.tally.cumulative[0, axis.tally.bounds(edges)])
    heights = rows / rows.sum() / np.diff(edges).max()
    band, shift = Band(4, HEIGHT, 0, 1.15 * heights.max()), 0.5 * axis.scale.whole  # a whole value's bar starts at it
    ends = axis.place(edges)
    bars = [
        tag(
            "rect",
            x=percent(a),
            width=percent(b - a),
            y=float(band.y(h)),
            height=float(HEIGHT - band.y(h)),
            fill=PALE,
            opacity=".55",
        )
        for a, b, h in zip(ends, ends[1:], heights, strict=False)
    ]
    ticks = [
        tag("text", axis.scale.text(value), x=percent(float(axis.place(value))), y=HEIGHT + 14, class_="middle")
        for value in axis.round_values(5)
    ]

    def draw(k: int, fit: Gaussians) -> list[Any]:
        densities = np.exp(fit.log_densities(axis.value(places)[:, np.newaxis] - shift))
        curves = [polyline(places, band.y(density), series_colour(index)) for index, density in enumerate(densities)]
        cuts = [
            tag("line", x1=percent(x), x2=percent(x), y1=0, y2=HEIGHT, class_="cut")
            for x in axis.place(list(found.cuts(k).edges))
        ]
        return [bars, stretched(HEIGHT, curves), cuts, ticks]

    return draw


def _plane_drawer(view: View, found: Mixture) -> Any:
    points = points_of(view.session.table, found.columns, 3000)
    low, span = points.values[:, :2].min(axis=0), np.ptp(points.values[:, :2], axis=0)
    turn = np.array([np.cos(angles := np.linspace(0, 2 * np.pi, 49)), np.sin(angles)])
    cells = np.round((points.values[:, :2] - low) / span * N_CELLS)
    caption = tag(
        "text",
        " against ".join(f"{shorten(column.name, 14)}" for column in found.columns[1::-1]),
        x="50%",
        y=HEIGHT + 14,
        class_="middle",
    )

    def draw(k: int, fit: Gaussians) -> list[Any]:
        dots, rows = np.unique(
            np.column_stack([cells, fit.log_densities(points.values).argmax(axis=0)]), axis=0, return_counts=True
        )
        marks = [
            tag(
                "circle",
                cx=percent(x / N_CELLS),
                cy=float(HEIGHT * (1 - y / N_CELLS)),
                r=2,
                fill=series_colour(int(owner)),
                opacity=f"{0.3 + 0.7 * np.sqrt(n / rows.max()):.2f}",
            )
            for (x, y, owner), n in zip(dots, rows, strict=True)
        ]
        rings = [
            ((mean[:2] + 2 * (np.linalg.cholesky(covariance[:2, :2]) @ turn).T) - low) / span
            for mean, covariance in zip(fit.means, fit.covariances, strict=True)
        ]
        return [
            marks,
            stretched(
                HEIGHT,
                [
                    polyline(ring[:, 0], HEIGHT * (1 - ring[:, 1]), series_colour(index))
                    for index, ring in enumerate(rings)
                ],
            ),
            caption,
        ]

    return draw


@action
def use_crossings(view: View, k: int) -> None:
    variables.adopt_crossings(view.session, variables.mixtures(view.session, chosen_columns(view), _most(view)), k)


@action
def add_membership(view: View, k: int) -> None:
    names = chosen_columns(view)
    found = variables.mixtures(view.session, names, _most(view))
    derived_edits.add(view.session, f"component of {listing(names, 2)}", lambda name: found.derived(name, k))
