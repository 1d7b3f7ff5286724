"""A tab without a browser: it sends gestures to the server, and follows the URLs that come back."""

import html
import json
import re

from plotly.io.json import to_json_plotly

from granviz.web.kit.controls import Waiting
from granviz.web.kit.page import PAGES
from granviz.web.kit.view import View
from tests.web.drawing import draw


class Visit:
    def __init__(self, client, url):
        self.client, self.url, self.notice = client, url, ""

    @property
    def view(self):
        return View.of(*self.url.split("?"))

    @property
    def page(self):
        return next(page for page in PAGES.values() if page.path == self.view.path)

    @property
    def words(self):
        return draw(self.page.name, self.view.session, self.url.partition("?")[2])

    def send(self, intent):
        path, search = self.url.split("?")
        answer = self.client.post("/api/intent", json={**intent, "path": path, "search": search, "revision": None}).json
        assert "error" not in answer, answer
        self.url, self.notice = answer["url"], answer["notice"]
        return self

    def do(self, action, **arguments):
        return self.send({"action": action, "arguments": arguments})

    def intent_of(self, label):
        """That of the control whose accessible name starts so."""
        for region in self.page.parts:
            part = self.page.drawn(region, self.view)
            drawn = json.loads(to_json_plotly(part.children if isinstance(part, Waiting) else part))
            for control in _controls(drawn):
                if control.get("aria-label", "").startswith(label):
                    return json.loads(control["data-do"])
        raise AssertionError(f"no control is named {label}")


def _controls(drawn):
    if isinstance(drawn, list):
        for part in drawn:
            yield from _controls(part)
    elif isinstance(drawn, dict):
        props = drawn["props"]
        yield props
        for button in re.findall("<button[^>]*>", props.get("data-markup", "")):
            yield {name: html.unescape(value) for name, value in re.findall(r'([\w-]+)="([^"]*)"', button)}
        yield from _controls(props.get("children"))
