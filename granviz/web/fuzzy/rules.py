"""Rules from data: the fixed grid and adaptive granulation side by side."""

from dataclasses import dataclass, replace
from typing import Any

from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.fuzzy.cases import Cases
from granviz.fuzzy.scored_rules import ScoredRules, recipe_rules, rule_steps, tuned_step
from granviz.plots import figures
from granviz.plots.palette import BLUE, GREY, ORANGE
from granviz.recipe.terms import about
from granviz.service.actions import action
from granviz.table.scale import Scale, scale_of
from granviz.web.fuzzy import frame
from granviz.web.fuzzy.rule_picture import colour_scale, rule_picture
from granviz.web.kit import controls
from granviz.web.kit.choices import Integer, Number, OneOf, Text
from granviz.web.kit.controls import awaited, card, heading, menu, note
from granviz.web.kit.markup import choose, intent, markup, tag
from granviz.web.kit.pictures import untitled_graph
from granviz.web.kit.view import Changes, View
from granviz.words import counted, number_text

METHODS = {"grid": ("Fixed grid", BLUE), "adaptive": ("Adaptive", ORANGE)}
TITLES = {**{method: title for method, (title, _) in METHODS.items()}, "own": "The recipe's terms"}
USUAL_LIMIT, MOST_STEPS = 12, 16
TERM_LIMIT = Integer("most", USUAL_LIMIT, 2, MOST_STEPS)
MAX_ERROR = Number("error", 0, 0, 1e100)
STEP = Integer("step", 5, 1)
TUNED = Text("tuned")
LAYERS = {method: OneOf(f"{method}_layer") for method in TITLES}


def variables(view: View) -> list[str]:
    """The inputs, and last the output."""
    return [*frame.chosen_columns(view), frame.output_column(view)]


def _output_scale(view: View) -> Scale:
    return scale_of(view.session.table.reading(frame.output_column(view)))


def title(view: View) -> Component:
    most, max_error, is_tuned = TERM_LIMIT.of(view), MAX_ERROR.of(view), bool(TUNED.of(view))
    error, help = _output_scale(view).text(max_error), "Adaptive granulation stops when no row's error is greater"
    return frame.title(
        view,
        "Rules from data",
        menu("Output", frame.OUTPUT, view.session.numbers, frame.output_column(view)),
        controls.slider("Step", STEP, STEP.of(view, high=most), 1, most),
        controls.count_stepper(TERM_LIMIT, most, 2, MOST_STEPS, "term", "up to "),
        controls.field(
            "Stop at an error of", error if max_error else "", intent(set_max_error), placeholder="none", help=help
        ),
        controls.button("Neuro-fuzzy tuning", choose({TUNED: None if is_tuned else 1}), pressed=is_tuned),
    )


@action
def set_max_error(view: View, value: str) -> Changes:
    error = _output_scale(view).parse(value.strip().replace(",", ".")) if value.strip() else 0
    if error < 0:
        raise GranvizError("An error is 0 or more.")
    return {MAX_ERROR: number_text(error) if error else None, STEP: MOST_STEPS}


def result(view: View) -> Any:
    asked = view.session, variables(view), TERM_LIMIT.of(view), MAX_ERROR.of(view)

    def draw(steps: dict[str, list[ScoredRules]]) -> Any:
        plain = Panels(view, steps)
        if not TUNED.of(view):
            return plain.cards()
        job = view.compute(tuned_step, *asked, plain.n_terms, wait=2)
        return awaited(
            job, "Tuning", lambda tuned: Panels(view, steps, tuned).cards(), lambda bar: [card(bar), *plain.cards()]
        )

    return awaited(view.compute(rule_steps, *asked, wait=2), "Making the rules", draw)


@dataclass(frozen=True)
class Panels:
    view: View
    steps: dict[str, list[ScoredRules]]
    tuned: dict[str, ScoredRules] | None = None

    @property
    def n_terms(self) -> int:
        return STEP.of(self.view, high=len(self.steps["adaptive"]))

    @property
    def untuned(self) -> dict[str, ScoredRules]:
        return {method: self.steps[method][self.n_terms - 1] for method in METHODS}

    @property
    def shown(self) -> dict[str, ScoredRules]:
        return self.tuned or self.untuned

    @property
    def cases(self) -> Cases:
        return self.shown["grid"].rules.cases

    def write(self, output: float) -> str:
        """A value of the output, or an error in it."""
        return self.cases.scales[-1].rough_text(output, 3)

    def cards(self) -> list[Component]:
        own, before = recipe_rules(self.view.session, self.cases.names), self.untuned if self.tuned else {}
        story = controls.sentence(self.story())
        return [
            card(story, self._key(), *frame.row_notes(self.view, self.cases), id="rule-story"),
            *(self._panel(method, scored, before.get(method)) for method, scored in self.shown.items()),
            *([self._panel("own", own, None), _words("own", own)] if own else []),
            self._chart(),
            *(_words(method, scored) for method, scored in self.shown.items()),
        ]

    def contest(self) -> str:
        grid, adaptive = (self.write(self.shown[method].rules.greatest_error) for method in METHODS)
        return (
            f"With {counted(self.n_terms, 'term')} a variable, the greatest error is {grid} on the fixed grid, and "
            f"{adaptive} with adaptive terms."
        )

    def story(self) -> str:
        story, adaptive = self.contest(), self.shown["adaptive"]
        if self.n_terms == len(self.steps["adaptive"]) < len(self.steps["grid"]):
            met = 0 < adaptive.rules.greatest_error <= MAX_ERROR.of(self.view)
            story += f" It stops here: {'that is within your limit' if met else 'no further term could help'}."
        if not self.tuned:
            return f"{story} Each step puts a term on the row of greatest error, even if that is an outlier."
        return (
            f"{story} Tuning heeds all rows, not the worst one, and takes the adaptive rules' held-out error from "
            f"{self.write(self.untuned['adaptive'].held_out)} to {self.write(adaptive.held_out)}."
        )

    def _panel(self, method: str, scored: ScoredRules, before: ScoredRules | None) -> Component:
        rules, layer, control = scored.rules, 0, None
        if len(self.cases.names) == 4:
            options = {str(at): about(peak, self.cases.scales[2]) for at, peak in enumerate(rules.base.peaks[2])}
            layer = int(LAYERS[method].of(self.view, options, str(rules.fullest_term(2))))
            control = menu(f"Where {self.cases.names[2]} is", LAYERS[method], options, str(layer))
        stages = [before, scored] if before else [scored]
        errors = {
            "RMSE on all rows": [stage.rules.rmse for stage in stages],
            "RMSE on held-out rows": [stage.held_out for stage in stages],
            "Greatest error": [stage.rules.greatest_error for stage in stages],
        }
        notes, plain = rules.notes, self.steps["grid"][0].held_out
        if rules.base.n_rules > 1 and scored.held_out > plain:
            notes.append(
                f"On held-out rows, these rules do worse than the plain mean, whose RMSE is {self.write(plain)}."
            )
        return card(
            heading(TITLES[method], counted(rules.base.n_rules, "rule"), control),
            markup(rule_picture(rules, before.rules if before else None, layer), className="plane with-terms"),
            controls.facts((name, " → ".join(map(self.write, values))) for name, values in errors.items()),
            *map(note, notes),
            span=6,
            id=f"rules-{method}",
        )

    def _key(self) -> Component:
        if len(self.cases.names) == 2:
            colours = [("a rule's region", f"{BLUE}55"), ("the crisp output", ORANGE)]
            colours += [("before tuning", GREY)] if self.tuned else []
        else:
            middle = self.write(colour_scale(self.shown["grid"].rules)[0])
            colours = [(f"{self.cases.names[-1]} under {middle}", BLUE), (f"over {middle}", ORANGE)]
        marks = controls.hint("The ring marks the greatest error, and hatching marks where there is no rule.")
        return controls.row(controls.legend(colours), marks)

    def _chart(self) -> Component:
        data = []
        for method, (label, colour) in METHODS.items():
            steps, now = self.steps[method], self.shown[method]
            sizes = [step.rules.base.n_rules for step in steps]
            data += [
                figures.curve(sizes, [step.held_out for step in steps], f"{label}, held out", colour),
                figures.curve(sizes, [step.rules.rmse for step in steps], f"{label}, all rows", colour, dash="dot"),
                figures.dot(now.rules.base.n_rules, now.held_out, colour),
            ]
        worst = max((error for trace in data for error in trace["y"] if error > 0), default=0)
        ticks = [0, *replace(self.cases.scales[-1], whole=False).ticks(0, worst, 6)]
        up = figures.axis(f"RMSE of {self.cases.names[-1]}", showgrid=True, rangemode="tozero", tickvals=ticks)
        up["ticktext"] = list(map(self.write, ticks))
        chart = untitled_graph("rule-errors", data, 240, xaxis=figures.axis("rules"), yaxis=up)
        detail = "the dots are the rules above; a row that fires no rule is scored as if the mean had been predicted"
        return card(heading("Error against the number of rules", detail), chart)


def _words(method: str, scored: ScoredRules) -> Component:
    lines = tag("ol", (tag("li", rule.text) for rule in scored.rules.rules), class_="scroll sentences", tabindex=0)
    return card(heading(f"{TITLES[method]}: the rules"), markup(lines), span=6, id=f"words-{method}")
