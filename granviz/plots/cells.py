"""A grid of shares, each cell as strong as its share."""

import numpy as np

from granviz.arrays import Array
from granviz.plots.figures import Spec, translucent


def share_cells(across: list[str], down: list[str], shares: Array, colour: str) -> Spec:
    """A NaN is a gap."""
    return {
        "type": "heatmap",
        "x": across,
        "y": down,
        "z": [[None if np.isnan(share) else share for share in line] for line in shares.tolist()],
        "zmin": 0,
        "colorscale": [[0, translucent(colour, 0.05)], [1, colour]],
        "xgap": 1,
        "ygap": 1,
        "hoverongaps": False,
    }
