"""New axes: their loadings, and the rows on them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.service import derived_edits, variables
from granviz.service.actions import action
from granviz.variables.points import Points
from granviz.variables.transforms import METHODS, Transformation
from granviz.web import figures
from granviz.web.kit.controls import awaited, card, heading, hint, menu, note, sentence, tabs
from granviz.web.kit.markup import intent, link_button, markup, table, tag
from granviz.web.kit.view import View
from granviz.web.palette import BLUE, PALE, class_colours, diverging
from granviz.web.variables.density import density_traces
from granviz.web.variables.frame import chosen_columns, title_card
from granviz.words import counted, listing, shorten

ABOUT = {
    "pca": "The directions of greatest variance.",
    "factor": "What the columns have in common, rotated by varimax.",
    "ica": "Projection pursuit: the least Gaussian directions first.",
    "mds": "A plane that keeps the distances between rows. It has no formula, so it cannot become a column.",
}
PREFIXES = {"pca": "PC", "factor": "Factor ", "ica": "IC", "mds": "Axis "}


def _varied(view: View) -> list[str]:
    return [name for name in chosen_columns(view) if variables.varies(view.session, name)]


def title(view: View) -> Component:
    method = view.choice("method", METHODS)
    return title_card(view, "Fewer axes for the numbers", tabs("method", METHODS, method), hint(ABOUT[method]))


def result(view: View) -> Any:
    session, names, method = view.session, _varied(view), view.choice("method", METHODS)
    if len(names) < 2:
        raise GranvizError("A transformation needs at least two number columns that vary.")
    key = session.value_key(("transform", method, session.target_name), names)
    return awaited(
        view.job(key, "variables", lambda job: variables.transformation(session, names, method), wait=2),
        "Fitting",
        lambda found: _cards(view, found, method),
    )


def _cards(view: View, found: Transformation, method: str) -> list[Component]:
    session, points = view.session, found.points
    titles = {str(index + 1): f"{PREFIXES[method]}{index + 1}" for index in range(len(found.explained))}
    axes = [int(view.choice("across", titles)) - 1, int(view.choice("up", titles, "2")) - 1]
    colours = {
        0: ("no target", PALE) if session.target_name else ("rows", BLUE),
        **dict(enumerate(class_colours(session.outcome).items(), start=1)),
    }
    data = density_traces(
        found.scores[:, axes], points.weights, variables.target_classes(session, points.rows), colours
    )
    x, y = (
        figures.axis(f"{titles[str(axis + 1)]}: {found.explained[axis]:.1%} of variance", zeroline=True)
        for axis in axes
    )
    menus = (
        menu(label, key, titles, str(axis + 1))
        for label, key, axis in zip(("Across", "Up"), ("across", "up"), axes, strict=True)
    )
    picture = card(
        heading("The rows", "stronger colour is denser", *menus),
        figures.graph("components", data, 440, xaxis=x, yaxis=y, showlegend=1 < len(data) <= 10),
        *map(note, _notes(view, points)),
        span=6,
    )
    shades = diverging(0.55 * found.loadings)
    lines: list[list[Any]] = [
        [
            shorten(column.name, 22),
            *(
                tag("td", f"{value:+z.2f}", style=f"background:{shade}")
                for value, shade in zip(values, own, strict=True)
            ),
        ]
        for column, values, own in zip(points.columns, found.loadings, shades, strict=True)
    ]
    lines.insert(
        0, [tag("strong", "Variance explained"), *(tag("strong", f"{share:.0%}") for share in found.explained)]
    )
    if found.formula is not None:
        lines.insert(
            1,
            [
                "As a column",
                *(
                    link_button(
                        "add", intent("add_component", component=int(number) - 1), aria_label=f"Add {name} as a column"
                    )
                    for number, name in titles.items()
                ),
            ],
        )
    leaders = listing([points.columns[index].name for index in np.argsort(-np.abs(found.loadings[:, 0]))[:2]])
    story = f"{titles['1']} carries {found.explained[0]:.0%} of the variance, and follows {leaders} most."
    return [
        picture,
        card(
            heading("Loadings", "each column's correlation with each axis"),
            sentence(story),
            markup(table(["Column", *titles.values()], lines)),
            span=6,
            id="loadings",
        ),
    ]


def _notes(view: View, points: Points) -> Iterator[str]:
    if constant := [name for name in chosen_columns(view) if name not in _varied(view)]:
        yield f"Left out as constant: {listing(constant)}."
    if (lacking := view.session.table.total - points.n_complete) > 1e-6:
        yield f"Left out for a missing or special value: {counted(lacking, 'row')}."
    if points.is_sample:
        yield f"Fitted and drawn on a seeded sample of {counted(len(points.rows), 'row')}."
    if np.ptp(points.weights):
        yield "The fit counts each row once, since some weights are fractional."


@action
def add_component(view: View, component: int) -> None:
    method = view.choice("method", METHODS)
    found = variables.transformation(view.session, _varied(view), method)
    derived_edits.add(view.session, f"{PREFIXES[method]}{component + 1}", lambda name: found.derived(name, component))
