"""Large jobs with no peer in Python, memory, and what the approximations cost."""

import ckwrap
import numpy as np
import pandas as pd
import prince

import granviz as gv
from benchmarks.measuring import MILLION, best_seconds, categories, duration, line, one_number, peak_megabytes
from tests.helpers import hidden_groups


def run(options):
    line("Job", "Result", head=True)
    frame = categories(MILLION)
    ours, theirs = (
        peak_megabytes(job)
        for job in (lambda: gv.multiple_correspondence(frame, list(frame)), lambda: prince.MCA().fit(frame))
    )
    line("Peak memory of MCA, a million rows", f"{ours:,.0f} MB, against prince's {theirs:,.0f} MB")

    levels = hidden_groups(0, 1, n_levels=5000, n_rows=MILLION)[0]
    for method in ("focused", "mca"):

        def job(method=method):
            return gv.classing(levels, "x", method=method).loss

        line(
            f"Classing 5,000 levels by `{method}`, a million rows",
            f"{duration(*best_seconds(job, most=2))}, {peak_megabytes(job):,.0f} MB",
        )

    rng, worst = np.random.default_rng(0), 0
    for x in (
        one_number(MILLION)["x"].to_numpy(copy=True),
        rng.standard_t(2, MILLION),
        rng.random(MILLION),
        rng.normal(rng.integers(6, size=MILLION) * 4),
    ):
        table = gv.Table(pd.DataFrame({"x": x}))
        for k in (3, 8, 20):
            worst = max(
                worst,
                gv.summary(table, "x", gv.cut(table, "x", "kmeans", bins=k)).inertia
                / ckwrap.ckmeans(x, k).withinss.sum()
                - 1,
            )
    line("`kmeans` above ckwrap's inertia, a million values: the worst of 12 cases", f"{worst:.1e}")

    wide = pd.DataFrame(rng.integers(4, size=(10_000, 201)))
    line(
        "Reducts of 200 columns, given 5 s",
        duration(*best_seconds(lambda: gv.reducts(wide, target="200", seconds=5), most=1)),
    )
    if options.data:
        mushrooms = pd.read_csv(options.data / "mushroom.csv")
        found = gv.reducts(mushrooms, target="class")
        line(
            f"All {len(found.reducts)} reducts of mushroom",
            duration(*best_seconds(lambda: gv.reducts(mushrooms, target="class"))),
        )
