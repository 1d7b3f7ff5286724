"""Rows as points in the space of some number columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array, looked_up
from granviz.errors import GranvizError
from granviz.table.column import Column
from granviz.table.sampling import sample_rows
from granviz.table.special import without_special
from granviz.table.table import Table


@dataclass(frozen=True, eq=False)
class Points:
    """The rows that have a finite number in every column, or a seeded sample of them."""

    columns: list[Column]
    rows: Array
    values: Array
    weights: Array
    n_complete: float

    @property
    def is_sample(self) -> bool:
        return bool(self.weights.sum() < self.n_complete * (1 - 1e-9))


def numbers_in(table: Table, names: str | Sequence[str]) -> list[Column]:
    if not (columns := table.columns(names)):
        raise GranvizError("This needs a number column that varies. Choose at least one.")
    for column in columns:
        if column.reading.kind != "number":
            raise GranvizError(f"“{column.name}” is not a number column. Choose numbers only.")
    return [without_special(column, column.reading.special) for column in columns]


def number_columns(table: Table, names: str | Sequence[str]) -> list[Column]:
    """Each of which varies."""
    for column in (columns := numbers_in(table, names)):
        if np.count_nonzero(np.isfinite(column.values)) < 2:
            raise GranvizError(f"“{column.name}” is constant or empty. Leave it out.")
    return columns


def complete_rows(columns: Sequence[Column]) -> Array:
    """Whether each row has a finite number in every column."""
    return np.logical_and.reduce([looked_up(np.isfinite(column.padded()), column.codes) for column in columns])


def points_of(table: Table, columns: list[Column], most: int, beside: Sequence[Column] = ()) -> Points:
    """Rows that are equal in `columns` are told apart by the columns `beside` them."""
    complete = complete_rows(columns)
    rows, weights = sample_rows([*columns, *beside], table.weights, complete, most)
    values = np.column_stack([column.values[column.codes[rows]] for column in columns])
    if len(rows) < 3 or not np.ptp(values, axis=0).all():
        raise GranvizError("Too few rows have a value in all of these columns. Leave out one that is mostly missing.")
    total = complete.sum() if table.weights is None else complete @ table.weights
    return Points(columns, rows, values, np.ones(len(rows)) if weights is None else weights, float(total))
