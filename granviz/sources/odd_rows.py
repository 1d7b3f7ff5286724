"""Rows that are in the table but are not data: totals, units, notes and repeated headers."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from granviz.arrays import Array
from granviz.sources.amounts import amount_columns, numbers_among
from granviz.sources.totals import Totals, totals_in
from granviz.table.numbers import NO_VALUE

DASHES = re.compile(r"[\[(]?[-–—]+[\])]?")
MOST_CAPTIONS, MOST_JUDGED_COLUMNS = 3, 100
SAMPLE_ROWS, FEWEST_FOR_LEVELS = 200, 10


class OddRows:
    """Finds them in a table that may come a block at a time."""

    def __init__(self) -> None:
        self._totals: Totals | None = None

    def find(self, cells: pa.Table, *, is_last: bool) -> Array:
        """Their positions in this block, ascending."""
        is_first = self._totals is None
        if not cells.num_rows or (is_first and is_last and cells.num_rows < 3):
            return np.zeros(0, int)
        n_captions = _count_captions(cells) if is_first else 0
        body = cells.slice(n_captions)
        if is_first and is_last:
            totals = totals_in(body)
        else:
            self._totals = self._totals or Totals(body)
            totals = self._totals.find(body, is_last=is_last)
        positions = [np.arange(n_captions), np.array(totals) + n_captions, _repeated_headers(cells)]
        return np.unique(np.concatenate([*positions, _notes_below(cells) if is_last else []])).astype(int)


def _count_captions(cells: pa.Table) -> int:
    """First rows that say something of each column, such as its unit or its question."""
    cells = cells.select(range(min(cells.num_columns, MOST_JUDGED_COLUMNS)))
    sample = cells.slice(0, SAMPLE_ROWS)
    numeric = {column.index for column in amount_columns(sample.slice(1))}
    columns = [[(cell or "").strip() for cell in column.to_pylist()] for column in sample.columns]
    count = 0
    while count < min(MOST_CAPTIONS, cells.num_rows - 2) and _is_caption([cells[count:] for cells in columns], numeric):
        count += 1
    return count


def _is_caption(columns: list[list[str]], numeric: set[int]) -> bool:
    """Of the first cell of each column."""
    filled = [column[0] for column in columns if column[0]]
    if len(columns) < 2 or not filled:
        return False
    if all(map(DASHES.fullmatch, filled)):
        return True
    numbers = numbers_among(filled)
    heads = {index: columns[index][0] for index in numeric}
    words = {index for index, head in heads.items() if head not in numbers and head.lower() not in NO_VALUE}
    if len(words) >= max(2, len(numeric) / 2):
        return True
    strange = gaps = 0
    for index, (cell, *below) in enumerate(columns):
        levels = Counter(below)
        if not cell or DASHES.fullmatch(cell):
            gaps += cell not in levels
        elif index in words:
            strange += 1
        elif cell in levels or index in numeric:
            return False
        elif len(below) >= FEWEST_FOR_LEVELS and sum(count == 1 for count in levels.values()) <= 1 < len(levels):
            strange += 1
    return strange > 0 and strange + gaps >= max(2, len(columns) / 2)


def _repeated_headers(cells: pa.Table) -> Array:
    same = [pc.fill_null(pc.equal(cells.column(name), name), False) for name in cells.column_names[:2]]
    if len(same) < 2:
        return np.zeros(0, int)
    first, second = (np.flatnonzero(marks.to_numpy(zero_copy_only=False)) for marks in same)
    both = np.intersect1d(first, second)
    return both if len(both) == min(len(first), len(second)) else both[:0]  # else the names are levels too


def _notes_below(cells: pa.Table) -> Array:
    """Last rows that hold a few words in the first cell, and nothing else."""
    tail, count = cells.slice(max(cells.num_rows - 5, 1)).to_pylist(), 0
    for first, *others in (row.values() for row in reversed(tail)):
        if len(others) < 2 or any(others) or len((first or "").split()) < 3:
            break
        count += 1
    return np.arange(cells.num_rows - count, cells.num_rows)
