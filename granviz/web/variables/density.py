"""Rows in a plane, as cells: the browser gets no rows."""

import numpy as np

from granviz.arrays import Array
from granviz.web.figures import Figure, plain


def density_traces(
    xy: Array, weights: Array, classes: Array, colours: dict[int, tuple[str, str]], n_cells: int = 70
) -> list[Figure]:
    """A dot for each class in each cell that has rows, larger and darker with more."""
    low, span = xy.min(axis=0), np.maximum(np.ptp(xy, axis=0), 1e-300)
    cells = np.round((xy - low) / span * n_cells).astype(int)
    found, inverse = np.unique(np.column_stack([classes, cells]), axis=0, return_inverse=True)
    rows = np.bincount(inverse.ravel(), weights)
    fullness, traces = np.sqrt(rows / rows.max()), []
    for code, (label, colour) in colours.items():
        if (own := found[:, 0] == code).any():
            x, y = (low + found[own, 1:] * span / n_cells).T.tolist()
            marker = {
                "color": colour,
                "size": (4 + 5 * fullness[own]).round(1).tolist(),
                "opacity": (0.3 + 0.5 * fullness[own]).round(2).tolist(),
                "line": {"width": 0},
            }
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": plain(label, 30),
                    "x": x,
                    "y": y,
                    "marker": marker,
                    "hoverinfo": "name",
                }
            )
    return traces
