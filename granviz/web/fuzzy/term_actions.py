"""What the controls of the Terms view do."""

from typing import Literal

import numpy as np
from pydantic import NonNegativeInt

from granviz.errors import GranvizError
from granviz.service import term_edits
from granviz.service.actions import action
from granviz.service.term_edits import MOST_PLACED, number_line, terms_of
from granviz.study.cut_line import axis_of
from granviz.web.fuzzy.terms import placing_of
from granviz.web.kit.live import Place
from granviz.web.kit.view import Changes, View


def _peaks(view: View, column: str) -> list[float]:
    return [term.peak for term in terms_of(view.session, column)]


def _place(view: View, column: str, placing: str, n_terms: int) -> Changes:
    terms = term_edits.placed(view.session, column, placing, n_terms)
    if placing == "cuts":  # the bins may have names
        term_edits.set_terms(view.session, column, "the terms", terms)
    else:
        term_edits.set_peaks(view.session, column, "the terms", [term.peak for term in terms])
    return {"placing": placing}


@action
def place_terms(view: View, column: str, value: Literal["cuts", "grid", "clusters"]) -> Changes:
    return _place(view, column, value, min(max(len(_peaks(view, column)), 2), MOST_PLACED))


@action
def step_terms(view: View, column: str, by: Literal[-1, 1]) -> Changes | None:
    """A grid and clusters are placed again. Other terms gain one in the widest gap, or lose one at the narrowest."""
    peaks, placing = _peaks(view, column), placing_of(view, column)
    if len(peaks) + by <= MOST_PLACED and (placing in ("grid", "clusters") or len(peaks) == 1):
        return _place(view, column, placing if placing == "clusters" else "grid", max(len(peaks) + by, 1))
    places = axis_of(view.session, number_line(view.session, column)).place(peaks)
    if by > 0:
        widest = int(np.diff(places).argmax())
        add_term(view, column, float(places[widest : widest + 2].mean()))
    else:
        term_edits.remove_term(view.session, column, max(int(np.diff(places).argmin()), 1))
    return None


@action
def add_term(view: View, column: str, value: Place) -> None:
    """At the free stop nearest to that place on the axis."""
    peaks, axis = _peaks(view, column), axis_of(view.session, number_line(view.session, column))
    if not len(free := np.setdiff1d(term_edits.peak_stops(axis), peaks)):
        raise GranvizError("Every value already has a term.")
    peak = float(free[np.abs(axis.place(free) - value).argmin()])
    term_edits.set_peaks(view.session, column, "a new term", [*peaks, peak])


@action
def type_peaks(view: View, column: str, value: str) -> None:
    if not (peaks := number_line(view.session, column).parse_list(value)):
        raise GranvizError("Type at least one peak.")
    term_edits.set_peaks(view.session, column, "the typed peaks", peaks)


@action
def move_peak(view: View, column: str, index: NonNegativeInt, n_terms: int, value: float) -> None:
    term_edits.move_peak(view.session, column, index, n_terms, value)


@action
def remove_term(view: View, column: str, index: NonNegativeInt) -> None:
    term_edits.remove_term(view.session, column, index)


@action
def rename_term(view: View, column: str, index: NonNegativeInt, value: str) -> None:
    term_edits.rename_term(view.session, column, index, value)


@action
def keep_terms(view: View, column: str, keep: bool) -> None:
    terms = terms_of(view.session, column) if keep else ()
    term_edits.set_terms(view.session, column, "the terms" if keep else "the removal of the terms", terms)
