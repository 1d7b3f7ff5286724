"""The scores of a column's granules, each beside what chance gives, and the sentence that sums them up."""

from collections.abc import Callable

import numpy as np
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array
from granviz.binning.scores import SCORES
from granviz.recipe.learned import target_level
from granviz.study import bins
from granviz.study.columns import was_searched
from granviz.study.refitting import trend_holds
from granviz.web.bins.choices import Bench
from granviz.web.kit.controls import card, note, sentence
from granviz.web.kit.live import Mark
from granviz.web.kit.markup import markup, tag, term
from granviz.words import counted, rounded, share_text, shorten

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

    parts = [
        described(score, mark, index < 2)
        for index, (score, mark) in enumerate(zip(scores, score_marks(scores), strict=True))
    ]
    return card(
        markup(parts[:2], className="figures"),
        sentence(story(bench)),
        markup(parts[2:], className="minors"),
        *map(note, notes(bench)),
        span=4,
        id="scores",
    )


def _described(score: str) -> tuple[str, str, Callable[[float], str]]:
    return OTHERS.get(score) or (SCORES[score].title, SCORES[score].help, SCORES[score].text)


def notes(bench: Bench) -> list[str]:
    found, outcome = list(bench.entry.partition.notes), bench.outcome
    if unlabelled := bins.unlabelled_rows(bench.stats, outcome):
        found.append(f"The target scores leave out {counted(unlabelled, 'row')} with no target.")
    if not trend_holds(bench.study, bench.name):
        found.append("The trend that these bins were fitted with does not hold of this target and these weights.")
    if len(bench.entry.partition) > 1 and was_searched(bench.study, bench.name):
        found.append("These bins were fitted to this target, so they beat those chance levels even on noise.")
    return found


def story(bench: Bench) -> str:
    partition, outcome = bench.entry.partition, bench.outcome
    stats, labels = bench.stats[:, : len(partition)], partition.labels
    rows = stats[0] if outcome.target is None else outcome.labelled(stats)
    filled = np.flatnonzero(rows)
    if len(filled) < 2:
        return (
            "Every row with a value is in one granule, so the values tell nothing."
            if len(filled)
            else "The column has no values."
        )
    if outcome.target is None:
        high, low = int(rows.argmax()), int(rows.argmin())
        advice = (
            "This column is the target."
            if bench.name == bench.study.target_name
            else "Choose a target to see what the granules tell about it."
        )
        shares = [share_text(rows[index] / bench.stats[0].sum(), 0) for index in (high, low)]
        return (
            f"The fullest granule, “{shorten(labels[high], 30)}”, holds {shares[0]} of the rows, and the emptiest "
            f"{shares[1]}. {advice}"
        )
    levels = target_level(stats, outcome)
    sizeable = filled[rows[filled] >= min(0.02 * rows.sum(), np.sort(rows)[-2])]  # a tiny granule's rate is no story
    high, low = (sizeable[pick(levels[sizeable])] for pick in (np.argmax, np.argmin))
    first, second = (f"“{shorten(labels[index], 30)}”" for index in (high, low))
    if outcome.is_number:
        text = (
            f"The mean {outcome.target.column} is {rounded(levels[high])} for {first}, against "
            f"{rounded(levels[low])} for {second}."
        )
    else:
        text = (
            f"Rows in {first} are “{outcome.labels[outcome.event]}” {levels[high]:.0%} of the time, against "
            f"{levels[low]:.0%} for {second}."
        )
    if high == low:
        text = "The granules do not differ in the target."
    return text if bench.line is None or len(filled) < 3 or high == low else f"{text} {_trend(bench, levels, filled)}"


def _trend(bench: Bench, levels: Array, filled: Array) -> str:
    assert bench.line is not None
    steps = np.sign(np.diff(levels[filled]))
    moves = np.flatnonzero(steps)
    turns = moves[1:][steps[moves[1:]] != steps[moves[:-1]]]
    if not len(turns):
        return f"The trend {'rises' if steps.sum() > 0 else 'falls'} throughout."
    where = bench.line.text(bench.line.edges[filled[turns[0] + 1] - 1])
    return f"The trend is not monotone: it turns {f'at {where}' if len(turns) == 1 else f'{len(turns)} times'}."
