"""The matrix of uncertainty coefficients."""

from collections.abc import Callable, Sequence

import numpy as np

from granviz.nominal.associations import Uncertainties
from granviz.plots import figures
from granviz.plots.cells import share_cells
from granviz.plots.figures import Chart, Spec
from granviz.plots.palette import GREEN, ORANGE
from granviz.words import distinct

MOST_COLUMNS = 82


def uncertainty_chart(
    matrix: Uncertainties, marked: Sequence[tuple[str, str]] = (), click: Callable[[str, str], str | None] | None = None
) -> Chart:
    """`marked` cells get a dot, and `click` gives each cell's `customdata`. A cell is a row and a column."""
    title = "Which columns tell about which"
    if len(matrix) < 2:
        return figures.note_chart(title, matrix.headline)
    shares = np.where(np.eye(len(matrix)), np.nan, matrix.to_numpy().round(4))
    kept = np.sort(np.argsort(-np.nanmax(shares, axis=1), kind="stable")[:MOST_COLUMNS])
    if len(kept) < len(matrix):
        title += f": the {len(kept)} of {len(matrix):,} that others tell most about"
    names = matrix.index[kept].tolist()
    labels = dict(zip(names, distinct([figures.plain(name, 24) for name in names]), strict=True))
    heat = {
        **share_cells(list(labels.values()), list(labels.values()), shares[np.ix_(kept, kept)], GREEN),
        "colorbar": figures.colour_bar("share of uncertainty removed"),
        "hovertemplate": "U(%{y} | %{x}) = %{z:.3f}<extra></extra>",
    }
    if click:
        heat["customdata"] = [[click(row, column) for column in names] for row in names]
    cells = [(labels[row], labels[column]) for row, column in marked if {row, column} <= labels.keys()]
    marks = {
        "type": "scatter",
        "mode": "markers",
        "name": "on the map",
        "x": [column for _, column in cells],
        "y": [row for row, _ in cells],
        "marker": {"color": ORANGE, "size": 9},
        "hoverinfo": "skip",
        "showlegend": True,
    }
    settings: Spec = {"type": "category", "dtick": 1, "tickfont": {"size": 11}}
    return figures.chart(
        title,
        [heat, marks] if cells else [heat],
        190 + 19 * len(names),
        xaxis=figures.axis("knowing this column", tickangle=-40, range=[-0.5, len(names) - 0.5], **settings),
        yaxis=figures.axis("tells about this one", range=[len(names) - 0.5, -0.5], **settings),
    )
