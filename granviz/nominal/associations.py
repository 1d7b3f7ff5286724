"""Which of a study's columns tell about which."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from granviz.measures.chance import expected_information
from granviz.measures.information import entropy
from granviz.nominal.tables import DEFAULT_PARTNERS, MOST_MAPPED_LEVELS, partners_of, uncertainties
from granviz.progress import Progress, checkpoint, part_of, unwatched
from granviz.study.memo import memoized
from granviz.study.study import Study
from granviz.table.table import Table

MOST_MAPPED_COLUMNS = 40  # that are weighed as partners, or mapped together
NOTABLE_CHANCE = 0.1


@dataclass(frozen=True, eq=False)
class Associations:
    uncertainties: pd.DataFrame  # U(row | column)
    by_chance: dict[str, float]  # the columns that would tell much about another even if shuffled, and how much

    def partners(self, name: str) -> list[str]:
        """The columns that tell most about this one."""
        return self.uncertainties.loc[name].drop(name).nlargest(DEFAULT_PARTNERS).index.tolist()


@memoized
def associations(study: Study, names: Sequence[str], progress: Progress = unwatched) -> Associations:
    """At the recipe's grain. A column with too many levels to map is left out."""
    table = study.grain(names, progress=part_of(progress, 0, 2))
    mappable = [name for name in names if table.column(name).width <= MOST_MAPPED_LEVELS]
    return Associations(uncertainties(table, mappable, part_of(progress, 1, 2)), _by_chance(table, mappable))


@memoized
def best_partners(study: Study, subject: str) -> list[str]:
    """By U(subject | partner), among the target and the first columns.

    They are judged at the starting grain, so that the choice stays while cuts are moved.
    """
    candidates = [name for name in [study.target_name, *study.names[:MOST_MAPPED_COLUMNS]] if name in study.names]
    table = study.grain([subject, *filter(None, candidates)], starting=True)
    own, *others = table.columns(table.names)
    mappable = [other for other in others if other.width <= MOST_MAPPED_LEVELS]
    return [partner.name for partner in partners_of(table, own, mappable)]


def _by_chance(table: Table, names: Sequence[str]) -> dict[str, float]:
    sizes = {name: table.level_rows(table.column(name)) for name in names}
    sizes = {name: rows[rows > 0] for name, rows in sizes.items()}
    bits = {name: float(entropy(rows)) for name, rows in sizes.items()}
    greatest = dict.fromkeys(names, 0.0)
    for column, row in permutations(names, 2):
        checkpoint()
        if len(sizes[column]) < len(sizes[row]):  # chance is laid to the column with more levels
            continue
        # An upper bound on the mean, which spares the exact sum for nearly every pair.
        bound = np.log2(1 + (len(sizes[column]) - 1) * (len(sizes[row]) - 1) / max(sizes[row].sum() - 1, 1))
        if bits[row] and bound / bits[row] > max(greatest[column], NOTABLE_CHANCE):
            greatest[column] = max(greatest[column], expected_information(sizes[column], sizes[row]) / bits[row])
    return {
        name: share for name, share in sorted(greatest.items(), key=lambda item: -item[1]) if share > NOTABLE_CHANCE
    }
