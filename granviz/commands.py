"""What the commands of `granviz` do. Each imports what it needs, so that the help is quick."""

import argparse
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Any

from granviz.errors import DoubtWarning, GranvizError
from granviz.safe_files import replacing


def serve(options: argparse.Namespace) -> None:
    from granviz.web import server

    with server.listening(options.host, options.port) as listener:  # first, so that a refusal leaves no workspace
        workspace = None if options.file is None else _workspace(options)
        server.serve(listener, options.host, workspace, browser=not options.no_browser)


def fit(options: argparse.Namespace) -> None:
    from granviz.binning import all_columns

    target, (special, by_column) = _target(options), _column_options(options)
    limits = {"bins": options.bins, "min_share": options.min_share, "trend": options.trend}
    with warnings.catch_warnings(action="ignore", category=DoubtWarning):  # said below, with this command's options
        table = _table(options)
        recipe = all_columns.fit(
            table,
            target,
            options.method,
            special=special,
            options=by_column,
            progress=lambda share: _say(f"Fitting: {share:.0%}"),
            **limits,
        )
    if not recipe:
        raise GranvizError(" ".join(["There is no column to fit.", *recipe.notes, "Check --separator and --kind."]))
    _write(options.output_file, [recipe.to_json().encode()], options.file)
    for note in recipe.notes:
        _say(f"granviz: {note}", final=True)
    weighted = f" (weighting: {table.weighting}, worth {table.total:,.0f})" if table.weighting else ""
    against = f", against {recipe.target.text}" if recipe.target else ""
    _say(f"Fitted {len(recipe):,} columns on {len(table):,} rows{weighted}{against}", final=True)


def apply(options: argparse.Namespace) -> None:
    from granviz.recipe.recipe import Recipe
    from granviz.sources.files import stream_cells
    from granviz.sources.read import respelled_readings
    from granviz.sources.writing import csv_file, parquet_chunks
    from granviz.table.frames import frame_of
    from granviz.table.reading import Reading
    from granviz.table.table import Table

    recipe, given = Recipe.load(options.recipe), _read_options(options)
    dialect, batches = stream_cells(options.file, given)
    first = next(batches)
    stored = {name: entry.reading for name, entry in recipe.entries.items() if entry.reading}
    for column in recipe.derived:
        stored |= {name: own for name, own in column.parents.items() if isinstance(own, Reading) and name not in stored}
    readings = respelled_readings(frame_of(first), dialect, stored)
    totals = {"rows": 0, "missing": 0, "unseen": 0}

    def frames() -> Iterator[Any]:
        for cells in chain([first], batches):
            frame = frame_of(cells)
            coded = recipe.apply(Table(frame.set_axis(frame.index + totals["rows"]), kinds=readings), options.output)
            totals["rows"] += len(coded)
            for kind in ("missing", "unseen"):
                totals[kind] += sum(counts[kind] for counts in coded.attrs["report"].values())
            _say(f"{totals['rows']:,} rows")
            yield coded

    if options.output_file and options.output_file.suffix == ".parquet":
        _write(options.output_file, parquet_chunks(frames(), first.schema, recipe), options.file)
    else:
        _write(
            options.output_file,
            csv_file(frames(), dialect, readings.values(), marked=bool(options.output_file)),
            options.file,
        )
    _say("Wrote {rows:,} rows, with {missing:,} missing and {unseen:,} unseen values".format(**totals), final=True)


def sql(options: argparse.Namespace) -> None:
    from granviz.recipe.recipe import Recipe

    recipe = Recipe.load(options.recipe)
    text = (
        recipe.counts_sql(options.table, options.dialect)
        if options.counts
        else recipe.sql(options.table, options.dialect, options.output, keep=options.keep)
    )
    _write(options.output_file, [f"{text}\n".encode()], options.recipe)


def report(options: argparse.Namespace) -> None:
    from granviz.binning.all_columns import fit
    from granviz.recipe.recipe import Recipe
    from granviz.study.adapting import adapted
    from granviz.web.report import report

    with warnings.catch_warnings(action="ignore", category=DoubtWarning):
        table, target = _table(options), _target(options)
        if options.recipe:
            recipe = Recipe.load(options.recipe)
            recipe.target = target or recipe.target
        else:
            recipe = fit(table, target, progress=lambda share: _say(f"Fitting: {share:.0%}"))
    fitting = adapted(table, recipe)
    _write(options.output_file, [report(fitting.study, options.file.name, list(recipe)).encode()], options.file)
    for note in [*recipe.notes, *fitting.notes]:
        _say(f"granviz: {note}", final=True)
    _say("Wrote the report", final=True)


def _table(options: argparse.Namespace) -> Any:
    from granviz.sources.read import read

    _say(f"Reading {options.file.name}")
    given = {"weights": options.weights, "weighting": options.weighting, "kinds": _kinds(options)}
    table = read(options.file, **given, **vars(_read_options(options)))
    _point_out_doubts(table, options)
    return table


def _point_out_doubts(table: Any, options: argparse.Namespace) -> None:
    from granviz.table.doubts import open_doubts

    for doubt in open_doubts(table, _read_options(options), _kinds(options)):
        name = doubt.column
        remedy = "--case merge or --case keep" if doubt.about == "case" else f"--kind {name}=date or {name}=number"
        _say(f"granviz: {doubt.text} Give {remedy}.", final=True)


def _read_options(options: argparse.Namespace) -> Any:
    from granviz.table.options import ReadOptions

    return ReadOptions(**{field.name: getattr(options, field.name) for field in fields(ReadOptions)})


def _target(options: argparse.Namespace) -> Any:
    from granviz.table.outcome import Target

    if options.target is None and (options.event or options.target_mode):
        raise GranvizError("An event or a target mode needs a target. Give --target too.")
    return options.target and Target(options.target, options.target_mode, options.event)


def _column_options(options: argparse.Namespace) -> tuple[list[str], dict[str, dict[str, Any]]]:
    """The special values of all columns, and the options of single ones."""

    def listed(text: str) -> list[str]:
        return [value.strip() for value in text.split(",") if value.strip()]

    special: list[str] = []
    by_column: dict[str, dict[str, Any]] = {}
    for column, _, values in (text.rpartition("=") for text in options.special):
        (by_column.setdefault(column, {}).setdefault("special", []) if column else special).extend(listed(values))
    parsers: dict[str, Callable[[str], Any]] = {
        "bins": int,
        "min_share": float,
        "alpha": float,
        "pinned": listed,
        "special": listed,
    }
    for text in options.option:
        try:
            key, value = text.rsplit("=", 1)
            column, name = key.rsplit(":", 1)
            name = name.replace("-", "_")
            by_column.setdefault(column, {})[name] = parsers.get(name, str)(value)
        except ValueError as error:
            raise GranvizError(f"Cannot read the option “{text}”. Write it as in age:bins=4.") from error
    return special, by_column


def _kinds(options: argparse.Namespace) -> dict[str, Any]:
    return {name: kind for name, _, kind in (pair.rpartition("=") for pair in options.kind)}


def _workspace(options: argparse.Namespace) -> str:
    from granviz.service import workspaces

    try:
        with options.file.open("rb") as file:
            return workspaces.create(
                options.file.name,
                file,
                _read_options(options),
                kinds=_kinds(options),
                weights=options.weights,
                weighting=options.weighting,
                target=_target(options),
            ).id
    except OSError as error:
        raise GranvizError(f"Cannot read {options.file}: {error.strerror}.") from error


def _write(path: Path | None, chunks: Iterable[bytes], source: Path) -> None:
    if path is None:
        sys.stdout.buffer.writelines(chunks)
        return
    if path.exists() and path.samefile(source):
        raise GranvizError(f"{path} is also the input, and would be lost. Write to another file.")
    with replacing(path) as draft, draft.open("ab") as file:  # appends, or /dev/stdout would empty a log
        file.writelines(chunks)


def _say(text: str, *, final: bool = False) -> None:
    """Progress shows only on a terminal, where each line replaces the last."""
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="\n" * final, file=sys.stderr, flush=True)
    elif final:
        print(text, file=sys.stderr)
