"""Which levels shape the axes. The others are passive: they are placed on the axes afterwards."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from granviz.arrays import Array
from granviz.errors import GranvizError, unknown
from granviz.table.column import Column
from granviz.words import MISSING

RARE_ROWS, RARE_SHARE = 10, 0.001

Level: TypeAlias = str | float | None
Passive: TypeAlias = Mapping[str, Level | Sequence[Level]]  # by column; None stands for Missing


def rare_limit(n_rows: float) -> float:
    """A level with fewer rows than this has too uncertain a profile to steer the axes."""
    return min(RARE_ROWS, RARE_SHARE * n_rows)


def steering(rows: Array, min_rows: float) -> Array:
    """The levels that are common enough to shape the axes; all of them, if that would leave fewer than two."""
    common = (rows >= min_rows) & (rows > 0)
    return common if np.count_nonzero(common) >= 2 else rows > 0


def active_levels(
    columns: Sequence[Column], margins: Sequence[Array], min_rows: float, passive: Passive | None
) -> dict[str, Array]:
    """For each column, whether each of its levels shapes the axes."""
    passive, names = passive or {}, [column.name for column in columns]
    if not isinstance(passive, Mapping):
        raise GranvizError(f"Give the passive levels by column, as in {{{names[0]!r}: [None]}} for its Missing.")
    for name in passive.keys() - set(names):
        raise unknown("column in the analysis", name, names)
    active = {}
    for column, rows in zip(columns, margins, strict=True):
        left = np.where(are_named(column, passive), 0, rows)
        if not left.any():
            raise GranvizError(f"Every level of “{column.name}” is passive. Leave at least one active.")
        active[column.name] = steering(left, min_rows)
    return active


def missing_code(column: Column) -> int | None:
    """Also of a column of granules, in which Missing is one of the values that are set aside."""
    aside = range(column.n_ordinary, column.width)
    return next((code for code in aside if column.label(code) == MISSING), None)


def are_named(column: Column, passive: Passive) -> Array:
    """For each of the column's levels."""
    named = np.zeros(column.width, bool)
    for level in np.atleast_1d(np.array(passive.get(column.name, ()), object)).tolist():
        if level in column.labels:
            named[column.labels.index(level)] = True
        elif pd.isna(level) or level == MISSING:  # a column may have none
            named |= np.arange(column.width) == missing_code(column)
        elif (equal := np.flatnonzero(column.values == (level if column.reading.is_numeric else str(level)))).size:
            named[equal] = True
        else:
            raise unknown(f"level of “{column.name}” named", level, column.labels)
    return named
