"""What the scan reports."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from granviz.arrays import Array, ratio
from granviz.measures.information import expected_counts, residuals
from granviz.recipe.recipe import Recipe
from granviz.results import Figure, Result
from granviz.table.outcome import Outcome
from granviz.table.table import Table
from granviz.words import counted, shorten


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


class Findings(list[Finding], Result):
    """A list of findings, best first, from a scan of so many columns."""

    __repr__ = Result.__repr__

    def __init__(self, findings: Iterable[Finding], n_columns: int, target: str | None) -> None:
        super().__init__(findings)
        self.n_columns, self.target = n_columns, target

    @property
    def question(self) -> str:
        return scan_question(self.target)

    @property
    def headline(self) -> str:
        pairs = counted(math.comb(self.n_columns, 2), "pair")
        tried = f"{counted(self.n_columns, 'column')} and {pairs}" if self.target else pairs
        return f"{counted(len(self), 'finding') if self else 'Nothing stands out from chance'} among {tried}."

    @property
    def table(self) -> pd.DataFrame:
        """A row for each finding."""
        flags = ["joint_only", "reverses", "grain_only"]
        rows = [(own.columns, own.bits, own.joint_only, own.reverses, own.grain_only, own.sentence) for own in self]
        return pd.DataFrame(rows, columns=["columns", "bits", *flags, "sentence"])

    def plot(self) -> Figure:
        from granviz.plots.findings import findings_chart

        return findings_chart(self).figure()


def scan_question(target: str | None) -> str:
    return f"What tells about {target}" if target else "Which columns depend on each other"
