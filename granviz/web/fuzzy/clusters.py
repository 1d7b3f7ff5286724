"""Fuzzy clusters, in colours that fade where a row belongs to several."""

from typing import Any

from dash.development.base_component import Component

from granviz.fuzzy.clusters import FuzzyClusters, clusters_of, fuzzy_clusters
from granviz.plots.fuzzy_clusters import clustered_rows
from granviz.plots.palette import SERIES, series_colour
from granviz.service import term_edits
from granviz.service.scripts import Script
from granviz.web.fuzzy import frame
from granviz.web.fuzzy.terms import PLACING
from granviz.web.kit import controls
from granviz.web.kit.choices import COLUMN, Integer, Number
from granviz.web.kit.controls import awaited, button, card, heading, note, sentence
from granviz.web.kit.markup import intent, markup, table, tag
from granviz.web.kit.pictures import graph
from granviz.web.kit.view import View
from granviz.words import amount, counted, shorten

N_CLUSTERS = Integer("k", 3, 2, len(SERIES))
FUZZINESS = Number("fuzziness", 2, 1.1, 4)


def title(view: View) -> Component:
    fuzziness = FUZZINESS.of(view)
    count = controls.count_stepper(N_CLUSTERS, N_CLUSTERS.of(view), 2, len(SERIES), "cluster")
    slider = controls.slider(f"Fuzziness {fuzziness:.1f}", FUZZINESS, fuzziness, FUZZINESS.low, FUZZINESS.high, 0.1)
    return frame.title(view, "Clusters with soft edges", count, slider, detail="fuzzy c-means")


def result(view: View) -> Any:
    names = frame.chosen_columns(view)
    job = view.compute(clusters_of, view.session, names, N_CLUSTERS.of(view), FUZZINESS.of(view), wait=2)
    return awaited(job, "Finding the clusters", lambda fitted: [_rows_card(view, fitted), _centres_card(view, fitted)])


def script(view: View, script: Script) -> str:
    names, count, fuzziness = frame.chosen_columns(view), N_CLUSTERS.of(view), FUZZINESS.of(view)
    return script.of(fuzzy_clusters, script.measured(names), names, n_clusters=count, fuzziness=fuzziness)


def _rows_card(view: View, clusters: FuzzyClusters) -> Component:
    n_columns, n_clusters = len(clusters.cases.names), len(clusters.points)
    notes = frame.row_notes(view, clusters.cases)
    if n_clusters < N_CLUSTERS.of(view):
        notes.append(note(f"There are only {counted(n_clusters, 'distinct row')}, and so no more clusters."))
    if n_columns > 2:
        notes.append(note(f"The picture shows the first two columns. The clusters use all {n_columns}."))
    drawn = graph("clustered-rows", clustered_rows(clusters))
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
    centres = markup(table(["Centre", "Rows", *(shorten(name, 18) for name in cases.names)], lines))
    return card(controls.figure_row(coefficient), sentence(clusters.headline), centres, adopt, span=5, id="centres")
