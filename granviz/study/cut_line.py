"""A column that is cut, whether it holds numbers, dates or ordered levels: one face for drawing and editing it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from granviz.arrays import Array
from granviz.errors import GranvizError, unknown
from granviz.lazy import cached_property
from granviz.recipe.cuts import Cuts
from granviz.recipe.granules import Partition, cut_stats
from granviz.recipe.groups import Groups
from granviz.study.axis import Axis, Spacing
from granviz.study.memo import memoized
from granviz.study.study import Study
from granviz.table.column import Column
from granviz.table.scale import scale_of
from granviz.table.tally import Tally


@dataclass(frozen=True, eq=False)
class CutLine:
    """For ordered levels, `cuts` lie on their ranks. `tally` has the special values set aside."""

    column: Column
    partition: Partition
    cuts: Cuts
    tally: Tally

    @property
    def edges(self) -> tuple[float, ...]:
        return self.cuts.edges

    @cached_property
    def stats(self) -> Array:
        return self.stats_at(np.array(self.edges))

    def stats_at(self, edges: Array) -> Array:
        return cut_stats(self.cuts, self.tally, self.tally.bounds(edges))

    def text(self, edge: float) -> str:
        if isinstance(self.partition, Cuts):
            return self.cuts.text(edge)
        return self.column.label(int(edge))

    def parse(self, text: str) -> float:
        if isinstance(self.partition, Cuts):
            return scale_of(self.column.reading).parse(text)
        if text not in (levels := self.column.values.tolist()):
            raise unknown("level", text, levels)
        return float(levels.index(text))

    def parse_list(self, text: str) -> list[float]:
        """Commas or semicolons part the items, and among numbers so do spaces. With a semicolon, a comma is decimal."""
        reading = self.column.reading
        if reading.kind != "number" or reading.times:
            return [self.parse(item.strip()) for item in re.split(";" if ";" in text else ",", text) if item.strip()]
        if ";" in text:
            text = text.replace(",", ".")
        elif (re.search(r",\s|,0\d|\d,\d{3}\b", text) or reading.decimal == ",") and (
            doubtful := re.search(r"[\d.]+,\d+", text)
        ):
            raise GranvizError(
                f"“{doubtful[0]}” could be one cut or two. Write 1500 or 1.5, with a space after each comma."
            )
        return [self.parse(item) for item in re.split(r"[;,\s]+", text.strip("[]() \t")) if item]

    def bin_label(self, index: int, low: float | None, high: float | None) -> str:
        if isinstance(self.partition, Cuts):
            return self.partition.bin_label(index, low, high)
        return self.partition.group_label(index, self._levels(low, high))

    def with_edges(self, edges: Sequence[float], *, moved: bool = False) -> Partition:
        if isinstance(self.partition, Cuts):
            return self.partition.with_edges(edges, moved=moved, known=self.partition.known)
        cuts = self.cuts.with_edges([edge for edge in edges if 0 < edge < len(self.column.values)], moved=moved)
        groups = tuple(tuple(self._levels(low, high)) for low, high in pairwise([None, *cuts.edges, None]))
        return Groups(groups, cuts.names, cuts.missing_into)

    def _levels(self, low: float | None, high: float | None) -> list[str]:
        return self.column.values[int(low or 0) : None if high is None else int(high)].tolist()


def moving(points: Sequence[float] | Array, index: int, stops: Array) -> Array:
    """Alternatives of the points: one of them at each stop that lies between its neighbours, and where it is."""
    low, high = [-np.inf, *points, np.inf][index : index + 3 : 2]
    reach = np.union1d(stops[(stops > low) & (stops < high)], [points[index]])
    moved = np.tile(points, (len(reach), 1))
    moved[:, index] = reach
    return moved


def line_of(study: Study, name: str, partition: Partition | None = None) -> CutLine | None:
    """None for a category, and for ordered levels whose groups are not runs of neighbours."""
    column, tally = study.table.column(name), study.tally(name)
    partition = study.entry(name).partition if partition is None else partition
    if isinstance(partition, Cuts):
        tally = _ordinary(study, name, partition.special_values) if partition.special else tally
        return CutLine(column, partition, partition, tally)
    if column.reading.kind != "ordered" or not 0 < len(partition) < 200:
        return None
    groups = partition.assign(column.values).astype(int)
    if (np.diff(groups) < 0).any() or set(groups.tolist()) != set(range(len(partition))):
        return None
    cuts = Cuts(tuple((np.flatnonzero(np.diff(groups)) + 1.0).tolist()), partition.names, whole=True)
    return CutLine(column, partition, replace(cuts, missing_into=partition.missing_into), tally)


def require_line(study: Study, name: str) -> CutLine:
    if (line := line_of(study, name)) is None:
        raise GranvizError(f"“{name}” has groups, not cuts.")
    return line


def axis_of(
    study: Study, line: CutLine, spacing: Spacing | None = None, window: tuple[float, float] | None = None
) -> Axis:
    spacing = spacing if line.column.reading.is_numeric else "linear"
    return _axis(study, line.column.name, line.cuts.special_values, spacing, window)


@memoized
def _axis(
    study: Study, name: str, special: tuple[float, ...], spacing: Spacing | None, window: tuple[float, float] | None
) -> Axis:
    return Axis.over(_ordinary(study, name, special) if special else study.tally(name), spacing, window)


@memoized
def _ordinary(study: Study, name: str, special: tuple[float, ...]) -> Tally:
    return study.tally(name).setting_aside(special)
