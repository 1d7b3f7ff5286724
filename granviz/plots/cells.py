"""A grid of figures, each cell as strong as its own. The cells lie at 0, 1, 2 and so on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from granviz.arrays import Array
from granviz.plots.figures import Spec, plain, translucent, with_gaps


def shaded_cells(values: Array, most: float, colour: str, tell: Callable[[int, int], str], **settings: Any) -> Spec:
    """The colour is full at `most`, and a NaN is a gap. `tell` gives a cell's text from its line and its column."""
    texts = ["" if np.isnan(value) else plain(tell(*cell)) for cell, value in np.ndenumerate(values)]
    return {
        "type": "heatmap",
        "z": [with_gaps(line, 4) for line in values],
        "zmin": 0,
        "zmax": most,
        "colorscale": [[0, translucent(colour, 0.05)], [1, colour]],
        "xgap": 1,
        "ygap": 1,
        "text": np.reshape(texts, values.shape).tolist(),
        "hoverinfo": "text",
        "hoverongaps": False,
        **settings,
    }
