"""The same untidy million rows as a pandas frame, a Polars frame and an Arrow table."""

from functools import partial

import polars as pl
import pyarrow as pa

import granviz as gv
from benchmarks.measuring import MILLION, best_seconds, duration, line, untidy


def run(options):
    frame = untidy(MILLION).drop(columns="amount")
    twins = frame, pl.from_pandas(frame), pa.Table.from_pandas(frame)
    names = list(frame)[:12]
    recipe = gv.fit(frame.head(100_000), "y", columns=names)
    jobs = {
        "fit of 12 columns": lambda data: gv.fit(data, "y", columns=names),
        "apply as labels": recipe.apply,
        "apply as WoE": lambda data: recipe.apply(data, "woe"),
        "cut of a number": lambda data: gv.cut(data, "bell0", target="y"),
        "cut of a text column": lambda data: gv.cut(data, "few0", target="y"),
        "correspondence of two text columns": lambda data: gv.correspondence(data, "few0", "few1"),
        "scan": lambda data: gv.scan(data, "y"),
        "Granulator": lambda data: gv.Granulator(output="woe").fit_transform(data, frame["y"].to_numpy()),
    }
    line("Job", "pandas", "Polars", "Ratio", "Arrow", "Ratio", head=True)
    for name, job in jobs.items():
        if options.only in name:
            own, *others = best_seconds(*(partial(job, data) for data in twins), most=25)
            line(name, duration(own), *(cell for other in others for cell in (duration(other), f"{other / own:.2f}×")))
