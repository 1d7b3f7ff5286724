"""Two columns against each other, at several grains."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from granviz.arrays import Array
from granviz.binning.fitting import fitted_entry, tally_of
from granviz.binning.problem import Request
from granviz.errors import GranvizError
from granviz.measures.chance import expected_information
from granviz.measures.information import information
from granviz.nominal.classing import classing
from granviz.progress import Progress
from granviz.recipe.cuts import Cuts
from granviz.recipe.entry import Entry
from granviz.recipe.granules import Partition, cut_stats, granule_of_code
from granviz.recipe.groups import Groups
from granviz.resolution.grid_search import pooled
from granviz.resolution.implications import Implication, implications, is_echoed
from granviz.resolution.joint import joint_grid
from granviz.service.session import Session
from granviz.study.cut_line import CutLine, moving
from granviz.table.column import Column
from granviz.table.counting import crosstab
from granviz.table.outcome import Outcome
from granviz.table.tally import Tally, cross_stats

RECIPE, JOINT, ALONE = "recipe", "joint", "alone"
MOST_BINS = 32
MAP_BINS = (2, 3, 4, 5, 6, 8, 10, 12, 16, 24)


@dataclass(frozen=True, eq=False)
class PairGrid:
    """`spec` is "recipe", "joint", "alone", or numbers of bins such as "4x8". `stats` has an axis for each column."""

    spec: str
    names: tuple[str, ...]
    entries: tuple[Entry, ...]
    columns: tuple[Column, ...]
    stats: Array
    pooled: tuple[str, ...] = ()  # columns whose rarer granules are shown as one


def pair_outcome(session: Session, names: Sequence[str]) -> Outcome:
    return Outcome() if session.target_name in names else session.outcome


def is_spec(spec: str) -> bool:
    return spec in (RECIPE, JOINT, ALONE) or bool(re.fullmatch(r"[1-9][0-9]?x[1-9][0-9]?", spec))


def entries_of(session: Session, names: Sequence[str], spec: str) -> list[Entry]:
    """A joint cut may take a third column."""
    outcome = pair_outcome(session, names)
    if spec == RECIPE:
        return [session.entry(name) for name in names]
    if spec == JOINT:
        recipe = session.cached(
            (JOINT, tuple(names)),
            [],
            lambda: joint_grid(session.table, names, outcome).recipe(outcome.target),
            target=True,
        )
        return list(recipe.entries.values())
    if spec == ALONE:
        return [_alone(session, name, outcome) for name in names]
    return [
        even(session, name, min(int(bins), MOST_BINS), other)
        for name, other, bins in zip(names, names[::-1], spec.split("x"), strict=True)
    ]


def pair_grid(session: Session, names: Sequence[str], spec: str) -> PairGrid:
    """Of the first two columns."""
    entries, pair = entries_of(session, names, spec)[:2], tuple(names[:2])
    crowded = tuple(name for name, entry in zip(pair, entries, strict=True) if len(entry.partition) > MOST_BINS)
    entries = [
        even(session, name, MOST_BINS, name) if name in crowded else entry
        for name, entry in zip(pair, entries, strict=True)
    ]
    columns = tuple(session.under(name, entry.partition) for name, entry in zip(pair, entries, strict=True))
    return PairGrid(
        spec, pair, tuple(entries), columns, _counted(session, columns, pair_outcome(session, pair)), crowded
    )


def even(session: Session, name: str, bins: int, other: str) -> Entry:
    """Equal frequency. Levels are classed by the other column or, when they are too many to class honestly, pooled."""

    def compute() -> Entry:
        column, counted = session.table.column(name), tally_of(session.table, name, Outcome())
        if column.reading.has_order:
            return fitted_entry(column, counted, Request("frequency", bins))
        if not is_classed(session, name) or other == name:
            return fitted_entry(column, counted, Request("pool", bins))
        partner = session.granules(other, starting=True)
        partner = (
            partner if partner.width <= 1000 else session.under(other, even(session, other, MOST_BINS, other).partition)
        )
        return Entry(classing(session.over([column, partner]), name, [other], "simple").groups(bins))

    return session.cached(("even", name, bins, other), [], compute)


def is_classed(session: Session, name: str) -> bool:
    return not session.table.reading(name).has_order and session.n_values(name) <= MOST_BINS


def moving_stats(session: Session, grid: PairGrid, axis: int, line: CutLine, stops: Array) -> list[tuple[Array, Array]]:
    """For each cut of one axis: its edges at each stop, and the statistics × stop × first column × second."""
    fine = Cuts(tuple(np.union1d(stops, line.edges).tolist()), special=line.cuts.special_values)
    column, other = line.column, grid.columns[1 - axis]

    def fine_column() -> Column:
        numbers = column.padded() if column.reading.is_numeric else np.append(np.arange(len(column.values)), np.nan)
        return replace(
            column,
            values=np.zeros(len(fine.labels)),
            codes=fine.slots(numbers).take(column.codes),
            has_missing=False,
            grain=(column.key, "stops", fine),
        )

    stats = _counted(
        session,
        [other, session.table.remember(("stops", column.key, fine), fine_column)],
        pair_outcome(session, grid.names),
    )
    lows = np.array([-np.inf, *fine.edges])
    tally = Tally(column.reading, lows, lows, stats.reshape(-1, stats.shape[-1]), Outcome())
    found = []
    for index in range(len(line.edges)):
        edges = moving(line.edges, index, stops)
        moved = cut_stats(line.cuts, tally, tally.bounds(edges))[..., : grid.columns[axis].width]
        moved = moved.reshape(len(stats), other.width, len(edges), -1)
        found.append((edges, moved.transpose(0, 2, 3, 1) if axis == 0 else moved.transpose(0, 2, 1, 3)))
    return found


def implications_by_grid(
    session: Session, grids: list[PairGrid], alpha: float, support: float
) -> list[list[tuple[Implication, bool]]]:
    """Each grid's implications, and whether all the other grids lack them."""
    found = [implications(grid.stats[0], alpha, support * grid.stats[0].sum()) for grid in grids]

    def is_unique(implication: Implication, own: int) -> bool:
        for other, grid in enumerate(grids):
            if other != own and found[other]:
                columns = [*grids[own].columns, *grid.columns]
                shared = _counted(session, columns, Outcome())[0]
                if is_echoed(implication, found[other], shared[implication.first, implication.second]):
                    return False
        return len(grids) > 1

    return [[(implication, is_unique(implication, own)) for implication in listed] for own, listed in enumerate(found)]


def corrected_bits(table: Array) -> float:
    """The mutual information less its mean under shuffling."""
    return float(information(table)) - expected_information(table.sum(axis=1), table.sum(axis=0))


def target_bits(session: Session, grid: PairGrid) -> float:
    """What the grid's cells tell about the target, above chance."""
    table = session.outcome.classes(grid.stats)
    return corrected_bits(table.reshape(len(table), -1))


def dependence_map(session: Session, names: Sequence[str], progress: Progress) -> tuple[list[list[int]], Array]:
    """The numbers of bins on each side, and `corrected_bits` for each pair of them. The rows are counted once."""
    sizes, ladders, finest = [], [], []
    for name, other in zip(names, names[::-1], strict=True):
        column = session.table.column(name)
        sizes.append(sorted({min(bins, max(len(column.values), 1)) for bins in MAP_BINS}))
        partitions = [even(session, name, bins, other).partition for bins in sizes[-1]]
        finest.append(session.under(name, common := _common_refinement(partitions)))
        witnesses = np.zeros(finest[-1].width, dtype=int)
        atoms = granule_of_code(common, column)
        witnesses[atoms[atoms < len(witnesses)]] = np.flatnonzero(atoms < len(witnesses))
        few = replace(column, values=column.padded()[witnesses]) if column.reading.is_numeric else None
        ladders.append(
            [
                granule_of_code(partition, few)[:-1] if few else granule_of_code(partition, column)[witnesses]
                for partition in partitions
            ]
        )
        progress(len(sizes) / 3)
    table = crosstab(finest, session.table.weights)[np.newaxis]
    return sizes, np.array([[corrected_bits(pooled(table, [a, b])[0]) for b in ladders[1]] for a in ladders[0]])


def adopt(session: Session, names: Sequence[str], spec: str) -> None:
    if not is_spec(spec):
        raise GranvizError("That grid is no longer on the page.")
    session.adopt(f"the grid of {' and '.join(names)}", dict(zip(names, entries_of(session, names, spec), strict=True)))


def _alone(session: Session, name: str, outcome: Outcome) -> Entry:
    if outcome.target is None:
        return session.starting_entry(name)
    return session.cached(
        (ALONE, name),
        [],
        lambda: fitted_entry(session.table.column(name), session.tally(name), Request("modl")),
        target=True,
    )


def _counted(session: Session, columns: Sequence[Column], outcome: Outcome) -> Array:
    what = ("cross", outcome.key)
    return session.table.remember_counts(columns, lambda: cross_stats(columns, outcome, session.table.weights), what)


def _common_refinement(partitions: list[Partition]) -> Partition:
    first = partitions[0]
    if isinstance(first, Cuts):
        return first.with_edges(
            edge for partition in partitions if isinstance(partition, Cuts) for edge in partition.edges
        )
    atoms: dict[tuple[int, ...], list[str]] = {}
    for level in first.group_of:
        atoms.setdefault(
            tuple(partition.group_of[level] for partition in partitions if isinstance(partition, Groups)), []
        ).append(level)
    return Groups(tuple(map(tuple, atoms.values())))
