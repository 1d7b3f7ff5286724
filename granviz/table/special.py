"""A number column with some of its values taken as missing."""

from dataclasses import replace

import numpy as np

from granviz.table.column import Column


def without_special(column: Column, special: tuple[float, ...]) -> Column:
    if not special:
        return column
    kept = ~np.isin(column.values, special)
    codes = np.append(np.where(kept, np.cumsum(kept) - 1, kept.sum()), kept.sum()).astype(column.codes.dtype)
    return replace(
        column, values=column.values[kept], codes=codes[column.codes], has_missing=True, grain=(column.key, special)
    )
