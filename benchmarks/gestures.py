"""From a click in Chromium to the painted answer, on a small table and a large one."""

import tempfile
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.measuring import MILLION, duration, line, numbers
from tests.browser.driver import Server, Tab, launch

# Runs the gesture, and resolves on the first frame after the watched element has changed.
TIMED = """([gesture, watched]) => new Promise((resolve) => {
    const read = () => { const seen = document.querySelector(watched); return seen?.dataset.markup ?? seen?.textContent;
    }; const before = read(), started = performance.now(); new Function(gesture)(); const look = () => (read() ===
    before ? requestAnimationFrame(look) : resolve((performance.now() - started) / 1000)); look(); })""" FRAME = """()
    => { const handle = document.querySelectorAll(".handle")[1]; const started = performance.now(); for (let step = 0;
    step < 40; step++) { handle.dispatchEvent(new KeyboardEvent("keydown", { key: step < 20 ? "ArrowLeft" :
    "ArrowRight", bubbles: true })); handle.getBoundingClientRect(); } return (performance.now() - started) / 40000;
    }"""


def timed(tab, gestures, watched, pause=None):
    """With a `pause` in milliseconds, the next gesture does not wait for the page to come to rest."""
    seconds = []
    for gesture in gestures:
        seconds.append(tab.page.evaluate(TIMED, [gesture, watched]))
        tab.page.wait_for_timeout(pause) if pause else tab.settle()
    tab.settle()
    return median(seconds)


def click(selector):
    return f'document.querySelector("{selector}").click()'


def measure(tab):
    names = [f"x{index}" for index in range(20)]
    tab.visit("/bins", column="x0")
    yield "One step of a drag", tab.page.evaluate(FRAME)
    moves = [
        f"granviz.send({{action: 'move_cut', arguments: {{column: 'x0', index: 1, n_cuts: 3}}}}, {step / 10})"
        for step in range(1, 6)
    ]
    yield "Release of a cut", timed(tab, moves, ".editor")
    yield "Another column on Bins", timed(tab, [click(f"[data-key='rail:{name}']") for name in names[1:6]], "h1")
    for on in (12, 20):
        for words, pause in (("", None), (", clicking twice a second", 500)):
            tab.act("type_cuts", column="x0", value=f"-0.6, 0, 0.{on}{bool(pause):d}")  # so that nothing is cached
            tab.visit("/dependency", known=names[: on - 1])
            # The switches go on and off in turn, so that the count stays at `on`, or one under it.
            clicks = [
                click(f"[data-key='switch:{name}']")
                for index in range(on - 1, on - 6, -1)
                for name in (names[index], names[index - 1])
            ]
            yield f"γ after a toggle, {on} columns{words}", timed(tab, clicks, "#trail figure", pause)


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
