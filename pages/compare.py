"""Compare: the same data at several grains, and the patterns that only some of them show."""

from typing import Any

import dash

from granviz.web.compare import areas, joint, one, scan, two
from granviz.web.compare.frame import chosen_view
from granviz.web.kit.markup import choose, opening
from granviz.web.kit.page import Page
from granviz.web.kit.rail import column_rail
from granviz.web.kit.view import View

page = Page("compare", "/compare", follows_column=True)
VIEWS = {"one": one, "two": two, "areas": areas, "scan": scan}


@page.rail
def rail(view: View) -> Any:
    if chosen_view(view) == "two":
        return column_rail(view, two.chosen_pair(view), lambda name: choose(column=view.column(), other=name))
    return column_rail(view, [view.column()] if chosen_view(view) == "one" else [], opening)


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
