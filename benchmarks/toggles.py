"""From a switch on Dependency to the painted γ, with many columns on."""

import tempfile
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.gestures import TIMED, TRIALS, do, timed
from benchmarks.measuring import MILLION, duration, line, numbers
from tests.browser.driver import Server, Tab, launch


def toggle(tab, n_on, trial):
    """Switches on the last of `n_on` columns, while the page still works on the switch before."""
    tab.act("type_cuts", column="x0", value=f"-0.6, 0, 0.{trial}{n_on}1")  # so that nothing is cached
    tab.visit("/dependency", known=[f"x{index}" for index in range(n_on - 2)])
    tab.page.evaluate(TIMED, [do("switch_known", name=f"x{n_on - 2}", on=True), "#trail"])
    tab.page.wait_for_timeout(300)
    return timed(tab, do("switch_known", name=f"x{n_on - 1}", on=True), "#trail")


def measure(tab, n_rows):
    tab.load(numbers(n_rows).round(6), "y")
    return {n_on: median(toggle(tab, n_on, trial) for trial in TRIALS) for n_on in (12, 20)}


def run(options):
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        server = Server(home)
        try:
            tab = Tab(launch(playwright).new_context(viewport={"width": 1440, "height": 900}), server)
            small, large = measure(tab, 1000), measure(tab, MILLION)
        finally:
            server.kill()
    line("Columns on", "1,000 rows", "1 million", "Ratio", head=True)
    for n_on, seconds in small.items():
        line(n_on, duration(seconds), duration(large[n_on]), f"{large[n_on] / seconds:.1f}×")
