import numpy as np
import pandas as pd

from granviz.service import (
    special_edits,
    variables,
)


def test_special_values_do_not_shape_a_mixture_and_outlast_its_cuts(opened):
    values = np.r_[np.random.default_rng(0).normal([0, 10], 1, (100, 2)).ravel().round(1), [-999] * 20]
    latest = opened(pd.DataFrame({"x": values}))
    special_edits.set_special(latest(), "x", "-999")
    found = variables.mixtures(latest(), ["x"], 3)
    assert (found.n_rows, found.n_components) == (200, 2)
    variables.adopt_crossings(latest(), found, 2)
    assert latest().entry("x").partition.special == (-999,)
