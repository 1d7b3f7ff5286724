"""One table that says everything about a column's granules."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from granviz.arrays import Array, from_units, ratio
from granviz.binning.compactness import Compactness
from granviz.binning.fitting import ordinary_tally, outcome_for, tally_of
from granviz.binning.scores import SCORES, chance_levels, score_names
from granviz.lazy import cached_property
from granviz.measures.evidence import Z_95, evidence, rate_interval
from granviz.measures.information import entropy, information_of_cells
from granviz.measures.variance import deviation
from granviz.recipe.cuts import Cuts
from granviz.recipe.entry import Entry
from granviz.recipe.granules import Partition, granule_stats
from granviz.recipe.learned import target_level
from granviz.recipe.outputs import partition_reading
from granviz.table.outcome import Outcome, Stat, Target
from granviz.table.table import Data, as_table
from granviz.table.tally import Tally
from granviz.words import distinct


def granule_figures(stats: Array, outcome: Outcome) -> dict[str, Array]:
    """The columns of the bin table. The axes between the statistics and the granules may hold alternatives."""
    figures = {"rows": stats[Stat.ROWS], "share": ratio(stats[Stat.ROWS], stats[Stat.ROWS].sum(axis=-1, keepdims=True))}
    if outcome.target is None:
        return figures
    level, labelled = target_level(stats, outcome), outcome.labelled(stats)
    if outcome.is_number:
        spread = deviation(*outcome.moments(stats))
        mean, margin = level / outcome.unit, Z_95 * spread / np.sqrt(np.maximum(labelled, 1))
        in_units = {"mean": mean, "low": mean - margin, "high": mean + margin, "spread": spread}
        return figures | {name: from_units(values, outcome.unit) for name, values in in_units.items()}
    events, others = outcome.events(stats)
    low, high = rate_interval(events, labelled)
    woe, iv = evidence(events, others, even_padding=outcome.even_padding)
    smoothed = (events == 0) ^ (others == 0)
    return {**figures, "rate": level, "low": low, "high": high, "woe": woe, "iv": iv, "smoothed": smoothed}


def shown_granules(partition: Partition, stats: Array) -> Array:
    """All ordinary granules and special values; Missing and Unseen only when they hold rows."""
    kept = len(partition) + (partition.special_into.count(None) if isinstance(partition, Cuts) else 0)
    return np.flatnonzero((np.arange(stats.shape[-1]) < kept) | (stats[Stat.ROWS] > 0))


def finest_information(tally: Tally) -> float:
    """What the unbinned values tell about the target, or with no target their own entropy."""
    outcome = tally.outcome
    if outcome.target is None:
        return float(entropy(tally.stats[Stat.ROWS]))
    return information_of_cells(outcome.classes(tally.totals), *tally.class_cells())


def share_kept(stats: Array, outcome: Outcome, finest: float) -> Array:
    """Of the `finest_information`."""
    kept = SCORES["entropy" if outcome.target is None else "information"].compute(stats, outcome)
    return np.minimum(ratio(kept, finest, 1), 1)


@dataclass(frozen=True, eq=False)
class Summary:
    """A score that does not apply, as `iv` does not to a numeric target, is None."""

    partition: Partition
    stats: Array
    tally: Tally

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a granule, indexed as `output="index"` numbers them.

        `low` and `high` bound a 95% interval. `smoothed` marks a one-class granule, whose WoE has 0.5 added.
        """
        outcome, shown = self.tally.outcome, shown_granules(self.partition, self.stats)
        figures = {"label": np.array(self.partition.labels, dtype=object), **granule_figures(self.stats, outcome)}
        names = distinct([*figures, *outcome.labels])[len(figures) :] if outcome.has_classes else []
        columns = list(figures.items())
        columns[3:3] = zip(names, outcome.classes(self.stats), strict=False)
        return pd.DataFrame({name: values[shown] for name, values in columns}, index=shown)

    def score(self, name: str) -> float | None:
        applies = name in (*score_names(self.tally.outcome), "entropy")
        return float(SCORES[name].compute(self.stats, self.tally.outcome)) if applies else None

    iv = property(lambda self: self.score("iv"))
    gini = property(lambda self: self.score("gini"))
    ks = property(lambda self: self.score("ks"))
    chi_square = property(lambda self: self.score("chi_square"))
    information = property(lambda self: self.score("information"))
    explained = property(lambda self: self.score("explained"))
    entropy = property(lambda self: self.score("entropy"))

    @property
    def information_kept(self) -> float:
        """The share of the unbinned values' information, or with no target of their entropy, that the granules keep."""
        return float(share_kept(self.stats, self.tally.outcome, finest_information(self.tally)))

    @property
    def inertia(self) -> float | None:
        return None if self._line is None else float(self._line[0].inertia(self._line[1]))

    @property
    def dunn(self) -> float | None:
        return None if self._line is None else float(self._line[0].dunn(self._line[1]))

    @cached_property
    def chance(self) -> dict[str, float]:
        """Each score's mean with the target shuffled and the granules held fixed."""
        return chance_levels(self.stats, self.tally.outcome, score_names(self.tally.outcome))

    @cached_property
    def _line(self) -> tuple[Compactness, Array] | None:
        if not isinstance(self.partition, Cuts):
            return None
        return Compactness.of(ordinary_tally(self.tally, self.partition)), np.array(self.partition.edges)

    def __repr__(self) -> str:
        scores = (f"{SCORES[name].title}: {self.score(name):.4g}" for name in score_names(self.tally.outcome))
        return f"{self.table.to_string()}\n{'; '.join(scores)}"


def summary(data: Data, column: str, partition: Partition, target: Target | str | None = None) -> Summary:
    """Count a column under a partition. Rows with no target count in `rows` and `share`, and in no target score."""
    table = as_table(data)
    if isinstance(partition, Cuts) and partition.zone and table.reading(column).zone:
        table = table.rereading(str(column), partition_reading(table, column, partition))
    counted = tally_of(table, column, outcome_for(table, target))
    return Summary(partition, granule_stats(Entry(partition).partition, table.column(column), counted), counted)
