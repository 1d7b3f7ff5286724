"""The top of the Model page: its views, and the settings that all of them share."""

from collections.abc import Callable
from typing import Any

from dash import html
from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.model.fitting import Fitted, fitted_model
from granviz.model.scorecard import Scorecard
from granviz.service import model_edits
from granviz.service.jobs import Job
from granviz.service.session import Session
from granviz.web.addresses import MODEL_PATH, VALIDATE_PATH
from granviz.web.kit import navigation
from granviz.web.kit.choices import OneOf
from granviz.web.kit.controls import (
    Waiting,
    awaited,
    button,
    card,
    field,
    folded,
    heading,
    hint,
    note,
    row,
    select,
    sentence,
)
from granviz.web.kit.markup import intent
from granviz.web.kit.view import View
from granviz.words import number_text

SHOWN = OneOf(
    "view",
    {"card": "Card", "selection": "Columns", "cost": "Cost of grain", "performance": "Performance", "row": "One row"},
)
VALIDATION = OneOf("view", {"folds": "Cross-validation", "drift": "Drift"})
QUESTIONS = {
    "card": "What is each granule worth?",
    "selection": "What does each column add?",
    "cost": "What does this grain cost?",
    "performance": "How well does it score?",
    "row": "Why does a row have its score?",
    "folds": "Does the recipe hold on new rows?",
    "drift": "Have the rows changed?",
}
FORMS = {"smooth": "smooth, the more accurate", "classic": "classic, with coefficients"}
FORM_HELP = (
    "Smooth gives each granule points of its own, drawn towards its neighbours'. Classic is a regression on each "
    "column's WoE, or on its granules' means."
)


def title_card(shown: str, *below: Any) -> Component:
    views = [
        (path, *own)
        for path, choice in ((MODEL_PATH, SHOWN), (VALIDATE_PATH, VALIDATION))
        for own in choice.options.items()
    ]
    buttons = [button(text, turning_to(value, path), pressed=value == shown) for path, value, text in views]
    tabs = html.Div(buttons, className="tabs", role="group")
    return card(heading(QUESTIONS[shown], None, tabs, main=True), *below)


def turning_to(shown: str, path: str = MODEL_PATH) -> str:
    return intent(navigation.visit, path=path, changes={SHOWN: shown})


def has_model(session: Session) -> bool:
    return bool(session.target or session.imported_model)


def settings_row(session: Session) -> Component:
    if session.imported_model:
        said = hint("The model came with the imported recipe, and scores as it did there.")
        refit = button("Refit on these rows", intent(model_edits.refit_model), disabled=session.target is None)
        return html.Div([said, row(refit, _saving(session))], className="heading")
    form = select("Form", FORMS, session.model_settings.form, intent(model_edits.choose_form), help=FORM_HELP)
    return html.Div([row(form, _scale_menu(session)), _saving(session)], className="heading")


def _scale_menu(session: Session) -> Component | None:
    """A numeric target's points are its own amounts."""
    if session.outcome.is_number:
        return None
    scale = session.model_settings.scale
    titles = {"points": "Points", "odds": "At odds against of", "pdo": "Points to double the odds"}
    texts = {part: number_text(getattr(scale, part)) for part in titles}
    fields = (field(titles[part], texts[part], intent(model_edits.type_scale, part=part)) for part in titles)
    return folded("Scale", *fields, value=f"{texts['points']} at {texts['odds']} to 1, doubling every {texts['pdo']}")


def _saving(session: Session) -> Component:
    if session.state.model is None:
        return button("Save with the recipe", intent(model_edits.save_model), kind="primary")
    remove = button("Remove", intent(model_edits.remove_model), label="Remove the model from the recipe", kind="link")
    return row(html.Span("Saved with the recipe.", className="muted"), remove)


def fit_job(view: View) -> Job[Fitted]:
    return view.compute(fitted_model, view.session, view.session.model_choices)


def with_scorecard(view: View, draw: Callable[[Scorecard], Any]) -> Any:
    return awaited(fit_job(view), "Fitting the model", lambda fitted: draw(_scorecard(view, fitted)))


def beside_scorecard(view: View, draw: Callable[[Scorecard], Any]) -> Any:
    """For a further region. The first shows the progress of the fit, or why there is none."""
    if not (job := fit_job(view)).done:
        return None if job.cancelled else Waiting([])
    try:
        fitted = job.result
    except GranvizError:
        return None
    return draw(_scorecard(view, fitted))


def told(headline: str, notes: tuple[str, ...]) -> list[Component]:
    """A result's sentence, with the notes at its end set apart."""
    return [sentence(headline.removesuffix(" ".join(notes)).strip()), *map(note, notes)]


def _scorecard(view: View, fitted: Fitted) -> Scorecard:
    return Scorecard(view.session, view.session.model_choices, fitted)
