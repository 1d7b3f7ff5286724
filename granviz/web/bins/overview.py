"""Every column as a small chart, the strongest first, and binning them all at once."""

from typing import Any

from dash import html, set_props
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.binning.methods import METHODS
from granviz.binning.problem import TRENDS, Request
from granviz.binning.scores import SCORES, score_names
from granviz.recipe.cuts import MOST_BINS
from granviz.service.columns import Strength
from granviz.service.jobs import JOBS
from granviz.service.ladders import origin_title
from granviz.service.lines import axis_of
from granviz.web.bars import small_bars
from granviz.web.bins.choices import Bench, open_column
from granviz.web.bins.toolbar import limit_controls
from granviz.web.controls import awaited, button, card, field, heading, hint, legend, menu, note, pager, row
from granviz.web.histogram import Levels, small_histogram
from granviz.web.markup import choose, intent, markup, tag
from granviz.web.palette import class_colours
from granviz.web.rail import ranked, strengths_job
from granviz.web.view import View
from granviz.words import counted, listing

PER_PAGE = 24


def bulk_methods(view: View) -> dict[str, str]:
    return {
        key: method.title for key, method in METHODS.items() if view.session.target_name or method.target != "needed"
    }


def bulk_request(view: View) -> Request:
    method = view.choice("bulk", bulk_methods(view))
    limits: dict[str, Any] = {
        "bins": view.integer("bulk_bins", 0, 0, MOST_BINS) or None,
        "min_share": view.number("bulk_min_share", 0, 0, 0.5) if view.text("bulk_min_share") else None,
        "trend": view.choice("bulk_trend", TRENDS),
        "alpha": view.number("bulk_alpha", 0.05, 1e-12, 0.999) if view.text("bulk_alpha") else None,
    }
    takes = METHODS[method].defaults if view.session.target_name else ["bins"]
    return Request(method, **{limit: value for limit, value in limits.items() if limit in takes})


def overview_heading(view: View) -> Component:
    request, outcome = bulk_request(view), view.session.outcome
    lead = SCORES[score_names(outcome)[0]].title.lower()

    def do(limit: str) -> str:
        return intent("set_bulk_limit", limit=limit)

    usual_bins = str(METHODS[request.method].defaults["bins"] or "any")
    controls = (
        menu("Method", "bulk", bulk_methods(view), request.method),
        field("Most bins", str(request.bins or ""), do("bins"), size=4, placeholder=usual_bins),
        *(limit_controls(request, do) if outcome.target else []),
        button("Bin all columns", intent("bin_all"), kind="primary"),
    )
    detail = f"ranked by {lead}, less what chance gives" if outcome.target else None
    advice = hint("This leaves alone each column that you have edited or chosen a method for, and is one step of undo.")
    return card(
        heading("All columns", detail, button("One column", choose(view=None)), main=True),
        row(*controls),
        html.Div([advice, legend(list(class_colours(outcome).items())[:10])], className="heading"),
    )


def bulk_progress(view: View) -> Any:
    if (job := JOBS.find(view.text("job"))) is None:
        return None
    if job.cancelled and not job.done:
        return card(hint("Binning was cancelled, and nothing was changed."))

    def finished(n_columns: int) -> Component:
        if job.partial is None:  # the edit came from the job, so the page has yet to hear of it
            job.partial = True
            set_props("revision", {"data": job.key})
        session, story = view.session, f"{counted(n_columns, 'column')} binned."
        if whole := [
            name for name in session.inputs if len(session.entry(name).partition) == 1 < session.n_values(name)
        ]:
            story += f" In one bin, since no cut was worth making within these limits: {listing(whole, 6)}."
        return card(note(story))

    return awaited(JOBS.watch(job), "Binning all columns", finished)


def overview(view: View) -> Any:
    def draw(found: dict[str, Strength]) -> Component:
        names = ranked(view, found)
        names = [name for name in names if name != view.session.target_name]
        page = view.integer("tiles", 0, 0, max(len(names) - 1, 0) // PER_PAGE)
        tiles = markup(
            (_tile(Bench(view, name), found[name]) for name in names[page * PER_PAGE :][:PER_PAGE]), className="tiles"
        )
        return card(tiles, pager("tiles", page, len(names), PER_PAGE, "Columns"), className="bare")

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
        picture = small_histogram(line, axis_of(bench.session, line), levels, 142, 30)
    how = origin_title(bench.entry)
    title = tag(
        "span",
        tag("strong", bench.name, class_="name"),
        tag("strong", lead.text(strength.score), title=lead.title),
        class_="heading",
    )
    chance = "" if strength.chance is None else f"chance {lead.text(strength.chance)}"
    detail = tag(
        "span",
        tag("span", f"{counted(strength.n_granules, 'bin' if line else 'group')}, {how}", class_="name"),
        chance,
        class_="heading muted",
    )
    return tag("button", title, detail, picture, class_="card tile", title=bench.name, data_do=open_column(bench.name))
