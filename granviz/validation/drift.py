"""How a column's granules have shifted between two sets of rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from granviz.arrays import Array, ratio
from granviz.measures.evidence import evidence
from granviz.recipe.cuts import Cuts
from granviz.recipe.granules import Partition, granule_stats
from granviz.recipe.learned import target_level
from granviz.table.column import Column
from granviz.table.tally import Tally


@dataclass(frozen=True, eq=False)
class Drift:
    """`rows` and `levels` (the event rate or the target's mean, or NaN) have a line for each of the two sets."""

    labels: list[str]
    rows: Array
    levels: Array
    missing: tuple[float, float]
    unseen: float  # rows of the second set whose level the first does not have
    outside: float  # rows of the second set beyond the first's range

    @property
    def index(self) -> float:
        return stability_index(*self.rows)

    @property
    def chance(self) -> float:
        """About what the index would be for two samples of one population."""
        return float((np.count_nonzero(self.rows.sum(axis=0)) - 1) * ratio(1, self.rows.sum(axis=1)).sum())


def stability_index(first: Array, second: Array) -> float:
    """Σ (p − q) ln(p/q), with 0.5 added to both counts of a granule that is empty on one side."""
    return float(evidence(first, second, even_padding=True)[1].sum())


def drift(partition: Partition, columns: tuple[Column, Column], tallies: tuple[Tally, Tally]) -> Drift:
    stats = [granule_stats(partition, column, tally) for column, tally in zip(columns, tallies, strict=True)]
    levels = [
        np.full(own.shape[1], np.nan) if tally.outcome.target is None else target_level(own, tally.outcome)
        for own, tally in zip(stats, tallies, strict=True)
    ]
    old, new = (column.values[tally.rows > 0] for column, tally in zip(columns, tallies, strict=True))
    rows, unseen, outside = tallies[1].rows[tallies[1].rows > 0], 0, 0
    if isinstance(partition, Cuts):
        ordinary = old[~np.isin(old, partition.special_values)]
        outside = rows[
            ((new < ordinary.min(initial=np.inf)) | (new > ordinary.max(initial=-np.inf)))
            & ~np.isin(new, partition.special_values)
        ].sum()
    else:
        unseen = rows[pd.Index(old).get_indexer(new) < 0].sum()
    missing = float(tallies[0].aside[0].sum()), float(tallies[1].aside[0].sum())
    return Drift(
        partition.labels, np.array([own[0] for own in stats]), np.array(levels), missing, float(unseen), float(outside)
    )
