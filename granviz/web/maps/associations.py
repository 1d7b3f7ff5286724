"""The matrix of uncertainty coefficients."""

from typing import Any

from dash.development.base_component import Component

from granviz.nominal.associations import MOST_MAPPED_COLUMNS, Uncertainties, associations
from granviz.plots.associations import uncertainty_chart
from granviz.web.kit.controls import awaited, card, explained, heading, hint, note
from granviz.web.kit.markup import ON_REQUEST, intent, opening
from granviz.web.kit.pictures import graph
from granviz.web.kit.view import View
from granviz.web.maps.choices import OTHER, PARTNERS, MapChoices, switch_partner

HELP = "Theil's U(row | column): the share of the uncertainty about the row that knowing the column removes."


def heat_map(view: View) -> Any:
    chosen, session = MapChoices(view), view.session
    if not chosen.has_subject:
        return None
    listed = {*chosen.names, *session.names[:MOST_MAPPED_COLUMNS]}
    job = view.compute(associations, session, [name for name in session.names if name in listed])
    return awaited(job, "Setting the columns against each other", lambda associated: _card(chosen, associated))


def _card(chosen: MapChoices, matrix: Uncertainties) -> Component:
    subject, *partners = chosen.names
    best = {} if chosen.kind == "simple" else {name: matrix.partners(name) for name in matrix.index}

    def click(row: str, column: str) -> str | None:
        if row == column:
            return None
        if chosen.kind == "simple":
            return opening(row, {OTHER: column})
        if row == subject:
            return intent(switch_partner, column=subject, partner=column, on=column not in partners)
        return opening(row, {PARTNERS: best[row]})

    advice = (
        "Click a cell to map that pair."
        if chosen.kind == "simple"
        else (
            f"Dots mark the partners of {subject}. Click in its line to change them, or in another line to focus "
            "on that column."
        )
    )
    return card(
        heading(explained("Which columns tell about which", HELP), "U(row | column)"),
        hint(advice),
        note(matrix.caution) if matrix.caution else None,
        graph("uncertainties", uncertainty_chart(matrix, [(subject, partner) for partner in partners], click)),
        className=ON_REQUEST,
        id="associations",
    )
