"""What the controls of the Bins page do. Each names its column, so a late click cannot land on another."""

import secrets
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeInt

from granviz.errors import GranvizError
from granviz.service import bin_edits, table_edits
from granviz.table.scale import Scale
from granviz.web.bins.choices import Bench
from granviz.web.bins.levels import picked_levels
from granviz.web.bins.overview import bulk_request
from granviz.web.live import Place
from granviz.web.page import action
from granviz.web.view import Changes, View


@action
def move_cut(view: View, column: str, index: NonNegativeInt, n_cuts: int, value: float) -> None:
    bin_edits.move_cut(view.session, column, index, n_cuts, value)


@action
def snap_cut(view: View, column: str, index: NonNegativeInt) -> None:
    sweep = {sweep.index: sweep for sweep in Bench(view, column).sweeps}[index]
    bin_edits.move_cut(view.session, column, index, sweep.edges.shape[1], float(sweep.stops[sweep.best]))


@action
def add_cut(view: View, column: str, value: Place) -> None:
    """At the free stop nearest to that place on the axis."""
    edges, axis = bin_edits.require_line(view.session, column).edges, Bench(view, column).axis
    free = np.setdiff1d(axis.stops(), edges)
    if not len(free):
        raise GranvizError("Every gap between two values already has a cut.")
    bin_edits.add_cuts(view.session, column, [float(free[np.abs(axis.place(free) - value).argmin()])])


@action
def remove_cut(view: View, column: str, index: NonNegativeInt) -> None:
    bin_edits.remove_cut(view.session, column, index)


@action
def pin_cut(view: View, column: str, index: NonNegativeInt) -> None:
    bin_edits.toggle_pin(view.session, column, index)


@action
def split_bin(view: View, column: str, index: NonNegativeInt) -> None:
    bin_edits.split_bin(view.session, column, index)


@action
def type_cuts(view: View, column: str, value: str) -> None:
    bin_edits.type_cuts(view.session, column, value)


@action
def use_cuts(view: View, column: str, edges: list[float]) -> Changes:
    line = bin_edits.require_line(view.session, column)
    bin_edits.set_by_hand(view.session, column, f"the choice of cuts for {column}", line.with_edges(edges))
    return {"step": None}


@action
def isolate_value(view: View, column: str, value: str) -> None:
    if value.strip():
        bin_edits.isolate_value(view.session, column, value.strip())


@action
def send_aside(
    view: View, column: str, special: NonNegativeInt | None, value: NonNegativeInt | Literal["", "missing"]
) -> None:
    bin_edits.send_aside(view.session, column, special, None if value == "" else value)


@action
def rename_bin(view: View, column: str, index: NonNegativeInt, value: str) -> None:
    bin_edits.rename(view.session, column, index, value)


@action
def reset_column(view: View, column: str) -> None:
    bin_edits.reset(view.session, column)


@action
def choose_method(view: View, column: str, value: str) -> Changes:
    bin_edits.change_request(view.session, column, method=value)
    return {"step": None}


@action
def step_bins(view: View, column: str, by: Literal[-1, 1]) -> Changes:
    bin_edits.step_bins(view.session, column, by)
    return {"step": None}


def _parsed_limit(limit: str, typed: str) -> Any:
    if not (text := typed.strip().replace(",", ".")) or limit == "trend":
        return text or None
    number = Scale(whole=False).parse(text)
    if limit == "min_share" and "%" not in text and number > 0.5:
        return number / 100  # no share is over a half, so this is a percentage
    return int(number) if limit == "bins" and number.is_integer() else number


@action
def set_limit(view: View, column: str, limit: Literal["min_share", "trend", "alpha"], value: str) -> Changes:
    bin_edits.change_request(view.session, column, **{limit: _parsed_limit(limit, value)})
    return {"step": None}


@action
def set_bulk_limit(view: View, limit: Literal["bins", "min_share", "trend", "alpha"], value: str) -> Changes:
    request = replace(bulk_request(view), **{limit: _parsed_limit(limit, value)})
    return {f"bulk_{limit}": request.options.get(limit)}


@action
def brush_zoom(view: View, column: str, value: tuple[Place, Place]) -> Changes:
    bin_edits.require_line(view.session, column)
    axis, reach = Bench(view, column).axis, (value[1] - value[0]) / 20
    low, high = (axis.scale.roundest(*axis.value([place - reach, place + reach, place]).tolist()) for place in value)
    return {"from": low, "to": high} if low < high else {}


@action
def type_zoom(view: View, column: str, value: str) -> Changes:
    ends = sorted(bin_edits.parse_list(bin_edits.require_line(view.session, column), value))
    if ends and (len(ends) != 2 or ends[0] == ends[1]):
        raise GranvizError("Type the two ends, with a comma and a space between them.")
    return dict(zip(("from", "to"), ends or (None, None), strict=True))


@action
def regroup(view: View, column: str, together: bool) -> Changes:
    bin_edits.regroup(view.session, column, picked_levels(Bench(view, column)), together=together)
    return {"picked": None}


@action
def move_level(view: View, column: str, level: str, by: Literal[-1, 1]) -> None:
    order = view.session.table.column(column).values.tolist()
    at = {text: index for index, text in enumerate(order)}[level]
    order.insert(max(at + by, 0), order.pop(at))
    table_edits.set_order(view.session, column, order)


@action
def type_order(view: View, column: str, value: str) -> None:
    """Levels that are not named keep their order, after those that are."""
    line, levels = bin_edits.require_line(view.session, column), view.session.table.column(column).values.tolist()
    named = [levels[int(rank)] for rank in bin_edits.parse_list(line, value)]
    table_edits.set_order(view.session, column, list(dict.fromkeys([*named, *levels])))


@action
def bin_all(view: View) -> Changes:
    session, key = view.session, secrets.token_hex(8)
    request = bulk_request(view)
    view.job(key, "bin all", lambda job: bin_edits.fit_all(session, request, job.progress), wait=0)
    return {"job": key}
