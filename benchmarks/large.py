"""From a file's arrival to its first histogram, and the server's memory on ten million rows."""

import json
import tempfile
import time
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from playwright.sync_api import sync_playwright

from benchmarks.client import watching_memory
from benchmarks.measuring import MILLION, best_seconds, duration, line, numbers
from tests.browser.driver import Server, Tab, launch

PAGES = ("/", "/bins", "/compare", "/dependency", "/maps", "/classing")


def write_table(path, millions):
    """15 numbers of five decimals, four categories and a target."""
    for part in range(millions):
        rng = np.random.default_rng(part)
        frame = numbers(MILLION, 15).add(rng.normal(0, 0.1, (MILLION, 16)) * (np.arange(16) < 15)).round(5)
        for count in (3, 12, 60, 400):
            frame[f"c{count}"] = pd.Categorical.from_codes(
                rng.integers(count, size=MILLION), [f"L{i}" for i in range(count)]
            )
        with path.open("ab") as file:
            pyarrow.csv.write_csv(
                pa.table(frame), file, pyarrow.csv.WriteOptions(include_header=not part, quoting_style="none")
            )


def upload(tab, path):
    """Gives the moment at which the last byte was sent."""
    sent = []

    def blocks():
        with path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 20), b"")
        sent.append(time.perf_counter())

    headers = {"Content-Type": "text/csv", "Content-Length": path.stat().st_size, **tab.server.authorization}
    with urlopen(Request(f"{tab.server.url}/api/upload?name=large.csv", blocks(), headers, method="PUT")) as answer:
        tab.workspace = json.load(answer)["url"].partition("?w=")[2]
    return sent[0]


def first_histogram(tab, path):
    """The seconds that sending took, and those from then until the tab, which is on Data, shows Bins."""
    tab.load("iris").visit("/")
    started = time.perf_counter()
    arrived = upload(tab, path)
    tab.page.evaluate("url => granviz.follow({url, revision: 0})", f"/bins?w={tab.workspace}")
    tab.page.wait_for_function("document.querySelector('.editor .bar')")
    drawn = time.perf_counter()
    tab.settle()
    return arrived - started, drawn - arrived


def run(options):
    line("Job", "Result", head=True)
    for millions in (1, 10):
        with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
            write_table(path := Path(folder) / "large.csv", millions)
            server = Server(Path(folder) / "home")
            try:
                (arrival if millions == 1 else memory)(Tab(launch(playwright).new_context(), server), path)
            finally:
                server.kill()


def arrival(tab, path):
    """The median of five arrivals, against the best time of pandas between them."""
    turns = np.array(
        [(*first_histogram(tab, path), *best_seconds(lambda: pd.read_csv(path), most=2)) for _ in range(5)]
    )
    (sending, ours, _), theirs = np.median(turns, axis=0), turns[:, 2].min()
    line(f"Sending a million rows, {path.stat().st_size / 1e6:.0f} MB", duration(sending))
    line("From their arrival to the first histogram", f"{duration(ours)}: {ours / theirs:.1f}× `pandas.read_csv`")


def memory(tab, path):
    with watching_memory(tab.server) as seen:
        upload(tab, path)
        tab.act("choose_target", value="y")
        for page in PAGES:
            started = time.perf_counter()
            tab.page.goto(f"{tab.server.url}{page}?w={tab.workspace}")
            tab.page.wait_for_selector("main svg, main .levels", timeout=600_000)
            tab.settle(600)
            line(
                f"Ten million rows: `{page}` at rest; the server's peak so far",
                f"{duration(time.perf_counter() - started)}, {max(seen):,} MB",
            )
