"""What the pointer does to a map: it draws round some levels, or zooms in."""

import zlib
from typing import Annotated

import numpy as np
from dash import html
from dash.development.base_component import Component
from pydantic import Field

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.nominal.level_map import LevelMap, Projection
from granviz.service import bin_edits
from granviz.service.actions import action
from granviz.web.kit.choices import Number, Several, Text
from granviz.web.kit.controls import button, hint
from granviz.web.kit.markup import choose, intent
from granviz.web.kit.view import Changes, View
from granviz.web.maps.choices import MapChoices, level_text, levels_in
from granviz.web.maps.passive import set_passive
from granviz.words import counted, shorten

LASSOED = Several("lasso", scope="moment")
EDGES = [Number(f"zoom_{edge}", 0, -1e9, 1e9) for edge in ("left", "right", "bottom", "top")]
ZOOMED_MAP = Text("zoomed")  # a zoom holds only for the map that it was made on
MOST_LASSOED = 500
LEAST_ZOOM = 1e-9


@action
def lasso(view: View, value: list[tuple[str, str]]) -> Changes:
    """Each point is a column and a label."""
    if len(value) > MOST_LASSOED:
        raise GranvizError(f"That holds {len(value):,} levels. Draw round at most {MOST_LASSOED}, or use Classing.")
    return {LASSOED: list(map(level_text, value))}


@action
def zoom_map(
    view: View, of_map: str, value: Annotated[list[float], Field(min_length=4, max_length=4)] | None
) -> Changes:
    if value is None:
        return dict.fromkeys([ZOOMED_MAP, *EDGES])
    return {ZOOMED_MAP: of_map, **dict(zip(EDGES, value, strict=True))}


def map_id(chosen: MapChoices, projection: Projection) -> str:
    """Short enough for a URL, and another for other columns or axes."""
    return f"{zlib.crc32(repr((chosen.kind, chosen.names, projection)).encode()):x}"


def zoomed_window(view: View, of_map: str) -> Array | None:
    """The low corner and the high one."""
    corners = np.reshape([edge.of(view) for edge in EDGES], (2, 2)).T
    return corners if ZOOMED_MAP.of(view) == of_map and (corners[1] - corners[0] > LEAST_ZOOM).all() else None


def lassoed(view: View, level_map: LevelMap) -> dict[str, list[str]]:
    """The labels of each column that were drawn round, and are still on the map."""
    levels = set(levels_in(LASSOED.of(view)))
    by_column = {
        cloud.column.name: [label for label in cloud.column.labels if (cloud.column.name, label) in levels]
        for cloud in level_map.clouds
    }
    return {name: labels for name, labels in by_column.items() if labels}


def pointer_bar(level_map: LevelMap, selected: dict[str, list[str]], zoomed_map: str | None) -> Component:
    """While it has buttons, it stays in view as long as the map does."""
    ungrouped = [cloud.column.name for cloud in level_map.clouds if not cloud.column.grain]
    parts = [
        button(
            f"Merge {len(labels)} levels of {shorten(name, 24)}",
            intent(
                bin_edits.merge_granules, {LASSOED: None}, column=name, labels=labels, every_level=name in ungrouped
            ),
            kind="primary",
        )
        for name, labels in selected.items()
        if len(labels) > 1
    ]
    shaping = [
        (cloud.column.name, label)
        for cloud in level_map.clouds
        for label in cloud.labels_where(cloud.points.active)
        if label in selected.get(cloud.column.name, ())
    ]
    if shaping:
        parts.append(
            button(
                f"Make {counted(len(shaping), 'level')} passive",
                intent(set_passive, {LASSOED: None}, levels=shaping, on=True),
            )
        )
    if selected:
        parts.append(button("Clear", choose({LASSOED: None})))
    if zoomed_map:
        parts.append(button("Whole map", intent(zoom_map, of_map=zoomed_map, value=None)))
    if not parts:
        return hint("Size is rows. Draw round levels to merge them or make them passive. Zoom in for more labels.")
    return html.Div(parts, className="row selection")
