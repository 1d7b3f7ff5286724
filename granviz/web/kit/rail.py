"""The list of columns at the side of a page."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.binning.scores import SCORES, score_names
from granviz.service import row_edits
from granviz.service.jobs import Job
from granviz.study.columns import Strength, strengths
from granviz.web.kit import navigation
from granviz.web.kit.choices import OneOf
from granviz.web.kit.controls import Waiting, menu
from granviz.web.kit.markup import intent, markup, percent, tag
from granviz.web.kit.view import View
from granviz.words import counted, shorten, shorten_apart

MOST_LISTED = 400
VISIBLE_CHARACTERS = 16
ORDER = OneOf("order", {"strength": "by strength", "table": "as in the table", "name": "by name"}, scope="workspace")


def strengths_job(view: View) -> Job[dict[str, Strength]]:
    return view.compute(strengths, view.session)


def ranked(view: View, by_column: dict[str, Strength]) -> list[str]:
    """The target last."""
    session, order = view.session, ORDER.of(view)
    inputs = list(session.inputs)
    if order == "name":
        inputs.sort(key=str.casefold)
    elif order == "strength" and by_column and session.target_name:
        inputs.sort(key=lambda name: -by_column[name].worth)
    return inputs + [name for name in session.names if name == session.target_name]


def rail_labels(names: Sequence[str]) -> dict[str, str]:
    """The stylesheet cuts a long name at its end, which will not do for names that start alike."""
    short = shorten_apart(names, VISIBLE_CHARACTERS)
    return {name: name if text == shorten(name, VISIBLE_CHARACTERS) else text for name, text in short.items()}


def column_rail(view: View, chosen: Sequence[str], do: Callable[[str], str], only: Collection[str] = ()) -> Any:
    """Each column with its granules, and a bar for its worth."""
    session, job = view.session, strengths_job(view)
    by_column = job.result if job.done else {}
    lead = SCORES[score_names(session.outcome)[0]]
    widest = max((by_column[name].worth for name in session.inputs if by_column), default=0)
    labels = rail_labels(session.names)

    def item(name: str) -> Markup:
        detail, title = [], name
        if name == session.target_name:
            detail = [tag("span", "target", class_="muted"), tag("span", class_="meter none")]
        elif by_column:
            strength, noun = by_column[name], "bin" if session.table.reading(name).has_order else "group"
            title += f"\n{lead.title}: {lead.text(strength.score)}" + (
                "" if strength.chance is None else f"; chance gives {lead.text(strength.chance)}"
            )
            share = percent(max(strength.worth, 0) / widest if widest > 0 else 0)
            detail = [
                tag("span", counted(strength.n_granules, noun), class_="muted"),
                tag("span", class_="meter", style=f"--share:{share}"),
            ]
        current = "true" if name in chosen else None
        return tag(
            "button",
            tag("span", labels[name], class_="name"),
            detail,
            class_="item",
            title=title,
            aria_label=None if labels[name] == name else name,
            aria_current=current,
            data_do=do(name),
            data_key=f"rail:{name}",
        )

    orders = {order: text for order, text in ORDER.options.items() if session.target_name or order != "strength"}
    title = html.Div(
        [html.H2("Columns"), menu("Order", ORDER, orders, ORDER.of(view, orders), quiet=True)],
        className="rail-head",
    )
    parts = [title, rail_list(view, [name for name in ranked(view, by_column) if not only or name in only], item)]
    return parts if job.done else Waiting(parts)


def rail_list(view: View, names: Sequence[str], item: Callable[[str], Markup]) -> Component:
    """Any column but the target can be left out here. Those that are come last."""
    session, left_out = view.session, view.session.left_out

    def line(name: str) -> Markup:
        if name in left_out:
            return _left_out_line(name, left_out[name])
        leave = _use_button(f"Leave out {name}", intent(row_edits.leave_out_column, column=name), name)
        return tag("div", item(name), None if name == session.target_name else leave, class_="rail-line")

    listed = [*(name for name in names if name not in left_out), *left_out]
    matching = [name for name in listed if view.search_text.casefold() in name.casefold()]
    rest = len(matching) - MOST_LISTED
    footnote = "No column matches." if not matching else f"{rest:,} more. Search to find them." if rest > 0 else None
    return markup(
        map(line, matching[:MOST_LISTED]), footnote and tag("p", footnote, class_="muted"), className="rail-list"
    )


def _left_out_line(name: str, reason: str) -> Markup:
    words = [tag("span", name, class_="name"), tag("span", shorten(reason, 16) or "left out", class_="muted")]
    item = tag("div", words, class_="item", title=f"{name}\nLeft out{': ' * bool(reason)}{reason}")
    back = _use_button(f"Bring back {name}", intent(row_edits.use_column, column=name), name)
    return tag("div", item, back, class_="rail-line left-out")


def _use_button(label: str, do: str, name: str) -> Markup:
    return tag("button", class_="use", aria_label=label, title=label, data_do=do, data_key=f"use:{name}")


def switch_rail(view: View, title: str, key: str, names: Sequence[str], on: Sequence[str]) -> list[Component]:
    """Switches that put columns into the choice `key`, or take them out."""
    labels = rail_labels(names)

    def item(name: str) -> Markup:
        do = intent(navigation.switch_item, key=key, item=name, on=name not in on, default=on)
        return switch(name, name in on, do, label=labels[name])

    return [html.Div(html.H2(title), className="rail-head"), rail_list(view, names, item)]


def switch(name: str, is_on: bool, do: str, *detail: Any, label: str | None = None) -> Markup:
    knob = tag(
        "button",
        tag("span", label or name, class_="name"),
        class_="switch",
        role="switch",
        aria_label=name,
        aria_checked=str(is_on).lower(),
        title=name,
        data_do=do,
        data_key=f"switch:{name}",
    )
    return tag("div", knob, detail, class_="item")
