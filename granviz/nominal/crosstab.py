"""One column's levels against those of some others, read a part at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from granviz.arrays import Array, ratio
from granviz.nominal.axes import level_index
from granviz.table.column import Column


@dataclass(frozen=True, eq=False)
class Crosstab:
    """The partners' tables side by side. Each holds every row once, so all have the same line totals."""

    subject: Column
    partners: tuple[Column, ...]
    cells: sparse.csr_array

    @property
    def filled_lines(self) -> Array:
        return np.flatnonzero(self.cells.sum(axis=1))

    @property
    def filled_columns(self) -> Array:
        return np.flatnonzero(self.cells.sum(axis=0))

    @property
    def column_labels(self) -> list[tuple[str, str]]:
        return [(partner.name, label) for partner in self.partners for label in partner.labels]

    @property
    def column_index(self) -> pd.Index:
        first, *others = self.partners
        return level_index(self.partners) if others else pd.Index(first.labels, name=first.name)

    def frame(self, figures: Callable[[Array, Array], Array]) -> pd.DataFrame:
        """All the `figures`, such as `profiles`, of the levels that have rows."""
        lines, columns = self.filled_lines, self.filled_columns
        labels = pd.Index(self.subject.labels, name=self.subject.name)
        return pd.DataFrame(figures(lines, columns), labels[lines], self.column_index[columns])

    def counts(self, lines: Array, columns: Array) -> Array:
        return self.cells[lines][:, columns].toarray()

    def profiles(self, lines: Array, columns: Array) -> Array:
        """Each count's share of its line."""
        return ratio(self.counts(lines, columns), self._line_totals[lines, np.newaxis])

    def residuals(self, lines: Array, columns: Array) -> Array:
        """Pearson's: how many standard deviations each count lies from independence."""
        totals = self._line_totals
        expected = np.outer(totals[lines] / totals.sum(), self.cells.sum(axis=0)[columns])
        return ratio(self.counts(lines, columns) - expected, np.sqrt(expected))

    @property
    def _line_totals(self) -> Array:
        return self.cells.sum(axis=1) / len(self.partners)
