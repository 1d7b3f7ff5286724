"""The cards below the table: the held-out score, a method's steps, and smoothing."""

from typing import Any

import numpy as np
from dash.development.base_component import Component

from granviz.binning.scores import SCORES, fit_score
from granviz.plots import figures
from granviz.plots.palette import BLUE, GREY, ORANGE, PALE
from granviz.recipe.cuts import Cuts
from granviz.service import bin_edits
from granviz.study import bins
from granviz.study.columns import held_out, held_out_share, on_all_rows
from granviz.study.cut_line import CutLine, line_of
from granviz.web.bins.choices import STEP, Bench
from granviz.web.histogram import small_histogram
from granviz.web.kit.choices import OneOf
from granviz.web.kit.controls import awaited, button, card, figure, heading, note, row, sentence, slider, tabs
from granviz.web.kit.markup import choose, intent, markup
from granviz.web.kit.pictures import untitled_graph
from granviz.words import counted, rounded

SMOOTHER = OneOf("smooth", {"": "Off", "mean": "Bin mean", "median": "Bin median", "boundary": "Nearer boundary"})


def held_out_card(bench: Bench) -> Any:
    job = bench.view.compute(held_out, bench.study, bench.name)
    return awaited(job, "Refitting in each fold", lambda held: None if held is None else _held_out(bench, held))


def _held_out(bench: Bench, held: float) -> Component:
    score = SCORES[fit_score(bench.outcome)]
    fitted = on_all_rows(bench.study, bench.name)
    if held <= 0:
        verdict = "On rows that the fit did not see, these bins are worth nothing: what they show here is chance."
    else:
        verdict = (
            f"About {held_out_share(bench.study, bench.name):.0%} of what these bins show holds on rows that the fit "
            "did not see."
        )
    help = "The method is refitted on four fifths of the rows and scored on the rest, five times over."
    shown = row(
        figure(f"{score.title}, all rows", score.text(fitted), help=score.help),
        figure("on held-out rows", score.text(held), help=help, id="held-out"),
        sentence(verdict),
    )
    return card(shown, className="verdict")


def steps_card(bench: Bench, line: CutLine) -> Component | None:
    history = bins.history(bench.study, bench.name)
    if history is None:
        return None
    if not history.steps:
        return card(heading(f"{history.verb}s, step by step"), sentence(history.stop))
    n_steps = len(history.steps)
    at = STEP.of(bench.view, n_steps, high=n_steps)
    points = history.points_after(at)
    shown = line_of(bench.study, bench.name, line.with_edges(points)) or line
    if at:
        step = history.steps[at - 1]
        story = f"{history.verb} {at} of {n_steps}, at {line.text(step.point)}. {step.account}"
    else:
        story = (
            f"Before {'any split' if history.verb == 'Split' else f'the last {n_steps} merges'}: "
            f"{counted(len(points) + 1, 'bin')}."
        )
    numbers = list(range(1, n_steps + 1))
    bars = {
        "type": "bar",
        "x": numbers,
        "y": [step.criterion for step in history.steps],
        "marker": {"color": [ORANGE if number == at else BLUE if number < at else PALE for number in numbers]},
        "hoverinfo": "text",
        "hovertext": [
            figures.plain(f"{history.verb} at {line.text(step.point)}: {rounded(step.criterion, 3)}")
            for step in history.steps
        ],
        "customdata": [choose({STEP: number}) for number in numbers],
    }
    adopt = button(
        "Use these cuts",
        intent(bin_edits.use_cuts, {STEP: None}, column=bench.name, edges=points),
        disabled=at == n_steps,
    )
    chart = untitled_graph(
        "step-criteria",
        [bars],
        170,
        xaxis=figures.axis(history.verb, dtick=max(n_steps // 8, 1)),
        yaxis=figures.axis(history.criterion, showgrid=True),
    )
    return card(
        heading(f"{history.verb}s, step by step", None, slider("Step", STEP, at, 0, n_steps), adopt),
        sentence(story),
        row(markup(small_histogram(shown, bench.axis, None, 170, 60), className="wide"), chart),
        note(f"Why it stopped. {history.stop}"),
        className="side-by-side",
        id="steps",
    )


def smoothing_card(bench: Bench, line: CutLine) -> Component | None:
    if not isinstance(line.partition, Cuts) or line.cuts.dates or not len(bench.axis.tally):
        return None
    chosen = SMOOTHER.of(bench.view)
    title = heading("Smoothing", "what each value would be replaced by", tabs(SMOOTHER, SMOOTHER.options, chosen))
    if not chosen:
        return card(title)
    values, smoothed, moved = bins.smoothed(bench.study, line, chosen)
    shares = np.linspace(0, 100, len(values)).round(1)
    data = [
        figures.curve(shares, values, "as they are", GREY),
        figures.curve(shares, smoothed, f"by {SMOOTHER.options[chosen].lower()}", ORANGE),
    ]
    chart = untitled_graph(
        "smoothing",
        data,
        240,
        xaxis=figures.axis("rows in order, %"),
        yaxis=figures.axis(bench.name, showgrid=True),
        hovermode="x",
    )
    return card(
        title,
        sentence(f"A value moves by about {rounded(moved, 3)} on average. Export writes the table this way."),
        chart,
    )
