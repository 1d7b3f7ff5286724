"""Report: put the views that were added in order, and write notes on them."""

import dash

from granviz.web.kit.page import Page
from granviz.web.report.editor import item_card
from granviz.web.report.outline import outline_card, top_card

page = Page("report", "/report")
page.region()(top_card)
page.region("later")(outline_card)
page.region()(item_card)

dash.register_page(__name__, path=page.path, name="Report", order=8.5, layout=page.build())
