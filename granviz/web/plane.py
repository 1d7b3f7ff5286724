"""Outlines in SVG. Places run across in shares of the width, and down in pixels."""

from typing import Any

from markupsafe import Markup

from granviz.arrays import Array
from granviz.web.kit.markup import tag


def stretched(height: float, *parts: Any) -> Markup:
    """For shapes that take no percentages: in here the picture is 1,000 units wide."""
    return tag(
        "svg", parts, viewBox=f"0 0 1000 {height:g}", preserveAspectRatio="none", height=f"{height:g}", class_="clipped"
    )


def point_list(across: Array, down: Array) -> str:
    return " ".join(f"{1000 * x:.1f},{y:.1f}" for x, y in zip(across.tolist(), down.tolist(), strict=True))
