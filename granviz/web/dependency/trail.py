"""γ and its chance level at each step."""

from dash.development.base_component import Component

from granviz.plots.dependency import gamma_steps
from granviz.rough.selection import Selection, column_by_column
from granviz.web.dependency.steps import trail_to
from granviz.web.kit.controls import card, heading
from granviz.web.kit.pictures import graph
from granviz.web.kit.view import View


def trail_card(view: View, now: Selection, span: int) -> Component:
    if trail := trail_to(view, now.headline):
        title, chart = "Your steps", gamma_steps(trail.steps, now.targets, "step")
    else:
        title, chart = "Column by column", gamma_steps(column_by_column(now), now.targets, "column added")
    return card(heading(title), graph("gamma-steps", chart), span=span, id="trail")
