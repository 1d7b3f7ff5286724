"""Dynamic programs that choose the best chain of segments between candidate edges.

`gain[j, i]` is the worth of a bin from edge `i` to edge `j`, and -inf where no such bin may be. Each program yields,
for 1, 2, 3, … bins, the best total and a function that gives its inner edges.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice

import numpy as np

from granviz.arrays import Array
from granviz.binning.problem import Problem
from granviz.errors import GranvizError
from granviz.progress import checkpoint

CELLS_AT_ONCE = 1 << 19  # statistics of bins; with many classes, those of all bins would take gigabytes

Chain = tuple[float, Callable[[], list[int]]]

# The direction of the rate in each phase of each shape that a trend allows.
PHASES: dict[str, list[tuple[int, ...]]] = {
    "monotone": [(1,), (-1,)],
    "ascending": [(1,)],
    "descending": [(-1,)],
    "peak": [(1, -1)],
    "valley": [(-1, 1)],
}


@lru_cache(64)
def all_segments(n_edges: int) -> tuple[Array, Array]:
    """The end and the start of every bin between these many edges. Callers share the arrays, and must not write."""
    ends, starts = np.tril_indices(n_edges, -1)
    return ends, starts


def gain_matrix(problem: Problem, edges: Array, worth: Callable[[Array], Array], beside: Array | None = None) -> Array:
    """`worth` of the statistics of each bin that is large enough and crosses no pinned cut.

    `beside` holds further running totals at the edges, which `worth` then gets above the statistics.
    """
    below = problem.tally.cumulative[:, edges].astype(float)
    rows = problem.tally.outcome.labelled(below)
    allowed = rows[:, np.newaxis] - rows >= max(problem.least_rows, 1e-300)
    if problem.least_events:
        events = problem.tally.outcome.amounts(below)
        allowed &= events[:, np.newaxis] - events >= problem.least_events
    if len(problem.pins):
        pins = problem.pins
        allowed &= np.searchsorted(pins, edges)[:, np.newaxis] == np.searchsorted(pins, edges, side="right")
    below = below if beside is None else np.vstack([beside, below])
    ends, starts = np.nonzero(allowed)
    gain = np.full(allowed.shape, -np.inf)
    step = max(CELLS_AT_ONCE // len(below), 1)
    for first in range(0, len(ends), step):
        checkpoint()
        end, start = ends[first : first + step], starts[first : first + step]
        gain[end, start] = worth(below.take(end, axis=1) - below.take(start, axis=1))
    return gain


def free_chains(gain: Array) -> Iterator[Chain]:
    links: list[Array] = []

    def trace(n_links: int) -> list[int]:
        path = [len(gain) - 1]
        for link in reversed(links[:n_links]):
            path.append(int(link[path[-1]]))
        return path[:0:-1]

    best, every = gain[:, 0], np.arange(len(gain))
    while best.max() > -np.inf:
        yield best[-1], partial(trace, len(links))
        checkpoint()
        totals = gain + best
        links.append(totals.argmax(axis=1))
        best = totals[every, links[-1]]


class Slopes:
    """For each bin, the bins that may come before it when the rate has to rise, or to fall."""

    def __init__(self, amounts: Array, rows: Array) -> None:
        """From the cumulative events (or target sums) and rows at each edge."""
        spans = rows[:, np.newaxis] - rows
        np.fill_diagonal(spans, 1)
        # Symmetric: line i holds the rates of the bins that end at edge i, and of those that start there.
        self.rates = (amounts[:, np.newaxis] - amounts) / np.where(spans == 0, 1, spans)
        self._orders: dict[int, tuple[Array, Array]] = {}

    def best_before(self, totals: Array, direction: int) -> Array:
        """At [j, i]: the best total of a chain that ends at edge i and may go on to edge j."""
        order, rank = self._order(direction)
        return np.maximum.accumulate(totals.take(order), axis=1).take(rank)

    def start_before(self, totals: Array, direction: int, start: int, end: int) -> int:
        """Where the bin before (start, end) begins, in the chain that `best_before` found."""
        order, rank = self._order(direction)
        earlier = order.ravel()[start * len(totals) : rank[end, start] + 1]
        return int(earlier[totals.take(earlier).argmax()]) % len(totals)

    def _order(self, direction: int) -> tuple[Array, Array]:
        if direction not in self._orders:
            size = len(self.rates)
            # Nudging the later bins up lets a bin follow one of equal rate.
            nudge = np.tri(size, dtype=bool).T * (1e-12 * np.abs(self.rates).max() + 1e-300)
            order = np.argsort(direction * self.rates + nudge, axis=1) + np.arange(size)[:, np.newaxis] * size
            rank = np.empty(size * size, dtype=np.intp)
            rank[order.ravel()] = np.arange(size * size)
            self._orders[direction] = order, np.ascontiguousarray(rank.reshape(size, size).T)
        return self._orders[direction]


def trend_chains(gain: Array, slopes: Slopes, directions: tuple[int, ...]) -> Iterator[Chain]:
    """Chains whose rate moves in each of the directions in turn. A phase may be empty."""
    first = np.full_like(gain, -np.inf)
    first[:, 0] = gain[:, 0]
    layers = [[first] * len(directions)]  # by number of bins, then by phase: the best total that ends in each bin

    def trace(n_links: int) -> list[int]:
        phase, end = len(directions) - 1, len(gain) - 1
        path = [int(layers[n_links][phase][end].argmax())]
        for layer in range(n_links, 0, -1):
            start = path[-1]
            if phase and layers[layer][0][end, start] >= layers[layer][phase][end, start]:
                phase = 0
            path.append(slopes.start_before(layers[layer - 1][phase], directions[phase], start, end))
            end = start
        return path[-2::-1]

    while layers[-1][-1].max() > -np.inf:
        yield layers[-1][-1][-1].max(), partial(trace, len(layers) - 1)
        checkpoint()
        grown = [gain + slopes.best_before(*phase) for phase in zip(layers[-1], directions, strict=True)]
        layers.append([grown[0], *(np.maximum(later, grown[0]) for later in grown[1:])])


def priced(chains: Iterator[Chain], price: Callable[[int], float], most: int, patience: int) -> Iterator[Chain]:
    """The chains less the price of their number of bins, until `patience` further bins have brought nothing."""
    best, best_bins = -np.inf, 0
    for bins, (total, path) in enumerate(islice(chains, most), start=1):
        total -= price(bins)
        if total >= best:
            best, best_bins = total, bins
        if bins > best_bins + patience:
            return
        yield total, path


def best_chain(chains: Iterable[Chain], *, pinned: bool = False) -> list[int]:
    """The inner edges of the best chain, and of equal ones the first."""
    best, trace = -np.inf, None
    for total, path in chains:
        if total > -np.inf and (trace is None or total > best + 1e-12 * abs(best) + 1e-300):
            best, trace = total, path
    if trace is None and pinned:
        raise GranvizError("No bins meet these limits and keep the pinned cuts. Relax a limit, or unpin a cut.")
    return trace() if trace else []
