"""Every column as a small chart, the strongest first, and binning them all at once."""

from dataclasses import replace
from functools import partial
from typing import Any

from dash import html, set_props
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.binning.methods import METHODS
from granviz.binning.problem import TRENDS, Request
from granviz.binning.scores import SCORES, score_names
from granviz.plots.palette import class_colours
from granviz.recipe.cuts import MOST_BINS
from granviz.service import fit_edits
from granviz.service.actions import action
from granviz.service.jobs import JOBS
from granviz.study.columns import Strength, held_out_share
from granviz.study.cut_line import axis_of
from granviz.study.refitting import origin_title
from granviz.web.bars import small_bars
from granviz.web.bins.choices import SHOWN, Bench
from granviz.web.bins.toolbar import limit_controls
from granviz.web.histogram import Levels, small_histogram
from granviz.web.kit.choices import Integer, Number, OneOf, Text
from granviz.web.kit.controls import awaited, button, card, field, heading, hint, legend, menu, note, pager, row
from granviz.web.kit.markup import choose, intent, markup, opening, tag
from granviz.web.kit.rail import ranked, strengths_job
from granviz.web.kit.view import Changes, View
from granviz.words import counted, listing

PER_PAGE = 24
METHOD, TREND = OneOf("bulk"), OneOf("bulk_trend", dict(zip(TRENDS, TRENDS, strict=True)))
BINS, LEAST_SHARE = Integer("bulk_bins", high=MOST_BINS), Number("bulk_min_share", 0, 0, 0.5)
ALPHA = Number("bulk_alpha", 0.05, 1e-12, 0.999)
LIMITS: dict[str, Number | OneOf] = {"bins": BINS, "min_share": LEAST_SHARE, "trend": TREND, "alpha": ALPHA}
TILES_PAGE, JOB = Integer("tiles"), Text("job", scope="moment")


def bulk_methods(view: View) -> dict[str, str]:
    return {
        key: method.title for key, method in METHODS.items() if view.session.target_name or method.target != "needed"
    }


def bulk_request(view: View) -> Request:
    method = METHOD.of(view, bulk_methods(view))
    takes = METHODS[method].defaults if view.session.target_name else ["bins"]
    limits: dict[str, Any] = {
        limit: own.of(view) for limit, own in LIMITS.items() if limit in takes and own.is_given(view)
    }
    return Request(method, **{**limits, "bins": limits.get("bins") or None})


@action
def set_bulk_limit(view: View, limit: fit_edits.Limit, value: str) -> Changes:
    request = replace(bulk_request(view), **{limit: fit_edits.parsed_limit(limit, value)})
    return {LIMITS[limit]: request.options.get(limit)}


@action
def bin_all(view: View) -> Changes:
    session, request = view.session, bulk_request(view)
    return {JOB: JOBS.start((session.workspace.id, repr(request)), partial(fit_edits.fit_all, session, request)).key}


def overview_heading(view: View) -> Component:
    request, outcome = bulk_request(view), view.session.outcome

    def do(limit: str) -> str:
        return intent(set_bulk_limit, limit=limit)

    usual_bins = str(METHODS[request.method].defaults["bins"] or "any")
    controls = (
        menu("Method", METHOD, bulk_methods(view), request.method),
        field("Most bins", str(request.bins or ""), do("bins"), size=4, placeholder=usual_bins),
        *(limit_controls(request, do) if outcome.target else []),
        button("Bin all columns", intent(bin_all), kind="primary"),
    )
    detail = "ranked by what they tell beyond chance or, once fitted, on held-out rows" if outcome.target else None
    advice = hint("This leaves alone each column that you have edited or chosen a method for, and is one step of undo.")
    return card(
        heading("All columns", detail, button("One column", choose({SHOWN: None})), main=True),
        row(*controls),
        html.Div([advice, legend(list(class_colours(outcome).items())[:10])], className="heading"),
    )


def bulk_progress(view: View) -> Any:
    if not JOB.of(view):
        return None
    if (job := JOBS.find(JOB.of(view))) is None:
        return card(
            hint("That binning is no longer running. If granviz was restarted before it ended, nothing was changed.")
        )
    if job.cancelled and not job.done:
        return card(hint("Binning was cancelled, and nothing was changed."))

    def finished(binned: fit_edits.Binned) -> Component:
        if job.partial is None:  # the edit came from the job, so the page has yet to hear of it
            job.partial = True
            set_props("revision", {"data": f"binned {view.session.head.revision}"})
        session, story = view.session, f"{counted(len(binned.names), 'column')} binned."
        if whole := [
            name for name in session.inputs if len(session.entry(name).partition) == 1 < session.n_values(name)
        ]:
            story += f" In one bin, since no cut was worth making within these limits: {listing(whole, 6)}."
        refusals = [
            row(note(f"“{name}” was left as it is. {reason}"), button(f"Open {name}", opening(name, {SHOWN: None})))
            for name, reason in binned.refused.items()
        ]
        return card(note(" ".join([story, *binned.notices])), *refusals)

    return awaited(job.wait(0.2), "Binning all columns", finished)


def overview(view: View) -> Any:
    def draw(by_column: dict[str, Strength]) -> Component:
        names = ranked(view, by_column)
        names = [name for name in names if name != view.session.target_name]
        page = TILES_PAGE.of(view, high=(len(names) - 1) // PER_PAGE)
        tiles = markup(
            (_tile(Bench(view.session, name), by_column[name]) for name in names[page * PER_PAGE :][:PER_PAGE]),
            className="tiles",
        )
        return card(tiles, pager(TILES_PAGE, page, len(names), PER_PAGE, "Columns"), className="bare")

    return awaited(strengths_job(view), "Scoring the columns", draw)


def _tile(bench: Bench, strength: Strength) -> Markup:
    lead, line = SCORES[score_names(bench.outcome)[0]], bench.line
    if line is None:
        picture = small_bars(bench.stats, bench.outcome, bench.entry.partition.labels)
    else:
        levels = (
            Levels.fitting(bench.outcome, [line.stats[:, : len(line.cuts)]], line.tally.totals, 84, 122)
            if bench.outcome.target
            else None
        )
        picture = small_histogram(line, axis_of(bench.study, line), levels, 142, 30)
    how = origin_title(bench.entry)
    title = tag(
        "span",
        tag("strong", bench.name, class_="name"),
        tag("strong", lead.text(strength.score), title=lead.title),
        class_="heading",
    )
    chance = "" if strength.chance is None else f"chance {lead.text(strength.chance)}"
    if strength.is_held_out:  # a fit beats that chance level even on noise
        chance = f"{held_out_share(bench.study, bench.name):.0%} on new rows"
    detail = tag(
        "span",
        tag("span", f"{counted(strength.n_granules, 'bin' if line else 'group')}, {how}", class_="name"),
        chance,
        class_="heading muted",
    )
    return tag(
        "button",
        title,
        detail,
        picture,
        class_="card tile",
        title=bench.name,
        data_do=opening(bench.name, {SHOWN: None}),
    )
