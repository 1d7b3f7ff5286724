import numpy as np
import pytest

import granviz as gv
from granviz.nominal.pairs import Pairs
from granviz.service import (
    bin_edits,
    classings,
    maps,
)


def test_after_a_cut_moves_only_that_columns_tables_are_counted_again(loans, monkeypatch):
    names, counted, count = ["age", "purpose", "savings", "job"], [], Pairs._count
    maps.build_map(loans(), names, [], 0, multiple=True)
    monkeypatch.setattr(Pairs, "_count", lambda own, a, b: counted.append({a.name, b.name}) or count(own, a, b))
    bin_edits.type_cuts(loans(), "age", "26, 35, 53")
    maps.build_map(loans(), names, [], 0, multiple=True)
    assert sorted(map(sorted, counted)) == [["age"], ["age", "job"], ["age", "purpose"], ["age", "savings"]]


def test_axes_keep_their_direction_when_a_cut_moves(opened):
    latest, ours, plain = opened("iris"), [], []
    for cut in np.arange(2, 5.6, 0.3).round(1):
        bin_edits.type_cuts(latest(), "petal_length", f"{cut}, 5.7")
        ours.append(
            maps.build_map(latest(), ["petal_length", "species"], [], 0, multiple=False)
            .clouds[1]
            .points.principal[0, 0]
        )
        plain.append(
            gv.correspondence(latest().grain(["petal_length", "species"]), "petal_length", "species").columns.iloc[0, 0]
        )
    assert len(set(np.sign(plain))) == 2
    assert len(set(np.sign(ours))) == 1


def test_classing_starts_from_the_groups_in_the_recipe(loans):
    bin_edits.regroup(loans(), "purpose", ["new car", "repairs", "other"], together=True)
    bin_edits.rename_granule(loans(), "purpose", "new car and 2 more", "mine")
    found = classings.Plan(loans(), "purpose", ("job", "housing"), "focused").run()
    draft = classings.Draft.of(found, 2, [], {}, classings.stored_groups(loans(), found))
    groups, partner = draft.groups(), found.partners[0].name
    assert (draft.k, set(groups.groups[groups.names.index("mine")])) == (8, {"new car", "repairs", "other"})
    kept, whole = (
        gv.summary(loans().table, "purpose", own, partner).information
        for own in (groups, loans().starting_entry("purpose").partition)
    )
    assert draft.loss == pytest.approx(1 - kept / whole)
