"""Rules from data: the fixed grid and adaptive granulation side by side."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.progress import part_of
from granviz.recipe.terms import about, degrees
from granviz.service import fuzzy
from granviz.service.actions import action
from granviz.service.fuzzy import Fit
from granviz.service.jobs import Job
from granviz.table.scale import Scale
from granviz.web import figures
from granviz.web.fuzzy import frame
from granviz.web.fuzzy.rule_picture import colour_scale, rule_picture
from granviz.web.kit.controls import (
    awaited,
    button,
    card,
    count_stepper,
    facts,
    field,
    heading,
    hint,
    legend,
    menu,
    note,
    row,
    sentence,
    slider,
)
from granviz.web.kit.markup import choose, intent, markup, tag
from granviz.web.kit.view import Changes, View
from granviz.web.palette import BLUE, GREY, ORANGE
from granviz.words import counted, number_text, rounded

METHODS = {"grid": ("Fixed grid", BLUE), "adaptive": ("Adaptive", ORANGE)}
OWN = "The recipe's terms"
MOST_TERMS, USUAL_LIMIT, USUAL_STEP = 16, 12, 5
MOST_LISTED = 200


def _limits(view: View) -> tuple[int, float]:
    return view.integer("most", USUAL_LIMIT, 2, MOST_TERMS), view.number("error", 0, 0)


def variables(view: View) -> list[str]:
    """The inputs, and last the output."""
    return [*frame.chosen_columns(view), frame.output_column(view)]


def _step(view: View, n_steps: int) -> int:
    return view.integer("step", USUAL_STEP, 1, n_steps)


def title(view: View) -> Component:
    (most, max_error), is_tuned = _limits(view), bool(view.text("tuned"))
    return frame.title(
        view,
        "Rules from data",
        menu("Output", "then", frame.numbers(view), frame.output_column(view)),
        slider("Step", "step", _step(view, most), 1, most),
        count_stepper("most", most, 2, MOST_TERMS, "term", "up to "),
        field(
            "Stop at an error of",
            number_text(max_error) if max_error else "",
            intent("set_max_error"),
            placeholder="none",
            help="Adaptive granulation stops when no row's error is greater",
        ),
        button("Neuro-fuzzy tuning", choose(tuned=None if is_tuned else 1), pressed=is_tuned),
    )


@action
def set_max_error(view: View, value: str) -> Changes:
    error = Scale(whole=False).parse(value.strip().replace(",", ".")) if value.strip() else 0
    if error < 0:
        raise GranvizError("An error is 0 or more.")
    return {"error": number_text(error) if error else None, "step": MOST_TERMS}


def fits_job(view: View) -> Job[dict[str, list[Fit]]]:
    session, names, limits = view.session, variables(view), _limits(view)
    key = session.value_key(("rules", *limits), names)
    return view.job(key, "fuzzy", lambda job: fuzzy.rule_fits(session, names, *limits, job.progress), wait=2)


def result(view: View) -> Any:
    def draw(fits: dict[str, list[Fit]]) -> Any:
        plain = Panels(view, fits)
        if not view.text("tuned"):
            return plain.cards()

        def tune(job: Job[Any]) -> dict[str, Fit]:
            return {
                method: fit.tuned(part_of(job.progress, done, len(METHODS)))
                for done, (method, fit) in enumerate(plain.untuned.items())
            }

        job = view.job(f"{fitting.key} tuned at {plain.step}", "tuning", tune, wait=2)
        return awaited(
            job, "Tuning", lambda tuned: Panels(view, fits, tuned).cards(), lambda bar: [card(bar), *plain.cards()]
        )

    return awaited(fitting := fits_job(view), "Making the rules", draw)


@dataclass(frozen=True)
class Panels:
    view: View
    fits: dict[str, list[Fit]]
    tuned: dict[str, Fit] | None = None

    @cached_property
    def step(self) -> int:
        return _step(self.view, len(self.fits["adaptive"]))

    @property
    def untuned(self) -> dict[str, Fit]:
        return {method: self.fits[method][self.step - 1] for method in METHODS}

    @property
    def shown(self) -> dict[str, Fit]:
        return self.tuned or self.untuned

    def cards(self) -> list[Component]:
        cases, own = self.shown["grid"].rules.cases, fuzzy.own_fit(self.view.session, variables(self.view))
        befores = self.untuned if self.tuned else {}
        return [
            card(sentence(self.story()), self._key(), *frame.row_notes(self.view, cases), id="rule-story"),
            *(
                self._panel(method, title, self.shown[method], befores.get(method))
                for method, (title, _) in METHODS.items()
            ),
            *([self._panel("own", OWN, own, None), _words("own", OWN, own)] if own else []),
            self._chart(),
            *(_words(method, title, self.shown[method]) for method, (title, _) in METHODS.items()),
        ]

    def contest(self) -> str:
        grid, adaptive = (self.shown[method] for method in METHODS)
        return (
            f"With {counted(self.step, 'term')} a variable, the greatest error is "
            f"{rounded(grid.rules.greatest_error, 3)} on the fixed grid, and "
            f"{rounded(adaptive.rules.greatest_error, 3)} with adaptive terms."
        )

    def story(self) -> str:
        story, adaptive = self.contest(), self.shown["adaptive"]
        if self.step == len(self.fits["adaptive"]) < len(self.fits["grid"]):
            met = 0 < adaptive.rules.greatest_error <= _limits(self.view)[1]
            story += f" It stops here: {'that is within your limit' if met else 'no further term could help'}."
        if not self.tuned:
            return f"{story} Each step puts a term on the row of greatest error, even if that is an outlier."
        before = self.untuned["adaptive"].held_out
        return (
            f"{story} Tuning heeds all rows, not the worst one, and takes the adaptive rules' held-out error from "
            f"{rounded(before, 3)} to {rounded(adaptive.held_out, 3)}."
        )

    def _panel(self, method: str, title: str, fit: Fit, before: Fit | None) -> Component:
        found, terms = fit.rules, list(fit.rules.terms.items())
        layer, control = 0, None
        if len(terms) == 4:
            name, own = terms[2]
            options = {str(index): about(term.peak) for index, term in enumerate(own)}
            fullest = np.argmax(degrees(found.base.peaks[2], found.cases.values[2]) @ found.cases.rows)
            layer = int(self.view.choice(f"{method}_layer", options, str(fullest)))
            control = menu(f"Where {name} is", f"{method}_layer", options, str(layer))

        def errors(own: Fit) -> list[str]:
            return [rounded(error, 3) for error in (own.rules.rmse, own.held_out, own.rules.greatest_error)]

        values = (
            errors(fit)
            if before is None
            else [" → ".join(pair) for pair in zip(errors(before), errors(fit), strict=True)]
        )
        return card(
            heading(title, counted(found.base.n_rules, "rule"), control),
            markup(rule_picture(found, before.rules if before else None, layer), className="plane with-terms"),
            facts(zip(("RMSE on all rows", "RMSE on held-out rows", "Greatest error"), values, strict=True)),
            *map(note, found.notes),
            note(f"On held-out rows, these rules do worse than the plain mean, whose RMSE is {rounded(plain, 3)}.")
            if found.base.n_rules > 1 and fit.held_out > (plain := self.fits["grid"][0].held_out)
            else None,
            span=6,
            id=f"rules-{method}",
        )

    def _key(self) -> Component:
        found = self.shown["grid"].rules
        output = found.cases.names[-1]
        if len(found.cases.names) == 2:
            colours = [("a rule's region", f"{BLUE}55"), ("the crisp output", ORANGE)]
            colours += [("before tuning", GREY)] if self.tuned else []
        else:
            middle = rounded(colour_scale(found)[0], 3)
            colours = [(f"{output} under {middle}", BLUE), (f"over {middle}", ORANGE)]
        return row(
            legend(colours), hint("The ring marks the greatest error, and hatching marks where there is no rule.")
        )

    def _chart(self) -> Component:
        data = []
        for method, (label, colour) in METHODS.items():
            fits, now = self.fits[method], self.shown[method]
            sizes = [fit.rules.base.n_rules for fit in fits]
            data += [
                figures.curve(sizes, [fit.held_out for fit in fits], f"{label}, held out", colour),
                figures.curve(sizes, [fit.rules.rmse for fit in fits], f"{label}, all rows", colour, dash="dot"),
                figures.dot(now.rules.base.n_rules, now.held_out, colour),
            ]
        names = self.shown["grid"].rules.cases.names
        axes: dict[str, Any] = {
            "xaxis": figures.axis("rules"),
            "yaxis": figures.axis(f"RMSE of {names[-1]}", showgrid=True, rangemode="tozero"),
        }
        detail = "the dots are the rules above; a row that fires no rule is scored as if the mean had been predicted"
        return card(
            heading("Error against the number of rules", detail), figures.graph("rule-errors", data, 240, **axes)
        )


def _words(method: str, title: str, fit: Fit) -> Component:
    rules = fit.rules.rules
    lines = tag("ol", (tag("li", rule.text) for rule in rules[:MOST_LISTED]), class_="scroll sentences", tabindex=0)
    detail = f"the first {MOST_LISTED} of {len(rules):,}" if len(rules) > MOST_LISTED else None
    return card(heading(f"{title}: the rules", detail), markup(lines), span=6, id=f"words-{method}")
