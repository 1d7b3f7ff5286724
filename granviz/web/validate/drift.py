"""How each column has shifted, in a second table or across a split."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.service import validations, workspaces
from granviz.service.actions import action
from granviz.service.session import Session
from granviz.sources.files import MOST_BYTES
from granviz.table.scale import scale_of
from granviz.validation.drift import Drift
from granviz.web import figures
from granviz.web.kit.controls import (
    awaited,
    card,
    field,
    file_zone,
    heading,
    hint,
    menu,
    note,
    pager,
    row,
    select,
    sentence,
)
from granviz.web.kit.markup import choose, intent, link_button, markup, table, tag, term
from granviz.web.kit.view import Changes, View
from granviz.web.palette import BLUE, ORANGE
from granviz.words import amount, counted, distinct, listing, shorten

PER_PAGE, MOST_BARS = 15, 25
SHIFTED = 0.1
INDEX = (
    "The population stability index, Σ (p − q) ln(p/q) over the granules. By custom, over 0.1 is a shift, and "
    "over 0.25 a large one."
)


def _split(view: View) -> tuple[str, float | str]:
    """By default, at the middle of the first date."""
    session = view.session
    by = view.choice(
        "by", session.names, next((name for name in session.names if session.table.reading(name).kind == "date"), None)
    )
    column = session.table.column(by)
    if column.reading.is_numeric:
        return by, view.number(
            "at",
            validations.middle_value(session, by),
            -1e300 if column.reading.kind == "number" else -6e10,
            1e300 if column.reading.kind == "number" else 2e11,
        )
    return by, view.choice("at", column.values[:200].tolist() or [""])


def _others(view: View) -> dict[str, str]:
    listed = [listing for listing in workspaces.listings() if listing.id != view.text("w") and listing.n_rows]
    return {
        "": "a split of this table",
        **{other.id: f"{other.name} ({other.changed:%Y-%m-%d %H:%M})" for other in listed[:100]},
    }


def controls(view: View) -> list[Any]:
    others = _others(view)
    if view.text("second") and view.text("second") not in others:
        others[view.text("second")] = "a table that does not open"
    parts = [menu("Compare with", "second", others, view.text("second"))]
    if not view.text("second"):
        by, start = _split(view)
        column = view.session.table.column(by)
        parts.append(select("Split by", view.session.names, by, intent("choose_split")))
        if isinstance(start, str):
            parts.append(menu("The second set is", "at", column.values[:200].tolist(), start))
        else:
            parts.append(
                field("The second set starts at", scale_of(column.reading).text(start), intent("type_split"), size=12)
            )
    back = urlencode({"back": view.url(), "as": "second"})
    return [row(*parts, file_zone("Load a second table…", f"/api/upload?{back}", MOST_BYTES, "small"))]


def drift(view: View) -> Any:
    session = view.session
    if second := view.text("second"):
        other = Session.open(second)
        job = view.job(
            session.key(("drift", other.fingerprint), session.inputs, target=True),
            "drift",
            lambda job: validations.drift_to_table(session, other, job.progress),
        )
        sides = distinct([session.head.name, other.head.name])
    else:
        by, start = _split(view)
        job = view.job(
            session.key(("drift", by, start), session.inputs, target=True),
            "drift",
            lambda job: validations.drift_across(session, by, start, job.progress),
        )
        text = start if isinstance(start, str) else scale_of(session.table.reading(by)).text(start)
        sides = (
            [f"other {by}", f"{by} {text}"] if isinstance(start, str) else [f"{by} under {text}", f"{by} from {text}"]
        )
    return awaited(job, "Comparing", lambda found: _cards(view, found, sides))


def _cards(view: View, results: validations.Drifts, sides: list[str]) -> list[Component]:
    found = dict(
        sorted(
            ((name, own) for name, own in results.items() if isinstance(own, Drift)),
            key=lambda item: item[1].chance - item[1].index,
        )
    )
    failures = [note(text) for text in results.values() if isinstance(text, str)][:5]
    if not found:
        return [card(*failures, note("The two sets have no column in common to compare."))]
    chosen, page = view.choice("column", found), view.integer("rows", 0, 0, (len(found) - 1) // PER_PAGE)
    shifted = [name for name, own in found.items() if own.index > max(SHIFTED, 2 * own.chance)]
    sizes = " against ".join(counted(rows, "row") for rows in found[chosen].rows.sum(axis=1))
    story = f"{sizes}. " + (
        f"{listing(shifted)} {'has' if len(shifted) == 1 else 'have'} clearly shifted."
        if shifted
        else "No column has clearly shifted."
    )

    def line(name: str) -> list[Any]:
        own = found[name]
        title = (
            tag("strong", shorten(name, 26))
            if name == chosen
            else link_button(shorten(name, 26), choose(column=name), name)
        )
        index = tag(
            "strong" if name in shifted else "span", f"{own.index:.3f}", class_="leaky" if name in shifted else None
        )
        return [
            title,
            index,
            f"{own.chance:.3f}",
            " → ".join(map(amount, own.missing)),
            amount(own.unseen),
            amount(own.outside),
        ]

    head = [
        "Column",
        term("PSI", INDEX),
        term("Chance", "About what two samples of one population would give."),
        "Missing",
        term("Unseen", "Rows of the second set whose level the first lacks."),
        term("Outside", "Rows of the second set beyond the first's range."),
    ]
    listed = markup(table(head, map(line, list(found)[page * PER_PAGE :][:PER_PAGE])))
    return [
        card(
            sentence(story), *failures, listed, pager("rows", page, len(found), PER_PAGE, "Columns"), span=6, id="drift"
        ),
        _detail(view, chosen, found[chosen], sides),
    ]


def _detail(view: View, name: str, found: Drift, sides: list[str]) -> Component:
    totals = found.rows.sum(axis=0)
    shown = np.sort(np.argsort(-totals, kind="stable")[: min(MOST_BARS, np.count_nonzero(totals))])
    labels, outcome = distinct([figures.plain(found.labels[index], 18) for index in shown]), view.session.outcome

    def chart(key: str, values: Any, title: str, ticks: str) -> Component:
        bars = [
            {
                "type": "bar",
                "name": figures.plain(side, 34),
                "x": labels,
                "y": line[shown].tolist(),
                "marker": {"color": colour},
            }
            for side, line, colour in zip(sides, values, (BLUE, ORANGE), strict=True)
        ]
        return figures.graph(
            key,
            bars,
            240,
            xaxis=figures.axis(type="category"),
            yaxis=figures.axis(title, showgrid=True, tickformat=ticks),
            hovermode="x",
        )

    shares = chart("drift-shares", found.rows / found.rows.sum(axis=1, keepdims=True), "share of rows", ".0%")
    if outcome.target is None:
        return card(heading(name), shares, span=6)
    rates = chart(
        "drift-rates",
        found.levels,
        f"mean {outcome.target.column}" if outcome.is_number else f"share {outcome.labels[outcome.event]}",
        "~s" if outcome.is_number else ".0%",
    )
    return card(
        heading(name, "granule by granule"),
        shares,
        rates,
        hint("The second set has no target, so it has no rates.") if np.isnan(found.levels[1]).all() else None,
        span=6,
    )


@action
def choose_split(view: View, value: str) -> Changes:
    return {"by": value, "at": None}


@action
def type_split(view: View, value: str) -> Changes:
    reading = view.session.table.reading(_split(view)[0])
    if not reading.is_numeric:
        raise GranvizError("This column has levels. Choose one from the menu.")
    return {"at": scale_of(reading).parse(value)}
