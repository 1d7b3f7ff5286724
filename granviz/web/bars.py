"""Level bars, stacked by the target."""

import numpy as np
from markupsafe import Markup

from granviz.arrays import Array
from granviz.plots.palette import Layer, layers
from granviz.table.outcome import Outcome, Stat
from granviz.web.kit.markup import percent, tag
from granviz.words import amount


def stacked_bar(stack: list[Layer], index: int, widest: float) -> Markup:
    parts = [
        tag(
            "span",
            style=f"width:{percent(layer.rows[index] / widest)};background:{layer.colour}",
            title=f"{layer.label}: {amount(layer.rows[index])}",
        )
        for layer in stack
        if layer.rows[index]
    ]
    return tag("span", parts, class_="stack")


def small_bars(stats: Array, outcome: Outcome, labels: list[str], most: int = 7, *, in_order: bool = False) -> Markup:
    """The largest groups, by size unless `in_order`."""
    stack = layers(stats, outcome)
    largest = [index for index in np.argsort(-stats[Stat.ROWS], kind="stable")[:most] if stats[Stat.ROWS, index]]
    return tag(
        "div",
        (
            [tag("span", labels[index], class_="muted name"), stacked_bar(stack, index, stats[Stat.ROWS].max())]
            for index in (sorted(largest) if in_order else largest)
        ),
        class_="small-bars",
    )
