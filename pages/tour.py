"""Tour: short live demonstrations, to project or to link to."""

import dash

from granviz.web.kit.page import Page
from granviz.web.tour.showing import contents, demonstration

page = Page("tour", "/tour", needs_table=False)
page.region()(contents)
page.region("later")(demonstration)

dash.register_page(__name__, path=page.path, name="Tour", order=11, layout=page.build())
