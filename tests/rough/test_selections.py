from granviz.service import (
    bin_edits,
)
from granviz.service.rough import Selection


def test_cached_results_follow_exactly_the_partitions_that_they_need(loans):
    def key():
        return Selection(loans(), ("age", "purpose"), ("credit_risk",)).key("gamma")

    before = key()
    bin_edits.type_cuts(loans(), "duration_months", "30")
    assert key() == before
    bin_edits.type_cuts(loans(), "age", "30")
    assert key() != before
