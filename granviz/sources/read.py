"""From a file to a typed table."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from granviz.errors import AmbiguousFileError, DoubtWarning, unknown
from granviz.sources.files import read_cells
from granviz.table.column import case_variants, encode
from granviz.table.doubts import open_doubts
from granviz.table.inference import Guess, guess_text, is_identifier
from granviz.table.options import ReadOptions, row_list
from granviz.table.reading import COUNT_COLUMN, KINDS, Kind, Reading
from granviz.table.table import Table
from granviz.threads import each
from granviz.words import listing, shorten


def read(
    path: str | PathLike[str], *, weights: str | None = None, kinds: Mapping[str, Kind] | None = None, **options: Any
) -> Table:
    """Read delimited text (which may be gzipped), a workbook or Parquet, and type each column from all of its cells.

    The fields of `ReadOptions`, as keywords, override what is inferred. A file that
    reads in two ways, such as one whose only dates are like 03/04/2025, raises an error that names the keyword to give.
    """
    known = [field.name for field in fields(ReadOptions)]
    for name in options.keys() - known:
        raise unknown("option", name, known)
    cells, found = read_cells(Path(path), ReadOptions(**options))
    frame, weights = text_frame(cells), weight_column(cells, weights)
    table = Table(frame, weights, infer_readings(frame, found, kinds or {}, weighted=weights is not None))
    for doubt in open_doubts(table, found, kinds or {}):
        remedy = 'case="merge" or case="keep"' if doubt.about == "case" else 'its kind in kinds: "date" or "number"'
        warnings.warn(f"{doubt.text} Give {remedy}.", DoubtWarning, stacklevel=2)
    return table


def weight_column(cells: pa.Table, chosen: str | None) -> str | None:
    return chosen or (COUNT_COLUMN if COUNT_COLUMN in cells.column_names else None)


def text_frame(cells: pa.Table) -> pd.DataFrame:
    """A DataFrame over the same memory."""
    return cells.to_pandas(types_mapper=pd.ArrowDtype)


def infer_readings(
    frame: pd.DataFrame,
    options: ReadOptions,
    kinds: Mapping[str, Kind],
    *,
    weighted: bool = False,
    settled: Sequence[Reading] = (),
) -> dict[str, Reading]:
    """A reading for each text column. One that could be read in two ways follows the options, or the other columns.

    `settled` are the readings of columns of the same file that are not in `frame`.
    """
    for name, kind in kinds.items():
        if name not in frame.columns:
            raise unknown("column", name, frame.columns)
        if kind not in KINDS:
            raise unknown("kind of column", kind, KINDS)

    def guess(name: str) -> Guess:
        found = guess_text(frame[name], kinds.get(name), strays=options.strays != "keep")
        if name not in kinds and not weighted and is_identifier(frame[name], found.readings[0].kind):
            return Guess((Reading("identifier"),))
        return found

    guesses = dict(zip(frame.columns, each(guess, frame.columns, len(frame)), strict=True))
    if options.strays is None and (dirty := [name for name, found in guesses.items() if found.readings[0].missing]):
        raise _stray_question(frame, dirty, guesses[dirty[0]].readings[0])
    telling = [*settled, *(found.readings[0] for found in guesses.values() if found.telling)]
    readings = {name: _choose(name, found, options, telling) for name, found in guesses.items()}
    for name in [name for name, reading in readings.items() if reading.kind == "category" and options.case == "merge"]:
        column = encode(frame[name], readings[name])
        readings[name] = replace(
            readings[name], spellings=tuple(case_variants(column, np.bincount(column.codes)).items())
        )
    if COUNT_COLUMN in readings:
        readings |= {
            name: replace(reading, stepped=True, whole=False)
            for name, reading in readings.items()
            if reading.is_numeric
        }
    return readings


def _stray_question(frame: pd.DataFrame, names: list[str], reading: Reading) -> AmbiguousFileError:
    cells = frame[names[0]].str.strip()
    rows = np.flatnonzero(cells.isin(reading.missing))
    others = f" Such words are also in {listing(names[1:])}." if names[1:] else ""
    question = (
        f"Column “{names[0]}” holds {reading.kind}s, but not in {row_list((rows + 1).tolist())}: "
        f"“{shorten(cells.iloc[rows[0]], 40)}”.{others}"
    )
    return AmbiguousFileError(
        question, "strays", {"missing": "count such cells as missing", "keep": "keep them, in a category"}
    )


def _choose(name: str, guess: Guess, options: ReadOptions, settled: list[Reading]) -> Reading:
    first = guess.readings[0]
    if len(guess.readings) == 1:
        return first
    option = "decimal" if first.kind == "number" else "date_order"
    given = getattr(options, option)
    evidence = {given} if given else {getattr(reading, option) for reading in settled if reading.kind == first.kind}
    if not evidence and option == "decimal" and options.separator == "," and "," not in guess.witness:
        evidence = {"."}  # where the comma separates cells, the point is the decimal mark
    if len(evidence) == 1:
        return next(reading for reading in guess.readings if getattr(reading, option) in evidence)
    answers = (
        {".": "the point is the decimal mark", ",": "the comma is the decimal mark"}
        if option == "decimal"
        else {"dmy": "the day comes first", "mdy": "the month comes first"}
    )
    raise AmbiguousFileError(f"“{guess.witness}” in column “{name}” can be read in two ways.", option, answers)
