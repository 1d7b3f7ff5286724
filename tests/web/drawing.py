"""Drawing a page without a browser, on awkward tables and with awkward URLs."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from granviz.service import special_edits
from granviz.web.kit.choices import DECLARED
from granviz.web.kit.controls import Waiting
from granviz.web.kit.page import PAGES, UNEXPECTED
from granviz.web.kit.pictures import stills_in
from granviz.web.kit.view import View

TARGETS = [(None, None), ("two", None), ("number", "w"), ("grade", None), ("constant", None)]
TINY_TABLES = [b"x\n1\n", b"x\na\nb\n", b"a,b,c\n1,2,3\n", b"id\n" + b"".join(b"r%d\n" % i for i in range(20))]
JUNK = ["-1", "1e300", "nan", "x:y", "[1]", "99x99", "tree:99999", "pinned:inf", "²"]

awkward_targets = pytest.mark.parametrize(("target", "weights"), TARGETS)
tiny_tables = pytest.mark.parametrize("content", TINY_TABLES, ids=len)
junk_values = pytest.mark.parametrize("value", JUNK)


def awkward(n=240):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "number": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
            "constant": 7,
            "empty": None,
            "endless": rng.choice([1, 2.5, np.inf, -np.inf], n),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, n), "D"),
            "id": [f"row {index}" for index in range(n)],
            "many": [f"level {level}" for level in rng.integers(90, size=n)],
            "grade": rng.choice(["a", "b", "Missing", None], n),
            "two": rng.choice(["yes", "no", None], n, p=[0.6, 0.3, 0.1]),
            "w": rng.integers(0, 5, n) / 2,
        }
    )


def awkward_session(opened, target, weights):
    latest = opened(awkward(), target=target, weights=weights, kinds={"grade": "ordered"})
    special_edits.set_special(latest(), "endless", "1")
    return latest()


def junk_query(value):
    """Every choice that any page declares, but for the workspace."""
    return "&".join(f"{choice}={value}" for choice in sorted(set(DECLARED) - {"w"}))


def view_of(page, session, query=""):
    """Of a choice that the query gives twice, the first counts."""
    return View.of(PAGES[page].path, f"w={session.workspace.id}&{query}")


def regions(page, session, query=""):
    """What each region shows once its job is done, or the message in its place. None may fail but with a message."""
    view, parts = view_of(page, session, query), []
    for region in PAGES[page].parts:
        while isinstance(part := PAGES[page].drawn(region, view), Waiting):
            pass
        assert UNEXPECTED not in str(part), (page, region.__name__, query)
        parts.append(part)
    return parts


def draw(page, session, query=""):
    """The words that the page's regions show. Each picture must also have a static form."""
    words = []
    for part in regions(page, session, query):
        drawn = str(part) if isinstance(part, Exception) else json.loads(to_json_plotly(part))
        assert not re.search(r"nan%(?!26)", str(drawn).lower()), (page, query)  # %26 is a URL's &
        for _, still in stills_in(part):
            to_json_plotly(still().on_paper())
        words += _words(drawn)
    return " ".join(words)


def _words(drawn):
    if isinstance(drawn, str):
        return [drawn]
    if isinstance(drawn, list):
        return [word for part in drawn for word in _words(part)]
    if not isinstance(drawn, dict):
        return []
    props = drawn["props"]
    if props.get("className") == "save":
        return []
    marked_up = re.sub(r'<input[^>]*? value="([^"]*)"[^>]*>|<[^>]*>', r" \1 ", props.get("data-markup", ""))
    chart = [f"[chart {props['id']}]", *_captions(props["figure"])] if drawn["type"] == "Graph" else []
    return [*html.unescape(marked_up).split(), *chart, *_words(props.get("children"))]


def _captions(figure):
    return [caption["text"] for caption in figure["layout"].get("annotations", [])]
