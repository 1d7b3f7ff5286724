"""Maps: which levels go together, and the order and spacing that this gives them."""

from typing import Any

import dash

from granviz.web.kit.page import Page
from granviz.web.kit.view import View
from granviz.web.maps import frame
from granviz.web.maps.analysis import analysis
from granviz.web.maps.associations import heat_map
from granviz.web.maps.choices import KIND
from granviz.web.maps.scales import scales

page = Page("maps", "/maps")
page.rail(frame.rail)
page.region()(frame.title)


@page.region("later")
def picture(view: View) -> Any:
    return scales(view) if KIND.of(view) == "scales" else analysis(view)


page.region("later")(heat_map)

dash.register_page(__name__, path=page.path, name="Maps", order=4, layout=page.build())
