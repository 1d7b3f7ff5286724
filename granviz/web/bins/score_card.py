"""The scores of a column's granules, each beside what chance gives."""

from collections.abc import Callable

import numpy as np
from dash import html
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array
from granviz.binning.scores import SCORES
from granviz.study import bins
from granviz.study.story import caveats
from granviz.web.bins.choices import Bench
from granviz.web.kit.controls import card, note
from granviz.web.kit.live import Mark
from granviz.web.kit.markup import markup, tag, term
from granviz.words import rounded, share_text

OTHERS: dict[str, tuple[str, str, Callable[[float], str]]] = {
    "kept": (
        "Information kept",
        "The share that the bins keep of what the unbinned values tell about the target; with no target, of "
        "their entropy.",
        share_text,
    ),
    "inertia": (
        "Inertia",
        "The sum of squared distances from each value to its bin's mean. Lower is tighter.",
        rounded,
    ),
    "dunn": (
        "Dunn index",
        "The narrowest gap between bins over the widest bin. Higher is better separated.",
        lambda index: rounded(index, 3),
    ),
}


def score_marks(scores: dict[str, Array]) -> list[Mark]:
    return [
        Mark(f"score-{name}", "strong", {"text": (values[:, np.newaxis], _described(name)[2])})
        for name, values in scores.items()
    ]


def score_card(bench: Bench) -> Component:
    study, name, line = bench.study, bench.name, bench.line
    scores = bins.scores_of(study, name, bench.stats[:, np.newaxis], line, np.array([line.edges]) if line else None)
    chances = bins.chances(study, name)

    def described(score: str, mark: Mark, leading: bool) -> Markup:
        title, help, write = _described(score)
        chance = f"chance{' gives' if leading else ''} {write(chances[score])}" if score in chances else ""
        return tag(
            "div",
            tag("div", term(title, help), class_="muted"),
            mark.draw(0),
            tag("div", chance, class_="muted"),
            class_="figure" if leading else "minor",
        )

    marks = dict(zip(scores, score_marks(scores), strict=True))
    tightness = [score for score in ("inertia", "dunn") if score in marks and bench.outcome.target]
    parts = [described(score, marks[score], index < 2) for index, score in enumerate(marks) if score not in tightness]
    folded = markup((described(score, marks[score], False) for score in tightness), className="minors")
    return card(
        markup(parts[:2], className="figures"),
        markup(parts[2:], className="minors"),
        html.Details([html.Summary("How tight the bins are"), folded]) if tightness else None,
        *map(note, caveats(study, name)),
        span=4,
        id="scores",
    )


def _described(score: str) -> tuple[str, str, Callable[[float], str]]:
    return OTHERS.get(score) or (SCORES[score].title, SCORES[score].help, SCORES[score].text)
