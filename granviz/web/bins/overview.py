"""Every column as a small chart, the strongest first, and binning them all at once."""

from typing import Any

from dash import html, set_props
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.binning.methods import METHODS
from granviz.binning.scores import SCORES, score_names
from granviz.service.columns import Strength
from granviz.service.jobs import JOBS
from granviz.service.ladders import origin_title
from granviz.service.lines import axis_of
from granviz.web.bars import small_bars
from granviz.web.bins.choices import Bench, open_column
from granviz.web.controls import awaited, button, card, heading, hint, legend, menu, note, pager
from granviz.web.histogram import Levels, small_histogram
from granviz.web.markup import choose, intent, markup, tag
from granviz.web.palette import class_colours
from granviz.web.rail import ranked, strengths_job
from granviz.web.view import View
from granviz.words import counted

PER_PAGE = 24


def bulk_methods(view: View) -> dict[str, str]:
    return {
        key: method.title for key, method in METHODS.items() if view.session.target_name or method.target != "needed"
    }


def overview_heading(view: View) -> Component:
    methods, outcome = bulk_methods(view), view.session.outcome
    lead = SCORES[score_names(outcome)[0]].title.lower()
    controls = (
        menu("Method", "bulk", methods, view.choice("bulk", methods)),
        button("Bin all columns", intent("bin_all"), kind="primary"),
        button("One column", choose(view=None)),
    )
    detail = f"ranked by {lead}, less what chance gives" if outcome.target else None
    key = legend(list(class_colours(outcome).items())[:10])
    return card(
        heading("All columns", detail, *controls, main=True),
        html.Div(
            [
                hint("Binning all columns leaves alone those that you have edited by hand, and is one step of undo."),
                key,
            ],
            className="heading",
        ),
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
        return card(note(f"{counted(n_columns, 'column')} binned."))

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
