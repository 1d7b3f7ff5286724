"""Fuzzy: granules with soft edges, and rules that people can read."""

from typing import Any

import dash

from granviz.service.scripts import Script
from granviz.web.fuzzy import clusters, frame, rules, summaries, terms, tree
from granviz.web.kit.page import Page
from granviz.web.kit.view import View

page = Page("fuzzy", "/fuzzy", follows_column=True)
page.rail(frame.rail)
VIEWS = {"terms": terms, "rules": rules, "clusters": clusters, "tree": tree, "summaries": summaries}


@page.region()
def title(view: View) -> Any:
    return VIEWS[frame.SHOWN.of(view)].title(view)


@page.region()
def editor(view: View) -> Any:
    """It is drawn with the title, so that the release of a peak takes one request."""
    return terms.result(view) if frame.SHOWN.of(view) == "terms" else None


@page.region("later")
def result(view: View) -> Any:
    return None if frame.SHOWN.of(view) == "terms" else VIEWS[frame.SHOWN.of(view)].result(view)


@page.python
def script(view: View) -> str:
    return VIEWS[frame.SHOWN.of(view)].script(view, Script(view.session))


dash.register_page(__name__, path=page.path, name="Fuzzy", order=10, layout=page.build())
