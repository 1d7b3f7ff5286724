"""Searches end, can be stopped, and take memory that follows the rows."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.binning import grids, modl
from granviz.binning.fitting import outcome_for, tally_of
from granviz.binning.held_out import held_out_scores
from granviz.binning.problem import Request
from granviz.progress import WATCHER
from granviz.table import sparse_stats

SEARCHES = ["auto", "optimal", "modl", "mdlp", "tree", "chimerge", "kmeans", "kmedoids"]


def classed(n_rows, n_classes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n_rows)
    classes = pd.qcut(x + rng.normal(size=n_rows), n_classes, labels=False)
    return pd.DataFrame({"x": x, "y": [f"class {code}" for code in classes]})


@pytest.mark.parametrize(("n_classes", "counts"), [(2, (900, 1100)), (6, (1, 20))])
def test_counts_do_not_make_modl_search_ever_finer_grids(monkeypatch, n_classes, counts):
    frame = classed(30_000, n_classes).assign(n=np.random.default_rng(1).integers(*counts, 30_000))
    sizes, among = [], modl.modl_among
    monkeypatch.setattr(modl, "modl_among", lambda problem, tried: sizes.append(len(tried)) or among(problem, tried))
    cuts = gv.cut(gv.Table(frame, "n", weighting="counts"), "x", "modl", "y")
    assert sum(sizes) < 2000
    assert "stopped refining" in cuts.notes[0]


def test_refining_ends_though_the_answer_never_settles():
    table = gv.Table(classed(5000, 2))
    counted, sizes = tally_of(table, "x", outcome_for(table, None)), []

    pins = np.arange(2000, 3000)

    def restless(candidates):
        sizes.append(len(candidates))
        return pins[:1] if len(sizes) % 2 else pins[-1:]

    grids.refine(restless, pins, counted, pins)
    assert grids.MOST_TRIED < sum(sizes) < 2 * grids.MOST_TRIED


@pytest.mark.parametrize("method", SEARCHES)
def test_a_search_stops_when_it_is_no_longer_wanted(method):
    class Impatient:
        checks = 0

        def check(self):
            self.checks += 1
            if self.checks == 3:
                raise InterruptedError

    token = WATCHER.set(Impatient())
    try:
        with pytest.raises(InterruptedError):
            gv.cut(classed(3000, 3), "x", method, "y")
    finally:
        WATCHER.reset(token)


def test_memory_follows_the_rows_with_many_classes():
    table = gv.Table(classed(200_000, 200))
    tracemalloc.start()
    summary = gv.summary(table, "x", gv.cut(table, "x", "auto", "y"), "y")
    assert 0 < summary.information_kept < 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000 * 200 * 8 / 3


@pytest.mark.parametrize(("target", "weighting"), [("y", None), ("y", "counts"), ("y", "survey"), ("amount", None)])
def test_sparse_counts_give_what_dense_ones_do(monkeypatch, target, weighting):
    frame, rng = classed(4000, 5), np.random.default_rng(2)
    frame["amount"] = frame["x"] + rng.normal(size=len(frame))
    frame["w"] = rng.integers(0, 3, len(frame)) if weighting == "counts" else rng.lognormal(size=len(frame))
    frame.loc[:30, "x"], frame.loc[40:70, "x"], frame.loc[80, "x"] = np.nan, -999, np.inf
    frame.loc[60:120, target] = None

    def results():
        table = gv.Table(frame, weighting and "w", weighting=weighting)
        counted = tally_of(table, "x", outcome_for(table, target))
        cuts = [gv.cut(table, "x", method, target) for method in ("auto", "tree", "mdlp", "modl", "chimerge")]
        summary = gv.summary(table, "x", cuts[0], target)
        scores = [summary.information_kept, *held_out_scores(counted, [Request("tree")])]
        return counted.is_sparse, cuts, summary.table, scores

    dense = results()
    monkeypatch.setattr(sparse_stats, "MOST_DENSE_LINES", 2)
    monkeypatch.setattr(sparse_stats, "MOST_DENSE_CELLS", 6 * 2 * grids.FINE + 600)
    sparse = results()
    assert (dense[0], sparse[0]) == (False, True)
    assert sparse[1] == dense[1]
    pd.testing.assert_frame_equal(sparse[2], dense[2])
    assert sparse[3] == pytest.approx(dense[3])
