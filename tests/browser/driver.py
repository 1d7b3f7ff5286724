"""A server in a process of its own, and a browser tab that uses it as a person would."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit
from urllib.request import Request, urlopen

import pandas as pd

from tests.browser.chromium import ADVICE, find
from tests.helpers import ROOT

QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
IS_IDLE_WITHIN = """seconds => new Promise((resolve) => {
    granviz.idle().then(() => resolve(true));
    setTimeout(resolve, 1000 * seconds, false);
})"""


def launch(playwright):
    program = find(playwright)
    assert program, ADVICE
    return playwright.chromium.launch(executable_path=program, args=QUIET_FLAGS)


class Server:
    def __init__(self, home, *arguments, program=(sys.executable, ROOT / "app.py"), browser=False):
        self.home, self.port = home, 0
        self._program = program if browser else [*program, "--no-browser"]
        self.start(*arguments)

    def start(self, *arguments):
        command = [*self._program, "--port", str(self.port), *map(str, arguments)]
        self.process = subprocess.Popen(
            command,
            cwd=Path(self.home).parent,
            env={**os.environ, "GRANVIZ_HOME": str(self.home)},
            stdout=subprocess.PIPE,
            text=True,
        )
        self.printed = self.process.stdout.readline().split()[-1]
        self.port = urlsplit(self.printed).port
        self.url = f"http://127.0.0.1:{self.port}"
        (self.token,) = parse_qs(urlsplit(self.printed).query)["token"]
        self.authorization = {"Authorization": f"Bearer {self.token}"}

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Tab:
    """It is signed in, and records every console error, every page error, and every request."""

    def __init__(self, context, server):
        context.request.get(server.printed, max_redirects=0)  # leaves its cookie in the browser
        self.page, self.server = context.new_page(), server
        self.problems, self.requests = [], []
        self.page.set_default_timeout(20_000)
        self.page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("request", self._started)

    def _started(self, request):
        self.requests.append(request.url)
        if not request.url.startswith((self.server.url, "data:", "blob:")):
            self.problems.append(f"A request went to {request.url}")

    def slow_down(self, milliseconds=300):
        """From now on, each request takes so much longer."""
        self._network = self.page.context.new_cdp_session(self.page)
        self._network.send("Network.enable")
        conditions = {"offline": False, "latency": milliseconds, "downloadThroughput": -1, "uploadThroughput": -1}
        self._network.send("Network.emulateNetworkConditions", conditions)
        return self.page

    @property
    def choices(self):
        return parse_qs(urlsplit(self.page.url).query)

    def load(self, source, target=None, name="table"):
        """Makes a workspace of a sample or a DataFrame, without going through the Data page."""
        content = source.to_csv(index=False).encode() if isinstance(source, pd.DataFrame) else source
        content = (ROOT / "data" / f"{source}.csv").read_bytes() if isinstance(source, str) else content
        with urlopen(
            Request(
                f"{self.server.url}/api/upload?name={source if isinstance(source, str) else name}.csv",
                content,
                {"Content-Type": "text/csv", **self.server.authorization},
                method="PUT",
            )
        ) as answer:
            self.workspace = json.load(answer)["url"].partition("?w=")[2]
        if target:
            self.act("choose_target", value=target)
        return self

    def act(self, action, **arguments):
        intent = {
            "path": "/",
            "search": f"w={self.workspace}",
            "revision": None,
            "action": action,
            "arguments": arguments,
        }
        answer = self.page.request.post(f"{self.server.url}/api/intent", data=intent).json()
        assert "error" not in answer, answer

    def visit(self, path, **choices):
        self.page.goto(f"{self.server.url}{path}?{urlencode({'w': self.workspace, **choices}, doseq=True)}")
        return self.settle()

    def go(self, path, **choices):
        """As a link inside the app does, in a third of the time of a visit."""
        url = f"{path}?{urlencode({'w': self.workspace, **choices}, doseq=True)}"
        self.page.evaluate("url => granviz.follow({ url, revision: null })", url)
        return self.settle()

    def settle(self, seconds=90):
        """Waits for the page's own signal that nothing is left to send, compute or paint."""
        assert self.page.evaluate(IS_IDLE_WITHIN, seconds), "the page never came to rest"
        self.rested_at = time.perf_counter()
        assert "Something went wrong" not in self.page.inner_text("body")
        return self.page

    def click(self, name, role="button", **options):
        self.page.get_by_role(role, name=name, **options).first.click()
        return self.settle()

    def turn_to(self, name):
        """A page of the navigation, which may be under More."""
        if not self.page.locator("nav").get_by_role("link", name=name, exact=True).is_visible():
            self.page.locator("nav summary").click()
        return self.click(name, "link", exact=True)

    def double_click(self, control):
        """As slowly as can be: the page is redrawn between the two clicks."""
        control.click()
        self.settle()
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)
        return self.settle()

    def type(self, label, text):
        field = self.page.get_by_role("textbox", name=label).first
        field.fill(text)
        field.press("Enter")
        return self.settle()

    def select(self, label, option):
        self.page.get_by_role("combobox", name=label, exact=True).first.select_option(label=option)
        return self.settle()

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def bin_rows(self):
        return [int(text.replace(",", "")) for text in self.texts("[data-live^='cell-rows']")]

    def grab(self, handle, across=0, down=0):
        """Presses on a handle and moves it, with the button still down."""
        handle.scroll_into_view_if_needed()
        box = handle.locator(".grip").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + across, y + down, steps=8)

    def release(self):
        self.page.mouse.up()
        return self.settle()

    def click_point(self, chart, x, y):
        """On a Plotly chart, by its own coordinates; a category is its index."""
        self.page.mouse.move(*self.place(chart, x, y), steps=3)
        self.page.wait_for_timeout(150)  # Plotly needs the hover to know what is clicked
        self.page.mouse.down()
        self.page.mouse.up()
        return self.settle()

    def place(self, chart, x, y):
        plot = self.page.locator(f"#{chart} .js-plotly-plot")
        plot.locator(".nsewdrag").first.wait_for()
        plot.evaluate("chart => chart.scrollIntoView({block: 'center'})")
        script = """(chart, [x, y]) => {
            const {xaxis, yaxis} = chart._fullLayout, frame = chart.getBoundingClientRect();
            return [frame.left + xaxis._offset + xaxis.c2p(x), frame.top + yaxis._offset + yaxis.c2p(y)];
        }"""
        return plot.evaluate(script, [x, y])

    def points(self, chart="map"):
        """Each level's place on a map."""
        self.page.locator(f"#{chart} .nsewdrag").wait_for()
        traces = self.page.locator(f"#{chart} .js-plotly-plot").evaluate(
            "chart => chart.data.filter(trace => trace.customdata)"
        )
        return {
            tuple(level): (x, y)
            for trace in traces
            for level, x, y in zip(trace["customdata"], trace["x"], trace["y"], strict=True)
        }

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("link", name=name, exact=True).click()
        return started.value.path()

    def save(self, picture, kind="SVG"):
        box = self.page.locator(f"[data-picture='{picture}']")
        box.hover()
        with self.page.expect_download() as started:
            box.get_by_role("button", name=f"Save as {kind}").click()
        return started.value.path()
