"""What the scan reports."""

import math
from dataclasses import dataclass, field

import numpy as np

from granviz.arrays import Array, ratio
from granviz.measures.information import expected_counts, residuals
from granviz.recipe.recipe import Recipe
from granviz.table.outcome import Outcome
from granviz.table.table import Table
from granviz.words import shorten


@dataclass(eq=False, repr=False)
class Finding:
    """`nats` is what the bins save, after paying for themselves; `added` is the part that no column gives alone."""

    columns: tuple[str, ...]
    partitions: Recipe
    counts: Array  # classes × the granules of each column
    classes: tuple[str, ...]
    event: int
    nats: float
    added: float
    visible_at: tuple[int, ...] | None  # the numbers of equal-frequency bins, of 2 to 32, that show it
    joint_only: bool = False  # neither column tells much alone
    reverses: bool = False  # one column's effect changes direction with the other
    _unlearned: Table | None = field(default=None, init=False)

    def __repr__(self) -> str:
        return f"<granviz finding {self.columns}: {self.sentence}>"

    @property
    def recipe(self) -> Recipe:
        """The columns at the grain that shows the pattern."""
        if self._unlearned is not None:
            self.partitions.learn(self._unlearned)
            self._unlearned = None
        return self.partitions

    def learn_when_asked(self, table: Table) -> None:
        self._unlearned = table

    @property
    def rank(self) -> float:
        """A pair counts for what it adds.

        When it reverses an effect its columns mislead alone, so it goes before them.
        """
        return self.nats if self.reverses else self.added

    @property
    def bits(self) -> float:
        """`added`, in bits a row."""
        return self.added / math.log(2) / float(self.counts.sum())

    @property
    def grain_only(self) -> bool:
        """Whether halving each column would hide it."""
        return self.visible_at is not None and 2 not in self.visible_at

    def stats(self, outcome: Outcome) -> Array:
        """The counts as statistics. Its classes' ranks stand in for a numeric target, whose sums are not kept."""
        if outcome.target is None:
            return self.counts
        ranks = np.arange(len(self.counts)) - (len(self.counts) - 1) / 2
        sums = [np.tensordot(ranks**power, self.counts, 1) for power in (1, 2)] if outcome.is_number else []
        return np.array([self.counts.sum(axis=0), *self.counts, *sums])

    @property
    def sentence(self) -> str:
        if not self.classes:
            table = self.counts[0]
            cell = np.unravel_index(residuals(table).argmax(), table.shape)
            return (
                f"Rows with {self._place(cell)} are {table[cell] / expected_counts(table)[cell]:.1f} times as "
                "common as independence would make them."
            )
        rows = self.counts.sum(axis=0)
        surprises = residuals(self.counts.reshape(len(self.counts), -1)).reshape(self.counts.shape)
        index = (
            self.event if len(self.classes) == 2 else int(surprises.reshape(len(surprises), -1).max(axis=1).argmax())
        )
        high, low = (np.unravel_index(pick(surprises[index]), rows.shape) for pick in (np.argmax, np.argmin))
        shares, target = ratio(self.counts[index], rows), self.partitions.target
        assert target is not None
        return (
            f"{target.column} is “{self.classes[index]}” for {shares[high]:.0%} of rows with {self._place(high)}, "
            f"and for {shares[low]:.0%} with {self._place(low)}."
        )

    def _place(self, cell: tuple[np.intp, ...]) -> str:
        return " and ".join(
            f"{name} “{shorten(self.partitions[name].labels[index], 36)}”"
            for name, index in zip(self.columns, cell, strict=True)
        )
