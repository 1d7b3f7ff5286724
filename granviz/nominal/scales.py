"""Scales for the granules of a study's columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from granviz.nominal.pairs import FilledCells, PairCounter
from granviz.nominal.passive import Passive
from granviz.nominal.quantification import METHODS, Quantification, quantification
from granviz.study.memo import memoized
from granviz.study.study import Study


@memoized
def level_scales(
    study: Study, names: Sequence[str], method: str, partners: Mapping[str, list[str]], passive: Passive | None = None
) -> Quantification:
    """At the recipe's grain. `partners` names some columns' own. Focused scales face the way that MCA's do."""
    table = study.grain([*names, *(partner for own in partners.values() for partner in own)])
    scaled = quantification(table, names, method, partners=partners, passive=passive)
    if method == "focused" and scaled.correlation(level_scales(study, names, "mca", partners, passive)).sum() < 0:
        return replace(scaled, scales={name: -scale for name, scale in scaled.scales.items()})
    return scaled


@memoized
def scales_by_method(
    study: Study, names: Sequence[str], partners: Mapping[str, list[str]], passive: Passive | None = None
) -> dict[str, Quantification]:
    return {method: level_scales(study, names, method, partners, passive) for method in METHODS}


def shared_rows(study: Study, first: str, second: str) -> FilledCells:
    """The pairs of two columns' granules that share rows, and how many."""
    return PairCounter(study.table).cells(study.granules(first), study.granules(second))
