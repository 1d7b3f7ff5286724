"""The picture of a finding, of a list of them, and of the ranking of columns."""

import numpy as np
import pandas as pd

from granviz.overview.findings import Finding, Findings
from granviz.overview.pairs import ALL_ROWS
from granviz.overview.ranking import Ranking
from granviz.plots import figures
from granviz.plots.figures import Chart, Spec, plain, with_gaps
from granviz.plots.grain_axes import measure_format
from granviz.plots.grain_bars import grain_bars
from granviz.plots.palette import BLUE, GREY, ORANGE, series_colour
from granviz.plots.rankings import MOST_LINES, label_axis, level_bars, lines_height

HEIGHT = 240


def finding_chart(finding: Finding, *, compact: bool = False) -> Chart:
    evidence = finding.evidence
    if evidence.grains is not None and evidence.grain is not None:
        bars = grain_bars(evidence.grains, evidence.grains[evidence.grain])
        return Chart(finding.title, bars.data, bars.height, bars.layout)
    if "lift" in evidence.table:
        return _lifts(finding)
    return _lines(finding) if evidence.table.index.nlevels == 2 else _dots(finding)


def _measure_axis(finding: Finding) -> Spec:
    return figures.axis(finding.evidence.measure, showgrid=True, tickformat=measure_format(finding.evidence.outcome))


def _lines(finding: Finding) -> Chart:
    """The subject's granules across, and a line for each group."""
    table = finding.table
    by, subject = table.index.names
    groups = list(dict.fromkeys(table.index.get_level_values(0)))
    labels = list(dict.fromkeys([*table.loc[groups[-1]].index, *table.index.get_level_values(1)]))
    data = []
    for index, group in enumerate(groups):
        own, colour = table.loc[group], GREY if group == ALL_ROWS else series_colour(index)
        places, dash = list(map(labels.index, own.index)), "dot" if group == ALL_ROWS else "solid"
        means = with_gaps(own["mean"].to_numpy())
        data.append(figures.curve(places, means, group, colour, dash=dash, mode="lines+markers"))
    across = figures.axis(subject, **figures.named_ticks(labels, 20))
    legend = {**figures.PAGE_LAYOUT["legend"], "title": {"text": plain(by, 30)}}
    return figures.chart(finding.title, data, HEIGHT, xaxis=across, yaxis=_measure_axis(finding), legend=legend)


def _dots(finding: Finding) -> Chart:
    """Each granule over all rows and, if the table has that, within groups."""
    table, places = finding.table, list(range(len(finding.table)))
    series = {"mean": (ALL_ROWS, GREY), "within": (f"within {finding.columns[-1]}", ORANGE)}
    data = [
        figures.curve(with_gaps(table[key].to_numpy()), places, name, colour, mode="markers", marker={"size": 10})
        for key, (name, colour) in series.items()
        if key in table
    ]
    up = label_axis(table.index.name, table.index.tolist())
    return figures.chart(finding.title, data, HEIGHT, xaxis=_measure_axis(finding), yaxis=up)


def _lifts(finding: Finding) -> Chart:
    lifts: pd.Series = finding.table["lift"]
    firsts, seconds = (list(dict.fromkeys(lifts.index.get_level_values(level))) for level in (0, 1))
    doublings = np.log2(np.clip(lifts.to_numpy(), 0.25, 4)).reshape(len(firsts), len(seconds))
    ticks = {"tickvals": [-2, -1, 0, 1, 2], "ticktext": ["¼", "½", "1", "2", "4"]}
    heat = {
        "type": "heatmap",
        "z": doublings.round(3).tolist(),
        "zmin": -2,
        "zmax": 2,
        "colorscale": [[0, BLUE], [0.5, figures.translucent(GREY, 0)], [1, ORANGE]],
        "colorbar": figures.colour_bar("times as many rows as by chance", **ticks),
        "hoverinfo": "skip",
    }
    across = figures.axis(finding.columns[1], **figures.named_ticks(seconds, 16))
    up = figures.axis(finding.columns[0], **figures.named_ticks(firsts, 20))
    return figures.chart(finding.title, [heat], HEIGHT, xaxis=across, yaxis=up)


def findings_chart(findings: Findings) -> Chart:
    title = "What each finding adds"
    if not findings:
        return figures.note_chart(title, findings.headline)
    measure = "explains, beyond the findings before it" if findings[0].evidence.outcome.target else "accounts for"
    return _shares(title, measure, "finding", [own.title for own in findings], [own.adds for own in findings])


def ranking_chart(ranking: Ranking) -> Chart:
    target, shown = ranking.study.target, ranking.columns[:MOST_LINES]
    title = f"What tells about {target.title}" if target else "How closely each column goes with another"
    if not shown:
        return figures.note_chart(title, ranking.headline)
    title += f": the best {len(shown)} of {len(ranking.columns):,} columns" * (len(shown) < len(ranking.columns))
    measure = "explains, on held-out rows" if target else "accounted for by the closest other column"
    return _shares(title, measure, "column", [own.name for own in shown], [own.held_out for own in shown])


def _shares(title: str, measure: str, noun: str, labels: list[str], shares: list[float]) -> Chart:
    across = figures.axis(measure, showgrid=True, tickformat=".1~%")
    bars = level_bars(shares, BLUE)
    return figures.chart(title, [bars], lines_height(len(labels)), xaxis=across, yaxis=label_axis(noun, labels, 56))
