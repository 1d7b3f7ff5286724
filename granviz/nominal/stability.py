"""How often levels stay together when the rows are drawn again."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from granviz.arrays import SEED, Array, ratio
from granviz.nominal.classing import Classing
from granviz.progress import Progress, unwatched
from granviz.table.column import Column
from granviz.table.counting import count_codes, pack_columns
from granviz.table.table import EncodedTable, Table

SETTLED = 0.7


@dataclass(frozen=True, eq=False)
class Stability:
    """Shares of pairs of levels that fell in one group, over the resamples that drew both; NaN with no such pair."""

    between_groups: Array  # groups × groups
    by_level: Array  # each leaf with the others of its own group
    resamples: int

    @property
    def mean(self) -> float | None:
        """Over the levels. None when each is a group of its own."""
        return None if np.isnan(self.by_level).all() else float(np.nanmean(self.by_level))

    @property
    def unsettled(self) -> list[int]:
        """The leaves that often part from their group, the loosest first."""
        return [leaf for leaf in np.argsort(self.by_level, kind="stable").tolist() if self.by_level[leaf] < SETTLED]


def stability(
    classing: Classing,
    clusters: Array,
    columns: list[Column],
    redo: Callable[[Table], Classing],
    progress: Progress = unwatched,
) -> Stability:
    """Bootstraps the rows of `columns`, runs `redo` on each resample, and cuts it into as many groups as `clusters`
    has.
    """
    table, k = classing.table, int(clusters.max()) + 1
    keys, first, combinations = np.unique(pack_columns(columns, len(table))[0], return_index=True, return_inverse=True)
    shares = count_codes(combinations, len(keys), table.weights) / table.total
    distinct = [replace(column, codes=column.codes[first]) for column in columns]
    resamples = int(np.clip(20_000 // len(clusters), 10, 50))
    together, pairs = np.zeros((2, k, k))
    kept, mates = np.zeros((2, len(clusters)))
    rng = np.random.default_rng(SEED)
    for done in range(resamples):
        progress(done / resamples)
        again = redo(EncodedTable(distinct, rng.multinomial(max(round(table.total), 1), shares), len(keys)))
        leaves = np.searchsorted(classing.codes, again.codes)
        own, new = clusters[leaves], again.tree.clusters(min(k, again.tree.n_leaves))
        overlap = np.bincount(own * k + new, minlength=k * k).reshape(k, k)
        sizes = overlap.sum(axis=1)
        together += overlap @ overlap.T - np.diag(sizes)
        pairs += np.outer(sizes, sizes) - np.diag(sizes)
        kept[leaves] += overlap[own, new] - 1
        mates[leaves] += sizes[own] - 1
    return Stability(ratio(together, pairs, np.nan), ratio(kept, mates, np.nan), resamples)
