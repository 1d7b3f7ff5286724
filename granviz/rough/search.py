"""The known columns and the tolerated error that are furthest above chance, if any are.

The best of many sets beats chance on noise too. So the search is first run on half of the rows, and only counts if what
it finds there also holds on the other half.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from granviz.arrays import SEED, Array
from granviz.measures.chance import rows_in
from granviz.rough.dependency import Dependency, other_columns
from granviz.rough.significance import settling_odds
from granviz.rough.subsets import grown
from granviz.table.column import Column
from granviz.table.outcome import Targets, target_columns
from granviz.table.sampling import sample_rows
from granviz.table.single_rows import are_single_rows
from granviz.table.table import Data, EncodedTable, Table, as_table

BETAS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4)
HALF_ROWS = 15_000
SETS_TRIED = (10_000, 200, 60, 40, 40)  # of each size
SETS_SCORED = 4  # of each size: those that tell most
DEVIATIONS = 3  # of γ under shuffling: about what the best of some hundred sets gains on noise
NEAR_BEST = 0.97
FALSE_ALARMS = 0.01


def dependency(
    data: Data, given: str | Sequence[str] | None = None, target: Targets = (), beta: float | None = None
) -> Dependency:
    """How far the `given` columns of `data` settle the `target` ones. Each distinct value is a granule, as is missing.

    With a tolerated error `beta`, a class counts when its minority is at most that share of it. By default none is
    tolerated. Without `given`, the columns that are furthest above chance are searched for, and so is `beta` unless you
    give it.

    >>> import granviz as gv, pandas as pd
    >>> result = gv.dependency(pd.DataFrame({"a": list("xxyy"), "b": [0, 0, 0, 1]}), given=["a"], target=["b"])
    >>> result.gamma, round(result.chance, 6), result.n_classes
    (0.5, 0.5, 2)
    """
    table = as_table(data)
    if given is None:
        return strongest(table, other_columns(table, target), target, beta)
    return Dependency.of(table, given, target, 0 if beta is None else beta)


def strongest(
    table: Table, pool: Sequence[str], target: Targets, beta: float | None = None, kept: Sequence[str] = ()
) -> Dependency:
    """Among the columns of `pool`, always with those that are `kept`."""
    start = Dependency.of(table, kept, target, beta or 0)
    betas: Sequence[float] = BETAS if beta is None else (beta,)
    pool = sorted({*pool} - {*kept})  # so that the table's order decides no tie
    columns = table.columns([*kept, *pool, *target_columns(target)])
    rows = _sample(table, columns)

    def on_rows(part: slice) -> Dependency:
        taken = [replace(column, codes=column.codes[rows[part]]) for column in columns]
        return Dependency.of(EncodedTable(taken, None, len(rows[part])), kept, target)

    if len(rows) < 2 or not pool:
        return start
    best = _search(on_rows(slice(0, None, 2)), pool, betas)
    trial = Dependency.of(on_rows(slice(1, None, 2)).source, best.known, target)
    tried = betas[betas.index(best.beta) :][:2]  # the least error that sufficed on one half may just miss on the other
    if not any(_is_significant(replace(trial, beta=own), FALSE_ALARMS / len(tried)) for own in tried):
        return replace(start.on([*start.given, *_most_telling(start, on_rows(slice(None)), pool)]), search="nothing")
    if len(rows) < 2 * HALF_ROWS:
        best = _search(on_rows(slice(None)), pool, betas)
    known = [name for name in table.names if name in best.known]
    return replace(Dependency.of(table, known, target, best.beta), search="confirmed")


def _sample(table: Table, columns: Sequence[Column]) -> Array:
    """Rows in a random order. Each is one observation, so survey weights are left out."""
    counts = table.weights
    if counts is not None:
        counts = (counts > 0).astype(np.int64) if are_single_rows(counts) else rows_in(counts)
    rows, _ = sample_rows(columns, counts, np.ones(len(table), bool), 2 * HALF_ROWS)
    return np.random.default_rng(SEED).permutation(rows)


def _search(start: Dependency, pool: Sequence[str], betas: Sequence[float]) -> Dependency:
    """Of those that are nearly the best, the one with the fewest columns and then the least error."""
    columns, scored = start.source.columns(pool), _scored(start, betas) if start.given else []
    ranked: list[tuple[int, ...]] = [()]
    told = -np.inf
    for most in SETS_TRIED[: len(pool)]:
        # γ is 0 for most small sets, so information says which to score, and which to grow.
        trials = {
            subset: start.on([*start.given, *(columns[index] for index in subset)])
            for subset in islice(grown(ranked, len(pool)), most)
        }
        ranked = sorted(trials, key=lambda subset: -trials[subset].corrected_information)
        for subset in ranked[:SETS_SCORED]:
            scored += _scored(trials[subset], betas)
        if trials[ranked[0]].corrected_information <= told:
            break
        told = trials[ranked[0]].corrected_information
    top = max(score for score, _ in scored)
    near = [(len(own.given), own.beta, -score, at) for at, (score, own) in enumerate(scored) if score >= _near(top)]
    return scored[min(near)[-1]][1]


def _near(top: float) -> float:
    return min(top, NEAR_BEST * top)


def _scored(trial: Dependency, betas: Sequence[float]) -> list[tuple[float, Dependency]]:
    """γ less chance, less what luck may add. That is much when large classes lie near the tolerated error."""
    sizes, times = trial.size_counts
    shares, scored = sizes / trial.n_rows, []
    for beta in betas:
        tolerant = replace(trial, beta=beta)
        odds = np.clip(settling_odds(sizes, trial.decisions.sizes, beta), 0, 1)
        chance, deviation = times @ (shares * odds), np.sqrt(times @ (shares**2 * odds * (1 - odds)))
        scored.append((round(float(tolerant.gamma - chance - DEVIATIONS * deviation), 9), tolerant))
    return scored


def _most_telling(start: Dependency, sample: Dependency, pool: Sequence[str]) -> list[Column]:
    """A column to look at when nothing was found. It is left out if having been picked makes it seem significant."""
    trials = (sample.on([*sample.given, column]) for column in sample.source.columns(pool))
    column = start.source.column(max(trials, key=lambda trial: trial.corrected_information).known[-1])
    return [] if _is_significant(start.on([*start.given, column]), 10 * FALSE_ALARMS) else [column]


def _is_significant(trial: Dependency, level: float) -> bool:
    return trial.gamma > trial.chance and (trial.p_value is None or trial.p_value <= level)
