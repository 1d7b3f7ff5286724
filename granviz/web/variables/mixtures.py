"""Mixtures of 1 to K components, side by side."""

from itertools import repeat
from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.plots import figures
from granviz.plots.palette import BLUE, GREEN, ORANGE, PALE, SERIES, series_colour
from granviz.service import derived_edits
from granviz.study.cut_line import axis_of, require_line
from granviz.table.scale import scale_of
from granviz.variables.mixture import Mixture, mixture_of
from granviz.variables.points import Points
from granviz.web.histogram import Band, value_ticks
from granviz.web.kit.choices import Integer
from granviz.web.kit.controls import awaited, button, card, count_stepper, heading, note, row, sentence
from granviz.web.kit.markup import intent, markup, percent, tag
from granviz.web.kit.pictures import untitled_graph
from granviz.web.kit.view import View
from granviz.web.plane import Plane, histogram_bars, picture, polyline, stretched
from granviz.web.variables.frame import chosen_columns, title_card
from granviz.words import counted, listing

MOST = Integer("most", 6, 2, 9)
CRITERION_COLOURS = {"aic": ORANGE, "bic": BLUE, "mdl": GREEN}
HEIGHT = 170.0


def title(view: View) -> Component:
    count = count_stepper(MOST, MOST.of(view), int(MOST.low), int(MOST.high), "component", "up to ")
    return title_card(view, "How many kinds of row?", count)


def result(view: View) -> Any:
    def cards(mixture: Mixture) -> list[Component]:
        return [_criteria_card(view, mixture), *(_panel(view, mixture, k) for k in mixture.fits)]

    job = view.compute(mixture_of, view.session, chosen_columns(view), MOST.of(view), wait=1)
    return awaited(job, "Fitting the mixtures", cards)


def _criteria_card(view: View, mixture: Mixture) -> Component:
    picks, excess, names = mixture.picks, mixture.excess, [column.name for column in mixture.columns]
    curves = []
    for name, colour in CRITERION_COLOURS.items():
        look: dict[str, Any] = {"marker": {"size": [13 if k == picks[name] else 5 for k in excess.index]}}
        label = f"{name.upper()}: {picks[name]}"
        curves.append(figures.curve(excess.index, excess[name], label, colour, mode="lines+markers", **look))
    reach = float(excess["bic"].iloc[1:].max()) if len(excess) > 2 else 0  # one component would dwarf the rest
    up = figures.axis("above the best", showgrid=True, range=[-0.1 * reach, 1.5 * reach] if reach else None)
    story = (
        f"For {listing(names)}, BIC picks {counted(picks['bic'], 'component')}, MDL {picks['mdl']} and AIC "
        f"{picks['aic']}. A component need not be a real kind: a skewed column takes several."
    )
    notes = []
    if mixture.n_rows < view.session.table.total - 1e-6:
        rows = f"{'a seeded sample of ' if mixture.is_sample else ''}{counted(mixture.n_rows, 'row')}"
        notes.append(f"Fitted on {rows} with an ordinary value in each column.")
    if len(names) > 2:
        notes.append(f"The pictures show {names[0]} across and {names[1]} up; the fit uses all {len(names)} columns.")
    chart = untitled_graph("criteria", curves, 200, xaxis=figures.axis("components", dtick=1), yaxis=up)
    return card(sentence(story), *map(note, notes), chart, id="mixture-choice")


def _panel(view: View, mixture: Mixture, k: int) -> Component:
    names, label, most = [column.name for column in mixture.columns], counted(k, "component"), MOST.of(view)
    flags = markup(tag("span", name.upper(), class_="flag") for name, pick in mixture.picks.items() if pick == k)
    edits = {"Add as a column": intent(derived_edits.add_membership, columns=names, most=most, k=k)}
    if mixture.points is None:
        edits = {
            "Use the crossings as cuts": intent(derived_edits.use_crossings, column=names[0], most=most, k=k),
            **edits,
        }
        drawn = markup(tag("svg", _on_line(view, mixture, k), height=HEIGHT + 18, role="img", aria_label=label))
    else:
        drawn = markup(picture(_in_plane(mixture, mixture.points, k), HEIGHT, label), className="plane")
    buttons = (button(text, do, disabled=k == 1) for text, do in edits.items())
    return card(heading(label, None, flags), drawn, row(*buttons), span=4, className="panel")


def _on_line(view: View, mixture: Mixture, k: int) -> list[Any]:
    line = require_line(view.session, mixture.columns[0].name)
    axis = axis_of(view.session, line, "linear")
    edges, places = axis.bar_edges(64), np.linspace(0, 1, 161)
    rows = axis.bar_rows(edges)
    band = Band(4, HEIGHT, 0, 1.15 * rows.max())
    expected = mixture.expected_rows(k, axis.centred(axis.value(places)), np.diff(edges).max())
    curves = [polyline(places, band.y(own), series_colour(index)) for index, own in enumerate(expected)]
    cuts = [
        tag("line", x1=percent(x), x2=percent(x), y1=0, y2=HEIGHT, class_="cut")
        for x in axis.place(list(mixture.cuts(k).edges))
    ]
    bars = histogram_bars(axis, edges, band.y(rows), HEIGHT, repeat(PALE))
    return [bars, stretched(HEIGHT, curves), cuts, value_ticks(line, axis, HEIGHT + 14, 45)]


def _in_plane(mixture: Mixture, points: Points, k: int) -> list[Any]:
    fit, xy, columns = mixture.fit(k), points.values.T[:2], mixture.columns[:2]
    plane = Plane.around(xy, HEIGHT)
    rings = [plane.line(ring, series_colour(index)) for index, ring in enumerate(fit.ellipses())]
    return [
        plane.axes([column.name for column in columns], [scale_of(column.reading) for column in columns], n_ticks=5),
        plane.class_dots(xy, points.weights, fit.owners(points.values), SERIES),
        stretched(HEIGHT, rings),
    ]
