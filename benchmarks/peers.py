"""Each job beside its peer. Unless its name says "encoded", granviz starts from a DataFrame each time."""

from itertools import combinations

import ckwrap
import duckdb
import numpy as np
import optbinning
import pandas as pd
import prince
import skfuzzy
from sklearn.metrics import mutual_info_score
from sklearn.mixture import GaussianMixture
from sklearn.tree import DecisionTreeClassifier

import granviz as gv
from benchmarks.measuring import MILLION, best_seconds, categories, duration, line, numbers, one_number


def binning_jobs(n_rows):
    frame = one_number(n_rows)
    x, y, table, cuts = frame["x"].to_numpy(copy=True), frame["y"].to_numpy(), gv.Table(frame), [0.5, 1, 2]

    def ours(method, **limits):
        return lambda: gv.cut(frame, "x", method, "y", **limits)

    def optimal(**limits):
        return lambda: optbinning.OptimalBinning(**limits).fit(x, y)

    limits = {"max_n_bins": 8, "min_bin_size": 0.05}
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=8)
    yield "optimal, 8 bins", ours("optimal", bins=8), "optbinning", optimal(monotonic_trend=None, **limits)
    yield (
        "optimal, monotone",
        ours("optimal", bins=8, trend="monotone"),
        "optbinning",
        optimal(monotonic_trend="auto_asc_desc", **limits),
    )
    yield "auto", ours("auto"), "optbinning", optimal()
    yield "mdlp", ours("mdlp"), "optbinning MDLP", lambda: optbinning.MDLP().fit(x, y)
    yield "tree, 8 bins", ours("tree", bins=8), "scikit-learn", lambda: tree.fit(x[:, np.newaxis], y)
    yield "kmeans, 8 bins", ours("kmeans", bins=8), "ckwrap", lambda: ckwrap.ckmeans(x, 8)
    blend = pd.DataFrame({"x": np.log(x) * (1 + y) + 4 * y})
    model = GaussianMixture(2, random_state=0)
    yield "mixture of 2", lambda: gv.mixture(blend, "x", 2), "scikit-learn", lambda: model.fit(blend.to_numpy())
    yield "frequency, 8 bins", ours("frequency", bins=8), "pandas qcut", lambda: pd.qcut(x, 8)
    yield (
        "bin table, encoded",
        lambda: gv.summary(table, "x", gv.Cuts(cuts), "y").table,
        "pandas crosstab",
        lambda: pd.crosstab(pd.cut(x, [0, *cuts, np.inf]), y),
    )


def fuzzy_jobs(n_rows):
    """From the same start. Each stops by its own default, or for the peer, the tolerance of its manual's examples."""
    frame = one_number(n_rows)
    frame["x"] = x = np.log(frame["x"].to_numpy()) * (1 + frame["y"].to_numpy()) + 4 * frame["y"].to_numpy()
    start = np.array([-1.0, 1.0, 5.0])
    nearness = (x - start[:, np.newaxis]) ** -2

    def ours():
        return gv.fuzzy_clusters(frame, "x", 3, start=start).points[:, 0]

    def theirs():
        return np.sort(skfuzzy.cmeans(x[np.newaxis], 3, 2, 0.005, 1000, init=nearness / nearness.sum(axis=0))[0][:, 0])

    apart = np.abs(ours() - theirs()).max() / np.ptp(x)
    yield f"fuzzy c-means of 3; centres {apart:.4%} of the range apart", ours, "scikit-fuzzy", theirs


def wide_jobs(n_rows):
    frame = numbers(n_rows)
    names, y = list(frame)[:-1], frame["y"].to_numpy()

    def in_pairs(pairs):
        for first, second in pairs:
            optbinning.OptimalBinning2D().fit(frame[first].to_numpy(), frame[second].to_numpy(), y)

    def three_pairs():
        in_pairs([("x0", "x1"), ("x3", "x4"), ("x5", "x6")])

    def each_and_pairs(columns):
        for name in columns:
            optbinning.OptimalBinning().fit(frame[name].to_numpy(), y)
        in_pairs(combinations(columns, 2))

    yield "scan of 190 pairs", lambda: gv.scan(frame, "y"), "optbinning 2D, 3 pairs", three_pairs
    trio = ["x0", "x3", "x4"]
    yield (
        "scan of 3 columns and their 3 pairs",
        lambda: gv.scan(frame, "y", trio),
        "optbinning, and 2D",
        lambda: each_and_pairs(trio),
    )
    recipe = gv.fit(frame, "y", "frequency", bins=8)
    limits = {
        name: {"user_splits": list(recipe[name].points), "user_splits_fixed": [True] * 7, "monotonic_trend": None}
        for name in names
    }
    process = optbinning.BinningProcess(names, binning_fit_params=limits).fit(frame[names][:20_000], y[:20_000])
    yield (
        "apply as WoE, 20 columns",
        lambda: recipe.apply(frame, "woe"),
        "optbinning",
        lambda: process.transform(frame[names]),
    )

    for bins in (4, 8):
        yield dependency_job(frame, names[:6], bins)


def dependency_job(frame, given, bins):
    recipe = gv.fit(frame, "y", "frequency", columns=given, bins=bins)
    grain, database = recipe.granulate(frame[[*given, "y"]]), duckdb.connect()
    database.register("codes", recipe.apply(frame, "index")[[*given, "y"]].astype(np.uint8))
    database.execute("CREATE TABLE t AS SELECT * FROM codes")
    query = f"SELECT sum(n) FROM (SELECT count(*) n FROM t GROUP BY {', '.join(given)} HAVING min(y) = max(y))"

    def ours():
        return gv.dependency(grain, given, "y").gamma

    def theirs():
        return (database.execute(query).fetchone()[0] or 0) / len(frame)

    assert ours() == theirs()
    return f"γ on 6 columns of {bins} bins, encoded", ours, "DuckDB", theirs


def category_jobs(n_rows):
    frame = categories(n_rows)
    names, codes = list(frame), frame.apply(lambda column: pd.factorize(column)[0])
    yield (
        "CA",
        lambda: gv.correspondence(frame, "c8", "c9").rows,
        "crosstab and prince",
        lambda: prince.CA().fit(table := pd.crosstab(frame["c8"], frame["c9"])).row_coordinates(table),
    )
    for dtype in ("category", "str"):
        typed = frame.astype(dtype)
        yield (
            f"MCA of 10 `{dtype}` columns, with the levels' coordinates",
            lambda typed=typed: gv.multiple_correspondence(typed, names).levels,
            "prince",
            lambda typed=typed: prince.MCA().fit(typed).column_coordinates(typed),
        )
    yield (
        "U matrix of 10 columns",
        lambda: gv.uncertainties(codes, names),
        "scikit-learn",
        lambda: [mutual_info_score(codes[a], codes[b]) for a, b in combinations(names, 2)],
    )


def run(options):
    line("Job", "Rows", "granviz", "Peer", "Its time", "Ratio", head=True)
    for n_rows in (MILLION, 1000):
        for jobs in (binning_jobs, fuzzy_jobs, wide_jobs, category_jobs):
            for name, ours, peer, theirs in jobs(n_rows):
                if options.only in name:
                    own, other = best_seconds(ours, theirs)
                    line(name, f"{n_rows:,}", duration(own), peer, duration(other), f"{other / own:,.1f}×")
