"""How each column has shifted, in a second table or across a split."""

from typing import Any

from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.plots import figures
from granviz.plots.palette import BLUE, ORANGE
from granviz.service.session import Session
from granviz.table.outcome import Outcome
from granviz.validation.drift import ColumnDrift, Drift, drift_across, drift_to_table
from granviz.web.kit.choices import COLUMN, Integer
from granviz.web.kit.controls import awaited, card, heading, hint, note, pager, sentence
from granviz.web.kit.markup import choose, link_button, markup, table, tag, term
from granviz.web.kit.pictures import untitled_graph
from granviz.web.kit.view import View
from granviz.web.validate.sets import SECOND, split_of
from granviz.words import amount, counted, distinct, listing, shorten

PER_PAGE, MOST_BARS = 15, 25
COLUMN_PAGE = Integer("rows")
INDEX = (
    "The population stability index, Σ (p − q) ln(p/q) over the granules. By custom, over 0.1 is a shift, and "
    "over 0.25 a large one."
)
KEPT = (
    "How much of the column's relation to the target holds in the second set: about 100% if nothing has changed, 0% "
    "if it has gone, and less if it is reversed. It is empty where the first set shows no clear relation."
)


def drift(view: View) -> Any:
    session = view.session
    if SECOND.of(view):
        second = Session.open(SECOND.of(view))
        job = view.compute(drift_to_table, session, second, session.state.derived)
        sides, outcome = distinct([session.head.name, second.head.name]), session.outcome
        nouns = [session.table.row_noun, second.table.row_noun]
    elif split := split_of(view):
        job = view.compute(drift_across, session, split.by, split.start)
        sides, outcome = split.sides, session.outcome_for(split.by)
        nouns = [session.table.row_noun] * 2
    else:
        raise GranvizError("This table has no column to split by. Load a second table.")

    def draw(result: Drift) -> list[Component]:
        if not result.columns:
            return [card(*_left_out(result), note("The two sets have no column in common to compare."))]
        chosen = COLUMN.of(view, result.ranked)
        sizes = " against ".join(map(counted, result.columns[chosen].sizes, nouns))
        story = sentence(f"{_relation_story(result, session.target_name)}{sizes}. {_shift_story(result)}")
        return [
            card(story, *_left_out(result), *_column_table(view, result, chosen), span=6, id="drift"),
            _detail(chosen, result.columns[chosen], sides, outcome),
        ]

    return awaited(job, "Comparing", draw)


def _relation_story(result: Drift, target: str | None) -> str:
    if result.target_has_collapsed:
        return (
            f"The columns' relation to {target} has collapsed: the second set keeps {result.relation_kept:z.0%} of it. "
            f"That shows most in {listing(result.collapsed)}. "
        )
    return f"The relation of {listing(result.collapsed)} to {target} has collapsed. " if result.collapsed else ""


def _shift_story(result: Drift) -> str:
    if shifted := result.shifted:
        return f"{listing(shifted)} {'has' if len(shifted) == 1 else 'have'} clearly shifted."
    if result.collapsed:
        return "The shares of the granules are much as they were."
    if result.absent or result.unreadable:
        return f"Of the {counted(len(result.columns), 'column')} that can be compared, none has clearly shifted."
    return "No column has clearly shifted."


def _left_out(result: Drift) -> list[Component]:
    absent = result.absent
    lacking = f"The second table lacks {counted(len(absent), 'column')}: {listing(absent, len(absent))}."
    return [*([note(lacking)] if absent else []), *map(note, result.unreadable.values())]


def _column_table(view: View, result: Drift, chosen: str) -> list[Component | None]:
    page, collapsed = COLUMN_PAGE.of(view, high=(len(result.columns) - 1) // PER_PAGE), result.collapsed

    def marked(text: str, is_alarm: bool) -> Markup:
        return tag("strong", text, class_="leaky") if is_alarm else tag("span", text)

    def line(name: str) -> list[Any]:
        own, title = result.columns[name], shorten(name, 26)
        kept = f"{result.relations[name].kept:z.0%}" if name in result.relations else ""
        return [
            tag("strong", title) if name == chosen else link_button(title, choose({COLUMN: name}), name),
            marked(f"{own.index:.3f}", own.has_shifted),
            f"{own.chance:.3f}",
            *([marked(kept, name in collapsed)] if result.relations else []),
            " → ".join(map(amount, own.missing)),
            amount(own.unseen),
            amount(own.outside),
        ]

    head = [
        "Column",
        term("PSI", INDEX),
        term("Chance", "About what two samples of one population would give."),
        *([term("Kept", KEPT)] if result.relations else []),
        "Missing",
        term("Unseen", "Rows of the second set whose level the first lacks."),
        term("Outside", "Rows of the second set beyond the first's range."),
    ]
    lines = map(line, result.ranked[page * PER_PAGE :][:PER_PAGE])
    return [markup(table(head, lines)), pager(COLUMN_PAGE, page, len(result.columns), PER_PAGE, "Columns")]


def _detail(name: str, column: ColumnDrift, sides: list[str], outcome: Outcome) -> Component:
    shown = column.fullest(MOST_BARS)
    labels = distinct([figures.plain(column.labels[index], 18) for index in shown])

    def chart(key: str, values: Array, title: str, ticks: str) -> Component:
        bars = [
            {"type": "bar", "name": figures.plain(side, 34), "x": labels, "y": heights, "marker": {"color": colour}}
            for side, heights, colour in zip(sides, values[:, shown].tolist(), (BLUE, ORANGE), strict=True)
        ]
        yaxis = figures.axis(title, showgrid=True, tickformat=ticks)
        return untitled_graph(key, bars, 240, xaxis=figures.axis(type="category"), yaxis=yaxis, hovermode="x")

    parts = [heading(name, "granule by granule"), chart("drift-shares", column.shares, "share of rows", ".0%")]
    if outcome.target is not None:
        if outcome.is_number:
            parts.append(chart("drift-rates", column.levels, f"mean {outcome.target.column}", "~s"))
        else:
            parts.append(chart("drift-rates", column.levels, f"share {outcome.labels[outcome.event]}", ".0%"))
        if not column.second_has_target:
            parts.append(hint("The second set has no target, so it has no rates."))
    return card(*parts, span=6)
