"""Two-way tables: each column in a few bands, and the pairs whose cells explain what the columns alone leave over."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from granviz.arrays import SEED, Array, looked_up, ratio
from granviz.model.inputs import Input
from granviz.model.response import Response
from granviz.model.terms import Term, tied, waves
from granviz.progress import checkpoint
from granviz.table.counting import pack

MOST_BANDS, MOST_LEVEL_BANDS = 8, 12
MOST_PAIRS = 20
MOST_PAIRED_COLUMNS = 40  # the strongest
MOST_SCREENED_ROWS = 100_000
STRENGTHS = np.geomspace(3e-4, 1, 8)
LEAST_EVIDENCE = 1.5  # nats, for the pair against none
EVIDENCE_A_LOOK = 0.5
LEAST_LEARNED = 0.03  # the share of a coefficient's variance that the rows could remove; below, it is left out
MOST_COEFFICIENTS = 500  # of all pairs together
OWN_SHAPE = 0.3
USUAL = 0.01


@dataclass(frozen=True, eq=False)
class Banded:
    """A column in bands. Its `shapes` are uncorrelated over the rows, and `freedoms` are their prior variances."""

    name: str
    bands: Array  # of each granule
    codes: Array  # of each row
    shapes: Array
    freedoms: Array


@dataclass(frozen=True, eq=False)
class Pair:
    """`learnable` marks the products of the two columns' shapes that are worth a coefficient."""

    first: Banded
    second: Banded
    evidence: float
    strength: float
    learnable: Array

    def term(self, response: Response) -> Term:
        cells, width = pack([(own.codes, len(own.shapes)) for own in (self.first, self.second)], len(response.y))
        rows, totals = (np.bincount(cells, own, width) for own in (response.weights, response.weights * response.y))
        shapes = np.kron(self.first.shapes, self.second.shapes)[:, self.learnable.ravel()]
        freedoms = np.outer(self.first.freedoms, self.second.freedoms)[self.learnable]
        return Term(cells, rows, totals, shapes, freedoms[np.newaxis], np.array([min(self.strength, USUAL)]))


def banded(own: Input, effects: Array) -> Banded:
    """Ordered bands are narrow where there are many rows, and where the column's own `effects` change."""
    n_ordinary, has_order = len(own.partition), own.column.reading.has_order
    sizes = own.rows[:n_ordinary] / own.rows.sum()
    if has_order and (changes := np.abs(np.diff(effects[:n_ordinary]))).any():
        sizes = sizes + (np.r_[0, changes] + np.r_[changes, 0]) / (2 * changes.sum()) * min(changes.sum(), 1)
    bands = tied(own, MOST_BANDS if has_order else MOST_LEVEL_BANDS, sizes)
    rows = np.bincount(bands, own.rows)
    shares, n_bands = rows / rows.sum(), len(rows) - (len(own.rows) - n_ordinary)
    likeness = np.eye(len(rows))
    if has_order and n_bands > 2:
        shapes, roughness = waves(n_bands, is_cycle=own.column.reading.cycle is not None)
        likeness[:n_bands, :n_bands] = (shapes / roughness) @ shapes.T / (1 / roughness).sum()
    centring = (np.eye(len(rows)) - shares) * (rows > 0)[:, np.newaxis]
    likeness = centring @ likeness @ centring.T
    shape = centring @ ratio(np.bincount(bands, own.rows * effects), rows)
    likeness += OWN_SHAPE * ratio(np.outer(shape, shape), shares @ shape**2)
    roots = np.sqrt(shares)
    freedoms, vectors = np.linalg.eigh(likeness * roots * roots[:, np.newaxis])
    is_free = freedoms > 1e-9
    shapes = ratio(vectors[:, is_free], roots[:, np.newaxis])
    return Banded(own.name, bands, looked_up(bands, own.granules), shapes, freedoms[is_free])


def screened(
    columns: Sequence[Banded], response: Response, sums: Array, noise: float, named: Sequence[tuple[str, str]] | None
) -> list[Pair]:
    """The `named` pairs; or else those for which the residuals of these `sums` give evidence, the best first."""
    columns = [own for own in columns if len(own.freedoms)]
    if len(columns) < 2:
        return []
    pulls, curvatures = _products(columns, response, sums)
    ends = np.cumsum([0, *(len(own.freedoms) for own in columns)])
    part = {own.name: slice(start, end) for own, start, end in zip(columns, ends, ends[1:], strict=False)}
    by_name, found = {own.name: own for own in columns}, []
    for first, second in combinations(by_name, 2) if named is None else named:
        if first in part and second in part:
            cells = part[first], part[second]
            found.append(_pair(by_name[first], by_name[second], pulls[cells] / noise, curvatures[cells] / noise))
    if named is not None:
        return found
    bar = LEAST_EVIDENCE + EVIDENCE_A_LOOK * np.log(max(len(found), 1))  # the best of many looks good by chance
    found = sorted((own for own in found if own.evidence > bar), key=lambda own: -own.evidence)
    sizes = np.cumsum([own.learnable.sum() for own in found[:MOST_PAIRS]])
    return found[: np.searchsorted(sizes, MOST_COEFFICIENTS) + 1][:MOST_PAIRS]


def _pair(first: Banded, second: Banded, pulls: Array, curvatures: Array) -> Pair:
    variances = STRENGTHS[:, np.newaxis, np.newaxis] * np.outer(first.freedoms, second.freedoms)
    known = variances * curvatures
    evidence = (variances * pulls**2 / (1 + known) - np.log1p(known)).sum(axis=(1, 2)) / 2
    best = int(evidence.argmax())
    learnable = known[best] >= min(LEAST_LEARNED, known[best].max())
    return Pair(first, second, float(evidence[best]), float(STRENGTHS[best]), learnable)


def _products(columns: Sequence[Banded], response: Response, sums: Array) -> tuple[Array, Array]:
    """The loss's gradient and curvature along the product of any two shapes."""
    rows = np.flatnonzero(response.weights)
    if len(rows) > MOST_SCREENED_ROWS:
        rows = np.sort(np.random.default_rng(SEED).choice(rows, MOST_SCREENED_ROWS, replace=False))
    size = sum(len(own.freedoms) for own in columns)
    pulls, curvatures = np.zeros((2, size, size))
    for block in np.array_split(rows, len(rows) // 4096 + 1):
        checkpoint()
        features, own = np.hstack([column.shapes[column.codes[block]] for column in columns]), response.at(block)
        pulls += (features.T * own.misfit(sums[block])[1]) @ features
        squares = features**2 * np.sqrt(own.curvatures(sums[block]))[:, np.newaxis]
        curvatures += squares.T @ squares
    return pulls, curvatures
