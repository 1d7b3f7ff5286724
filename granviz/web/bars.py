"""Level bars, stacked by the target."""

from markupsafe import Markup

from granviz.plots.palette import Layer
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
