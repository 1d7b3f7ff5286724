"""Three ways to put levels on a line, as parallel coordinates."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from dash.development.base_component import Component
from markupsafe import Markup

from granviz.arrays import Array, ratio
from granviz.nominal.quantification import METHODS, Quantification
from granviz.nominal.scales import level_scales, scales_by_method, shared_rows
from granviz.service.actions import action
from granviz.service.grouping_edits import store_scales
from granviz.service.session import Session
from granviz.study.study import Study
from granviz.web.kit.controls import awaited, button, card, figure, heading, hint, sentence
from granviz.web.kit.markup import intent, markup, percent, table, tag
from granviz.web.kit.view import View
from granviz.web.maps.choices import MapChoices
from granviz.words import counted, shorten

MOST_SCALES, MOST_LINKS, MOST_DOTS = 12, 200, 300
STEP, TOP, CHARACTERS = 92, 34, 44
FIT = (
    "The mean, over the columns, of each one's squared correlation with the rows' average score. Higher means "
    "that the scales agree."
)


def scales(view: View) -> Any:
    chosen = MapChoices(view)
    names, partners = chosen.names[:MOST_SCALES], chosen.own_partners

    def cards(by_method: dict[str, Quantification]) -> list[Component]:
        pictures = [
            _scale_card(
                view.session, method, scaled, intent(keep_scales, method=method, names=names, partners=partners)
            )
            for method, scaled in by_method.items()
        ]
        return [*pictures, _agreement(chosen, by_method)]

    return awaited(view.compute(scales_by_method, view.session, names, partners, wait=2), "Scaling", cards)


@action
def keep_scales(
    session: Session, method: Literal["mca", "focused"], names: list[str], partners: dict[str, list[str]]
) -> None:
    store_scales(session, level_scales(session, names, method, partners), f"the {METHODS[method]} scales")


def _scale_card(study: Study, method: str, scaled: Quantification, keeping: str) -> Component:
    places = {name: _places(scale.reindex(study.granules(name).labels)) for name, scale in scaled.scales.items()}
    parts: list[Any] = []
    for index, (upper, lower) in enumerate(pairwise(places)):
        links = shared_rows(study, upper, lower)
        first, second, rows = links.first, links.second, links.rows
        for at in np.argsort(-rows, kind="stable")[:MOST_LINKS].tolist():
            ends = {
                "x1": percent(places[upper][first[at]]),
                "y1": TOP + index * STEP,
                "x2": percent(places[lower][second[at]]),
                "y2": TOP + (index + 1) * STEP,
            }
            parts.append(tag("line", **ends, stroke_width=float(0.6 + 22 * rows[at] / rows.sum()), class_="link-line"))
    parts += [
        _axis(name, scaled.scales[name], places[name], scaled.rows[name], TOP + index * STEP)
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
        else button("Put these scales in the recipe", keeping)
    )
    fit = figure(
        "Average squared correlation", f"{scaled.average_squared_correlation:.3f}", help=FIT, id=f"fit-{method}"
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
    for at in np.argsort(-rows, kind="stable")[:MOST_DOTS].tolist():
        label, text = scale.index[at], shorten(scale.index[at], 13)
        hover = tag("title", f"{name}: {shorten(label, 200)}\n{scale.iloc[at]:+.3f}; {counted(rows[at], 'row')}")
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


def _agreement(chosen: MapChoices, by_method: dict[str, Quantification]) -> Component:
    session, mca, focused = chosen.view.session, by_method["mca"], by_method["focused"]
    agreement = mca.correlation(focused).abs()

    def order(scale: pd.Series) -> str:
        labels = list(scale.sort_values().index)
        ends = labels if len(labels) <= 6 else [*labels[:3], "…", *labels[-3:]]
        return " < ".join(shorten(label, 18) for label in ends)

    lines = (
        [
            shorten(name, 40),
            order(mca.scales[name]),
            order(focused.scales[name]),
            f"{agreement[name]:.2f}",
            "yes" if session.entry(name).scale else "no",
        ]
        for name in mca.scales
    )
    is_better = focused.average_squared_correlation > by_method["alphabetical"].average_squared_correlation
    story = (
        f"Focused scales fit {'better' if is_better else 'no better'} than alphabetical order, and correlate "
        f"{agreement.mean():.2f} with MCA's on average."
    )
    rest = hint(f"The first {MOST_SCALES} columns are shown.") if len(chosen.names) > MOST_SCALES else None
    listed = markup(table(["Column", "MCA order", "Focused order", "Correlation", "In the recipe"], lines, "text"))
    return card(heading("How far the two analyses agree"), sentence(story), listed, rest, id="agreement")
