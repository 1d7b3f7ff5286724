"""A column's cells as numbers or as levels, by a given reading."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.table.dates import parse_dates, seconds_of
from granviz.table.numbers import parse_numbers, plain_numbers
from granviz.table.reading import Reading
from granviz.words import level_text, shorten

NUMBER_TYPES = ("floating", "integer", "mixed-integer-float", "decimal")
DATE_TYPES = ("datetime64", "datetime", "date")


def held_type(cells: pd.Series) -> str:
    """What pandas says that the cells hold, such as "floating" or "string"."""
    return pd.api.types.infer_dtype(cells, skipna=True)


def as_arrow(cells: pd.Series) -> pa.ChunkedArray:
    """Text cells, without a copy when they came from a file."""
    text = pa.array(cells, from_pandas=True)
    return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])


def spellings_of(cells: pd.Series) -> tuple[pa.Array, Array]:
    """The distinct texts in no fixed order, and each row's index into them: -1 for an empty cell."""
    if isinstance(cells.dtype, pd.ArrowDtype | pd.StringDtype) and held_type(cells) == "string":
        encoded = pc.dictionary_encode(as_arrow(cells)).combine_chunks()
        return _composed(pc.utf8_trim_whitespace(encoded.dictionary)), (
            pc.fill_null(encoded.indices, -1) if encoded.null_count else encoded.indices
        ).to_numpy()
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, values = cells.cat.codes.to_numpy(), cells.cat.categories
    else:
        codes, values = pd.factorize(cells)
    return pa.array([level_text(value) for value in values], pa.string()), codes


def _composed(texts: pa.Array) -> pa.Array:
    """An accent that is stored apart from its letter makes the same text."""
    return texts if pc.all(pc.string_is_ascii(texts), min_count=0).as_py() else pc.utf8_normalize(texts, "NFC")


def numbers_of(cells: pd.Series, reading: Reading) -> Array:
    """One float a row, NaN where there is no value. Dates and durations are seconds."""
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    elif isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.start_time
    held = held_type(cells)
    if reading.kind == "date" and held in DATE_TYPES:
        return seconds_of(cells)
    if reading.kind == "number" and held in (*NUMBER_TYPES, "boolean"):
        if cells.dtype == np.float32:  # widened bit for bit, 0.7 would fall below a cut at 0.7
            return pc.cast(pc.cast(as_arrow(cells), pa.string()), pa.float64()).to_numpy()
        return cells.to_numpy(np.float64) if cells.dtype == np.float64 else cells.to_numpy(np.float64, na_value=np.nan)
    plain = reading.kind == "number" and held == "string" and reading.decimal == "." and not reading.missing
    if plain and (numbers := plain_numbers(as_arrow(cells))) is not None:
        return numbers
    spellings, codes = spellings_of(cells)
    numbers, unread = parse_spellings(spellings, reading)
    if (rows := np.flatnonzero(np.append(unread, False)[codes])).size:
        first = cells.index.start if isinstance(cells.index, pd.RangeIndex) else 0  # of a block of a longer file
        text = shorten(spellings[codes[rows[0]]].as_py(), 40)
        raise GranvizError(
            f"Column “{cells.name}” holds “{text}” in row {first + rows[0] + 1:,}, which is not a {reading.kind}. "
            "Correct the cell, or read the column as a category."
        )
    return np.append(numbers, np.nan)[codes]


def parse_spellings(spellings: pa.Array, reading: Reading) -> tuple[Array, Array]:
    """The value of each text, and whether it failed to parse."""
    if reading.kind == "date":
        return parse_dates(spellings, reading.date_order, reading.missing)
    if reading.unit:
        spellings = pc.replace_substring(spellings, f" {reading.unit}", "")
    return parse_numbers(spellings, reading.decimal, reading.missing)
