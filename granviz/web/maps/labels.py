"""Placing labels beside points so that none covers another."""

from itertools import product

import numpy as np

from granviz.arrays import Array

CHARACTER, LINE = 6.6, 15  # pixels
MOST_TRIED = 300
# Plotly's name for each position, and where the label then lies: in label widths across, and lines up.
POSITIONS = {
    "top center": (0, 1),
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "bottom left": (-1, -1),
    "top left": (-1, 1),
    "bottom right": (1, -1),
}


def label_box(point: Array, radius: float, text: str, position: str) -> Array:
    """Left, bottom, right, top."""
    half = np.array([len(text) * CHARACTER, LINE]) / 2
    centre = point + np.array(POSITIONS[position]) * (half + radius + 1)
    return np.r_[centre - half, centre + half]


def place_labels(
    points: Array, radii: Array, texts: list[str], order: Array, frame: Array, rare: Array
) -> dict[int, str]:
    """A position for each label that finds room, tried in `order`. Points are in pixels, inside the box `frame`.

    `rare` points come last, and the label of another point covers them if it has no clear room.
    """
    order = order[np.argsort(rare[order], kind="stable")][:MOST_TRIED]
    taken = np.column_stack(
        [points[order] - 0.8 * radii[order, np.newaxis], points[order] + 0.8 * radii[order, np.newaxis]]
    )
    yielding, placed = rare[order], {}
    for index in order.tolist():
        for pushing, position in product((False,) if rare[index] else (False, True), POSITIONS):
            box = label_box(points[index], radii[index], texts[index], position)
            inside = (box[:2] >= frame[:2]).all() and (box[2:] <= frame[2:]).all()
            covered = ((taken[:, :2] < box[2:]) & (taken[:, 2:] > box[:2])).all(axis=1)
            if inside and not (covered & ~(yielding & pushing)).any():
                placed[index], taken, yielding = position, np.vstack([taken, box]), np.append(yielding, False)
                break
    return placed
