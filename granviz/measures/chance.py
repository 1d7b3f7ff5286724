"""Folds, shuffles and their exact means. All act on counts, so they ignore row order and treat weights as rows."""

import numpy as np

from granviz.arrays import SEED, Array, spans
from granviz.measures.description import log_factorial
from granviz.measures.information import xlogx

FOLDS = 5


def are_whole(counts: Array) -> bool:
    """Chance is defined only for whole rows."""
    return counts.dtype.kind in "iu" or bool((counts == np.floor(counts)).all())


def split_counts(counts: Array, repeat: int = 0) -> Array:
    """Deal each cell's rows into folds at random. The result has the folds on a new first axis."""
    rng = np.random.default_rng([SEED, repeat])
    flat = counts.ravel()
    whole = flat.astype(np.int64)
    if whole.sum() > 8 * len(flat):
        dealt = rng.multinomial(whole, np.full(FOLDS, 1 / FOLDS)).T
    else:
        cells = np.repeat(np.arange(len(flat)), whole)
        folds = rng.integers(FOLDS, size=len(cells))
        dealt = np.bincount(folds * len(flat) + cells, minlength=FOLDS * len(flat)).reshape(FOLDS, -1)
    dealt = dealt.astype(counts.dtype)
    if not are_whole(flat):
        dealt[rng.integers(FOLDS, size=len(flat)), np.arange(len(flat))] += flat - whole
    return dealt.reshape(FOLDS, *counts.shape)


def shuffled_tables(table: Array, n_tables: int) -> Array:
    """Random tables with the margins of this two-way one, along a new middle axis."""
    rng = np.random.default_rng(SEED)
    classes, granules = table.sum(axis=1).astype(np.int64), table.sum(axis=0).astype(np.int64)
    left = np.tile(granules, (n_tables, 1))
    tables = np.empty((len(classes), *left.shape), dtype=np.int64)
    for index, size in enumerate(classes[:-1]):
        tables[index] = _draw(rng, left, np.full((n_tables, 1), size))
        left = left - tables[index]
    tables[-1] = left
    return tables


def _draw(rng: np.random.Generator, urns: Array, sizes: Array) -> Array:
    """Draw without replacement from each line of urns, by halves, so that it takes log(urns) steps."""
    padded = np.pad(urns, ((0, 0), (0, (1 << (urns.shape[1] - 1).bit_length()) - urns.shape[1])))
    while sizes.shape[1] < padded.shape[1]:
        halves = padded.reshape(len(urns), sizes.shape[1], 2, -1).sum(axis=-1)
        first = _hypergeometric(rng, halves[..., 0], halves[..., 1], sizes)
        sizes = np.stack([first, sizes - first], axis=-1).reshape(len(urns), -1)
    return sizes[:, : urns.shape[1]]


def _hypergeometric(rng: np.random.Generator, good: Array, bad: Array, sizes: Array) -> Array:
    if max(good.max(), bad.max()) < 10**9:
        return rng.hypergeometric(good, bad, sizes)
    # Past NumPy's limit, which a warehouse's counts can reach, the normal law is as good.
    total = np.maximum(good + bad, 2).astype(float)
    mean = sizes * (good / total)
    drawn = rng.normal(mean, np.sqrt(mean * (bad / total) * (total - sizes) / (total - 1))).round().astype(np.int64)
    return np.clip(drawn, np.maximum(sizes - bad, 0), np.minimum(sizes, good))


def overlap_laws(sizes: Array, class_sizes: Array) -> tuple[Array, Array, Array, Array]:
    """The law of how many rows a granule shares with a class when the classes are shuffled.

    Equal sizes are worked out once. Returns flat arrays: the granule's size, the rows shared, the probability of that,
    and how many (granule, class) pairs have that law.
    """
    (a, a_times), (b, b_times) = tallied(sizes), tallied(class_sizes)
    n = float(b @ b_times)
    a, b, times = np.repeat(a, len(b)), np.tile(b, len(a)), np.outer(a_times, b_times).ravel()
    mean = a * b / n
    reach = 7 * np.sqrt(mean * (1 - a / n) * (1 - b / n)) + 10  # what lies further out is under 1e-11
    low = np.maximum(np.maximum(a + b - n, 0), np.floor(mean - reach)).astype(np.int64)
    lengths = np.minimum(np.minimum(a, b), np.ceil(mean + reach)).astype(np.int64) - low + 1
    shared, pair, firsts = spans(low, lengths), np.repeat(np.arange(len(a)), lengths), np.cumsum(lengths) - lengths
    a, b = a[pair], b[pair]
    logs = -(
        log_factorial(shared)
        + log_factorial(a - shared)
        + log_factorial(b - shared)
        + log_factorial(n - a - b + shared)
    )
    odds = np.exp(logs - np.maximum.reduceat(logs, firsts)[pair])
    return a, shared, odds / np.add.reduceat(odds, firsts)[pair], times[pair]


def expected_information(sizes: Array, class_sizes: Array) -> float:
    """The exact mean of the mutual information, in bits, over all tables with these margins."""
    _, shared, probability, times = overlap_laws(sizes, class_sizes)
    n = class_sizes.sum()
    return max(
        float((xlogx(shared) @ (probability * times) - code_sum(sizes) - code_sum(class_sizes) + xlogx(n)) / n), 0
    )


def code_sum(sizes: Array) -> float:
    """Σ n·log2(n), with each distinct size worked out once."""
    distinct, times = tallied(sizes)
    return float(xlogx(distinct) @ times)


def tallied(sizes: Array) -> tuple[Array, Array]:
    """The distinct positive sizes as floats, and how often each occurs."""
    if sizes.dtype.kind == "i" and sizes.max(initial=0) <= 4 * len(sizes):
        times = np.bincount(sizes)
        distinct = np.flatnonzero(times[1:]) + 1
        return distinct.astype(float), times[distinct]
    return np.unique(sizes[sizes > 0].astype(float), return_counts=True)
