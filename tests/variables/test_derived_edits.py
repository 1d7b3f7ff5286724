import numpy as np
import pandas as pd
import pytest

from granviz.service import bin_edits, derived_edits, special_edits, term_edits
from granviz.variables.mixture import mixture_of

SIZES = ["bill_length_mm", "body_mass_g"]


@pytest.mark.parametrize(
    ("add", "arguments"),
    [
        (derived_edits.add_axis, (SIZES, "pca", "PC2")),
        (derived_edits.add_axis, (SIZES, "ica", "IC1")),
        (derived_edits.add_membership, (SIZES, 3, 2)),
        (derived_edits.add_joined, (["island", "body_mass_g"],)),
    ],
)
def test_a_second_click_adds_and_removes_nothing_more(opened, add, arguments):
    latest = opened("penguins", target="species")
    for _ in range(2):
        add(latest(), *arguments)
    (column,) = latest().state.derived
    for _ in range(2):
        derived_edits.remove_derived(latest(), column.name)
    assert (latest().state.derived, latest().head.revision) == ((), 2)


def test_another_formula_is_another_column_and_the_files_columns_cannot_be_removed(opened):
    latest = opened("penguins", target="species")
    for columns in (SIZES, [*SIZES, "bill_depth_mm"]):
        derived_edits.add_axis(latest(), columns, "pca", "PC1")
    derived_edits.remove_derived(latest(), "species")
    assert (latest().names[-2:], latest().target_name) == (["PC1", "PC1 (2)"], "species")


def test_a_mixtures_cuts_keep_what_the_user_said_or_report_it(opened):
    values = np.r_[np.random.default_rng(0).normal([0, 10], 1, (100, 2)).ravel().round(1), [-999] * 20]
    latest = opened(pd.DataFrame({"x": values}))
    special_edits.set_special(latest(), "x", "-999")
    bin_edits.type_cuts(latest(), "x", "0, 10")
    bin_edits.pin_cut(latest(), "x", 10, True)
    term_edits.type_peaks(latest(), "x", "0, 10")
    mixture = mixture_of(latest(), ["x"], 3)
    assert (mixture.n_rows, mixture.n_components) == (200, 2)
    derived_edits.use_crossings(session := latest(), "x", 3, 2)
    entry, revision = latest().entry("x"), latest().head.revision
    assert (entry.partition.special, len(entry.partition), len(entry.terms)) == ((-999,), 2, 2)
    assert "lost a pin" in session.notices[0]
    derived_edits.use_crossings(latest(), "x", 3, 2)
    assert latest().head.revision == revision
