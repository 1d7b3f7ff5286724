"""The terms of one column of a study, and what becomes of their names when the peaks change."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.fuzzy.clusters import MOST_CLUSTERS
from granviz.fuzzy.peaks import cluster_peaks, cut_peaks, even_peaks
from granviz.recipe.terms import Term, about, named_terms, usual_names
from granviz.study.axis import Axis
from granviz.study.cut_line import CutLine, axis_of, require_line
from granviz.study.memo import memoized
from granviz.study.study import Study
from granviz.table.scale import Scale, scale_of
from granviz.variables.points import check_magnitude
from granviz.words import distinct

Placing = Literal["cuts", "grid", "clusters"]
MOST_PLACED = MOST_CLUSTERS


def number_line(study: Study, name: str) -> CutLine:
    """Of a column that can have terms."""
    if not study.table.reading(name).is_numeric:
        raise GranvizError(f"“{name}” is not a number or a date, so it has no fuzzy terms.")
    if not (line := require_line(study, name)).tally.rows.any():
        raise GranvizError(f"“{name}” has no values. Choose another column.")
    check_magnitude(name, line.tally.values)
    return line


def term_axis(study: Study, name: str) -> Axis:
    return axis_of(study, number_line(study, name))


def terms_of(study: Study, name: str) -> tuple[Term, ...]:
    """Those in the recipe. Until there are some, they follow the column's cuts, unless those are too few or many."""
    if stored := study.entry(name).terms:
        return stored
    follows_cuts = 1 < len(study.entry(name).partition) <= MOST_PLACED
    return placed_terms(study, name, "cuts" if follows_cuts else "grid", 3)


def peaks_of(study: Study, name: str) -> list[float]:
    return [term.peak for term in terms_of(study, name)]


@memoized
def placed_terms(study: Study, name: str, placing: Placing, n_terms: int) -> tuple[Term, ...]:
    """Terms that follow the cuts are one a bin, whatever `n_terms` is, and take the names of the bins."""
    line, axis = number_line(study, name), term_axis(study, name)
    if placing != "cuts":
        return named_terms((even_peaks if placing == "grid" else cluster_peaks)(axis.tally, n_terms), axis.scale)
    peaks = cut_peaks(axis.tally, line.edges)
    bin_names = line.cuts.names if len(line.cuts.names) == len(peaks) else ()
    return terms_at(peaks, {peak: own for peak, own in zip(peaks, bin_names, strict=False) if own}, axis.scale)


def placing_of(study: Study, name: str, candidates: Sequence[Placing]) -> Placing | None:
    """The first of these ways of placing that gives the present peaks."""
    peaks = peaks_of(study, name)
    if len(peaks) <= MOST_PLACED:
        for placing in candidates:
            if peaks == [term.peak for term in placed_terms(study, name, placing, len(peaks))]:
                return placing
    return None


def given_names(terms: Sequence[Term], scale: Scale) -> dict[float, str]:
    """By peak, the names that were not made automatically."""
    usual = usual_names([term.peak for term in terms], scale)
    return {
        term.peak: term.name
        for term, plain in zip(terms, usual, strict=True)
        if term.name not in (plain, about(term.peak, scale))
    }


def terms_at(peaks: Sequence[float], names: dict[float, str], scale: Scale) -> tuple[Term, ...]:
    """A term with no name in `names` gets the usual one or, if another has taken that, the name of its peak."""
    texts = [
        names.get(peak) or (about(peak, scale) if usual in names.values() else usual)
        for peak, usual in zip(peaks, usual_names(peaks, scale), strict=True)
    ]
    return tuple(map(Term, distinct(texts), peaks))


def carried_terms(
    study: Study, name: str, peaks: Sequence[float], renamed: dict[float, str] | None = None
) -> tuple[Term, ...]:
    """Terms at new peaks. A given name stays with its peak, or moves with it when the terms are as many as before."""
    old, peaks, scale = terms_of(study, name), sorted(set(peaks)), scale_of(study.table.reading(name))
    gone = [term.peak for term in old if term.peak not in peaks]
    fresh = sorted(set(peaks) - {term.peak for term in old})
    places = {peak: peak for peak in peaks}
    if len(gone) == len(fresh):
        in_order = dict(zip((term.peak for term in old), peaks, strict=True))
        places |= {peak: in_order[peak] for peak in gone if in_order[peak] in fresh}
    renamed = renamed or {}
    names = {
        places[peak]: own
        for peak, own in given_names(old, scale).items()
        if peak in places and own not in renamed.values()
    }
    return terms_at(peaks, names | renamed, scale)


def peak_stops(axis: Axis) -> Array:
    """Where a peak can be dragged to: wherever a cut can, and the ends of the column."""
    return np.union1d(axis.stops(), axis.tally.values[[0, -1]])


def nearest_stop(axis: Axis, place: float, taken: Sequence[float] = ()) -> float:
    if not len(stops := np.setdiff1d(peak_stops(axis), taken)):
        raise GranvizError("Every value already has a term.")
    return float(stops[np.abs(axis.place(stops) - place).argmin()])


def stepped_peaks(axis: Axis, peaks: Sequence[float], n_terms: int) -> list[float]:
    """Peaks are added in the widest gap, or removed at the narrowest, until there are `n_terms`."""
    peaks = list(peaks)
    while len(peaks) < n_terms:
        places = axis.place(peaks if len(peaks) > 1 else [axis.low, *peaks, axis.high])
        widest = int(np.diff(places).argmax())
        peaks = sorted([*peaks, nearest_stop(axis, float(places[widest : widest + 2].mean()), peaks)])
    while len(peaks) > n_terms:
        del peaks[max(int(np.diff(axis.place(peaks)).argmin()), 1)]
    return peaks
