"""What falls in each of a column's terms, and how that differs from crisp bins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from granviz.arrays import Array, prefix_sums
from granviz.binning.fitting import tally_of
from granviz.recipe.learned import target_level
from granviz.recipe.terms import crossings, degrees
from granviz.study.memo import memoized
from granviz.study.study import Study
from granviz.table.outcome import Outcome
from granviz.table.tally import Tally


@dataclass(frozen=True)
class SoftenedEdge:
    """The column's two values next to the crossing of a term with the following one."""

    term: int
    below: float
    above: float
    degree_below: float  # in this term
    degree_above: float  # in the following one
    jump: float  # of the target's level between the crisp bins; NaN if unknown

    @property
    def is_even(self) -> bool:
        """Whether both values are about half in each term."""
        return max(self.degree_below, self.degree_above) <= 0.6


@dataclass(frozen=True, eq=False)
class FuzzyTally:
    """A tally with the prefix sums from which any terms' statistics follow, since a degree is linear in the value."""

    tally: Tally
    moments: Array

    @classmethod
    def of(cls, tally: Tally) -> "FuzzyTally":
        return cls(tally, prefix_sums(tally.stats[:, : len(tally)] * (tally.values - tally.values[0])))

    def stats(self, peaks: Array) -> Array:
        """Statistic × alternative × term, with each row counted by its degree. `peaks` is alternative × term."""
        tally, bounds = self.tally, self.tally.bounds(peaks)
        between, moments = np.diff(tally.cumulative[:, bounds]), np.diff(self.moments[:, bounds])
        upper = (moments - between * (peaks[:, :-1] - tally.values[0])) / np.diff(peaks)
        stats = np.zeros((len(tally.stats), *peaks.shape))
        stats[..., 1:] += upper
        stats[..., :-1] += between - upper
        stats[..., 0] += tally.cumulative[:, bounds[:, 0]]
        stats[..., -1] += tally.cumulative[:, -1:] - tally.cumulative[:, bounds[:, -1]]
        return stats.round(9)

    def crisp_stats(self, peaks: Array) -> Array:
        """As `stats`, for the bins that meet where the terms cross."""
        tally = self.tally
        bounds = np.pad(tally.bounds(crossings(peaks)), ((0, 0), (1, 1)), constant_values=(0, len(tally)))
        return np.diff(tally.cumulative[:, bounds])

    def undecided(self, peaks: Sequence[float] | Array, clear: float) -> float:
        """The share of the rows whose greatest degree is under `clear`."""
        below, values, rows = self.tally.cumulative[0], self.tally.values, 0.0
        for low, high in pairwise(peaks):
            margin = (1 - clear) * (high - low)
            first, last = np.searchsorted(values, low + margin, "right"), np.searchsorted(values, high - margin)
            rows += below[last] - below[first]
        return float(rows / below[-1])

    def softened_edge(self, peaks: Array) -> SoftenedEdge | None:
        """Of the crossings that have rows on both sides and share some of those out, the one of greatest jump."""
        tally, crisp = self.tally, self.crisp_stats(peaks[np.newaxis])[:, 0]
        has_target = tally.outcome.target is not None
        jumps = np.abs(np.diff(target_level(crisp, tally.outcome))) if has_target else np.full(len(peaks), np.nan)
        edges = []
        for term, crossing in enumerate(crossings(peaks).tolist()):
            if crisp[0, term : term + 2].all():
                bound = int(tally.bounds([crossing])[0])
                values = tally.values[bound - 1 : bound + 1]
                own = degrees(peaks, values)[term : term + 2].diagonal()
                if own.min() < 1:
                    (below, above), (first, second) = values.tolist(), own.tolist()
                    edges.append(SoftenedEdge(term, below, above, first, second, float(jumps[term])))
        return max(edges, key=lambda edge: np.nan_to_num(edge.jump, nan=-1), default=None)


@memoized
def fuzzy_tally(study: Study, name: str) -> FuzzyTally:
    """Of the column's ordinary values, against a numeric target or the event."""
    tally = tally_of(study.table, name, _event_against_rest(study.outcome_for(name)))
    return FuzzyTally.of(tally.setting_aside(study.special_values(name)).occupied().finite())


def _event_against_rest(outcome: Outcome) -> Outcome:
    """Terms show only the event's rate, and sums for every class at every value could take gigabytes."""
    if not outcome.has_classes or len(outcome.labels) <= 2:
        return outcome
    classes = outcome.class_of_code
    two_classes = np.select([classes == outcome.event + 1, classes > 0], [2, 1]).astype(np.uint8)
    return replace(outcome, labels=("the rest", outcome.labels[outcome.event]), event=1, class_of_code=two_classes)
