"""What the scan found."""

from granviz.plots import figures
from granviz.plots.figures import Chart
from granviz.plots.palette import BLUE
from granviz.resolution.findings import Findings

MOST_BARS = 20


def findings_chart(findings: Findings) -> Chart:
    if not findings:
        return figures.note_chart(findings.question, findings.headline)
    shown = findings[:MOST_BARS]
    places = list(range(len(shown)))
    names = [" × ".join(figures.plain(name, 24) for name in finding.columns) for finding in shown]
    bars = {"type": "bar", "orientation": "h", "x": [own.bits for own in shown], "y": places, "marker": {"color": BLUE}}
    return figures.chart(
        findings.question + (f": the first {MOST_BARS} of {len(findings)}" if len(findings) > MOST_BARS else ""),
        [{**bars, "hovertemplate": "%{x:.3f} bits<extra></extra>"}],
        60 + 22 * len(shown),
        xaxis=figures.axis("bits a row; for a pair, beyond its columns" if findings.target else "bits a row"),
        yaxis=figures.axis("columns", tickvals=places, ticktext=names, autorange="reversed"),
    )
