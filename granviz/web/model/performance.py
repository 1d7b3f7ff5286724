"""How well the model scores, on fitted and on held-out rows."""

from dataclasses import replace
from typing import Any

from dash.development.base_component import Component

from granviz.model.performance import Performance
from granviz.plots.performance import calibration_chart, ks_chart, roc_chart
from granviz.web.kit.controls import awaited, card, heading
from granviz.web.kit.markup import markup, table, term
from granviz.web.kit.pictures import graph
from granviz.web.kit.view import View
from granviz.web.model.bands import bands_card
from granviz.web.model.frame import told
from granviz.web.model.verdict import METRICS, performance_job
from granviz.words import amount, rounded

HEIGHT = 400  # with room for a legend of several lines
EFFECTIVE_ROWS = term("Effective rows", "So many rows without survey weights would tell as much.")
FIGURES = {
    "rows": "Rows",
    "auc": term("AUC", METRICS["AUC"]),
    "gini": term("Gini", "Twice the AUC, less 1."),
    "ks": term("KS", "The widest gap between the shares of the two classes that lie under a score."),
    "brier": term("Brier", "The mean squared error of the probabilities. Less is better."),
    "r2": term("R²", METRICS["R²"]),
    "rmse": term("RMSE", "The root of the mean squared error, in the target's units."),
}


def performance_cards(view: View) -> Any:
    return awaited(performance_job(view), "Scoring held-out rows", lambda performance: _cards(view, performance))


def _cards(view: View, performance: Performance) -> list[Component]:
    charts = {"calibration": ("Calibration", calibration_chart)}
    if not performance.fitted.is_number:
        charts = {"roc": ("ROC curve", roc_chart), "ks": ("KS curve", ks_chart), **charts}
    pictures = [
        card(heading(title), graph(name, replace(chart(performance), height=HEIGHT)), span=12 // len(charts))
        for name, (title, chart) in charts.items()
    ]
    return [
        card(*told(performance.headline, performance.notes), span=6, id="performance"),
        card(_figures(performance, view.session.table.weighting == "survey"), span=6, id="figures"),
        bands_card(view.session, performance),
        *pictures,
    ]


def _figures(performance: Performance, is_survey: bool) -> Component:
    def text(name: str, value: float) -> str:
        if name == "rmse" or value != value:
            return rounded(value)
        return amount(value) if name == "rows" else f"{value:z.3f}"

    figures = performance.table
    lines = ([side, *(text(str(name), value) for name, value in own.items())] for side, own in figures.iterrows())
    heads = FIGURES | ({"rows": EFFECTIVE_ROWS} if is_survey else {})
    return markup(table(["Side", *map(heads.get, figures)], lines))
