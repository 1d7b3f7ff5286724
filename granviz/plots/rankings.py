"""The parts of a chart that has a line for each of some named things, the first at the top."""

from collections.abc import Iterable, Sequence

from granviz.plots import figures
from granviz.plots.figures import Spec
from granviz.words import shorten_apart

MOST_LINES = 30


def lines_height(n_lines: int) -> int:
    return 110 + 24 * n_lines


def label_axis(title: str, labels: Sequence[str], characters: int = 32, **settings: object) -> Spec:
    """The lines are at 0, 1, 2 and so on, since Plotly would read a label as a number or a date if it could."""
    short = shorten_apart(labels, characters)
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [figures.plain(short[label]) for label in labels]}
    return figures.axis(title, range=[len(labels) - 0.5, -0.5], **ticks, **settings)


def level_bars(values: Iterable[float], colour: str) -> Spec:
    lengths = list(map(float, values))
    return {
        "type": "bar",
        "orientation": "h",
        "x": lengths,
        "y": list(range(len(lengths))),
        "marker": {"color": colour},
        "hoverinfo": "x",
        "showlegend": False,
    }
