"""Each edit is safe to send twice, and a term's name survives it or is reported."""

import pandas as pd
import pytest

from granviz.errors import GranvizError
from granviz.fuzzy.column_terms import peaks_of, terms_of
from granviz.service import bin_edits, term_edits

EDITS = {
    "remove": (term_edits.remove_term, 30),
    "move": (term_edits.move_peak, 60, 70),
    "add": (term_edits.add_term, 0.45),
    "rename": (term_edits.rename_term, 30, "small"),
    "more": (term_edits.step_terms, 5),
    "fewer": (term_edits.step_terms, 3),
    "a finer grid": (term_edits.step_terms, 5, "grid"),
    "fewer clusters": (term_edits.step_terms, 2, "clusters"),
    "cuts": (term_edits.place_terms, "cuts", 4),
    "typed": (term_edits.type_peaks, "10, 20"),
    "centres": (term_edits.use_centres, 3, 2),
    "dropped": (term_edits.keep_terms, False),
}


@pytest.fixture
def latest(opened):
    latest = opened(pd.DataFrame({"x": [*range(101)] * 2}))
    term_edits.type_peaks(latest(), "x", "0, 30, 60, 100")
    term_edits.rename_term(latest(), "x", 60, "tall")
    return latest


def names(latest):
    return {term.peak: term.name for term in terms_of(latest(), "x")}


@pytest.mark.parametrize("case", EDITS)
def test_twice_is_once_and_a_name_stays_or_is_reported(latest, case):
    (edit, *arguments), before = EDITS[case], latest().head.revision
    edit(session := latest(), "x", *arguments)
    assert ("tall" in names(latest).values()) != ("“tall”" in " ".join(session.notices))
    edit(again := latest(), "x", *arguments)
    assert (latest().head.revision, again.notices) == (before + 1, [])


@pytest.mark.parametrize(
    ("typed", "peak"), [("0, 60, 80, 100", 60), ("5, 35, 65, 95", 65), ("60, 70", 60), ("0, 10, 30, 60, 100", 60)]
)
def test_a_name_stays_with_its_peak_or_moves_with_it(latest, typed, peak):
    term_edits.type_peaks(latest(), "x", typed)
    assert names(latest)[peak] == "tall"


def test_a_late_edit_never_lands_on_another_term(latest):
    term_edits.remove_term(latest(), "x", 30)
    for edit, value in ((term_edits.rename_term, "small"), (term_edits.move_peak, 40)):
        with pytest.raises(GranvizError, match="changed"):
            edit(latest(), "x", 30, value)
    assert names(latest) == {0: "low", 60: "tall", 100: "high"}


def test_a_given_name_wins_over_a_usual_one(latest):
    term_edits.rename_term(latest(), "x", 0, "medium")
    term_edits.remove_term(latest(), "x", 30)
    term_edits.add_term(latest(), "x", 0.2)
    term_edits.add_term(latest(), "x", 0.4)
    assert list(names(latest).values()) == ["medium", "low", "about 40", "tall", "very high"]


def test_a_step_back_restores_the_terms_and_their_names(latest):
    before = names(latest)
    for to in (3, 2, 1, 2, 3, 4):
        term_edits.step_terms(latest(), "x", to)
        assert len(peaks_of(latest(), "x")) == to
    assert names(latest) == before


def test_terms_on_the_cuts_take_the_names_of_the_bins(latest):
    bin_edits.type_cuts(latest(), "x", "50")
    bin_edits.rename_granule(latest(), "x", "..50.0", "short")
    term_edits.place_terms(latest(), "x", "cuts", 4)
    assert list(names(latest).values()) == ["short", "high"]
