"""Decision rules, shortened to the conditions that they need.

A certain rule reaches only classes in a decision's lower approximation, and a possible rule only classes in its upper.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
import pandas as pd

from granviz.arrays import Array
from granviz.progress import Progress, unwatched
from granviz.rough.classes import BOUNDARY, is_majority
from granviz.rough.dependency import Dependency, dependency
from granviz.table.table import Data

MOST_RULES = 300


@dataclass(frozen=True)
class Rule:
    conditions: tuple[tuple[str, str], ...]  # (column, granule)
    decision: str
    certain: bool
    support: float  # the rows that meet the conditions and have the decision
    confidence: float  # support over the rows that meet the conditions
    coverage: float  # support over the rows that have the decision


@dataclass(frozen=True)
class Rules:
    """`complete` says that the rules reach every class. Otherwise they are those of the largest classes."""

    rules: list[Rule]
    complete: bool

    def to_pandas(self) -> pd.DataFrame:
        lines = [
            (
                " and ".join(f"{column}: {granule}" for column, granule in rule.conditions) or "always",
                *(rule.decision, "certain" if rule.certain else "possible", len(rule.conditions)),
                *(rule.support, rule.confidence, rule.coverage),
            )
            for rule in self.rules
        ]
        frame = pd.DataFrame(lines, columns=["if", "then", "kind", "conditions", "support", "confidence", "coverage"])
        frame.attrs["complete"] = self.complete
        return frame


def rules(
    data: Data, given: str | Sequence[str], target: str | Sequence[str], beta: float = 0, most: int = MOST_RULES
) -> pd.DataFrame:
    """Up to `most` certain rules and as many possible ones.

    `result.attrs["complete"]` says if they reach every class.
    """
    return induce_rules(dependency(data, given, target, beta), most).to_pandas()


def induce_rules(found: Dependency, most: int = MOST_RULES, progress: Progress = unwatched) -> Rules:
    """Up to `most` rules of each kind, the best supported first."""
    cells, inducer = found.cells, _Inducer(found)
    verdicts, sizes = found.verdicts[cells.owners], found.sizes[cells.owners]
    touches = ~is_majority(sizes - cells.rows, sizes, found.beta)
    kinds = {True: verdicts == cells.decisions, False: (verdicts == BOUNDARY) & touches}
    drafts, complete = [], True
    for certain, seeds in kinds.items():
        inside, unexplained = seeds if certain else touches, seeds.copy()
        for count in range(most):
            if not unexplained.any():
                break
            progress((count + most * (not certain)) / (2 * most))
            cell = int(np.argmax(cells.rows * unexplained))
            decision = int(cells.decisions[cell])
            own = inducer.cells_of(decision)
            conditions, reached = inducer.shorten(int(cells.owners[cell]), cells.owners[own[inside[own]]])
            met = own[reached[cells.owners[own]]]
            unexplained[met] = False
            drafts.append(
                (conditions, decision, certain, cells.rows[met].sum().item(), found.sizes[reached].sum().item())
            )
        complete &= not unexplained.any()
    codes = np.unique(np.array([draft[1] for draft in drafts], dtype=int))
    labels = dict(zip(codes.tolist(), found.decisions.labels(codes), strict=True))
    rules = [
        Rule(conditions, labels[code], certain, support, support / rows, support / found.decisions.sizes[code].item())
        for conditions, code, certain, support, rows in drafts
    ]
    return Rules(sorted(rules, key=lambda rule: (not rule.certain, -rule.support)), complete)


class _Inducer:
    """Sets of classes are bits."""

    def __init__(self, found: Dependency) -> None:
        self._found = found
        rows = found.examples(np.arange(found.n_classes))
        self._codes = [column.codes[rows] for column in found.given]
        self._all = _bits(np.ones(found.n_classes, dtype=bool))
        self._having = cache(lambda column, code: _bits(self._codes[column] == code))
        self.cells_of = cache(lambda decision: np.flatnonzero(found.cells.decisions == decision))

    def shorten(self, seed: int, allowed: Array) -> tuple[tuple[tuple[str, str], ...], Array]:
        """Few conditions of the seed class that reach only allowed classes, and which classes they reach."""
        marks = np.ones(self._found.n_classes, dtype=bool)
        marks[allowed] = False
        forbidden = _bits(marks)
        meets = [self._having(column, int(codes[seed])) for column, codes in enumerate(self._codes)]
        chosen: list[int] = []
        reach = self._all
        while (reach & forbidden).any():
            # The condition that leaves the least share of forbidden classes, and of those the widest.
            def merit(column: int, reach: Array = reach) -> tuple[float, int]:
                narrowed = reach & meets[column]
                size = int(np.bitwise_count(narrowed).sum())
                return int(np.bitwise_count(narrowed & forbidden).sum()) / size, -size

            chosen.append(min((column for column in range(len(meets)) if column not in chosen), key=merit))
            reach = reach & meets[chosen[-1]]
        for column in chosen[::-1]:
            wider = reduce(np.bitwise_and, (meets[other] for other in chosen if other != column), self._all)
            if not (wider & forbidden).any():
                chosen.remove(column)
                reach = wider
        given = self._found.given
        conditions = tuple(
            (given[column].name, given[column].label(self._codes[column][seed])) for column in sorted(chosen)
        )
        return conditions, np.unpackbits(reach.view(np.uint8), count=len(marks)).view(bool)


def _bits(marks: Array) -> Array:
    packed = np.packbits(marks)
    return np.pad(packed, (0, -len(packed) % 8)).view(np.uint64)
