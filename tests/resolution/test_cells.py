import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.binning.fitting import outcome_for
from granviz.binning.ranking import first_axis_scores
from granviz.recipe.entry import Entry
from granviz.resolution.cells import CellColumn, CellCounter, RunningCounts, SortedRows
from granviz.study.study import Study


@pytest.mark.parametrize("target", ["y", None])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("special", [(), (150, 7, -1)])
def test_running_counts_equal_a_pass_over_the_rows(target, weights, special):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers([200, 4, 3], size=(600, 3)), columns=["x", "other", "y"])
    table = gv.Table(frame.mask(rng.random(frame.shape) < 0.1).assign(w=rng.random(600)), weights)
    study = Study(table, {"x": Entry(gv.Cuts(special=special))})
    counter = CellCounter(table, outcome_for(table, target))
    x, other = CellColumn.fine(study, "x"), CellColumn.fine(study, "other")
    running = RunningCounts(counter, [other], SortedRows(x, table.weights))
    for _ in range(5):
        cut = x.cut_at(np.unique(rng.integers(1, len(x.tally), 6)))
        edges = cut.side.with_aside(x.tally.edges(cut.bounds))
        np.testing.assert_allclose(running.count(edges), counter.count([other, cut]), atol=1e-12)


@pytest.mark.parametrize("shape", [(3, 40), (40, 3)])
def test_the_first_axis_is_the_same_from_either_side(shape):
    counts = np.random.default_rng(0).integers(1, 30, shape)
    cells = pd.DataFrame(counts).stack().rename_axis(["line", "level"]).reset_index(name="n")
    expected = gv.correspondence(gv.Table(cells, "n"), "line", "level").axes.rows.standard[:, 0]
    np.testing.assert_allclose(first_axis_scores(counts) * np.sqrt(counts.sum()), expected, atol=1e-8)
