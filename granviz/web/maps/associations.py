"""The matrix of uncertainty coefficients."""

from typing import Any

from dash.development.base_component import Component

from granviz.nominal.associations import MOST_MAPPED_COLUMNS, Associations, associations
from granviz.plots import figures
from granviz.plots.palette import GREEN, ORANGE
from granviz.web.kit.controls import awaited, card, explained, heading, hint, note
from granviz.web.kit.markup import intent, opening
from granviz.web.kit.pictures import untitled_graph
from granviz.web.kit.view import View
from granviz.web.maps.choices import OTHER, PARTNERS, MapChoices, switch_partner
from granviz.words import distinct, listing, shorten

HELP = "Theil's U(row | column): the share of the uncertainty about the row that knowing the column removes."


def heat_map(view: View) -> Any:
    chosen, session = MapChoices(view), view.session
    if not chosen.has_subject:
        return None
    listed = {*chosen.names, *session.names[:MOST_MAPPED_COLUMNS]}
    job = view.compute(associations, session, [name for name in session.names if name in listed])
    return awaited(job, "Setting the columns against each other", lambda associated: _card(chosen, associated))


def _chance_note(chances: dict[str, float]) -> Component | None:
    if not chances:
        return None
    columns = listing([f"{shorten(name, 30)} up to {share:.2f}" for name, share in chances.items()], 4)
    return note(f"With few rows to a level, a column seems to tell about any other. Chance alone gives {columns}.")


def _card(chosen: MapChoices, associated: Associations) -> Component:
    matrix, (subject, *partners) = associated.uncertainties, chosen.names
    names = list(matrix.index)
    best = {} if chosen.kind == "simple" else {name: associated.partners(name) for name in names}

    def click(row: str, column: str) -> str | None:
        if row == column:
            return None
        if chosen.kind == "simple":
            return opening(row, {OTHER: column})
        if row == subject:
            return intent(switch_partner, column=subject, partner=column, on=column not in partners)
        return opening(row, {PARTNERS: best[row]})

    labels = dict(zip(names, distinct([figures.plain(name, 24) for name in names]), strict=True))
    heat = {
        "type": "heatmap",
        "x": list(labels.values()),
        "y": list(labels.values()),
        "z": [
            [None if row == column else round(share, 4) for column, share in shares.items()]
            for row, shares in matrix.iterrows()
        ],
        "zmin": 0,
        "colorscale": [[0, figures.translucent(GREEN, 0.05)], [1, GREEN]],
        "colorbar": {"thickness": 8, "outlinewidth": 0},
        "xgap": 1,
        "ygap": 1,
        "hoverongaps": False,
        "customdata": [[click(row, column) for column in names] for row in names],
        "hovertemplate": "U(%{y} | %{x}) = %{z:.3f}<extra></extra>",
    }
    marked = [labels[name] for name in partners if name in labels and subject in labels]
    marks = {
        "type": "scatter",
        "mode": "markers",
        "x": marked,
        "y": [labels.get(subject)] * len(marked),
        "marker": {"color": ORANGE, "size": 9},
        "hoverinfo": "skip",
    }
    settings: dict[str, Any] = {"type": "category", "dtick": 1, "tickfont": {"size": 11}}
    chart = untitled_graph(
        "uncertainties",
        [heat, marks],
        150 + 19 * len(names),
        showlegend=False,
        xaxis=figures.axis(tickangle=-40, range=[-0.5, len(names) - 0.5], **settings),
        yaxis=figures.axis(range=[len(names) - 0.5, -0.5], **settings),
    )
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
        _chance_note(associated.by_chance),
        chart,
        id="associations",
    )
