"""The recipe under cross-validation, and the leak."""

from typing import Any

import pandas as pd
from dash.development.base_component import Component

from granviz.service import validations
from granviz.service.memory import digest
from granviz.validation.cross import CODINGS, MODELS, Validation
from granviz.web import figures
from granviz.web.kit.controls import awaited, card, figure, figure_row, heading, hint, menu, note, sentence
from granviz.web.kit.markup import choose, markup, table, tag
from granviz.web.kit.view import View
from granviz.web.palette import GREEN, GREY, ORANGE
from granviz.words import counted, listing

REFITTED = "The cuts and their WoE are fitted on four folds, and the model is scored on the fifth."
LEAKY = "The cuts and their WoE are fitted on all rows first, so they have seen the rows that the model is scored on."


def cross_validation(view: View) -> Any:
    session = view.session
    origins = digest(*(repr(entry.origin) for entry in session.state.entries.values()))
    job = view.job(
        session.key(("validate", origins), session.inputs, target=True),
        "validate",
        lambda job: validations.validate(session, job.progress),
    )
    return awaited(
        job, "Cross-validating", lambda found: _cards(view, found), lambda bar: [card(bar, className="tall")]
    )


def mean_scores(found: Validation) -> pd.Series:
    return found.scores.groupby(["coding", "model", "refitted"])["score"].mean()


def _codings(found: Validation) -> dict[str, str]:
    return {**CODINGS, "woe": "Target mean"} if found.metric == "R²" else CODINGS


def _cards(view: View, found: Validation) -> list[Component]:
    codings = _codings(found)
    models = {model: title for model, title in MODELS.items() if model in set(found.scores["model"])}
    coding, model = view.choice("coding", list(codings)[1:], "woe"), view.choice("model", models)
    means = mean_scores(found)
    honest, leaky, raw = means[coding, model, True], means[coding, model, False], means["raw", model, True]
    shown = [
        figure(
            f"{found.metric}, refitted in each fold",
            f"{honest:.3f}",
            f"chance gives {found.chance:.3f}",
            help=REFITTED,
            id="refitted",
            large=True,
        ),
        figure("fitted on all rows, it would claim", f"{leaky:.3f}", help=LEAKY, id="leaky"),
        figure("the leak", f"{leaky - honest:+z.3f}"),
        figure("raw columns give", f"{raw:.3f}"),
    ]
    best = means.xs(True, level="refitted").idxmax()
    story = (
        f"Of all these, {codings[best[0]].lower().replace('woe', 'WoE')} under “{models[best[1]]}” does best on "
        f"held-out rows, at {means[(*best, True)]:.3f}."
    )
    # It is the best of a dozen, so it must be three standard errors clear.
    if (
        means[(*best, True)] - found.chance
        < 3 * found.scores.groupby(["coding", "model", "refitted"])["score"].sem().mean()
    ):
        story = "No coding under any model does clearly better than chance on held-out rows."
    cautions = []
    if found.fixed:
        cautions.append(
            f"The granules of {listing(found.fixed)} were not made by a method that can be refitted. They stay as "
            "they are, so any leak in them is not measured."
        )
    if derived := [column.name for column in view.session.state.derived]:
        cautions.append(f"{listing(derived)} came from all rows, and is not derived again in each fold.")
    if found.n_rows < view.session.table.total:
        cautions.append(
            f"This uses {counted(found.n_rows, 'row')} that have a target, drawn with a fixed seed; both ways "
            "of fitting use only those."
        )
    controls = (
        menu("Coding", "coding", {key: codings[key] for key in list(codings)[1:]}, coding),
        menu("Model", "model", models, model),
    )
    return [
        card(
            heading("What the recipe is worth on new rows", None, *controls),
            figure_row(*shown),
            sentence(story),
            *map(note, cautions),
            id="validation",
        ),
        card(heading("Each fold", models[model]), fold_chart(found, model), span=5),
        card(
            heading("Codings and models", "the mean and the spread over folds; in orange, what the leak would claim"),
            _table(found, codings, models, best),
            hint(_gains(means.xs(True, level="refitted"), models)),
            span=7,
        ),
    ]


def _gains(means: pd.Series, models: dict[str, str]) -> str:
    """`means` is by coding and model. They are rounded first, so that the differences agree with the table."""
    scores = means.round(3).unstack()
    gains = (scores.drop("raw").max() - scores.loc["raw"]).round(3).sort_values(ascending=False, kind="stable")
    parts = [f"{models[str(model)]} {gain:+z.3f}" for model, gain in gains.dropna().items()]
    return f"Each model's best coding of the recipe, against raw columns: {', '.join(parts)}." if parts else ""


def fold_chart(found: Validation, model: str, height: int = 300, *, only: bool | None = None) -> Component:
    """With `only`, the folds that were not (or were) refitted are hidden, and the scale stays as it is."""
    codings = _codings(found)

    def folds(refitted: bool, name: str, colour: str) -> figures.Figure:
        own = found.scores[(found.scores["model"] == model) & (found.scores["refitted"] == refitted)]
        own = own if only is None else own[own["coding"] != "raw"]  # raw columns have no bins to fit
        x = own["coding"].map(list(codings).index) + (-0.12 if refitted else 0.12)
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": x.tolist(),
            "y": own["score"].tolist(),
            "marker": {"color": colour, "size": 8, "opacity": 0.7 if only in (None, refitted) else 0},
            "showlegend": only in (None, refitted),
            "hovertemplate": "%{y:.3f}",
        }

    data = [
        folds(True, "refitted", GREEN),
        folds(False, "on all rows", ORANGE),
        figures.curve([-0.4 if only is None else 0.6, 3.4], [found.chance] * 2, "chance", GREY, dash="dot"),
    ]
    return figures.graph(
        "folds",
        data,
        height,
        xaxis=figures.axis(tickvals=list(range(4)), ticktext=list(codings.values())),
        yaxis=figures.axis(found.metric, showgrid=True),
    )


def _table(found: Validation, codings: dict[str, str], models: dict[str, str], best: tuple[str, str]) -> Component:
    summary = found.scores.groupby(["coding", "model", "refitted"])["score"].agg(["mean", "std"])

    def cell(coding: str, model: str) -> Any:
        own: pd.Series = summary.loc[coding, model, True]
        leaky = (
            None
            if coding == "raw"
            else tag("div", f"{summary.loc[(coding, model, False), 'mean']:.3f}", class_="leaky")
        )
        score = tag("strong" if (coding, model) == best else "span", f"{own['mean']:.3f}")
        return tag(
            "button",
            score,
            tag("span", f" ±{own['std']:.3f}", class_="muted"),
            leaky,
            data_do=choose(model=model, **({} if coding == "raw" else {"coding": coding})),
        )

    return markup(
        table(
            ["Coding", *models.values()],
            ([title, *(cell(coding, model) for model in models)] for coding, title in codings.items()),
        )
    )
