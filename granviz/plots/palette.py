"""Colours, which read on light and on dark. The first ones stay apart under the common kinds of colour blindness."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.table.outcome import Outcome, Stat

BLUE, ORANGE, GREEN, GREY, PALE = "#4a7bd9", "#e8833a", "#1a9e77", "#7c8699", "#aab2c0"
SERIES = (BLUE, ORANGE, GREEN, "#c76fb2", "#58b6e0", "#c9a820", "#7a5cc7", "#b5523b", "#7d9a3a", "#e58f9d")
RAMP = ("#bcd3f5", BLUE, "#26408f")


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def blend(stops: tuple[str, ...], share: float) -> str:
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    return "#" + bytes(round(np.interp(share, np.linspace(0, 1, len(stops)), channel)) for channel in channels).hex()


def mixed(colours: Sequence[str], shares: Array) -> str:
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    return "#" + bytes(np.round(shares @ channels / shares.sum()).astype(np.uint8)).hex()


def class_colours(outcome: Outcome) -> dict[str, str]:
    """A class keeps its colour on every page.

    The event is orange, and a numeric target's classes darken as they rise.
    """
    labels = outcome.labels
    if outcome.is_number:
        return {label: blend(RAMP, index / max(len(labels) - 1, 1)) for index, label in enumerate(labels)}
    others = iter(colour for colour in SERIES if colour != ORANGE)
    return {label: ORANGE if index == outcome.event else next(others, GREY) for index, label in enumerate(labels)}


@dataclass(frozen=True, eq=False)
class Layer:
    label: str
    colour: str
    rows: Array


def layers(stats: Array, outcome: Outcome) -> list[Layer]:
    """The parts of a stacked bar, from the bottom: the event first, so that its share has a level base."""
    if outcome.target is None:
        return [Layer("rows", BLUE, stats[Stat.ROWS])]
    stack = [
        Layer(*named, rows) for named, rows in zip(class_colours(outcome).items(), outcome.classes(stats), strict=True)
    ]
    if outcome.is_number and len(stack) > len(SERIES):
        parts = np.array_split(np.arange(len(stack)), len(SERIES))
        stack = [
            Layer(f"from {stack[part[0]].label}", stack[part[0]].colour, np.sum([stack[i].rows for i in part], axis=0))
            for part in parts
        ]
    stack.sort(key=lambda layer: layer.colour != ORANGE)
    if rest := [layer.rows for layer in stack if layer.colour == GREY]:
        stack = [
            *(layer for layer in stack if layer.colour != GREY),
            Layer("other classes", GREY, np.sum(rest, axis=0)),
        ]
    unlabelled = (stats[Stat.ROWS] - outcome.labelled(stats)).round(6)
    return [*stack, Layer("no target", PALE, unlabelled)] if unlabelled.any() else stack


def faded(colour: str, strength: Array) -> Array:
    """The colour at these opacities, which reads on a light ground and on a dark one."""
    shades = np.array([f"{colour}{alpha:02x}" for alpha in range(0, 256, 5)])
    return shades[np.round(np.clip(np.nan_to_num(strength), 0, 1) * 51).astype(int)]


def diverging(values: Array) -> Array:
    """Blue at -1, nothing at 0, orange at 1."""
    return np.where(values < 0, faded(BLUE, -values), faded(ORANGE, values))
