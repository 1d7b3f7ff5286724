"""Correspondence analysis of one column against another, or (focused) against several side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.nominal.axes import Axes, Points, level_index, principal_axes, project
from granviz.nominal.passive import Passive, active_levels
from granviz.nominal.tables import levelled, side_by_side
from granviz.table.column import Column
from granviz.table.table import Data, Table, as_table, listed


@dataclass(frozen=True, eq=False, repr=False)
class Correspondence:
    """`rows` and `columns` hold principal coordinates. `axes.rows` and `axes.columns` also give standard ones, masses,
    contributions and qualities, for every level in order.
    """

    table: Table
    subject: Column
    partners: tuple[Column, ...]
    counts: sparse.csr_array
    axes: Axes

    def __repr__(self) -> str:
        return f"<granviz correspondence: eigenvalues {self.eigenvalues[:5].round(4).tolist()}>"

    @property
    def eigenvalues(self) -> Array:
        """The principal inertias."""
        return self.axes.singular_values**2

    @property
    def total_inertia(self) -> float:
        return self.axes.total_inertia

    @property
    def rows(self) -> pd.DataFrame:
        return self.axes.rows.frame(self.axes.rows.principal, pd.Index(self.subject.labels, name=self.subject.name))

    @property
    def columns(self) -> pd.DataFrame:
        """Indexed by level, or with several partners by (column, level)."""
        first = self.partners[0]
        index = pd.Index(first.labels, name=first.name) if len(self.partners) == 1 else level_index(self.partners)
        return self.axes.columns.frame(self.axes.columns.principal, index)

    def supplementary(self, column: Column) -> Points:
        """A further column's levels, placed by their profiles over the subject's without moving the axes."""
        own = self.axes.rows
        counts = side_by_side(self.table, [column], [self.subject])[:, own.active]
        return project(
            counts,
            own.standard[own.active],
            own.mass[own.active],
            self.axes.singular_values,
            np.zeros(column.width, bool),
        )


def correspondence(
    data: Data, rows: str, columns: str | Sequence[str], *, min_rows: float = 0, passive: Passive | None = None
) -> Correspondence:
    """Correspondence analysis. Each distinct value is a level, and so is missing.

    Args:
        data: A frame or a `Table`.
        rows: The column whose levels are the table's lines.
        columns: The column to set it against; or a list of them, for the analysis focused on `rows`.
        min_rows: Levels with fewer rows than this are passive.
        passive: By column, the levels that are placed on the axes without shaping them. None is Missing.
    """
    table = as_table(data)
    subject, *partners = levelled(table, [rows, *listed(columns)])
    if not partners or subject.name in listed(columns):
        raise GranvizError(f"Choose a column other than “{subject.name}” to set it against.")
    counts = side_by_side(table, [subject], partners)
    # The table's own margins spare a pass over the rows for each column.
    margins = [
        counts[:, : partners[0].width].sum(axis=1),
        *np.split(counts.sum(axis=0), np.cumsum([partner.width for partner in partners[:-1]])),
    ]
    active_rows, *active_columns = active_levels([subject, *partners], margins, min_rows, passive).values()
    axes = principal_axes(counts, active_rows, np.concatenate(active_columns))
    return Correspondence(table, subject, tuple(partners), counts, axes)
