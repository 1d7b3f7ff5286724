"""Variables: coarsen the columns themselves, and the rows into components."""

from typing import Any

import dash

from granviz.web.page import Page
from granviz.web.variables import agglomeration, frame, mixtures, transformation
from granviz.web.view import View

page = Page("variables", "/variables")
page.rail(frame.rail)
VIEWS = {"tree": agglomeration, "transform": transformation, "mixture": mixtures}


@page.region()
def title(view: View) -> Any:
    return VIEWS[frame.chosen_view(view)].title(view)


@page.region("later")
def result(view: View) -> Any:
    return VIEWS[frame.chosen_view(view)].result(view)


dash.register_page(__name__, path=page.path, name="Variables", order=6, layout=page.build())
