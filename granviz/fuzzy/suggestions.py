"""The columns that the fuzzy analyses open on. Only the first few are looked at, so that a wide table opens quickly."""

from collections.abc import Sequence

from granviz.study.columns import strength
from granviz.study.study import Study
from granviz.variables.points import why_unusable

CANDIDATES = 8


def suggested_output(study: Study) -> str:
    """Of rules: the target if it is a number, and else the column that has most values."""
    if study.target_name in study.numbers:
        return study.target_name
    return max(reversed(_candidates(study, study.numbers)), key=study.n_values)


def suggested_inputs(study: Study, names: Sequence[str]) -> list[str]:
    """From the one that tells most about the target."""
    candidates = _candidates(study, names)
    return sorted(candidates, key=lambda name: -strength(study, name).worth) if study.target_name else candidates


def _candidates(study: Study, names: Sequence[str]) -> list[str]:
    first = list(names[:CANDIDATES])
    return [name for name in first if not why_unusable(study, name)] or first
