"""Fitting a recipe: every column of a table, each with its own options."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from granviz.binning.fitting import (
    blank_partition,
    explanatory_names,
    fitted_entry,
    outcome_for,
    positions_of,
    require_classes_left,
    starting_entry,
    tally_of,
    with_codes_noted,
)
from granviz.binning.methods import method_named
from granviz.binning.missing import with_missing_placed
from granviz.binning.problem import OPTIONS, Request
from granviz.errors import DoubtWarning, GranvizError, unknown
from granviz.progress import Progress, unwatched
from granviz.recipe.cuts import Cuts, Point, position_of
from granviz.recipe.derived import (
    Derived,
    settled,
    with_derived,
    zero_remark,
)
from granviz.recipe.entry import Entry
from granviz.recipe.learned import learn
from granviz.recipe.recipe import Recipe
from granviz.table.doubts import left_out_remarks, stray_class_remark, stray_word_remark
from granviz.table.outcome import Outcome, Target, name_of, source_reading
from granviz.table.reading import Reading
from granviz.table.table import Data, Table, as_table, listed
from granviz.threads import each
from granviz.words import listing

COLUMN_OPTIONS = ("method", *OPTIONS, "special", "pinned")

Special = Sequence[Any] | Mapping[str, Sequence[Any]]
Options = Mapping[str, Mapping[str, Any]]


def fit(
    data: Data,
    target: Target | str | None = None,
    method: str = "auto",
    *,
    columns: Iterable[str] | None = None,
    special: Special = (),
    options: Options | None = None,
    derived: Iterable[Derived] = (),
    progress: Progress = unwatched,
    **limits: Any,
) -> Recipe:
    """A learned recipe for the `columns` of `data`: by default all but the target and the identifiers.

    Each column is cut by `method` against the `target`, within the `limits` that `cut` takes: `bins`, `min_share`,
    `min_events`, `trend`, `alpha` and `merge_missing`. `progress` is called with the share that is done.

    `special` values are set apart in every column of their kind, beside the codes that lie far from all else. `options`
    gives a column its own `method`, limits, `pinned` cuts or whole list of `special` values. A column that the method
    does not suit, as "width" does not suit a category, keeps its starting partition. The recipe's `notes` say what was
    left out or set apart. `derived` columns, such as a `Cycle` or a `Ratio`, are added first and fitted like the rest.
    """
    table = as_table(data)
    added = settled(table, _values(derived))
    table = with_derived(table, added)
    for name in limits.keys() - set(OPTIONS):
        raise unknown("option", name, OPTIONS)
    Request(method, **limits)  # refused even where every column has options of its own
    target = target if target is None or isinstance(target, Target) else Target(target)
    own = _by_column(table, options or {}, special if isinstance(special, Mapping) else {})
    shared = [] if isinstance(special, Mapping) else [Cuts(special=(value,)) for value in _values(special)]
    names = explanatory_names(table, target) if columns is None else listed(columns)
    for name, given in own.items():
        if name not in names and (name != name_of(target) or given.keys() - {"special"}):
            raise GranvizError(f"There are options for “{name}”, but that column is not among those to fit.")

    def special_of(name: str) -> tuple[Point, ...]:
        return _special(table.reading(name), own.get(name, {}).get("special"), shared)

    if target is not None and table.reading(target.column).kind == "number":
        codes = Cuts(special=special_of(target.column)).special_values
        table = table.rereading(target.column, replace(table.reading(target.column), special=codes))
    require_classes_left(table, target)
    outcome = outcome_for(table, target)

    def entry(name: str) -> Entry:
        return _entry(table, name, outcome, {"method": method, **limits, **own.get(name, {})}, special_of(name), own)

    entries: dict[str, Entry] = {}
    for name, fitted in zip(names, each(entry, names, len(table)), strict=True):
        entries[name] = fitted
        progress(len(entries) / len(names))
    recipe = Recipe(entries, outcome.target, added)
    recipe.target_reading = source_reading(table, outcome.target)
    recipe.notes = _notes(table, recipe, every_column=columns is None)
    if strays := stray_class_remark(table, outcome.target):
        recipe.notes += (strays,)
        if target is not None and target.event is None:
            warnings.warn(f"{strays} Name the event in gv.Target if that is right.", DoubtWarning, stacklevel=2)
    return recipe


def _entry(
    table: Table, name: str, outcome: Outcome, asked: dict[str, Any], special: tuple[Point, ...], own: Options
) -> Entry:
    column, counted = table.column(name), tally_of(table, name, outcome)
    blank, pinned = blank_partition(column, special), positions_of(column, asked.get("pinned", ()))
    request = Request(asked["method"], pinned=pinned, **{limit: asked[limit] for limit in OPTIONS if limit in asked})
    request.check_target(outcome)
    if method_named(request.method).suits(column.reading) or "method" in own.get(name, {}):
        fitted = fitted_entry(column, counted, request, blank)
    else:
        fitted = starting_entry(column, counted, blank)
        if request.merge_missing:
            placed = with_missing_placed(fitted.partition, column, counted, Request())
            fitted = replace(fitted, partition=placed, origin=fitted.origin.merging_missing(True))
    return replace(
        fitted,
        partition=with_codes_noted(fitted.partition, column),
        reading=replace(column.reading, special=blank.special_values) if isinstance(blank, Cuts) else column.reading,
        origin=replace(fitted.origin, chosen=name in own),
        learned=learn(fitted.partition, column, counted),
    )


def _by_column(table: Table, options: Options, special: Mapping[str, Sequence[Point]]) -> dict[str, dict[str, Any]]:
    own: dict[str, dict[str, Any]] = {str(name): {"special": values} for name, values in special.items()}
    if not isinstance(options, Mapping) or not all(isinstance(given, Mapping) for given in options.values()):
        raise GranvizError('Give the options by column, as in options={"age": {"trend": "ascending"}}.')
    for name, given in options.items():
        for option in given.keys() - set(COLUMN_OPTIONS):
            raise unknown("option", option, COLUMN_OPTIONS)
        own[str(name)] = {**own.get(str(name), {}), **given}
    for name in own:
        table.cells(name)
    return own


def _values(given: Any) -> list[Any]:
    return list(given) if pd.api.types.is_list_like(given) else [] if given is None else [given]


def _special(reading: Reading, own: Any, shared: list[Cuts]) -> tuple[Point, ...]:
    if own is not None:
        return tuple(_values(own))
    blank = Cuts(dates=reading.kind == "date")
    suited = [cuts.special[0] for cuts in shared if reading.is_numeric and cuts.dates == blank.dates]
    return tuple(sorted({*suited, *map(blank.point, reading.special)}, key=position_of))


def _notes(table: Table, recipe: Recipe, *, every_column: bool) -> tuple[str, ...]:
    notes = left_out_remarks(table, name_of(recipe.target)) if every_column else []
    for name, partition in recipe.items():
        if isinstance(partition, Cuts):
            notes += with_codes_noted(replace(partition, notes=()), table.column(name)).notes
        notes += filter(None, [stray_word_remark(name, table.reading(name))])
    notes += filter(None, (zero_remark(table, column) for column in recipe.derived))
    if recipe.target and recipe.target.mode == "number":
        column = table.column(recipe.target.column)
        if codes := [column.label(int(at)) for at in np.flatnonzero(np.isin(column.values, column.reading.special))]:
            notes.append(f"Rows in which “{column.name}” is {listing(codes)} count as having no target.")
    return tuple(notes)
