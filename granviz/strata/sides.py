"""The two sides of a split's table: the groups of the column to split by, and the granules that are compared."""

from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array, code_type, looked_up
from granviz.recipe.cuts import Cuts
from granviz.study.dates import by_span, usable_spans
from granviz.study.memo import memoized
from granviz.study.study import Study
from granviz.table.column import Column
from granviz.table.reading import Reading
from granviz.words import distinct

MOST_GROUPS = 8  # that colours or panels can tell apart
MOST_PERIODS = 36  # along an axis
USUAL_PERIODS, ROWS_A_PERIOD = 4, 150


@dataclass(frozen=True, eq=False)
class Side:
    """The granules of a column that hold rows. The first `n_in_order` follow one another, as bins do.

    `n_granules` is how many there were before any were joined.
    """

    column: Column
    n_in_order: int
    n_granules: int

    @property
    def labels(self) -> list[str]:
        return self.column.labels

    def __len__(self) -> int:
        return len(self.column.values)

    @property
    def ends_in_rest(self) -> bool:
        """Whether the last is all the smaller granules."""
        return len(self) < self.n_granules and not self.n_in_order

    @property
    def pooling(self) -> str:
        """What was done to too many granules."""
        if len(self) == self.n_granules:
            return ""
        start = f"{self.column.name} has {self.n_granules:,} granules"
        if self.n_in_order:
            return f"{start}, so neighbours are joined into {len(self):,}."
        return f"{start}, so all but the {len(self) - 1:,} largest are pooled and compared as one."


def side_of(study: Study, column: Column, most: int) -> Side:
    """Of more than `most` granules, neighbours are joined; or if they have no order, the smaller ones are pooled."""
    rows = study.table.level_rows(column)
    filled = np.flatnonzero(rows)
    in_order = filled[filled < column.n_ordinary] if column.reading.has_order else filled[:0]
    aside = filled[len(in_order) :]
    if len(filled) <= most:
        parts = list(filled[:, np.newaxis])
    elif len(aside) < most // 2:
        step = -(-len(in_order) // (most - len(aside)))
        parts = [*np.split(in_order, range(step, len(in_order), step)), *aside[:, np.newaxis]]
    else:
        by_size, in_order = filled[np.argsort(-rows[filled], kind="stable")], filled[:0]
        parts = [*np.sort(by_size[: most - 1])[:, np.newaxis], by_size[most - 1 :]]
    lookup = np.zeros(len(rows), code_type(len(parts)))
    for place, part in enumerate(parts):
        lookup[part] = place
    labels = distinct([_label(column, part, has_order=len(in_order) > 0) for part in parts])
    codes, grain = looked_up(lookup, column.codes), (column.key, "at most", most)
    joined = Column(column.name, Reading("category"), np.array(labels, object), codes, has_missing=False, grain=grain)
    return Side(joined, len(parts) - len(aside) if len(in_order) else 0, len(filled))


def _label(column: Column, codes: Array, *, has_order: bool) -> str:
    if len(codes) == 1:
        return column.label(codes[0])
    if not has_order:
        return f"{len(codes):,} others"
    first, last = int(codes[0]), int(codes[-1])
    partition = column.grain[-1] if isinstance(column.grain, tuple) else None
    if isinstance(partition, Cuts):
        edges = [*partition.edges[:first], *partition.edges[last:]]
        return partition.with_edges(edges, known=partition.known).labels[first]
    return f"{column.label(first)} … {column.label(last)}"


@memoized
def groups_of(study: Study, by: str, most_in_order: int = MOST_PERIODS) -> Side:
    """The column's granules. Until those are edited, a date has periods of the calendar, and a category each level."""
    column = study.granules(by)
    if not column.reading.has_order and not study.is_edited(by):
        column = study.table.column(by)
    if is_date(study, by) and not study.is_edited(by) and (span := _usual_span(study, by, most_in_order)):
        column = study.under(by, by_span(study, by, span))
    return side_of(study, column, most_in_order if column.reading.has_order else MOST_GROUPS)


def is_date(study: Study, name: str) -> bool:
    return study.table.reading(name).kind == "date" and not study.is_made_target(name)


def _usual_span(study: Study, name: str, most: int) -> str | None:
    """The finest whose periods are few enough to draw, and have rows enough for a rate."""
    most = int(np.clip(study.table.total // ROWS_A_PERIOD, USUAL_PERIODS, most))
    spans = usable_spans(study, name)
    few = [span for span, count in spans.items() if count <= most]
    return few[-1] if few else next(iter(spans), None)
