"""The truest informative sentences about the chosen columns."""

from typing import Any

from dash.development.base_component import Component

from granviz.errors import GranvizError
from granviz.fuzzy.summaries import Sentence
from granviz.service import fuzzy
from granviz.web.fuzzy import frame
from granviz.web.kit.controls import awaited, card, heading, hint, menu, note, sentence
from granviz.web.kit.markup import markup, percent, table, tag, term
from granviz.web.kit.view import View
from granviz.words import amount, counted, listing, share_text

HEAD = [
    "Sentence",
    term("Truth", "How well the share fits the first words: “most” is wholly true from 70% to 85%."),
    term("Share", "Of the rows that the sentence is about, each counted by its degrees."),
    term("Of all rows", "The same share without the condition."),
    "Rows",
]


def _about(view: View) -> str:
    return (
        view.choice("about", ["", *view.session.names], view.session.target_name)
        if "about" in view.query
        else view.session.target_name or ""
    )


def title(view: View) -> Component:
    options = {"": "any chosen column", **{name: name for name in view.session.names}}
    return frame.title(
        view, "The table in sentences", menu("About", "about", options, _about(view)), detail="linguistic summaries"
    )


def result(view: View) -> Any:
    session, about = view.session, _about(view) or None
    names = list(dict.fromkeys([*frame.chosen_columns(view), *filter(None, [about])]))
    if len(names) < 2:
        raise GranvizError("A sentence relates two columns. Switch another on.")
    job = view.job(
        fuzzy.summary_key(session, names, about),
        "fuzzy",
        lambda job: fuzzy.sentences(session, names, about, job.progress),
        wait=2,
    )
    return awaited(job, "Trying the sentences", lambda found: _card(view, names, *found))


def _card(view: View, names: list[str], found: list[Sentence], n_rows: float) -> Component:
    def line(own: Sentence) -> list[Any]:
        truth = tag(
            "span",
            tag("span", class_="meter", style=f"--share:{percent(own.truth)}"),
            f"{own.truth:.2f}",
            class_="metered",
        )
        return [own.text, truth, share_text(own.share, 0), share_text(own.usual, 0), amount(round(own.rows))]

    nothing = f"No sentence about {listing(names)} is both true and beyond chance. Try other columns, or fewer terms."
    is_sample = n_rows < view.session.table.total - 1e-6
    return card(
        heading(counted(len(found), "sentence"), "the truest first"),
        markup(table(HEAD, map(line, found), "summaries")) if found else sentence(nothing),
        hint(
            "A sentence is listed only if it is not true of all rows, and the difference is beyond chance. Numbers "
            "speak in their terms, and categories in the recipe's groups."
        ),
        note(f"This is from a seeded sample of {counted(n_rows, 'row')}.") if is_sample else None,
        id="summaries",
    )
