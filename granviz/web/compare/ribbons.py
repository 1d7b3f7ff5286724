"""How the granules of two partitions overlap."""

from collections.abc import Iterator

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array, prefix_sums
from granviz.plots.palette import GREEN, GREY
from granviz.web.kit.controls import sentence
from granviz.web.kit.markup import markup, percent, tag
from granviz.words import counted, shorten

BAR, HEIGHT = 24, 150
CHARACTERS = 130


def ribbons(rows: Array, upper: list[str], lower: list[str]) -> list[Component]:
    shares = rows / (rows.sum() or 1)
    tops = prefix_sums(shares.ravel())[:-1].reshape(shares.shape)
    bottoms = prefix_sums(shares.T.ravel())[:-1].reshape(shares.T.shape).T
    paths = []
    for i, j in np.argwhere(rows > 0).tolist():
        a, b, width, middle = 1000 * tops[i, j], 1000 * bottoms[i, j], 1000 * shares[i, j], HEIGHT / 2
        shape = (
            f"M{a:.1f} {BAR}C{a:.1f} {middle} {b:.1f} {middle} {b:.1f} {HEIGHT - BAR}h{width:.1f}C{b + width:.1f} "
            f"{middle} {a + width:.1f} {middle} {a + width:.1f} {BAR}z"
        )
        paths.append(
            tag(
                "path",
                tag("title", f"{upper[i]} and {lower[j]}: {counted(rows[i, j], 'row')}"),
                d=shape,
                fill=GREY if i % 2 else GREEN,
                class_="ribbon",
            )
        )
    stretched = tag("svg", paths, viewBox=f"0 0 1000 {HEIGHT}", preserveAspectRatio="none", height=HEIGHT)
    picture = tag(
        "svg",
        stretched,
        _bar(shares.sum(axis=1), upper, 0),
        _bar(shares.sum(axis=0), lower, HEIGHT - BAR),
        height=HEIGHT,
        role="img",
        aria_label="The overlap of two sets of bins",
    )
    straddling = int(np.count_nonzero(np.count_nonzero(rows, axis=0) > 1))
    story = (
        "Each bin below lies inside one bin above."
        if not straddling
        else (
            f"Of the bins below, {straddling} {'takes' if straddling == 1 else 'take'} rows from more than one "
            "bin above."
        )
    )
    return [sentence(story), markup(picture)]


def _bar(shares: Array, labels: list[str], y: int) -> Iterator[Markup]:
    for start, share, label in zip(prefix_sums(shares), shares, labels, strict=False):
        if share:
            yield tag(
                "rect", tag("title", label), x=percent(start), width=percent(share), y=y, height=BAR, class_="block"
            )
            if (room := int(share * CHARACTERS)) >= min(len(label), 6):
                yield tag("text", shorten(label, room), x=percent(start + share / 2), y=y + 16, class_="value middle")
