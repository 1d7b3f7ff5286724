"""The matrix of uncertainty coefficients."""

from typing import Any

import pandas as pd
from dash.development.base_component import Component

from granviz.nominal.tables import DEFAULT_PARTNERS
from granviz.progress import Progress
from granviz.service import maps
from granviz.web import figures
from granviz.web.kit.controls import awaited, card, explained, heading, hint, note
from granviz.web.kit.markup import choose, intent
from granviz.web.kit.view import View
from granviz.web.maps.choices import Choices
from granviz.web.palette import GREEN, ORANGE
from granviz.words import distinct, listing, shorten

HELP = "Theil's U(row | column): the share of the uncertainty about the row that knowing the column removes."


def associations(view: View) -> Any:
    chosen, session = Choices(view), view.session
    if chosen.kind not in ("simple", "focused"):
        return None
    listed = {*chosen.names, *session.names[: maps.MOST_COLUMNS]}
    names = [name for name in session.names if name in listed]

    def compute(progress: Progress) -> tuple[pd.DataFrame, dict[str, float]]:
        matrix = maps.uncertainty_matrix(session, names, progress)
        return matrix, maps.lucky_columns(session, list(matrix.index))

    job = view.job(session.key(("uncertainties",), names), "uncertainties", lambda job: compute(job.progress))
    return awaited(job, "Setting the columns against each other", lambda found: _heat_map(chosen, *found))


def _chance_note(chances: dict[str, float]) -> Component | None:
    if not chances:
        return None
    columns = listing([f"{shorten(name, 30)} up to {share:.2f}" for name, share in chances.items()], 4)
    return note(f"With few rows to a level, a column seems to tell about any other. Chance alone gives {columns}.")


def _heat_map(chosen: Choices, matrix: pd.DataFrame, chances: dict[str, float]) -> Component:
    names, (subject, *partners) = list(matrix.index), chosen.names

    def click(row: str, column: str) -> str | None:
        if row == column:
            return None
        if chosen.kind == "simple":
            return choose(column=row, other=column, partners=None, lasso=None)
        if row == subject:
            return intent("toggle", key="partners", item=column, default=partners)
        return choose(
            column=row, partners=matrix.loc[row].drop(row).nlargest(DEFAULT_PARTNERS).index.tolist(), lasso=None
        )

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
    chart = figures.graph(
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
        _chance_note(chances),
        chart,
        id="associations",
    )
