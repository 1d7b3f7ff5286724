"""Two-way tables of counts, each counted once, and how strongly their columns go together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from granviz.arrays import Array, ratio
from granviz.errors import GranvizError
from granviz.measures.information import entropy, xlogx
from granviz.progress import Progress, unwatched
from granviz.table.column import Column
from granviz.table.counting import count_keys, pack_columns
from granviz.table.table import Data, Table, as_table

MOST_LEVELS = 10_000
DEFAULT_PARTNERS = 3


def levelled(table: Table, names: str | Sequence[str]) -> list[Column]:
    """The columns, once it is known that their levels can be mapped."""
    columns = table.columns(names)
    if not table.total:
        raise GranvizError("The table has no rows. Give it at least one.")
    for column in columns:
        if column.width > MOST_LEVELS:
            raise GranvizError(
                f"“{column.name}” has {column.width:,} distinct values, and the limit here is {MOST_LEVELS:,}. "
                "Cut or group it first."
            )
    return columns


def pair_table(table: Table, rows: Column, columns: Column) -> sparse.csr_array:
    if rows.name > columns.name:
        return pair_table(table, columns, rows).T.tocsr()

    def count() -> sparse.csr_array:
        keys, counts = count_keys(*pack_columns([rows, columns], len(table)), table.weights)
        cells = np.divmod(keys.astype(np.int64), columns.width)
        return sparse.csr_array((counts.astype(float), cells), shape=(rows.width, columns.width))

    return table.remember_counts([rows, columns], count, "pair")


def margin(table: Table, column: Column) -> Array:
    """The rows of each level."""
    return table.level_rows(column).astype(float)


def side_by_side(table: Table, rows: Sequence[Column], columns: Sequence[Column]) -> sparse.csr_array:
    """Each of `rows` against each of `columns`, in blocks. With the same columns on both sides, the Burt table."""
    blocks = [
        [sparse.diags_array(margin(table, a)).tocsr() if a.key == b.key else pair_table(table, a, b) for b in columns]
        for a in rows
    ]
    return sparse.block_array(blocks, format="csr")


def shared_bits(table: Table, first: Column, second: Column) -> float:
    """The mutual information of two columns."""
    margins = [margin(table, column) for column in (first, second)]
    if first.key == second.key:
        return float(entropy(margins[0]))
    n = margins[0].sum()
    joint = xlogx(pair_table(table, *sorted((first, second), key=lambda column: column.name)).data).sum()
    return max(float(joint - sum(xlogx(rows).sum() for rows in margins) + xlogx(n)) / n, 0)


def uncertainties(data: Data, columns: Sequence[str], progress: Progress = unwatched) -> pd.DataFrame:
    """Theil's U(row | column) = I(row; column) / H(row): the share of a row's uncertainty that a column removes."""
    table = as_table(data)
    encoded = levelled(table, columns)
    bits = np.zeros((len(encoded), len(encoded)))
    pairs = list(zip(*np.triu_indices(len(encoded)), strict=True))
    for done, (i, j) in enumerate(pairs):
        progress(done / len(pairs))
        bits[i, j] = bits[j, i] = shared_bits(table, encoded[i], encoded[j])
    names = [column.name for column in encoded]
    return pd.DataFrame(np.minimum(ratio(bits, np.diag(bits)[:, np.newaxis]), 1), names, names)


def partners_of(table: Table, column: Column, pool: Sequence[Column], most: int = DEFAULT_PARTNERS) -> list[Column]:
    """The other columns that remove most of this one's uncertainty, the best first."""
    others = [other for other in pool if other.name != column.name]
    if not others:
        raise GranvizError(f"The levels of “{column.name}” are placed by other columns. Choose at least one.")
    return sorted(others, key=lambda other: (-round(shared_bits(table, column, other), 12), other.name))[:most]
