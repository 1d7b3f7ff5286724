"""What a weight column means: so many observed rows, or a respondent's share of a population."""

import math
import re
from collections.abc import Iterable
from typing import Literal

import numpy as np
import pandas as pd

from granviz.arrays import Array
from granviz.errors import AmbiguousFileError
from granviz.table.cells import is_nested
from granviz.table.counting import Part, pack
from granviz.table.numbers import all_whole

Weighting = Literal["counts", "survey", "relative"]
WEIGHTINGS: dict[Weighting, str] = {
    "counts": "each row stands for that many observed rows",
    "survey": "each row is one observation, which represents that many",
    "relative": "they are scaled to average 1",
}
COUNT_NAME = re.compile(
    r"(?i)(^|[\W_])(n|num|number|count|cnt|freq|frequency|rows|cases|obs|anzahl|effectif)s?($|[\W_])"
)
SMALL_COUNT = 10
FEW_ROWS = 30
SPARSEST_GRID = 20  # combinations of levels for each row


def weighting_of(name: str, weights: Array, other_columns: Iterable[pd.Series]) -> Weighting:
    """Weights are counts only when they can be. Raises where the table does not tell."""
    if not all_whole(weights):
        return "survey"
    used = weights[weights > 0]
    if not used.size or COUNT_NAME.search(name) or np.median(used) <= SMALL_COUNT:
        return "counts"
    if is_grouped(other_columns, len(weights)):
        return "counts"
    question = (
        f"The weights in “{name}”, from {used.min():,.0f} to {used.max():,.0f}, could be counts or survey weights."
    )
    raise AmbiguousFileError(question, "weighting", {kind: WEIGHTINGS[kind] for kind in ("survey", "counts")})


def is_grouped(columns: Iterable[pd.Series], n_rows: int) -> bool:
    """Whether no two rows are alike, although separate observations of so few levels would often be."""
    parts: list[Part] = []
    for cells in columns:
        if is_nested(cells):
            return False
        codes, levels = pd.factorize(cells, use_na_sentinel=False)
        parts.append((codes, len(levels)))
        too_fine = len(levels) > 0.6 * n_rows or math.prod(width for _, width in parts) > SPARSEST_GRID * n_rows
        if too_fine and n_rows > FEW_ROWS:
            return False
    return not parts or len(np.unique(pack(parts, n_rows)[0])) == n_rows


def as_rows(weights: Array, weighting: Weighting) -> Array:
    """How many observed rows each row is worth; integers where all are whole, so that counts stay exact.

    Survey weights add up to Kish's effective size, (Σw)²/Σw²: that many unweighted rows would tell as much.
    """
    if weighting == "survey" and weights.any():
        weights = weights / weights.max()  # so that the squares neither overflow nor vanish
        weights = np.round(weights * (weights.sum() / (weights @ weights)), 12)
    elif weighting == "relative" and weights.any():
        weights = np.round(weights * (np.count_nonzero(weights) / weights.sum()), 12)
    return weights.astype(np.int64) if all_whole(weights) and weights.sum() < 2**53 else weights
