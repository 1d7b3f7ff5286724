"""Compare: the same data at several grains, and the patterns that only some of them show."""

from typing import Any

import dash

from granviz.web.bins.choices import chosen_column, open_column
from granviz.web.compare import areas, joint, one, scan, two
from granviz.web.compare.frame import chosen_view
from granviz.web.markup import choose
from granviz.web.page import Page
from granviz.web.rail import column_rail
from granviz.web.view import View

page = Page("compare", "/compare")
VIEWS = {"one": one, "two": two, "areas": areas, "scan": scan}


@page.rail
def rail(view: View) -> Any:
    if chosen_view(view) == "two":
        return column_rail(view, two.chosen_pair(view), lambda name: choose(column=chosen_column(view), other=name))
    return column_rail(view, [chosen_column(view)] if chosen_view(view) == "one" else [], open_column)


@page.region()
def title(view: View) -> Any:
    return VIEWS[chosen_view(view)].title(view)


@page.region("later")
def panels(view: View) -> Any:
    return VIEWS[chosen_view(view)].panels(view)


@page.region("later")
def below(view: View) -> Any:
    part = {"one": one, "two": joint}.get(chosen_view(view))
    return part and part.below(view)


dash.register_page(__name__, path=page.path, name="Compare", order=2, layout=page.build())
