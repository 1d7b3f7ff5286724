"""The one HTML file. It needs no network, and only its charts need its scripts."""

import base64
import hashlib
from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from granviz.plots.figures import Chart
from granviz.web.kit.markup import tag

CHART_WIDTH = 860  # pixels
# Plotly writes styles as it draws. No script runs but the report's own, and nothing is loaded or sent.
POLICY = "default-src 'none'; script-src {}; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
NO_SCRIPT = tag("noscript", tag("p", "The charts need JavaScript. The tables have their figures.", class_="note"))


def document(title: str, sections: Iterable[Markup]) -> str:
    styles, own = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".css", ".js"))
    scripts = [get_plotlyjs(), own]
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    policy = POLICY.format(" ".join(f"'sha256-{digest}'" for digest in digests))
    metas = Markup('<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{}">').format(policy)
    head = tag("head", metas, tag("title", title), tag("style", Markup(styles)))
    body = tag("body", tag("main", sections), (tag("script", Markup(script)) for script in scripts))
    return f"<!doctype html>{tag('html', head, body, lang='en')}"


def figure(chart: Chart) -> Markup:
    """document.js draws it. Until then, it holds its place."""
    spec = chart.on_paper(bitmaps=False)  # the policy admits no image
    spec["layout"]["width"] = CHART_WIDTH
    text = str(to_json_plotly(spec)).replace("<", "\\u003c")  # so that no text can end the element
    script = tag("script", Markup(text), type="application/json")
    return tag("figure", script, style=f"height:{spec['layout']['height']}px", role="img", aria_label=chart.title)
