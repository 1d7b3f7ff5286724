"""A number column with some of its values taken as missing."""

from dataclasses import replace

import numpy as np

from granviz.table.column import Column


def without_special(column: Column, special: tuple[float, ...]) -> Column:
    """Its reading then lists them, so that what is derived from the column leaves them out of new rows too."""
    if not special:
        return column
    kept = ~np.isin(column.values, special)
    if kept.all() and special == column.reading.special:
        return column
    codes = np.append(np.where(kept, np.cumsum(kept) - 1, kept.sum()), kept.sum()).astype(column.codes.dtype)
    return replace(
        column,
        reading=replace(column.reading, special=special),
        values=column.values[kept],
        codes=codes[column.codes],
        has_missing=True,
        grain=(column.key, special),
    )
