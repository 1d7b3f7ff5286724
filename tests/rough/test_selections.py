from granviz.rough.headline import change_between
from granviz.rough.selection import Selection, gamma_changes
from granviz.service import bin_edits


def test_cached_results_follow_exactly_the_partitions_that_they_need(loans):
    def dependency(*known):
        return Selection(loans(), known, ("credit_risk",)).dependency

    before = dependency("age", "purpose")
    bin_edits.type_cuts(loans(), "duration_months", "30")
    assert dependency("purpose", "age") is before
    bin_edits.type_cuts(loans(), "age", "30")
    assert dependency("age", "purpose").n_classes < before.n_classes


def test_each_change_in_gamma_is_that_of_flipping_its_switch(opened):
    now = Selection(opened("ten_objects")(), ("P2",), ("P4",))
    changes = gamma_changes(now, of_targets=False)
    for name, on in [("P2", False), ("P4", True)]:
        assert changes[name] == now.with_known(name, on).headline.gamma - now.headline.gamma != 0
    assert "P4" not in gamma_changes(now, of_targets=True)


def test_a_step_is_named_after_what_differs(loans):
    def headline(*known, targets=("credit_risk",), beta=0):
        return Selection(loans(), known, targets, beta).headline

    start = headline("age")
    assert change_between(start, start) == ""
    assert change_between(start, headline("purpose", beta=0.1)) == "−age, +purpose and β 10%"
    assert change_between(start, headline("age", targets=("housing",))) == "target housing"
    bin_edits.type_cuts(loans(), "age", "30, 40, 50")
    assert change_between(start, headline("age")) == "age regrouped"
