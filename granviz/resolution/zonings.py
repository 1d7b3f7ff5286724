"""Two measures of a study under several ways of drawing areal units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.resolution.areas import ACROSS, BASE, SHIFTS, Ground, Units
from granviz.study.memo import memoized
from granviz.study.study import Study

LEAST_CORRELATION = 0.005  # a smaller one rounds to 0.00, and has no sign to speak of


@dataclass(frozen=True)
class AreaColumns:
    study: Study
    x: str
    y: str
    measure: str
    second: str


@dataclass(frozen=True, eq=False)
class Zoning:
    """One way of drawing units. Each box is (x, y, width, height, unit), in base cells."""

    title: str
    units: Units
    boxes: list[tuple[int, int, int, int, int]]
    names: list[str] | None = None


@dataclass(frozen=True, eq=False)
class AreaStatistic:
    """A spread or a correlation: across rows, across each zoning's units and, for squares, by size × placing."""

    by_row: float
    by_zoning: Array
    by_placing: Array | None

    @property
    def is_known(self) -> bool:
        return bool(np.isfinite(self.by_row) and np.isfinite(self.by_zoning).any())

    @property
    def first_reversal(self) -> int | None:
        """The first zoning on which it has the other sign than across rows."""
        return next(iter(np.flatnonzero(self._is_reversed(self.by_zoning)).tolist()), None)

    @property
    def some_placing_reverses(self) -> bool:
        return self.by_placing is not None and bool(self._is_reversed(self.by_placing).any())

    def _is_reversed(self, figures: Array) -> Array:
        return figures * np.sign(self.by_row) < -LEAST_CORRELATION


@dataclass(frozen=True, eq=False)
class ComparedZonings:
    """The finest first. Nine units in ten have a mean within `reach` of the overall `mean`."""

    zonings: list[Zoning]
    spread: AreaStatistic
    correlation: AreaStatistic
    mean: float
    reach: float
    shape: tuple[int, int]  # the base cells that the rows span
    stretched: bool  # each coordinate is scaled to its own span


@memoized
def by_squares(columns: AreaColumns, shift: int) -> ComparedZonings:
    ground = _ground(columns)
    return _compared(ground, [_squares(ground, across, shift) for across in ACROSS], _placings(columns))


@memoized
def by_regions(columns: AreaColumns, names: Sequence[str]) -> ComparedZonings:
    """Each of these columns names regions."""
    zonings = [zoning for name in names if (zoning := _regions(columns, name)).boxes]
    if not zonings:
        raise GranvizError("Choose a category that names regions, or use squares.")
    return _compared(_ground(columns), sorted(zonings, key=lambda zoning: -zoning.units.count), None)


@memoized
def _ground(columns: AreaColumns) -> Ground:
    names = (columns.x, columns.y, columns.measure, columns.second)
    table = columns.study.measured(names)
    x, y, measure, second = map(table.column, names)
    return Ground.of(x, y, measure, second, table.weights)


@memoized
def _placings(columns: AreaColumns) -> Array:
    """Size × placing × (spread, correlation)."""
    ground = _ground(columns)
    return np.array([[ground.squares(across, shift).figures for shift in range(SHIFTS)] for across in ACROSS])


def _squares(ground: Ground, across: int, shift: int) -> Zoning:
    units, (xs, ys) = ground.squares(across, shift), ground.edges(across, shift)
    boxes = [
        (xs[i], ys[j], xs[i + 1] - xs[i], ys[j + 1] - ys[j], i * (len(ys) - 1) + j)
        for i, j in np.argwhere(units.sums[0] > 0).tolist()
    ]
    return Zoning(f"{across} across", Units(units.sums.reshape(3, -1)), boxes)


@memoized
def _regions(columns: AreaColumns, name: str) -> Zoning:
    region = columns.study.granules(name)
    units, owners = _ground(columns).regions(region)
    side = BASE // len(owners)
    boxes = [(i * side, j * side, side, side, int(owners[i, j])) for i, j in np.argwhere(owners >= 0).tolist()]
    return Zoning(name, units, boxes, region.labels)


def _compared(ground: Ground, zonings: list[Zoning], placings: Array | None) -> ComparedZonings:
    figures = np.array([zoning.units.figures for zoning in zonings])
    spread, correlation = (
        AreaStatistic(ground.by_row[at], figures[:, at], None if placings is None else placings[..., at])
        for at in (0, 1)
    )
    mean = float(ground.overall.means[0, 0])
    means = np.concatenate([zoning.units.means[0] for zoning in zonings])
    reach = float(np.nanquantile(np.abs(means - mean), 0.9))
    return ComparedZonings(zonings, spread, correlation, mean, reach, ground.shape, ground.stretched)
