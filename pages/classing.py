"""Classing: group the levels of a category by what they have in common."""

from typing import Any

import dash
from dash import html

from granviz.nominal.classing import METHODS
from granviz.web.classing import checks, groups
from granviz.web.classing.choices import categories, draft_of, plan_of
from granviz.web.kit.controls import awaited, card, field, heading, menu, select
from granviz.web.kit.markup import intent
from granviz.web.kit.page import Page
from granviz.web.kit.rail import rail_list, switch
from granviz.web.kit.view import View
from granviz.web.maps import frame  # noqa: F401  (for its action, choose_subject)
from granviz.words import counted, listing

page = Page("classing", "/classing")


@page.rail
def rail(view: View) -> Any:
    plan = plan_of(view)
    default = [] if view.texts("partners") else list(plan.partners)

    def item(name: str) -> Any:
        return switch(name, name in plan.partners, intent("toggle", key="partners", item=name, default=default))

    head = html.Div([html.H2("Partners"), html.Span("they place the levels", className="muted")], className="rail-head")
    return [head, rail_list(view, [name for name in view.session.names if name != plan.name], item)]


@page.region()
def title(view: View) -> Any:
    plan = plan_of(view)
    detail = f"{counted(view.session.table.column(plan.name).width, 'level')}, placed by {listing(plan.partners)}"
    default = "elbow" if plan.method == "mca" else "all"
    controls = [
        select("Column", categories(view), plan.name, intent("choose_subject")),
        menu("Class by", "by", METHODS, plan.method),
        field("Axes", str(plan.n_axes or ""), intent("set_axes"), size=5, placeholder=default)
        if plan.method != "frequency"
        else None,
    ]
    return card(heading(plan.name, detail, *controls, main=True))


@page.region("later")
def tree(view: View) -> Any:
    plan = plan_of(view)
    job = view.job(plan.key, "classing", lambda job: plan.run(job.progress), wait=2)
    return awaited(
        job, "Joining the levels", lambda found: groups.cards(groups.Bench(view, plan, draft_of(view, found)))
    )


page.region("later")(checks.losses)
page.region("later")(checks.stability)

dash.register_page(__name__, path=page.path, name="Classing", order=5, layout=page.build())
