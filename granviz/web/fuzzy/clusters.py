"""Fuzzy clusters, in colours that fade where a row belongs to several."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array
from granviz.fuzzy.clusters import FuzzyClusters
from granviz.fuzzy.terms import round_peaks
from granviz.recipe.terms import CLEAR
from granviz.service import fuzzy, term_edits
from granviz.service.actions import action
from granviz.study.cut_line import axis_of
from granviz.web.fuzzy import frame
from granviz.web.histogram import Band, value_ticks
from granviz.web.kit.controls import (
    awaited,
    button,
    card,
    count_stepper,
    figure,
    figure_row,
    heading,
    note,
    sentence,
    slider,
)
from granviz.web.kit.markup import intent, markup, percent, table, tag
from granviz.web.kit.view import Changes, View
from granviz.web.palette import PALE, SERIES, mixed, series_colour
from granviz.web.plane import Plane, polyline, stretched
from granviz.words import amount, counted, rounded, share_text, shorten

HEIGHT = 380.0
MOST_FUZZINESS = 4


def _settings(view: View) -> tuple[int, float]:
    return view.integer("k", 3, 2, len(SERIES)), view.number("fuzziness", 2, 1.1, MOST_FUZZINESS)


def title(view: View) -> Component:
    n_clusters, fuzziness = _settings(view)
    return frame.title(
        view,
        "Clusters with soft edges",
        count_stepper("k", n_clusters, 2, len(SERIES), "cluster"),
        slider(f"Fuzziness {fuzziness:.1f}", "fuzziness", fuzziness, 1.1, MOST_FUZZINESS, 0.1),
        detail="fuzzy c-means",
    )


def result(view: View) -> Any:
    session, names, settings = view.session, frame.chosen_columns(view), _settings(view)
    key = session.value_key(("clustering", *settings), names)
    job = view.job(key, "fuzzy", lambda job: fuzzy.fuzzy_clusters(session, names, *settings), wait=2)
    return awaited(job, "Finding the clusters", lambda found: _cards(view, found))


def _cards(view: View, found: FuzzyClusters) -> list[Component]:
    cases, n_clusters = found.cases, len(found.points)
    names, degrees = cases.names, found.degrees(cases.values)
    between = share_text(float(cases.mean(degrees.max(axis=0) < CLEAR)), 0)
    parts = _over_histogram(view, found) if len(names) == 1 else _in_plane(found, degrees)
    picture = tag("svg", parts, height=HEIGHT + 36, role="img", aria_label=counted(n_clusters, "fuzzy cluster"))
    notes = frame.row_notes(view, cases)
    if n_clusters < _settings(view)[0]:
        notes.append(note(f"There are only {counted(n_clusters, 'distinct row')}, and so no more clusters."))
    if len(names) > 2:
        notes.append(note(f"The picture shows the first two columns. The clusters use all {len(names)}."))
    lines = (
        [
            tag("span", index + 1, class_="swatch", style=f"--swatch:{series_colour(index)}"),
            amount(round(rows)),
            *map(rounded, centre),
        ]
        for index, (centre, rows) in enumerate(zip(found.points, degrees @ cases.rows, strict=True))
    )
    coefficient = figure(
        "Partition coefficient",
        f"{found.partition_coefficient:.2f}",
        f"{1 / n_clusters:.2f} if all degrees were equal",
        help="The mean sum of a row's squared degrees. Crisp clusters give 1.",
    )
    adopt = button("Use the centres as terms", intent("use_centres")) if len(names) == 1 else None
    return [
        card(
            heading("The rows", "greyer is less decided"),
            markup(picture, className="plane"),
            *notes,
            span=7,
            id="clusters",
        ),
        card(
            figure_row(coefficient),
            sentence(
                f"At a fuzziness of {found.fuzziness:.1f}, {between} of the rows have no degree of {CLEAR} or more."
            ),
            markup(table(["Centre", "Rows", *(shorten(name, 18) for name in names)], lines)),
            adopt,
            span=5,
            id="centres",
        ),
    ]


def _graded(degrees: Array) -> str:
    """The colour of the strongest cluster, and grey as the next one draws level."""
    second, first = np.r_[0, np.sort(degrees)][-2:]
    return mixed([series_colour(int(degrees.argmax())), PALE], np.array([first - second, 1 - first + second]))


def _in_plane(found: FuzzyClusters, degrees: Array) -> Iterator[Any]:
    cases = found.cases
    plane = Plane.around(cases.values, HEIGHT)
    yield plane.axes(cases.names[0], cases.names[1])
    yield plane.dots(cases.values, cases.rows, degrees, _graded)
    for index, centre in enumerate(found.points):
        yield tag("g", plane.ring(centre, f"Centre {index + 1}", "centre"), color=series_colour(index))


def _over_histogram(view: View, found: FuzzyClusters) -> Iterator[Markup | list[Markup]]:
    line = term_edits.number_line(view.session, found.cases.names[0])
    axis = axis_of(view.session, line)
    edges, places = axis.bar_edges(90), np.linspace(0, 1, 241)
    rows = np.diff(axis.tally.cumulative[0, axis.tally.bounds(edges)])
    tops, band = Band(60, HEIGHT, 0, rows.max()).y(rows).tolist(), Band(2, HEIGHT)
    middles = (edges[:-1] + edges[1:] - axis.scale.whole) / 2
    for (left, right), top, own in zip(
        pairwise(axis.place(edges)), tops, found.degrees(middles[np.newaxis]).T, strict=True
    ):
        yield tag(
            "rect",
            x=percent(left),
            width=percent(right - left),
            y=top,
            height=HEIGHT - top,
            fill=_graded(own),
            class_="bin-bar",
            opacity=".7",
        )
    curves = enumerate(found.degrees(axis.value(places)[np.newaxis]))
    yield stretched(HEIGHT, [polyline(places, band.y(own), series_colour(index)) for index, own in curves])
    yield [tag("text", f"{tick:g}", x=-8, y=float(band.y(tick)) + 4, class_="end") for tick in (0, 0.5, 1)]
    yield value_ticks(line, axis, HEIGHT + 15, 90)
    yield tag("text", shorten(line.column.name, 50), x="50%", y=HEIGHT + 31, class_="middle caption")


@action
def use_centres(view: View) -> Changes:
    session, name = view.session, frame.chosen_columns(view)[0]
    centres = fuzzy.fuzzy_clusters(session, [name], *_settings(view)).points[:, 0]
    tally = axis_of(session, term_edits.number_line(session, name)).tally
    term_edits.set_peaks(session, name, "the terms", round_peaks(tally, centres))
    return {"view": None, "column": name, "placing": "clusters"}
