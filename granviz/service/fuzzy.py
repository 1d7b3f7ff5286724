"""The numbers of the Fuzzy page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array, code_type
from granviz.errors import GranvizError
from granviz.fuzzy import clusters, rules, summaries, tree
from granviz.fuzzy.cases import Cases, cases_of
from granviz.fuzzy.granulation import STEPS
from granviz.fuzzy.rules import FuzzyRules
from granviz.fuzzy.terms import SoftTally
from granviz.progress import Progress, part_of
from granviz.recipe.terms import degrees
from granviz.service.session import Session
from granviz.service.term_edits import number_line, terms_of
from granviz.study.cut_line import CutLine, axis_of
from granviz.table.column import Column
from granviz.table.reading import Reading
from granviz.table.sampling import sample_rows
from granviz.variables.points import numbers_in

SAMPLE_ROWS = 10_000
SUMMARY_ROWS = 100_000
MOST_WORDS = 30  # of a category: the commonest granules. A rarer one has too few rows for a sentence.
MOST_SENTENCES = 20


def soft_tally(session: Session, line: CutLine) -> SoftTally:
    key = session.key(("soft tally", line.column.name, line.cuts.special_values), target=True)
    return session.kept(key, lambda: SoftTally.of(axis_of(session, line).tally))


def _cases(session: Session, names: Sequence[str]) -> Cases:
    def compute() -> Cases:
        table = session.measured(names)
        return cases_of(table, numbers_in(table, names), SAMPLE_ROWS)

    return session.kept(session.value_key(("cases",), names), compute)


@dataclass(frozen=True, eq=False)
class Fit:
    """Rules from all rows, and for each fold its own rules with the cases that they have not seen."""

    rules: FuzzyRules
    folds: list[tuple[FuzzyRules, Cases]]
    held_out: float

    @property
    def nbytes(self) -> int:
        return self.rules.cases.nbytes * (1 + len(self.folds))

    @classmethod
    def of(cls, found: FuzzyRules, folds: list[tuple[FuzzyRules, Cases]]) -> "Fit":
        return cls(found, folds, rules.held_out_rmse(folds))

    def tuned(self, progress: Progress) -> "Fit":
        folds: list[tuple[FuzzyRules, Cases]] = []
        for found, test in self.folds:
            progress(len(folds) / (len(self.folds) + 1))
            folds.append((found.tuned(), test))
        return Fit.of(self.rules.tuned(), folds)


def rule_fits(
    session: Session, names: Sequence[str], terms: int, max_error: float, progress: Progress
) -> dict[str, list[Fit]]:
    """By method, with one term a variable, then two, and so on. The last of `names` is the output."""
    rules.check_size(len(names) - 1, terms)
    cases = _cases(session, names)
    folds, fits = list(cases.folds()), {}
    for done, method in enumerate(STEPS):
        whole = list(rules.steps(cases, method, terms, max_error if method == "adaptive" else 0))
        trained: list[tuple[list[FuzzyRules], Cases]] = []
        for train, test in folds:
            part_of(progress, done, len(STEPS))(len(trained) / len(folds))
            trained.append((list(rules.steps(train, method, len(whole))), test))
        fits[method] = [
            Fit.of(found, [(steps[: index + 1][-1], test) for steps, test in trained])
            for index, found in enumerate(whole)
        ]
    return fits


def own_fit(session: Session, names: Sequence[str]) -> Fit | None:
    """The rules on the recipe's terms, if it has some for any of these columns. The folds refit only the rules."""
    if not any(session.entry(name).terms for name in names):
        return None
    cases, terms = _cases(session, names), [terms_of(session, name) for name in names]

    def compute() -> Fit:
        return Fit.of(
            rules.on_terms(cases, terms), [(rules.on_terms(train, terms), test) for train, test in cases.folds()]
        )

    return session.kept(session.value_key(("own rules", repr(terms)), names), compute)


def fuzzy_clusters(session: Session, names: Sequence[str], n_clusters: int, fuzziness: float) -> clusters.FuzzyClusters:
    def compute() -> clusters.FuzzyClusters:
        if len(names) != 1:
            return clusters.c_means(_cases(session, names), n_clusters, fuzziness)
        tally = number_line(session, names[0]).tally
        cells = session.kept(session.value_key(("cells",), names), lambda: clusters.cell_cases(names[0], tally))
        return clusters.c_means(cells, n_clusters, fuzziness)

    return session.kept(session.value_key(("clusters", n_clusters, fuzziness), names), compute)


def trees(
    session: Session, names: Sequence[str], n_leaves: int, softness: float, progress: Progress
) -> tuple[Cases, list[tree.Verdict]]:
    outcome = session.outcome
    if outcome.column is None:
        raise GranvizError("A decision tree needs a target. Choose one in the header.")
    target, n_classes = outcome.column, len(outcome.labels)

    def compute() -> Cases:
        table = session.measured(names)
        codes = np.roll(np.arange(n_classes + 1, dtype=code_type(n_classes)), 1)[outcome.class_of_code]
        classes = Column(target.name, Reading("number"), np.arange(n_classes, dtype=float), codes[target.codes], True)
        return cases_of(table, [*numbers_in(table, names), classes], SAMPLE_ROWS)

    cases = session.kept(session.value_key(("class cases",), names, target=True), compute)
    return cases, tree.compare(cases, n_classes, n_leaves, softness, progress)


def summary_key(session: Session, names: Sequence[str], about: str | None) -> str:
    terms = tuple(repr(session.entry(name).terms) if session.is_edited(name) else None for name in names)
    return session.key(("summaries", terms, about), names)


def sentences(
    session: Session, names: Sequence[str], about: str | None, progress: Progress
) -> tuple[list[summaries.Sentence], float]:
    """The sentences, and how many rows they come from."""
    table, columns = session.table, []
    for done, name in enumerate(names):
        progress(done / (len(names) + 1))
        is_numeric = table.reading(name).is_numeric
        columns.append(table.column(name) if is_numeric else session.granules(name))
    rows, weights = np.arange(len(table)), table.weights
    if len(table) > SUMMARY_ROWS:
        rows, weights = sample_rows(columns, weights, np.ones(len(table), bool), SUMMARY_ROWS)
    weights = np.ones(len(rows)) if weights is None else weights
    words = [_vocabulary(session, column, rows, weights) for column in columns]
    return summaries.summaries(words, weights, about, MOST_SENTENCES), float(weights.sum())


def _vocabulary(session: Session, column: Column, rows: Array, weights: Array) -> summaries.Vocabulary:
    """A number speaks in its terms, and a category in its granules."""
    found, codes = np.unique(column.codes[rows], return_inverse=True)
    if not column.reading.is_numeric:
        present = np.flatnonzero(found < column.n_ordinary)
        common = np.sort(present[np.argsort(-np.bincount(codes, weights)[present], kind="stable")[:MOST_WORDS]])
        shares = (np.arange(len(found))[:, np.newaxis] == common).astype(float)
        words = [column.labels[code] for code in found[common]]
        if len(present) > len(common):
            shares = np.column_stack([shares, (found < column.n_ordinary) - shares.sum(axis=1)])
            words.append("a rare level")
        return summaries.Vocabulary(column.name, words, shares, codes)
    values = column.padded()[found]
    values[np.isin(values, session.special_values(column.name))] = np.nan
    if np.isnan(values).all():
        return summaries.Vocabulary(column.name, [], np.zeros((len(found), 0)), codes)
    terms = terms_of(session, column.name)
    shares = np.nan_to_num(degrees([term.peak for term in terms], values)).T
    return summaries.Vocabulary(column.name, [term.name for term in terms], np.ascontiguousarray(shares), codes)
