"""Cross-validating a recipe under several codings and models, with and without the leak of binning first."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from granviz.arrays import SEED, Array, ratio
from granviz.binning.fitting import fitted_entry, outcome_for, request_of, starting_entry
from granviz.errors import GranvizError
from granviz.measures.chance import FOLDS
from granviz.progress import Progress, part_of, unwatched
from granviz.recipe.carrying import carried
from granviz.recipe.entry import START, Entry
from granviz.recipe.granules import granule_of_code
from granviz.recipe.learned import learn
from granviz.recipe.outputs import by_granule
from granviz.table.column import Column
from granviz.table.outcome import Outcome, Target
from granviz.table.sampling import sample_rows
from granviz.table.table import EncodedTable, Table
from granviz.table.tally import tally

MOST_ROWS, FEWEST_ROWS = 8000, 1000
MOST_CELLS = 200_000  # rows times columns, since 140 models are fitted
MOST_FEATURES = 40  # of one column; the rarest are left out
CODINGS = {"raw": "Raw columns", "onehot": "One-hot", "thermometer": "Thermometer", "woe": "WoE"}
MODELS = {"linear": "Linear model", "bayes": "Naive Bayes", "neighbours": "Nearest neighbours", "tree": "Tree"}


@dataclass(frozen=True, eq=False)
class Validation:
    """`scores` has a row for each fold, coding, model and way of fitting the cuts: `refitted` in the fold, or not."""

    scores: pd.DataFrame
    metric: str
    chance: float
    n_rows: int
    fixed: list[str]  # the columns whose granules cannot be refitted


def is_refittable(entry: Entry) -> bool:
    return entry.origin.method == START or request_of(entry.origin) is not None


def cross_validate(
    table: Table, entries: Mapping[str, Entry], target: Target, progress: Progress = unwatched
) -> Validation:
    """On at most `MOST_ROWS` rows that have a target. The leaky cuts and WoE are fitted on all of those."""
    from sklearn.exceptions import ConvergenceWarning

    if not entries:
        raise GranvizError("There is no column besides the target to validate.")
    sample = _sample(table, list(entries), target.column)
    outcome = outcome_for(sample, target)
    assert outcome.column is not None
    y = (
        outcome.column.padded()[outcome.column.codes]
        if outcome.is_number
        else outcome.class_of_code[outcome.column.codes] - 1
    )
    weights = np.ones(len(y)) if sample.weights is None else sample.weights
    scarce = outcome.has_classes and len(outcome.labels) == 2 and np.bincount(y).min() < FOLDS
    if len(y) < 4 * FOLDS or len(outcome.labels) < 2 or scarce:
        raise GranvizError(
            f"Cross-validation needs {4 * FOLDS} rows, a target that varies, and {FOLDS} rows of each of two classes."
        )
    folds = np.empty(len(y), int)
    folds[np.lexsort((np.random.default_rng(SEED).random(len(y)), y))] = np.arange(len(y)) % FOLDS  # stratified
    columns = sample.columns(entries)
    leaky, lines = _features(columns, entries, outcome, weights), []
    for fold in range(FOLDS):
        train = folds != fold
        honest = _features(columns, entries, outcome, weights * train, part_of(progress, 4 * fold, 4 * FOLDS))
        trials = [
            (refitted, coding, model)
            for refitted in (True, False)
            for coding in CODINGS
            for model in MODELS
            if refitted or coding != "raw"
        ]
        for done, (refitted, coding, model) in enumerate(trials):
            progress((fold + 0.25 + 0.75 * done / len(trials)) / FOLDS)
            if (estimator := _estimator(model, coding, outcome, int(train.sum()))) is not None:
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), np.errstate(all="ignore"):
                    score = _score(estimator, (honest if refitted else leaky)[coding], y, weights, train, outcome)
                lines.append((fold, coding, model, refitted, score))
    metric, chance = (
        ("R²", 0)
        if outcome.is_number
        else ("AUC", 0.5)
        if len(outcome.labels) == 2
        else ("accuracy", np.bincount(y, weights).max() / weights.sum())
    )
    scores = pd.DataFrame(lines, columns=["fold", "coding", "model", "refitted", "score"])
    return Validation(
        scores, metric, float(chance), len(y), [name for name, entry in entries.items() if not is_refittable(entry)]
    )


def _sample(table: Table, names: list[str], target: str) -> Table:
    columns = table.columns([*names, target])
    most = int(np.clip(MOST_CELLS // len(names), FEWEST_ROWS, MOST_ROWS))
    rows, weights = sample_rows(columns, table.weights, columns[-1].codes < len(columns[-1].values), most)
    return EncodedTable([_taken(column, rows) for column in columns], weights, len(rows))


def _taken(column: Column, rows: Array) -> Column:
    used, codes = np.unique(column.codes[rows], return_inverse=True)
    return replace(column, values=column.values[used[used < len(column.values)]], codes=codes.astype(np.uint16))


def _features(
    columns: list[Column],
    entries: Mapping[str, Entry],
    outcome: Outcome,
    weights: Array,
    progress: Progress = unwatched,
) -> dict[str, Array]:
    """Each coding of all rows, by granules and figures that have seen only the rows with a weight."""
    found: dict[str, list[Array]] = {coding: [] for coding in CODINGS}
    for done, column in enumerate(columns):
        progress(done / len(columns))
        entry, counted = entries[column.name], tally(column, outcome, weights)
        if entry.origin.method == START:
            entry = carried(entry, starting_entry(column, counted, entry.partition).partition, entry.origin)
        elif (request := request_of(entry.origin)) is not None:
            entry = fitted_entry(column, counted, request, entry.partition)
        entry = replace(entry, reading=column.reading, learned=learn(entry.partition, column, counted))
        granules = granule_of_code(entry.partition, column)[column.codes]
        common = np.argsort(-np.array(entry.learned.rows if entry.learned else ()), kind="stable")[:MOST_FEATURES]
        found["onehot"].append(granules[:, np.newaxis] == common)
        steps = list(by_granule(column.name, entry, "thermometer").values()) if column.reading.has_order else []
        found["thermometer"].append(
            np.nan_to_num(np.array(steps[:MOST_FEATURES], float).T[granules]) if steps else found["onehot"][-1]
        )
        (levels,) = by_granule(column.name, entry, "woe" if outcome.has_classes else "target").values()
        found["woe"].append(np.array(levels)[granules, np.newaxis])
        found["raw"].append(_raw(column, counted.stats[0], weights))
    return {coding: np.hstack(parts).astype(np.float32) for coding, parts in found.items()}


def _raw(column: Column, rows: Array, weights: Array) -> Array:
    """Standardised numbers, with a mark where one is missing; or the commonest levels, one-hot."""
    if not column.reading.is_numeric:
        return column.codes[:, np.newaxis] == np.argsort(-rows, kind="stable")[:MOST_FEATURES]
    values = column.padded()[column.codes]
    known = np.isfinite(values)
    shares = ratio(weights * known, (weights * known).sum())
    centred = np.where(known, values - np.where(known, values, 0) @ shares, 0)
    return np.column_stack([ratio(centred, np.sqrt(centred**2 @ shares)), ~known])


def _estimator(model: str, coding: str, outcome: Outcome, n_rows: int) -> Any:
    from sklearn import linear_model, naive_bayes, neighbors, tree

    near, leaf = min(int(np.sqrt(n_rows)), 50), max(n_rows // 50, 5)
    if outcome.is_number:
        regressors = {
            "linear": linear_model.Ridge(),
            "neighbours": neighbors.KNeighborsRegressor(near, algorithm="brute"),
            "tree": tree.DecisionTreeRegressor(min_samples_leaf=leaf, random_state=0),
        }
        return regressors.get(model)
    return {
        "linear": linear_model.LogisticRegression(max_iter=200),
        "bayes": naive_bayes.GaussianNB(var_smoothing=1e-3) if coding in ("raw", "woe") else naive_bayes.BernoulliNB(),
        "neighbours": neighbors.KNeighborsClassifier(near, algorithm="brute"),
        "tree": tree.DecisionTreeClassifier(min_samples_leaf=leaf, random_state=0),
    }[model]


def _score(estimator: Any, features: Array, y: Array, weights: Array, train: Array, outcome: Outcome) -> float:
    from sklearn import metrics
    from sklearn.utils.validation import has_fit_parameter

    estimator.fit(
        features[train],
        y[train],
        **({"sample_weight": weights[train]} if has_fit_parameter(estimator, "sample_weight") else {}),
    )
    held, truth, given = features[~train], y[~train], weights[~train]
    if outcome.has_classes and len(outcome.labels) == 2:
        return float(
            metrics.roc_auc_score(
                truth, np.nan_to_num(estimator.predict_proba(held)[:, 1], nan=0.5), sample_weight=given
            )
        )
    return float(estimator.score(held, truth, sample_weight=given))
