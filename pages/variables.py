"""Variables: coarsen the columns themselves, and the rows into components."""

from typing import Any

import dash

from granviz.service.scripts import Script
from granviz.web.kit.page import Page
from granviz.web.kit.view import View
from granviz.web.variables import agglomeration, frame, mixtures, transformation

page = Page("variables", "/variables")
page.rail(frame.rail)
VIEWS = {"tree": agglomeration, "transform": transformation, "mixture": mixtures}


@page.region()
def title(view: View) -> Any:
    return VIEWS[frame.SHOWN.of(view)].title(view)


@page.region("later")
def result(view: View) -> Any:
    return VIEWS[frame.SHOWN.of(view)].result(view)


@page.python
def script(view: View) -> str:
    return VIEWS[frame.SHOWN.of(view)].script(view, Script(view.session))


dash.register_page(__name__, path=page.path, name="Variables", order=9, layout=page.build())
