"""Fuzzy clusters, in colours that fade where a row belongs to several."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.arrays import Array
from granviz.fuzzy.clusters import FuzzyClusters, clusters_of
from granviz.fuzzy.column_terms import number_line
from granviz.plots.palette import PALE, SERIES, mixed, series_colour
from granviz.recipe.terms import CLEAR
from granviz.service import term_edits
from granviz.study.cut_line import axis_of
from granviz.web.fuzzy import frame
from granviz.web.fuzzy.terms import PLACING
from granviz.web.histogram import Band, value_ticks
from granviz.web.kit import controls
from granviz.web.kit.choices import COLUMN, Integer, Number
from granviz.web.kit.controls import awaited, button, card, heading, note, sentence
from granviz.web.kit.markup import intent, markup, table, tag
from granviz.web.kit.view import View
from granviz.web.plane import Plane, degree_ticks, histogram_bars, picture, polyline, stretched
from granviz.words import amount, counted, share_text, shorten

N_CLUSTERS = Integer("k", 3, 2, len(SERIES))
FUZZINESS = Number("fuzziness", 2, 1.1, 4)
HEIGHT = 380.0


def title(view: View) -> Component:
    fuzziness = FUZZINESS.of(view)
    count = controls.count_stepper(N_CLUSTERS, N_CLUSTERS.of(view), 2, len(SERIES), "cluster")
    slider = controls.slider(f"Fuzziness {fuzziness:.1f}", FUZZINESS, fuzziness, FUZZINESS.low, FUZZINESS.high, 0.1)
    return frame.title(view, "Clusters with soft edges", count, slider, detail="fuzzy c-means")


def result(view: View) -> Any:
    names = frame.chosen_columns(view)
    job = view.compute(clusters_of, view.session, names, N_CLUSTERS.of(view), FUZZINESS.of(view), wait=2)
    return awaited(job, "Finding the clusters", lambda fitted: [_rows_card(view, fitted), _centres_card(view, fitted)])


def _rows_card(view: View, clusters: FuzzyClusters) -> Component:
    n_columns, n_clusters = len(clusters.cases.names), len(clusters.points)
    parts = _over_histogram(view, clusters) if n_columns == 1 else _in_plane(clusters)
    notes = frame.row_notes(view, clusters.cases)
    if n_clusters < N_CLUSTERS.of(view):
        notes.append(note(f"There are only {counted(n_clusters, 'distinct row')}, and so no more clusters."))
    if n_columns > 2:
        notes.append(note(f"The picture shows the first two columns. The clusters use all {n_columns}."))
    drawn = markup(picture(parts, HEIGHT, counted(n_clusters, "fuzzy cluster")), className="plane")
    return card(heading("The rows", "greyer is less decided"), drawn, *notes, span=7, id="clusters")


def _centres_card(view: View, clusters: FuzzyClusters) -> Component:
    cases, adopt = clusters.cases, None
    lines = (
        [
            tag("span", index + 1, class_="swatch", style=f"--swatch:{series_colour(index)}"),
            amount(round(rows)),
            *(scale.rough_text(value) for scale, value in zip(cases.scales, centre, strict=True)),
        ]
        for index, (centre, rows) in enumerate(zip(clusters.points, clusters.sizes, strict=True))
    )
    coefficient = controls.figure(
        "Partition coefficient",
        f"{clusters.partition_coefficient:.2f}",
        f"{1 / len(clusters.points):.2f} if all degrees were equal",
        help="The mean sum of a row's squared degrees. Crisp clusters give 1.",
    )
    if len(cases.names) == 1:
        fitted = {"column": cases.names[0], "n_clusters": N_CLUSTERS.of(view), "fuzziness": clusters.fuzziness}
        then = {frame.SHOWN: None, COLUMN: cases.names[0], PLACING: "clusters"}
        adopt = button("Use the centres as terms", intent(term_edits.use_centres, then, **fitted))
    between = share_text(clusters.undecided, 0)
    story = f"At a fuzziness of {clusters.fuzziness:.1f}, {between} of the rows have no degree of {CLEAR} or more."
    centres = markup(table(["Centre", "Rows", *(shorten(name, 18) for name in cases.names)], lines))
    return card(controls.figure_row(coefficient), sentence(story), centres, adopt, span=5, id="centres")


def _graded(degrees: Array) -> str:
    """The colour of the strongest cluster, and grey as the next one draws level."""
    second, first = np.r_[0, np.sort(degrees)][-2:]
    return mixed([series_colour(int(degrees.argmax())), PALE], np.array([first - second, 1 - first + second]))


def _in_plane(clusters: FuzzyClusters) -> Iterator[Any]:
    cases = clusters.cases
    plane = Plane.around(cases.values, HEIGHT)
    yield plane.axes(cases.names, cases.scales)
    yield plane.dots(cases.values, cases.rows, clusters.degrees(cases.values), _graded)
    for index, centre in enumerate(clusters.points):
        yield tag("g", plane.ring(centre, f"Centre {index + 1}", "centre"), color=series_colour(index))


def _over_histogram(view: View, clusters: FuzzyClusters) -> Iterator[Any]:
    line = number_line(view.session, clusters.cases.names[0])
    axis, band = axis_of(view.session, line), Band(2, HEIGHT)
    edges, places = axis.bar_edges(90), np.linspace(0, 1, 241)
    rows, middles = axis.bar_rows(edges), axis.centred(edges[:-1] / 2 + edges[1:] / 2)
    colours = map(_graded, clusters.degrees(middles[np.newaxis]).T)
    yield histogram_bars(axis, edges, Band(60, HEIGHT, 0, rows.max()).y(rows), HEIGHT, colours)
    curves = enumerate(clusters.degrees(axis.value(places)[np.newaxis]))
    yield stretched(HEIGHT, [polyline(places, band.y(own), series_colour(index)) for index, own in curves])
    yield degree_ticks(band), value_ticks(line, axis, HEIGHT + 15, 90)
    yield tag("text", shorten(line.column.name, 50), x="50%", y=HEIGHT + 31, class_="middle caption")
