"""The numbers of the Maps page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd

from granviz.arrays import Array, ratio
from granviz.measures.chance import expected_information
from granviz.measures.information import entropy
from granviz.nominal.axes import Points
from granviz.nominal.multiple import MultipleCorrespondence, elbow, multiple_correspondence
from granviz.nominal.quantification import Quantification, quantification
from granviz.nominal.simple import Correspondence, correspondence
from granviz.nominal.tables import DEFAULT_PARTNERS, MOST_LEVELS, partners_of, side_by_side, uncertainties
from granviz.progress import Progress, unwatched
from granviz.service.session import Session
from granviz.table.column import Column

MOST_COLUMNS = 40  # that are weighed as partners, or mapped together
MOST_AXES = 12
NOTABLE_CHANCE = 0.1


@dataclass(frozen=True, eq=False)
class Cloud:
    """The levels of one column on a map."""

    column: Column
    points: Points
    role: str  # "rows", "columns" or "supplementary"


@dataclass(frozen=True, eq=False)
class Map:
    clouds: list[Cloud]
    eigenvalues: Array
    shares: Array  # of the raw inertia
    adjusted_shares: Array | None  # Greenacre's, for MCA
    elbow: int
    total_inertia: float
    counts: Array | None  # the first column against the others, unless that table is large

    @property
    def rank(self) -> int:
        return min(int(np.count_nonzero(self.eigenvalues)), MOST_AXES)

    @property
    def nbytes(self) -> int:
        return sum(3 * cloud.points.standard.nbytes for cloud in self.clouds) + (
            0 if self.counts is None else self.counts.nbytes
        )


def candidates(session: Session, subject: str) -> list[str]:
    """The columns that may be a partner: the target, and the first few of the others."""
    names = dict.fromkeys([*filter(None, [session.target_name]), *session.names[:MOST_COLUMNS]])
    return [name for name in names if name != subject and name in session.names]


def best_partners(session: Session, subject: str, progress: Progress = unwatched) -> list[str]:
    """By U(subject | partner) at the starting grain, so that the choice stays while cuts are moved."""

    def compute() -> list[str]:
        table = session.grain([subject, *candidates(session, subject)], starting=True, progress=progress)
        own, *others = table.columns(table.names)
        return [
            column.name
            for column in partners_of(
                table, own, [other for other in others if other.width <= MOST_LEVELS], DEFAULT_PARTNERS
            )
        ]

    return session.cached(("partners", subject, session.target_name), [], compute)


def uncertainty_matrix(session: Session, names: Sequence[str], progress: Progress) -> pd.DataFrame:
    table = session.grain(names, progress=lambda share: progress(share / 2))
    return uncertainties(
        table,
        [name for name in names if table.column(name).width <= MOST_LEVELS],
        lambda share: progress(0.5 + share / 2),
    )


def lucky_columns(session: Session, names: Sequence[str]) -> dict[str, float]:
    """The columns that would tell much about another even if shuffled, each with the greatest such U."""
    sizes = {name: session.table.level_rows(session.granules(name)) for name in names}
    sizes = {name: rows[rows > 0] for name, rows in sizes.items()}
    bits, found = {name: float(entropy(rows)) for name, rows in sizes.items()}, dict.fromkeys(sizes, 0.0)
    for column, row in permutations(sizes, 2):
        if len(sizes[column]) < len(sizes[row]):  # chance is laid to the column with more levels
            continue
        # An upper bound on the mean, which spares the exact sum for nearly every pair.
        bound = np.log2(1 + (len(sizes[column]) - 1) * (len(sizes[row]) - 1) / max(sizes[row].sum() - 1, 1))
        if bits[row] and bound / bits[row] > max(found[column], NOTABLE_CHANCE):
            found[column] = max(found[column], expected_information(sizes[column], sizes[row]) / bits[row])
    return {name: found[name] for name in sorted(found, key=lambda name: -found[name]) if found[name] > NOTABLE_CHANCE}


def build_map(
    session: Session,
    names: Sequence[str],
    extra: Sequence[str],
    min_rows: float,
    *,
    multiple: bool,
    progress: Progress = unwatched,
) -> Map:
    """Of the first column against the others, or of all together. Axes point as they did at the starting grain."""
    found = _analysis(session, names, min_rows, multiple=multiple, progress=progress)
    clouds = _clouds(found)
    if any(map(session.is_edited, names)):
        start = session.kept(
            session.key(("starting map", tuple(names), min_rows, multiple)),
            lambda: _clouds(_analysis(session, names, min_rows, multiple=multiple, starting=True)),
        )
        found = replace(found, axes=found.axes.flipped(_agreeing_signs(session, clouds, start)))
        clouds = _clouds(found)
    clouds += [
        Cloud(column, _part(found.supplementary(column), slice(None)), "supplementary")
        for column in map(session.granules, extra)
        if column.width <= MOST_LEVELS
    ]
    shares = ratio(found.eigenvalues, found.total_inertia)
    if isinstance(found, MultipleCorrespondence):
        return Map(clouds, found.eigenvalues, shares, found.greenacre_shares, found.elbow, found.total_inertia, None)
    counts = found.counts.toarray() if np.prod(found.counts.shape) <= 2_000_000 else None
    return Map(
        clouds,
        found.eigenvalues,
        shares,
        None,
        elbow(found.eigenvalues[: found.axes.rank]),
        found.total_inertia,
        counts,
    )


def scales(session: Session, names: Sequence[str], method: str, partners: dict[str, list[str]]) -> Quantification:
    needed = [*names, *(partner for listed in partners.values() for partner in listed)]
    return session.cached(
        ("scales", method, tuple(names), tuple(needed), tuple(partners)),
        needed,
        lambda: quantification(session.grain(needed), names, method, partners=partners),
    )


def links(session: Session, first: str, second: str) -> tuple[Array, Array, Array]:
    """The pairs of granules that share rows, and those rows."""
    table = side_by_side(session.table, [session.granules(first)], [session.granules(second)]).tocoo()
    return table.row, table.col, table.data


def keep_scales(session: Session, found: Quantification, label: str) -> None:
    entries = {}
    for name, scale in found.scales.items():
        entry, granule_of = (
            session.entry(name),
            dict(zip(session.granules(name).labels, session.granule_numbers(name), strict=True)),
        )
        entries[name] = replace(
            entry, scale={entry.partition.labels[granule_of[level]]: float(value) for level, value in scale.items()}
        )
    session.set_entries(label, entries)


def _analysis(
    session: Session,
    names: Sequence[str],
    min_rows: float,
    *,
    multiple: bool,
    starting: bool = False,
    progress: Progress = unwatched,
) -> Correspondence | MultipleCorrespondence:
    columns = session.grain(names, progress=progress).columns(names)
    if starting:  # a column that is too fine to map at its start is its own reference
        columns = [
            start if (start := session.granules(now.name, starting=True)).width <= MOST_LEVELS else now
            for now in columns
        ]
    table = session.over(columns)
    return (
        multiple_correspondence(table, names, min_rows=min_rows)
        if multiple
        else correspondence(table, names[0], names[1:], min_rows=min_rows)
    )


def _clouds(found: Correspondence | MultipleCorrespondence) -> list[Cloud]:
    if isinstance(found, MultipleCorrespondence):
        return [Cloud(column, _part(found.points, found.span(column.name)), "columns") for column in found.variables]
    starts = np.cumsum([0, *(column.width for column in found.partners)])
    own = replace(
        found.axes.rows, rows=found.axes.rows.rows / len(found.partners)
    )  # each partner counts the rows again
    partners = [
        Cloud(column, _part(found.axes.columns, slice(start, start + column.width)), "columns")
        for column, start in zip(found.partners, starts, strict=False)
    ]
    return [Cloud(found.subject, _part(own, slice(None)), "rows"), *partners]


def _part(points: Points, levels: slice) -> Points:
    return Points(
        points.rows[levels],
        points.active[levels],
        points.standard[levels, :MOST_AXES],
        points.inertias[:MOST_AXES],
        points.spread[levels],
        points.mass[levels],
    )


def _agreeing_signs(session: Session, clouds: list[Cloud], reference: list[Cloud]) -> Array:
    """Each axis is turned so that the rows' scores on it rise with their scores on the reference's."""
    n_axes = min(clouds[0].points.standard.shape[1], reference[0].points.standard.shape[1])
    agreement = np.zeros(n_axes)
    for now, then in zip(clouds, reference, strict=True):
        overlap = side_by_side(session.table, [now.column], [then.column])
        agreement += (now.points.standard[:, :n_axes] * (overlap @ then.points.standard[:, :n_axes])).sum(axis=0)
    return np.where(agreement < 0, -1, 1)
