"""An excerpt's blocks as markup, for the file and for the page that shows what it will hold."""

import json

from markupsafe import Markup

from granviz.plots.figures import Chart
from granviz.service.report_items import Block
from granviz.web.kit.markup import table, tag

PARAGRAPH_CLASSES = {"sentence": "sentence", "note": "note", "hint": "muted"}
LONGEST_FIGURE = 18  # characters of a cell; a longer one is prose, which may wrap


def chart_of(block: Block) -> Chart:
    return Chart(**json.loads(block.text))


def written(block: Block) -> Markup:
    """Any block but a picture."""
    if block.kind == "table":
        head, *lines = block.rows
        is_prose = [any(len(line[at]) > LONGEST_FIGURE for line in lines) for at in range(len(head))]

        def cells(name: str, line: tuple[str, ...]) -> list[Markup]:
            return [tag(name, text, class_="prose" if own else None) for text, own in zip(line, is_prose, strict=True)]

        return table(cells("th", head), (cells("td", line) for line in lines))
    if block.kind == "list":
        return tag("ol", (tag("li", line) for line in block.rows), class_="sentences")
    if block.kind == "figures":
        return tag("div", (_figure(*line) for line in block.rows), class_="stated")
    if block.kind == "settings":
        settings = " · ".join(f"{label}: {value}" if label else value for label, value in block.rows)
        return tag("p", settings, class_="muted")
    return tag("p", block.text, class_=PARAGRAPH_CLASSES[block.kind])


def _figure(title: str, value: str = "", *below: str) -> Markup:
    remarks = (tag("div", text, class_="muted") for text in below if text)
    return tag("div", tag("div", title, class_="muted"), tag("strong", value), remarks)
