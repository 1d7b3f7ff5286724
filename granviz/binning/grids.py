"""Candidate bounds, for columns with more values than a search can try."""

from collections.abc import Callable

import numpy as np

from granviz.arrays import Array
from granviz.progress import checkpoint
from granviz.table.tally import Tally

FINE = 1024
MOST_TRIED = 50_000  # candidates, over all rounds of refining


def inner(tally: Tally, *bounds: Array) -> Array:
    """The distinct bounds, ascending, that have values on both sides."""
    joined = np.unique(np.concatenate(bounds)).astype(int)
    return joined[(joined > 0) & (joined < len(tally))]


def nearest_bounds(below: Array, rows: Array) -> Array:
    """The bounds that have as nearly as possible these many rows below them; the lower on a tie."""
    # Searching integers for floats would convert the whole array.
    above = np.searchsorted(below, np.ceil(rows).astype(below.dtype) if below.dtype.kind == "i" else rows)
    above = np.clip(above, 1, len(below) - 1)
    return above - (rows - below[above - 1] <= below[above] - rows)


def quantile_bounds(tally: Tally, n_parts: int) -> Array:
    """Bounds at equal shares of the rows, and on both sides of any value that holds such a share by itself."""
    if len(tally) <= n_parts:
        return np.arange(1, len(tally))
    below = tally.cumulative[0]
    bounds = nearest_bounds(below, np.linspace(0, below[-1], 2 * n_parts + 1))
    touched = np.clip(np.r_[bounds - 1, bounds], 0, len(tally) - 1)
    heavy = touched[tally.rows[touched] >= below[-1] / n_parts]
    return inner(tally, bounds[::2], heavy, heavy + 1)


def width_bounds(tally: Tally, n_parts: int) -> Array:
    quarters = np.linspace(tally.values[0] / 4, tally.highs[-1] / 4, n_parts + 1)  # whose span cannot overflow
    return inner(tally, tally.bounds(4 * quarters))


def fine_grid(tally: Tally, keep: Array | None = None) -> Tally:
    """The tally on at most a few thousand positions, which follow both the rows and the axis."""
    if len(tally) <= 2 * FINE:
        return tally
    ends = np.r_[1, len(tally) - 1, [] if keep is None else keep]
    return tally.coarsened(inner(tally, quantile_bounds(tally, FINE), width_bounds(tally, FINE), ends))


def refine(
    solve: Callable[[Array], Array], candidates: Array, tally: Tally, pins: Array, most_cuts: float = np.inf
) -> Array:
    """Solve among the candidates, then again and again among finer ones near the answer, down to the true values.

    An answer of over `most_cuts` stands as it is, and so does the last one when `MOST_TRIED` is reached.
    """
    n_tried = 0
    while True:
        checkpoint()
        best = solve(candidates)
        n_tried += len(candidates)
        edges = tally.edges(candidates)
        at = np.searchsorted(edges, best)
        if (edges[at + 1] - edges[at - 1] == 2).all() or len(best) > most_cuts or n_tried > MOST_TRIED:
            return best
        shares = np.linspace(0, 1, max(3, min(17, 70 // len(best))))[:, np.newaxis]
        around = [np.round(best + (edges[at + side] - best) * shares).ravel() for side in (-1, 1)]
        candidates = inner(tally, pins, *around)
