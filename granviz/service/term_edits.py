"""A column's fuzzy terms, and edits to them. Each edit is one step of undo."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.fuzzy.clusters import MOST_CLUSTERS
from granviz.fuzzy.terms import cluster_peaks, cut_peaks, even_peaks
from granviz.recipe.terms import Term, named_terms, usual_names
from granviz.service.session import Session
from granviz.study.axis import Axis
from granviz.study.cut_line import CutLine, axis_of, require_line
from granviz.words import distinct

PLACINGS = {"cuts": "The recipe's cuts", "grid": "An even grid", "clusters": "Fuzzy c-means"}
MOST_PLACED = MOST_CLUSTERS


def terms_of(session: Session, name: str) -> tuple[Term, ...]:
    """Those in the recipe. Until there are some, they follow the column's cuts, unless those are too few or many."""
    if stored := session.entry(name).terms:
        return stored
    fits = 1 < len(session.entry(name).partition) <= MOST_PLACED
    return placed(session, name, "cuts" if fits else "grid", 3)


def placed(session: Session, name: str, placing: str, n_terms: int) -> tuple[Term, ...]:
    def compute() -> tuple[Term, ...]:
        line = number_line(session, name)
        tally = axis_of(session, line).tally
        if placing != "cuts":
            return _named(line, (even_peaks if placing == "grid" else cluster_peaks)(tally, n_terms))
        terms = _named(line, cut_peaks(tally, line.edges))
        if len(line.cuts.names) != len(terms):
            return terms
        names = distinct([own or term.name for own, term in zip(line.cuts.names, terms, strict=True)])
        return tuple(Term(own, term.peak) for own, term in zip(names, terms, strict=True))

    return session.cached(("terms", placing, n_terms), [name], compute)


def peak_stops(axis: Axis) -> Array:
    """Where a peak can be dragged to: wherever a cut can, and the ends of the column."""
    return np.union1d(axis.stops(), axis.tally.values[[0, -1]])


def number_line(session: Session, name: str) -> CutLine:
    if not session.table.reading(name).is_numeric:
        raise GranvizError(f"“{name}” is not a number or a date, so it has no fuzzy terms.")
    if not (line := require_line(session, name)).tally.rows.any():
        raise GranvizError(f"“{name}” has no values. Choose another column.")
    return line


def set_terms(session: Session, name: str, label: str, terms: Sequence[Term]) -> None:
    session.set_entries(f"{label} of {name}", {name: replace(session.entry(name), terms=tuple(terms))})


def set_peaks(session: Session, name: str, label: str, peaks: Sequence[float]) -> None:
    """Names that the user gave stay: in order if there are as many terms as before, and else with their peaks."""
    line, old, peaks = number_line(session, name), terms_of(session, name), sorted(set(peaks))
    usual, dates = _named(line, [term.peak for term in old]), line.cuts.dates
    places = peaks if len(peaks) == len(old) else [term.peak for term in old]
    own = {place: term.name for place, term, plain in zip(places, old, usual, strict=True) if term != plain}
    names = distinct([own.get(*pair) for pair in zip(peaks, usual_names(peaks, dates=dates), strict=True)])
    set_terms(session, name, label, list(map(Term, names, peaks)))


def move_peak(session: Session, name: str, index: int, n_terms: int, peak: float) -> None:
    peaks = [term.peak for term in terms_of(session, name)]
    peaks[index] = peak
    if n_terms != len(peaks) or peaks != sorted(set(peaks)):
        raise GranvizError("The terms changed while this one was being moved. Try again.")
    set_peaks(session, name, "the move of a term", peaks)


def remove_term(session: Session, name: str, index: int) -> None:
    peaks = [term.peak for term in terms_of(session, name)]
    if len(peaks) == 1:
        raise GranvizError("A column needs at least one term.")
    del peaks[index]
    set_peaks(session, name, "the removal of a term", peaks)


def rename_term(session: Session, name: str, index: int, text: str) -> None:
    """An empty name gives the usual one."""
    terms = list(terms_of(session, name))
    usual = usual_names([term.peak for term in terms], dates=number_line(session, name).cuts.dates)[index]
    terms[index] = Term(text.strip()[:200] or usual, terms[index].peak)
    set_terms(session, name, "the name of a term", terms)


def _named(line: CutLine, peaks: Sequence[float]) -> tuple[Term, ...]:
    return named_terms(peaks, dates=line.cuts.dates)
