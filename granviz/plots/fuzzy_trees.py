"""The regions of a decision tree."""

import numpy as np

from granviz.arrays import SEED
from granviz.fuzzy.tree_pair import TreePair
from granviz.plots import figures
from granviz.plots.figures import Chart, translucent
from granviz.plots.palette import class_colours
from granviz.plots.plane import Plane

FULLEST = 0.6  # the opacity of a region whose class has all the support


def class_regions(trees: TreePair, kind: str) -> Chart:
    """Each place in the colour of its class, paler where the support is divided."""
    cases, colours = trees.cases, list(class_colours(trees.outcome).items())
    (*names, target), inputs, classes = cases.names, cases.values[:-1], cases.values[-1].astype(int)
    up = inputs[1] if len(inputs) > 1 else np.random.default_rng(SEED).random(len(classes))  # scattered, to be seen
    plane = Plane.around(xy := np.array([inputs[0], up]))
    support = trees.scored(kind).tree.support_in_plane(plane.field_points, cases)
    winners, slots = np.unique(support.argmax(axis=0), return_inverse=True)
    # One colour scale serves all classes: each has a stretch of it, from clear to full.
    scale = [
        [(slot + end) / len(winners), translucent(colours[winner][1], FULLEST * end)]
        for slot, winner in enumerate(winners)
        for end in (0, 1)
    ]
    shades = (slots + np.clip(support.max(axis=0) ** 2, 0.01, 0.99)).round(2)
    regions = plane.field(shades, zmin=0, zmax=len(winners), colorscale=scale, showscale=False)
    others = ", with the other inputs at their means" if names[2:] else ""
    return figures.chart(
        f"{target} by the {kind} tree, paler where less sure{others}",
        [regions, *plane.class_dots(xy, cases.rows, classes, colours)],
        360,
        **plane.axes(names, cases.scales),
    )
