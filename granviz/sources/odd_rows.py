"""Rows that are in the table but are not data: totals, units, notes and repeated headers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from granviz.arrays import Array
from granviz.table.numbers import parse_numbers, plain_numbers

TOTAL = r"(?i)^\s*(?:(?:grand |sub ?-?)?(?:totals?|totale|totaal|sum|summe|gesamt)|\S.* total)\s*:?\s*$"
LABEL_COLUMNS = 3
SAMPLE_ROWS = 30


def odd_rows(cells: pa.Table) -> Array:
    """Their positions, ascending."""
    if cells.num_rows < 3:
        return np.zeros(0, int)
    found = [_repeated_headers(cells), _notes_below(cells)]
    numbers = [column for column in cells.columns if are_numbers(column[1:-1][:SAMPLE_ROWS])]
    labels = cells.columns[:LABEL_COLUMNS]
    if numbers:
        found += [
            _totals(column if not are_numbers(column[1:-1][:SAMPLE_ROWS]) else column[-3:], cells.num_rows)
            for column in labels
        ]
        worded = [column for column in numbers if column[0].is_valid and _parse(column[:1])[1].all()]
        if len(worded) >= max(2, len(numbers) / 2):  # a first row of units
            found.append(np.array([0]))
        if not cells.column(0)[-1].is_valid and _end_in_sums(numbers):  # totals with no label
            found.append(np.array([cells.num_rows - 1]))
    return np.unique(np.concatenate(found)).astype(int)


def are_numbers(cells: pa.Array) -> bool:
    numbers, unread = _parse(cells)
    return not unread.any() and not np.isnan(numbers).all()


def _parse(cells: pa.Array) -> tuple[Array, Array]:
    if (plain := plain_numbers(cells)) is not None:
        return plain, np.zeros(len(plain), bool)
    return min((parse_numbers(cells, decimal) for decimal in ".,"), key=lambda parsed: parsed[1].sum())


def _where(marks: pa.ChunkedArray) -> Array:
    return np.flatnonzero(pc.fill_null(marks, False).to_numpy(zero_copy_only=False))


def _totals(labels: pa.ChunkedArray, n_rows: int) -> Array:
    """`labels` are the last cells of a column. A word that most rows have is a level."""
    spellings = pc.unique(labels)
    rows = _where(pc.is_in(labels, spellings.filter(pc.match_substring_regex(spellings, TOTAL))))
    return rows + n_rows - len(labels) if len(rows) <= max(n_rows / 4, 1) else rows[:0]


def _repeated_headers(cells: pa.Table) -> Array:
    same = [_where(pc.equal(cells.column(name), name)) for name in cells.column_names[:2]]
    return np.intersect1d(same[0], same[-1]) if len(same) == 2 else same[0][:0]


def _notes_below(cells: pa.Table) -> Array:
    """Last rows that hold a few words in the first cell, and nothing else."""
    tail, count = cells.slice(max(cells.num_rows - 5, 1)).to_pylist(), 0
    for first, *others in (row.values() for row in reversed(tail)):
        if len(others) < 2 or any(others) or len((first or "").split()) < 3:
            break
        count += 1
    return np.arange(cells.num_rows - count, cells.num_rows)


def _end_in_sums(columns: list[pa.ChunkedArray]) -> bool:
    filled = [_parse(column)[0] for column in [column for column in columns if column[-1].is_valid][:2]]
    return bool(filled) and all(
        numbers[-1] and np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-4) for numbers in filled
    )
