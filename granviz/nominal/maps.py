"""A map of the levels of a study's columns, at the recipe's grain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from granviz.arrays import Array, ratio
from granviz.measures.chance import are_whole
from granviz.nominal.axes import Points
from granviz.nominal.crosstab import Crosstab
from granviz.nominal.multiple import MultipleCorrespondence, elbow, multiple_correspondence
from granviz.nominal.passive import rare_limit
from granviz.nominal.simple import Correspondence, correspondence
from granviz.nominal.tables import MOST_MAPPED_LEVELS, side_by_side
from granviz.progress import Progress, unwatched
from granviz.study.memo import memoized
from granviz.study.study import Study
from granviz.table.column import Column

MOST_AXES = 12


@dataclass(frozen=True, eq=False)
class Cloud:
    """The levels of one column on a map."""

    column: Column
    points: Points
    role: Literal["rows", "columns", "supplementary"]

    @property
    def codes(self) -> Array:
        """Of the levels that have rows, and so a point."""
        return np.flatnonzero(self.points.rows)

    @property
    def n_active(self) -> int:
        return int(np.count_nonzero(self.points.active))

    @property
    def is_rare(self) -> Array:
        return ~self.points.active & (self.points.rows > 0) & (self.role != "supplementary")

    @property
    def empty_labels(self) -> list[str]:
        return [self.column.labels[code] for code in np.flatnonzero(self.points.rows[: self.column.n_ordinary] == 0)]


@dataclass(frozen=True)
class Projection:
    """Two axes, counted from 0. One that the map does not have is flat."""

    axes: tuple[int, int] = (0, 1)
    flipped: tuple[bool, bool] = (False, False)
    asymmetric: bool = False

    def coordinates(self, cloud: Cloud) -> Array:
        standard = self.asymmetric and cloud.role != "rows"
        return self._of(cloud.points.standard if standard else cloud.points.principal) * np.where(self.flipped, -1, 1)

    def contributions(self, cloud: Cloud) -> Array:
        return self._of(cloud.points.contribution)

    def qualities(self, cloud: Cloud) -> Array:
        return self._of(cloud.points.quality).sum(axis=1)

    def _of(self, values: Array) -> Array:
        flat = np.zeros(len(values))
        return np.column_stack([values[:, axis] if axis < values.shape[1] else flat for axis in self.axes])


@dataclass(frozen=True)
class IndependenceTest:
    chi_square: float
    freedom: int
    p: float


@dataclass(frozen=True, eq=False)
class LevelMap:
    clouds: list[Cloud]
    eigenvalues: Array
    total_inertia: float
    elbow: int
    adjusted_shares: Array | None = None  # Greenacre's, for MCA
    crosstab: Crosstab | None = None  # for all but MCA

    @property
    def rank(self) -> int:
        return min(int(np.count_nonzero(self.eigenvalues)), MOST_AXES)

    @property
    def shares(self) -> Array:
        """Each axis's, of the raw inertia."""
        return ratio(self.eigenvalues, self.total_inertia)

    @property
    def active_clouds(self) -> list[Cloud]:
        return [cloud for cloud in self.clouds if cloud.role != "supplementary"]

    def share_shown(self, projection: Projection) -> float:
        return float(sum(self.shares[axis] for axis in projection.axes if axis < self.rank))

    def poles(self, projection: Projection) -> list[tuple[str, str]]:
        """The column and the label of the level that pulls the first axis most to the left, and to the right."""
        pulls = [
            (pull, cloud.column.name, label)
            for cloud in (self.clouds[:1] if self.crosstab else self.active_clouds)
            for label, pull in zip(
                cloud.column.labels,
                projection.coordinates(cloud)[:, 0] * np.sqrt(cloud.points.mass * cloud.points.active),
                strict=True,
            )
        ]
        return [pick(pulls, key=lambda pull: pull[0])[1:] for pick in (min, max)]

    def independence(self) -> IndependenceTest | None:
        """Of the first column and the others. None for MCA, and where a column has one level."""
        from scipy.special import chdtrc

        own, *others = sizes = [cloud.n_active for cloud in self.active_clouds]
        if self.crosstab is None or min(sizes) < 2:
            return None
        # The inertia is that of the levels that shape the axes, so only their rows count.
        n_rows = min(float(cloud.points.rows[cloud.points.active].sum()) for cloud in self.active_clouds)
        chi_square = self.total_inertia * n_rows * len(others)
        freedom = (own - 1) * sum(size - 1 for size in others)
        return IndependenceTest(chi_square, freedom, float(chdtrc(freedom, chi_square)))


def usual_min_rows(study: Study) -> float:
    """Whole when the rows are: the same levels are then rare, and the limit reads as rows."""
    limit, weights = rare_limit(study.table.total), study.table.weights
    return math.ceil(limit) if weights is None or are_whole(weights) else limit


@memoized
def level_map(
    study: Study,
    names: Sequence[str],
    supplementary: Sequence[str] = (),
    min_rows: float = 0,
    *,
    multiple: bool = False,
    progress: Progress = unwatched,
) -> LevelMap:
    """Of the first column against the others, or of all together. Axes point as they do at the starting grain."""
    columns = study.grain(names, progress=progress).columns(names)
    analysis = _analysis(study, columns, min_rows, multiple)
    if any(map(study.is_edited, names)):
        # A column that is too fine to map at its start is its own reference.
        too_fine = [name for name in names if study.granules(name, starting=True).width > MOST_MAPPED_LEVELS]
        signs = _agreeing_signs(study, _clouds(analysis), _starting_clouds(study, names, too_fine, min_rows, multiple))
        analysis = replace(analysis, axes=analysis.axes.flipped(signs))
    clouds = _clouds(analysis) + [
        Cloud(column, _part(analysis.supplementary(column), slice(None)), "supplementary")
        for column in map(study.granules, supplementary)
        if column.width <= MOST_MAPPED_LEVELS
    ]
    eigenvalues, inertia = analysis.eigenvalues, analysis.total_inertia
    if isinstance(analysis, MultipleCorrespondence):
        return LevelMap(clouds, eigenvalues, inertia, analysis.elbow, adjusted_shares=analysis.greenacre_shares)
    crosstab = Crosstab(analysis.subject, analysis.partners, analysis.counts)
    return LevelMap(clouds, eigenvalues, inertia, elbow(eigenvalues[: analysis.axes.rank]), crosstab=crosstab)


@memoized
def _starting_clouds(
    study: Study, names: Sequence[str], as_they_are: Sequence[str], min_rows: float, multiple: bool
) -> list[Cloud]:
    columns = [study.granules(name, starting=name not in as_they_are) for name in names]
    return _clouds(_analysis(study, columns, min_rows, multiple))


def _analysis(
    study: Study, columns: list[Column], min_rows: float, multiple: bool
) -> Correspondence | MultipleCorrespondence:
    table = study.over(columns)
    if multiple:
        return multiple_correspondence(table, table.names, min_rows=min_rows)
    return correspondence(table, table.names[0], table.names[1:], min_rows=min_rows)


def _clouds(analysis: Correspondence | MultipleCorrespondence) -> list[Cloud]:
    if isinstance(analysis, MultipleCorrespondence):
        return [
            Cloud(column, _part(analysis.points, analysis.span(column.name)), "columns")
            for column in analysis.variables
        ]
    own = analysis.axes.rows
    own = replace(own, rows=own.rows / len(analysis.partners))  # each partner counts the rows again
    starts = np.cumsum([0, *(column.width for column in analysis.partners)])
    partners = [
        Cloud(column, _part(analysis.axes.columns, slice(start, start + column.width)), "columns")
        for column, start in zip(analysis.partners, starts, strict=False)
    ]
    return [Cloud(analysis.subject, _part(own, slice(None)), "rows"), *partners]


def _part(points: Points, levels: slice) -> Points:
    return Points(
        points.rows[levels],
        points.active[levels],
        points.standard[levels, :MOST_AXES].copy(),  # a view would keep every axis in memory
        points.inertias[:MOST_AXES],
        points.spread[levels],
        points.mass[levels],
    )


def _agreeing_signs(study: Study, clouds: list[Cloud], reference: list[Cloud]) -> Array:
    """Each axis is turned so that the rows' scores on it rise with their scores on the reference's."""
    n_axes = min(clouds[0].points.standard.shape[1], reference[0].points.standard.shape[1])
    agreement = np.zeros(n_axes)
    for now, then in zip(clouds, reference, strict=True):
        overlap = side_by_side(study.table, [now.column], [then.column])
        agreement += (now.points.standard[:, :n_axes] * (overlap @ then.points.standard[:, :n_axes])).sum(axis=0)
    return np.where(agreement < 0, -1, 1)
