"""One column at several resolutions, side by side."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from granviz.plots import figures
from granviz.plots.palette import GREEN, GREY, class_colours
from granviz.resolution.resolutions import (
    MOST_ASKED_BINS,
    PINNED,
    RECIPE,
    Resolution,
    ScoredResolution,
    best_held_out,
    method_of,
    overlap,
    pinned_spec,
    resolution_of,
    score_curve,
    score_title,
    scored_resolutions,
)
from granviz.service.actions import action
from granviz.service.compare_edits import adopt_resolution
from granviz.study.cut_line import axis_of, line_of
from granviz.study.refitting import usable_methods
from granviz.web.bars import small_bars
from granviz.web.compare.choices import CURVE, LOWER, MOST_PANELS, PANELS, SHOWN, UPPER, default_method, panel_specs
from granviz.web.compare.frame import PATIENCE_SECONDS, add_button, adding, remove_button, replacing, title_card
from granviz.web.compare.ribbons import ribbons
from granviz.web.histogram import Levels, small_histogram
from granviz.web.kit.choices import COLUMN
from granviz.web.kit.controls import (
    awaited,
    button,
    card,
    facts,
    heading,
    hint,
    legend,
    menu,
    select,
    sentence,
    stepper,
)
from granviz.web.kit.markup import intent, markup, tag, term
from granviz.web.kit.pictures import untitled_graph
from granviz.web.kit.view import Changes, View
from granviz.web.kit.visits import link_to, note_visit
from granviz.words import counted

MOST_RIBBONS = 100
CHOOSE_THEIR_BINS = ("auto", "mdlp", "modl", "chimerge")
HELD_OUT = (
    "The method is refitted on four fifths of the rows and scored on the rest. It goes below zero when bins overfit."
)
HELD_OUT_FIXED = (
    "These cuts cannot be refitted, so only their shares are held out. If they were chosen by looking, this "
    "flatters them."
)


def title(view: View) -> Component:
    name = view.column()
    outcome = view.session.outcome_for(name)
    spare = [RECIPE, *(f"{default_method(view, name)}:{bins}" for bins in (3, 6, 12, 16, 5, 10))]
    return title_card(
        view,
        f"{name} against {outcome.target.column}" if outcome.target else name,
        add_button(PANELS, panel_specs(view, name), spare),
        legend(list(class_colours(outcome).items())[:10]),
    )


def panels(view: View) -> Any:
    session, name = view.session, view.column()

    def draw(compared: list[ScoredResolution]) -> list[Component]:
        bins = [scored.resolution.stats[:, : scored.resolution.n_bins] for scored in compared]
        levels = Levels.fitting(session.outcome_for(name), bins, compared[0].resolution.stats.sum(axis=1), 116, 214)
        return [_panel(view, name, compared, index, levels) for index in range(len(compared))]

    job = view.compute(scored_resolutions, session, name, panel_specs(view, name), wait=PATIENCE_SECONDS)
    return awaited(job, "Scoring on held-out rows", draw)


def _panel(view: View, name: str, compared: list[ScoredResolution], index: int, levels: Levels) -> Component:
    session, scored, specs = view.session, compared[index], [scored.resolution.spec for scored in compared]
    resolution, partition = scored.resolution, scored.resolution.entry.partition
    if (line := line_of(session, name, partition)) is None:
        noun, picture = "group", small_bars(resolution.stats, levels.outcome, partition.labels, 11)
    else:
        noun, picture = "bin", small_histogram(line, axis_of(session, line), levels, 236, 32)
    method = method_of(resolution.spec)
    methods = {PINNED: "pinned from Bins"} if method == PINNED else {}
    methods |= {RECIPE: "working recipe", **usable_methods(session, name)}
    set_method = intent(set_panel_method, before=specs[:index], after=specs[index + 1 :], bins=resolution.n_bins)
    lines: list[tuple[Any, Any]] = [(score_title(session, name), f"{scored.score:.4f}")]
    if scored.held_out is not None:
        label = term("on held-out rows", HELD_OUT) if resolution.request else term("on held-out rows*", HELD_OUT_FIXED)
        is_best = scored is best_held_out(compared) and scored.held_out > 0
        lines.append((label, tag("strong", f"{scored.held_out:z.4f}", class_="good" if is_best else None)))
    in_use = partition == session.entry(name).partition
    use = intent(adopt_resolution, column=name, spec=resolution.spec)
    return card(
        html.Div([_size(resolution, noun, specs, index), remove_button(PANELS, specs, index)], className="heading"),
        select("Method", methods, method, set_method, quiet=True),
        markup(picture, className="grow"),
        facts([*lines, (f"Smallest {noun}", counted(resolution.smallest_rows, "row"))]),
        button("In use" if in_use else "Use this one", use, disabled=in_use),
        span={1: 6, 2: 6, 4: 3}.get(len(compared), 4),
        className="panel",
    )


def _size(resolution: Resolution, noun: str, specs: list[str], index: int) -> Component:
    if (request := resolution.request) is None:
        return html.H2(counted(resolution.n_bins, noun))
    fewer, more = (
        replacing(PANELS, specs, index, f"{request.method}:{bins}") if 1 <= bins <= MOST_ASKED_BINS else None
        for bins in (resolution.n_bins - 1, max(request.bins or 0, resolution.n_bins) + 1)
    )
    return stepper(counted(resolution.n_bins, noun), fewer, more, "bins")


def below(view: View) -> Any:
    session, name = view.session, view.column()
    specs, usable = panel_specs(view, name), usable_methods(session, name)
    shown_methods = (method for method in map(method_of, specs) if method in usable)
    method = CURVE.of(view, usable, next(shown_methods, default_method(view, name)))
    top = heading(
        f"{score_title(session, name)}, by number of bins asked for", None, menu("Method", CURVE, usable, method)
    )
    return awaited(
        view.compute(score_curve, session, name, method, wait=PATIENCE_SECONDS),
        "Refitting at each number of bins",
        lambda curve: [card(top, *_curve_chart(curve, specs)), _overlap_card(view, name, specs)],
        lambda bar: [card(top, bar, className="tall")],
    )


def _curve_chart(curve: dict[int, ScoredResolution], specs: list[str]) -> list[Component]:
    clicks: dict[str, Any] = {
        "customdata": [adding(PANELS, specs, scored.resolution.spec) for scored in curve.values()],
        "mode": "lines+markers",
        "marker": {"size": 5},
        "hovertemplate": "%{x} bins: %{y:.4f}",
    }
    data = [figures.curve(curve, (scored.score for scored in curve.values()), "all rows", GREY, **clicks)]
    story = "Choose a target to see how many groups hold up on held-out rows."
    if best := best_held_out(list(curve.values())):
        held_out = {bins: scored.held_out or 0 for bins, scored in curve.items()}
        best_bins = next(bins for bins, scored in curve.items() if scored is best)
        data.append(figures.curve(held_out, held_out.values(), "held-out rows", GREEN, **clicks))
        data.append(figures.dot(best_bins, held_out[best_bins], GREEN, "best"))
        story = _verdict(best_bins, max(curve))
    across, up = figures.axis(dtick=1, range=[0.6, max(curve) + 0.4]), figures.axis(showgrid=True, zeroline=True)
    return [
        sentence(f"{story} Click a point to add it above."),
        untitled_graph("score-curve", data, 270, xaxis=across, yaxis=up),
    ]


def _verdict(best: int, most: int) -> str:
    if most == 1:
        return "The column has one value at most, so every grain is the same."
    if best == 1:
        return (
            "Finer bins fit these rows better, but on held-out rows none beats a single bin: what they show is chance."
        )
    if best == most:
        return f"On held-out rows too, the finest of these does best: there are rows enough for {best} bins."
    return f"Finer bins fit these rows better, but on held-out rows {best} bins do best."


def _overlap_card(view: View, name: str, specs: list[str]) -> Component | None:
    partitions = [own.entry.partition for spec in specs if (own := resolution_of(view.session, name, spec))]
    if len(partitions) < 2:
        return None
    options = {str(at): f"panel {at + 1}, {counted(len(partition), 'bin')}" for at, partition in enumerate(partitions)}
    upper = UPPER.of(view, options, "1" if len(partitions) > 2 else "0")
    lower = LOWER.of(view, options, "2" if len(partitions) > 2 else "1")
    first, second = partitions[int(upper)], partitions[int(lower)]
    if max(len(first), len(second)) > MOST_RIBBONS:
        picture = [hint("There are too many granules to draw their overlap.")]
    else:
        picture = ribbons(overlap(view.session, name, first, second), first.labels, second.labels)
    menus = menu("Above", UPPER, options, upper), menu("Below", LOWER, options, lower)
    return card(heading("How two panels' bins overlap", "width is rows", *menus), *picture)


@action
def set_panel_method(view: View, before: list[str], after: list[str], bins: int, value: str) -> Changes:
    spec = value if value == RECIPE else f"{value}:{'' if value in CHOOSE_THEIR_BINS else max(bins, 2)}"
    return {PANELS: [*before, spec, *after]}


@action
def pin_to_compare(view: View, column: str) -> str:
    """The column's cuts go before the panels that Compare was left with."""
    in_hand = View.back(view.url({COLUMN: column}))
    compare = View.back(link_to(in_hand, "/compare", note_visit(in_hand)))
    spec = pinned_spec(view.session, column)
    others = [other for other in panel_specs(compare, column) if other != spec]
    kept = others[: MOST_PANELS - 1 if PANELS.is_given(compare) else 3]
    return compare.url({SHOWN: None, COLUMN: column, PANELS: [spec, *kept]})
