"""Placing labels beside points so that none covers another."""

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


def label_boxes(point: Array, radius: float, text: str) -> Array:
    """Left, bottom, right and top, in each of the positions."""
    half = np.array([len(text) * CHARACTER, LINE]) / 2
    centres = point + np.array(list(POSITIONS.values())) * (half + radius + 1)
    return np.hstack([centres - half, centres + half])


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
        boxes = label_boxes(points[index], radii[index], texts[index])
        inside = (boxes[:, :2] >= frame[:2]).all(axis=1) & (boxes[:, 2:] <= frame[2:]).all(axis=1)
        overlaps = (taken[:, :2] < boxes[:, np.newaxis, 2:]) & (taken[:, 2:] > boxes[:, np.newaxis, :2])
        covered = overlaps[..., 0] & overlaps[..., 1]
        free = inside & ~covered.any(axis=1)
        if not free.any() and not rare[index]:
            free = inside & ~(covered & ~yielding).any(axis=1)
        if free.any():
            placed[index] = list(POSITIONS)[free.argmax()]
            taken, yielding = np.vstack([taken, boxes[free.argmax()]]), np.append(yielding, False)
    return placed
