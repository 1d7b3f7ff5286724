"""One column at several resolutions, side by side."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.service import ladders
from granviz.service.actions import action
from granviz.service.ladders import MOST_BINS, PINNED, RECIPE, Rung
from granviz.study.cut_line import axis_of, require_line
from granviz.web import figures
from granviz.web.bars import small_bars
from granviz.web.compare.frame import (
    MOST_PANELS,
    PATIENCE_SECONDS,
    panel_span,
    remove_button,
    replaced,
    title_card,
    with_panel,
)
from granviz.web.compare.ribbons import ribbons
from granviz.web.histogram import Levels, small_histogram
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
from granviz.web.kit.markup import choose, intent, markup, tag, term
from granviz.web.kit.view import Changes, View
from granviz.web.palette import GREEN, GREY, class_colours
from granviz.words import counted

HELD_OUT = (
    "The method is refitted on four fifths of the rows and scored on the rest. It goes below zero when bins overfit."
)
HELD_OUT_FIXED = (
    "These cuts cannot be refitted, so only their shares are held out. If they were chosen by looking, this "
    "flatters them."
)


def default_method(view: View, name: str) -> str:
    usable = ladders.usable_methods(view.session, name)
    return next(method for method in ("frequency", "tree", "pool") if method in usable)


def panel_specs(view: View, name: str) -> list[str]:
    usable = {*ladders.usable_methods(view.session, name), RECIPE, PINNED}
    if specs := [spec for spec in view.texts("panels") if spec.partition(":")[0] in usable]:
        return specs[:MOST_PANELS]
    most = max(view.session.n_values(name), 1)
    return [f"{default_method(view, name)}:{bins}" for bins in sorted({min(bins, most) for bins in (2, 4, 8, 24)})]


def title(view: View) -> Component:
    name, outcome = view.column(), view.session.outcome_for(view.column())
    specs = panel_specs(view, name)
    add = button(
        "Add a panel",
        choose(panels=[*specs, RECIPE if RECIPE not in specs else f"{default_method(view, name)}:3"]),
        disabled=len(specs) == MOST_PANELS,
    )
    return title_card(
        view,
        f"{name} against {outcome.target.column}" if outcome.target else name,
        add,
        legend(list(class_colours(outcome).items())[:10]),
    )


def panels(view: View) -> Any:
    session, name = view.session, view.column()
    specs = panel_specs(view, name)

    def work(job: Any) -> tuple[list[Rung], list[tuple[float, float | None]]]:
        rungs = [found for spec in specs if (found := ladders.rung(session, name, spec))]
        if not rungs:
            raise GranvizError("None of these panels suits this column. Choose the column again.")
        return rungs, ladders.scores(session, name, rungs, job.progress)

    def draw(result: tuple[list[Rung], list[tuple[float, float | None]]]) -> list[Component | None]:
        rungs, scores = result
        bins = [rung.stats[:, : len(rung.entry.partition)] for rung in rungs]
        levels = Levels.fitting(session.outcome_for(name), bins, rungs[0].stats.sum(axis=1), 116, 214)
        return [*(_panel(view, name, rungs, index, scores, levels) for index in range(len(rungs)))]

    return awaited(
        view.job(session.key(("panels", tuple(specs)), [name], target=True), "panels", work, PATIENCE_SECONDS),
        "Scoring on held-out rows",
        draw,
    )


def _panel(
    view: View, name: str, rungs: list[Rung], index: int, scores: list[tuple[float, float | None]], levels: Levels
) -> Component:
    session, rung, specs = view.session, rungs[index], [rung.spec for rung in rungs]
    partition, (fitted, held) = rung.entry.partition, scores[index]
    if rung.line is None:
        picture = small_bars(rung.stats, levels.outcome, partition.labels, 11)
    else:
        picture = small_histogram(rung.line, axis_of(session, rung.line), levels, 236, 32)
    size = counted(len(partition), "bin" if rung.line else "group")
    count: Any = html.H2(size)
    if rung.request is not None:
        fewer, more = len(partition) - 1, max(rung.request.bins or 0, len(partition)) + 1
        steps = [
            choose(panels=replaced(specs, index, f"{rung.method}:{bins}")) if 1 <= bins <= MOST_BINS else None
            for bins in (fewer, more)
        ]
        count = stepper(size, steps[0], steps[1], "bins")
    methods = {
        **({PINNED: "pinned from Bins"} if rung.method == PINNED else {}),
        RECIPE: "working recipe",
        **ladders.usable_methods(session, name),
    }
    remove = remove_button("panels", specs, index)
    method = select(
        "Method",
        methods,
        rung.method,
        intent("set_panel_method", specs=specs, index=index, bins=len(partition)),
        quiet=True,
    )
    best = held is not None and held == max(other or 0 for _, other in scores) and held > 0
    lines = [(ladders.score_title(session, name), f"{fitted:.4f}")]
    if held is not None:
        label = term("on held-out rows", HELD_OUT) if rung.request else term("on held-out rows*", HELD_OUT_FIXED)
        lines.append((label, tag("strong", f"{held:z.4f}", class_="good" if best else None)))
    lines.append(
        (
            "Smallest bin" if rung.line else "Smallest group",
            counted(rung.stats[0, : max(len(partition), 1)].min(), "row"),
        )
    )
    in_use = partition == session.entry(name).partition
    return card(
        html.Div([count, remove], className="heading"),
        method,
        markup(picture, className="grow"),
        facts(lines),
        button(
            "In use" if in_use else "Use this one", intent("adopt_rung", column=name, spec=rung.spec), disabled=in_use
        ),
        span=panel_span(len(rungs)),
        className="panel",
    )


def below(view: View) -> Any:
    session, name = view.session, view.column()
    specs, usable = panel_specs(view, name), ladders.usable_methods(session, name)
    method = view.choice(
        "curve",
        usable,
        next(
            (spec.partition(":")[0] for spec in specs if spec.partition(":")[0] in usable), default_method(view, name)
        ),
    )
    top = heading(
        f"{ladders.score_title(session, name)}, by number of bins asked for",
        None,
        menu("Method", "curve", usable, method),
    )

    def draw(scores: dict[int, tuple[float, float | None]]) -> list[Any]:
        clicks: dict[str, Any] = {
            "customdata": [choose(panels=with_panel(specs, f"{method}:{bins}")) for bins in scores],
            "mode": "lines+markers",
            "marker": {"size": 5},
            "hovertemplate": "%{x} bins: %{y:.4f}",
        }
        data = [figures.curve(scores, (fitted for fitted, _ in scores.values()), "all rows", GREY, **clicks)]
        story = "Choose a target to see how many groups hold up on held-out rows."
        if held := {bins: score for bins, (_, score) in scores.items() if score is not None}:
            best = max(held, key=lambda bins: round(held[bins], 9))
            data += [
                figures.curve(held, held.values(), "held-out rows", GREEN, **clicks),
                figures.dot(best, held[best], GREEN, "best"),
            ]
            story = _verdict(best, max(held))
        chart = figures.graph(
            "ladder",
            data,
            270,
            xaxis=figures.axis(dtick=1, range=[0.6, max(scores) + 0.4]),
            yaxis=figures.axis(showgrid=True, zeroline=True),
        )
        return [
            card(top, sentence(f"{story} Click a point to add it above."), chart, id="ladder-card"),
            _overlap_card(view, name, specs),
        ]

    job = view.job(
        session.key(("ladder", method), [name], target=True),
        "ladder",
        lambda job: ladders.ladder(session, name, method, job.progress),
        PATIENCE_SECONDS,
    )
    return awaited(job, "Refitting at each number of bins", draw, lambda bar: [card(top, bar, className="tall")])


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
    rungs = [found for spec in specs if (found := ladders.rung(view.session, name, spec))]
    if len(rungs) < 2:
        return None
    options = {
        str(index): f"panel {index + 1}, {counted(len(rung.entry.partition), 'bin')}"
        for index, rung in enumerate(rungs)
    }
    upper, lower = (
        view.choice("upper", options, str(min(1, len(rungs) - 2))),
        view.choice("lower", options, str(min(2, len(rungs) - 1))),
    )
    first, second = (rungs[int(index)].entry.partition for index in (upper, lower))
    if max(len(first), len(second)) > 100:
        picture = [hint("There are too many granules to draw their overlap.")]
    else:
        picture = ribbons(ladders.overlap(view.session, name, first, second), first.labels, second.labels)
    return card(
        heading(
            "How two panels' bins overlap",
            "width is rows",
            menu("Above", "upper", options, upper),
            menu("Below", "lower", options, lower),
        ),
        *picture,
    )


@action
def set_panel_method(view: View, specs: list[str], index: int, bins: int, value: str) -> Changes:
    chooses_itself = value in ("auto", "mdlp", "modl", "chimerge")
    return {
        "panels": replaced(
            specs, index, value if value == RECIPE else f"{value}:{'' if chooses_itself else max(bins, 2)}"
        )
    }


@action
def adopt_rung(view: View, column: str, spec: str) -> None:
    if (found := ladders.rung(view.session, column, spec)) is None:
        raise GranvizError("That panel no longer suits this column.")
    view.session.adopt(f"the choice of a resolution for {column}", {column: found.entry})


@action
def pin_to_compare(view: View, column: str) -> str:
    spec = f"{PINNED}:{','.join(map(repr, require_line(view.session, column).edges))}"
    kept = [other for other in view.texts("panels") if other != spec] or panel_specs(view, column)[:3]
    return view.url({"column": column, "panels": [spec, *kept][:MOST_PANELS]}, "/compare")
