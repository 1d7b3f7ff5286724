"""From a click in Chromium to the painted answer, on a small table and a large one."""

import tempfile
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.measuring import MILLION, duration, line, numbers
from tests.browser.driver import Server, Tab, launch

# Runs the gesture, and resolves on the first frame after the watched element has changed.
TIMED = """([gesture, watched]) => new Promise((resolve) => {
    const read = (seen = document.querySelector(watched)) => seen?.dataset.markup ?? seen?.textContent;
    const before = read(), started = performance.now();
    new Function(gesture)();
    const look = () => (read() === before ? requestAnimationFrame(look) : resolve(performance.now() - started));
    look();
})"""
FRAME = """() => {
    const handle = document.querySelectorAll(".handle")[1], started = performance.now();
    for (let step = 0; step < 40; step++) {
        const key = step < 20 ? "ArrowLeft" : "ArrowRight";
        handle.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        handle.getBoundingClientRect();
    }
    return (performance.now() - started) / 40;
}"""
TRIALS = range(1, 6)


def timed(tab, gesture, watched):
    seconds = tab.page.evaluate(TIMED, [gesture, watched]) / 1000
    tab.settle()
    return seconds


def click(key):
    return f"""document.querySelector("[data-key='{key}']").click()"""


def toggle(tab, n_on, trial, *, hurried):
    """Switches on the last of `n_on` columns. A `hurried` click comes while the page still works on the one before."""
    tab.act("type_cuts", column="x0", value=f"-0.6, 0, 0.{trial}{n_on}{hurried:d}1")  # so that nothing is cached
    tab.visit("/dependency", known=[f"x{index}" for index in range(n_on - 2)])
    tab.page.evaluate(TIMED, [click(f"switch:x{n_on - 2}"), "#trail figure"])
    tab.page.wait_for_timeout(300) if hurried else tab.settle()
    return timed(tab, click(f"switch:x{n_on - 1}"), "#trail figure")


def measure(tab):
    tab.visit("/bins", column="x0")
    yield "One step of a drag", tab.page.evaluate(FRAME) / 1000
    move = "granviz.send({action: 'move_cut', arguments: {column: 'x0', index: 1, n_cuts: 3}}, 0.%d)"
    yield "Release of a cut", median(timed(tab, move % trial, ".editor") for trial in TRIALS)
    yield "Another column on Bins", median(timed(tab, click(f"rail:x{trial}"), "h1") for trial in TRIALS)
    for n_on in (12, 20):
        for words, hurried in (("", False), (", 0.3 s after another", True)):
            yield (
                f"γ after a toggle to {n_on} columns{words}",
                median(toggle(tab, n_on, trial, hurried=hurried) for trial in TRIALS),
            )


def run(options):
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        server = Server(home)
        try:
            context = launch(playwright).new_context(viewport={"width": 1440, "height": 900})
            small, large = (
                dict(measure(Tab(context, server).load(numbers(n_rows).round(6), "y"))) for n_rows in (1000, MILLION)
            )
        finally:
            server.kill()
    line("Gesture", "1,000 rows", "1,000,000 rows", "Ratio", head=True)
    for name, seconds in small.items():
        line(name, duration(seconds), duration(large[name]), f"{large[name] / seconds:.1f}×")
