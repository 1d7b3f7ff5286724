"""Columns computed from others. Each is plain parameters, so applying it needs none of the code that found it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Discriminator

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.recipe.entry import Entry
from granviz.recipe.outputs import granules_of, reading_for
from granviz.table.cells import numbers_of
from granviz.table.reading import Reading
from granviz.table.table import Table
from granviz.words import UNSEEN

Vector = tuple[float, ...]


@dataclass(frozen=True)
class Linear:
    """A weighted sum of number columns; missing where any of them is."""

    name: str
    parents: dict[str, Reading]
    weights: Vector
    intercept: float = 0.0
    type: Literal["linear"] = field(default="linear", repr=False)

    def __post_init__(self) -> None:
        _require(len(self.weights) == len(self.parents) > 0, self.name, "one weight for each parent")

    def evaluate(self, table: Table) -> Array:
        return _matrix(table, self.parents) @ np.array(self.weights) + self.intercept


@dataclass(frozen=True)
class Gaussian:
    """The likeliest component of a Gaussian mixture; missing where any parent is."""

    name: str
    parents: dict[str, Reading]
    labels: tuple[str, ...]
    shares: Vector
    means: tuple[Vector, ...]
    covariances: tuple[tuple[Vector, ...], ...]
    type: Literal["gaussian"] = field(default="gaussian", repr=False)

    def __post_init__(self) -> None:
        k, d = len(set(self.labels)), len(self.parents)
        shapes = [np.shape(part) for part in (self.labels, self.shares, self.means, self.covariances)]
        _require(
            shapes == [(k,), (k,), (k, d), (k, d, d)], self.name, "a share, a mean and a covariance for each label"
        )
        positive = min(self.shares) > 0 and np.linalg.eigvalsh(self.covariances).min() > 0
        _require(bool(positive), self.name, "positive shares and positive definite covariances")

    def evaluate(self, table: Table) -> pd.Categorical:
        points = _matrix(table, self.parents)
        likelihoods = []
        for share, mean, root in zip(self.shares, self.means, np.linalg.cholesky(self.covariances), strict=True):
            distances = (((points - mean) @ np.linalg.inv(root).T) ** 2).sum(axis=1)
            likelihoods.append(np.log(share) - np.log(np.diag(root)).sum() - distances / 2)
        codes = np.where(np.isnan(points).any(axis=1), -1, np.argmax(likelihoods, axis=0))
        return pd.Categorical.from_codes(codes, self.labels)


@dataclass(frozen=True)
class Lookup:
    """A level for each combination of its parents' granules, under frozen copies of their partitions."""

    name: str
    parents: dict[str, Entry]
    levels: dict[str, tuple[tuple[int, ...], ...]]
    type: Literal["lookup"] = field(default="lookup", repr=False)

    def __post_init__(self) -> None:
        cells = [cell for cells in self.levels.values() for cell in cells]
        sound = len(set(cells)) == len(cells) and {len(cell) for cell in cells} == {len(self.parents)}
        _require(sound, self.name, "distinct cells, with one granule for each parent")

    def evaluate(self, table: Table) -> Array:
        known = pd.MultiIndex.from_tuples([cell for cells in self.levels.values() for cell in cells])
        labels = [level for level, cells in self.levels.items() for _ in cells]
        rows = pd.MultiIndex.from_arrays([granules_of(table, name, entry) for name, entry in self.parents.items()])
        return np.array([*labels, UNSEEN], dtype=object)[known.get_indexer(rows)]


Derived = Annotated[Linear | Gaussian | Lookup, Discriminator("type")]


def with_derived(table: Table, derived: Sequence[Derived]) -> Table:
    """The table with these columns added in order, so that each may use the ones before it."""
    for column in derived:
        if column.name in table.header:
            raise GranvizError(f"The recipe derives “{column.name}”, but the table has such a column. Rename one.")
        table = table.extended(column.name, column.evaluate(table), repr(column))
    return table


def _matrix(table: Table, parents: dict[str, Reading]) -> Array:
    """A special value is not on the scale, so it counts as missing."""
    columns = []
    for name, reading in parents.items():
        numbers = numbers_of(table.cells(name), reading_for(table, name, reading))
        columns.append(np.where(np.isin(numbers, reading.special), np.nan, numbers))
    return np.column_stack(columns)


def _require(holds: bool, name: str, needs: str) -> None:
    if not holds:
        raise GranvizError(f"The derived column “{name}” needs {needs}.")
