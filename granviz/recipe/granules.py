"""A partition laid over a column: the granule of each row, and the statistics of each granule."""

from collections.abc import Hashable

import numpy as np

from granviz.arrays import Array, looked_up
from granviz.errors import GranvizError
from granviz.recipe.cuts import Cuts
from granviz.recipe.groups import Groups
from granviz.table.column import Column
from granviz.table.reading import Reading
from granviz.table.tally import Tally

Partition = Cuts | Groups


def suits(partition: Partition, reading: Reading) -> bool:
    """Groups go with any column, and cuts with their own kind."""
    return isinstance(partition, Groups) or reading.kind == ("date" if partition.dates else "number")


def granule_of_code(partition: Partition, column: Column) -> Array:
    """The granule of each of the column's values, and last of its missing rows."""
    if isinstance(partition, Groups):
        return partition.assign([*column.texts(), None])
    if not suits(partition, column.reading):
        kind = "dates" if partition.dates else "numbers"
        raise GranvizError(f"These cuts are {kind}, but “{column.name}” is read as kind {column.reading.kind}.")
    return partition.assign(column.padded())


def granulated(partition: Partition, column: Column) -> Column:
    """The column with its granules as levels. Missing is then a level like any other."""
    codes = looked_up(granule_of_code(partition, column), column.codes)
    return granule_column(column.name, column.reading, partition, codes, column.grain)


def granule_column(name: str, reading: Reading, partition: Partition, codes: Array, grain: Hashable = None) -> Column:
    """From each row's granule. `reading` and `grain` are those of the column that was partitioned."""
    labels = partition.labels[: max(len(partition), int(codes.max(initial=0)) + 1)]
    return Column(
        name,
        Reading("ordered", order=tuple(labels)) if reading.has_order else Reading("category"),
        np.array(labels, dtype=object),
        codes,
        has_missing=False,
        grain=(grain or reading, partition),
        n_aside=len(labels) - len(partition),
    )


def granule_stats(partition: Partition, column: Column, tally: Tally) -> Array:
    """The statistics of each granule, from the column's whole tally."""
    if isinstance(partition, Cuts) and suits(partition, column.reading):
        ordinary = tally.setting_aside(partition.special_values)
        return cut_stats(partition, ordinary, ordinary.bounds(partition.edges))
    return np.asarray(tally.summed(granule_of_code(partition, column), len(partition.labels)))


def cut_stats(cuts: Cuts, tally: Tally, bounds: Array) -> Array:
    """The statistics of each granule with the cuts at `bounds`, whose leading axes may hold alternatives.

    The tally has the special values set aside.
    """
    start, end = tally.bounds(cuts.known) if cuts.known else (0, len(tally))
    edges = np.concatenate([np.full((*bounds.shape[:-1], 1), start), bounds, np.full((*bounds.shape[:-1], 1), end)], -1)
    stats = np.zeros((len(tally.stats), *bounds.shape[:-1], len(cuts.labels)), tally.stats.dtype)
    stats[..., : len(cuts)] = tally.spans(edges)
    for granule, aside in zip(cuts.granule_of_slot[len(cuts) :], tally.aside.T, strict=True):
        stats[..., granule] += aside.reshape(-1, *[1] * (bounds.ndim - 1))
    if cuts.known:
        before, _, after = tally.between([start, end]).T
        stats[..., -1] = (before + after).reshape(-1, *[1] * (bounds.ndim - 1))
    return stats
