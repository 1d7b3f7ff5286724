"""The one table of scores of a partition against the target."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.measures import evidence, information, variance
from granviz.measures.chance import shuffled_tables
from granviz.table.outcome import Outcome, Stat

SHUFFLED_CELLS = 200_000


@dataclass(frozen=True)
class Score:
    title: str
    help: str
    compute: Callable[[Array, Outcome], Array]
    style: str = ",.3f"

    def text(self, value: float) -> str:
        return format(value, f"z{self.style}") if np.isfinite(value) else "–"


SCORES = {
    "iv": Score(
        "Information value",
        "How differently the event and the other rows spread over the bins. Over 0.1 is useful, and over 0.3 strong.",
        lambda stats, outcome: evidence.information_value(*outcome.events(stats), even_padding=outcome.even_padding),
    ),
    "gini": Score(
        "Gini",
        "Twice the area under the ROC curve, less 1, with the bins ranked by their event rate.",
        lambda stats, outcome: evidence.gini(*outcome.events(stats)),
    ),
    "ks": Score(
        "KS",
        "The widest gap between the cumulative shares of the event and of the other rows.",
        lambda stats, outcome: evidence.kolmogorov_smirnov(*outcome.events(stats)),
    ),
    "information": Score(
        "Information, bits",
        "How much knowing the bin lowers the uncertainty about the target's class.",
        lambda stats, outcome: information.information(outcome.classes(stats)),
        style=",.4f",
    ),
    "chi_square": Score(
        "χ²",
        "Pearson's measure of how far the counts lie from independence.",
        lambda stats, outcome: information.chi_square(outcome.classes(stats)),
        style=",.1f",
    ),
    "explained": Score(
        "Variance explained",
        "R²: the share of the target's variance that lies between the bins.",
        lambda stats, outcome: variance.explained(*outcome.moments(stats)),
    ),
    "entropy": Score(
        "Entropy, bits",
        "How much the bins tell about a row. It is greatest when they are equally full.",
        lambda stats, outcome: information.entropy(np.moveaxis(stats[Stat.ROWS], -1, 0)),
    ),
}


def score_names(outcome: Outcome) -> list[str]:
    """The scores that apply, the leading one first."""
    if outcome.target is None:
        return ["entropy"]
    if outcome.is_number:
        return ["explained", "information"]
    if len(outcome.labels) == 2:
        return ["iv", "gini", "ks", "information", "chi_square"]
    return ["information", "iv", "gini", "ks", "chi_square"]


def fit_score(outcome: Outcome) -> str:
    """The score that is also measured on held-out rows."""
    return "explained" if outcome.is_number else score_names(outcome)[0] if outcome.target is None else "information"


def chance_levels(stats: Array, outcome: Outcome, names: list[str]) -> dict[str, float]:
    """Each score's mean with the target shuffled, for granules that were fixed beforehand."""
    table = outcome.classes(stats)
    if outcome.target is None:
        return {}
    table = table[:, table.sum(axis=0) > 0]
    tables = shuffled_tables(table, int(np.clip(SHUFFLED_CELLS // table.size, 8, 400)))
    shuffled = np.concatenate([tables.sum(axis=0, keepdims=True), tables])
    levels = {name: float(SCORES[name].compute(shuffled, outcome).mean()) for name in names if name != "explained"}
    if "explained" in names:  # exact, whatever the target's distribution
        levels["explained"] = float((np.count_nonzero(shuffled[0, 0]) - 1) / max(shuffled[0, 0].sum() - 1, 1))
    return levels
