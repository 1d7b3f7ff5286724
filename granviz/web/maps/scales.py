"""Three ways to put levels on a line, as parallel coordinates."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array, ratio
from granviz.nominal.quantification import METHODS, Quantification
from granviz.service import maps
from granviz.service.actions import action
from granviz.web.kit.controls import awaited, button, card, figure, heading, hint, sentence
from granviz.web.kit.markup import intent, markup, percent, table, tag
from granviz.web.kit.view import View
from granviz.web.maps.choices import Choices
from granviz.words import counted, shorten

MOST_COLUMNS, MOST_LINKS, MOST_LEVELS = 12, 200, 300
STEP, TOP, CHARACTERS = 92, 34, 44
FIT = (
    "The mean, over the columns, of each one's squared correlation with the rows' average score. Higher means "
    "that the scales agree."
)


def quantified(chosen: Choices, method: str) -> Quantification:
    partners = chosen.view.choices("partners", set(chosen.session.names) - {chosen.subject})
    found = maps.scales(
        chosen.session, chosen.names[:MOST_COLUMNS], method, {chosen.subject: partners} if partners else {}
    )
    if method == "focused" and found.correlation(quantified(chosen, "mca")).sum() < 0:  # so that the two face alike
        return replace(found, scales={name: -scale for name, scale in found.scales.items()})
    return found


def scales(view: View) -> Any:
    chosen = Choices(view)
    key = view.session.key(
        ("scales", chosen.subject, tuple(view.texts("partners"))),
        [*chosen.names, *view.choices("partners", view.session.names)],
    )

    def draw(found: dict[str, Quantification]) -> list[Component]:
        return [*(_scale_card(chosen, method, found[method]) for method in METHODS), _agreement(chosen, found)]

    return awaited(
        view.job(key, "map", lambda job: {method: quantified(chosen, method) for method in METHODS}, wait=2),
        "Scaling",
        draw,
    )


def _scale_card(chosen: Choices, method: str, found: Quantification) -> Component:
    session = chosen.session
    places = {name: _places(scale.reindex(session.granules(name).labels)) for name, scale in found.scales.items()}
    parts: list[Any] = []
    for index, (upper, lower) in enumerate(pairwise(places)):
        first, second, rows = maps.links(session, upper, lower)
        for at in np.argsort(-rows, kind="stable")[:MOST_LINKS].tolist():
            ends = {
                "x1": percent(places[upper][first[at]]),
                "y1": TOP + index * STEP,
                "x2": percent(places[lower][second[at]]),
                "y2": TOP + (index + 1) * STEP,
            }
            parts.append(tag("line", **ends, stroke_width=float(0.6 + 22 * rows[at] / rows.sum()), class_="link-line"))
    parts += [
        _axis(name, found.scales[name], places[name], found.rows[name], TOP + index * STEP)
        for index, name in enumerate(places)
    ]
    picture = tag(
        "svg",
        parts,
        height=TOP + (len(places) - 1) * STEP + 22,
        role="img",
        aria_label=f"Parallel coordinates: {METHODS[method]}",
    )
    keep = (
        hint("The order of the names, evenly spaced.")
        if method == "alphabetical"
        else button("Put these scales in the recipe", intent("keep_scales", method=method))
    )
    fit = figure(
        "Average squared correlation", f"{found.average_squared_correlation:.3f}", help=FIT, id=f"fit-{method}"
    )
    return card(heading(METHODS[method]), fit, markup(picture, className="grow"), keep, span=4)


def _places(scale: pd.Series) -> Array:
    """NaN for a level with no rows."""
    shares = ratio(scale.to_numpy() - scale.min(), scale.max() - scale.min(), 0.5)
    return np.where(scale.isna(), np.nan, 0.03 + 0.94 * shares)


def _axis(name: str, scale: pd.Series, places: Array, rows: Array, y: int) -> Iterator[Markup]:
    places = places[~np.isnan(places)]
    yield tag("line", x1=0, x2="100%", y1=y, y2=y, class_="cut")
    yield tag("text", shorten(name, 30), x=0, y=y - 22, class_="caption haloed")
    taken: dict[int, list[tuple[float, float]]] = {-8: [], 16: []}
    for at in np.argsort(-rows, kind="stable")[:MOST_LEVELS].tolist():
        label, text = scale.index[at], shorten(scale.index[at], 13)
        hover = tag("title", f"{name}: {label}\n{scale.iloc[at]:+.3f}; {counted(rows[at], 'row')}")
        yield tag(
            "circle",
            hover,
            cx=percent(places[at]),
            cy=y,
            r=float(2 + 5 * np.sqrt(rows[at] / rows.sum())),
            class_="value",
        )
        half = (len(text) + 1) / CHARACTERS / 2
        centre = float(np.clip(places[at], half, 1 - half))
        for offset, spans in taken.items():
            if all(centre + half <= low or centre - half >= high for low, high in spans):
                spans.append((centre - half, centre + half))
                yield tag("text", text, x=percent(centre), y=y + offset, class_="value middle haloed")
                break


def _agreement(chosen: Choices, found: dict[str, Quantification]) -> Component:
    agreement, session = found["mca"].correlation(found["focused"]).abs(), chosen.session

    def line(name: str, correlation: float) -> list[Any]:
        order = found["focused"].scales[name].sort_values().index
        ends = list(order) if len(order) <= 6 else [*order[:3], "…", *order[-3:]]
        return [
            shorten(name, 40),
            " < ".join(shorten(label, 18) for label in ends),
            f"{correlation:.2f}",
            "yes" if session.is_edited(name) and session.entry(name).scale else "no",
        ]

    gain = found["focused"].average_squared_correlation - found["alphabetical"].average_squared_correlation
    story = (
        f"Focused scales fit {'better' if gain > 0 else 'no better'} than alphabetical order, and correlate "
        f"{agreement.mean():.2f} with MCA's on average."
    )
    rest = hint(f"The first {MOST_COLUMNS} columns are shown.") if len(chosen.names) > MOST_COLUMNS else None
    listed = markup(
        table(
            ["Column", "Focused order", "Correlation of MCA and focused", "Scale in the recipe"],
            (line(*item) for item in agreement.items()),
            "text",
        )
    )
    return card(heading("How far the two analyses agree"), sentence(story), listed, rest, id="agreement")


@action
def keep_scales(view: View, method: Literal["mca", "focused"]) -> None:
    maps.keep_scales(view.session, quantified(Choices(view), method), f"the {METHODS[method]} scales")
