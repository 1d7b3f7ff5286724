"""A table in memory as a Parquet file, whose cells give the same values and levels under the table's readings."""

import io
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from granviz.sources.typed import EXACT_NAMES
from granviz.table.cells import DATE_TYPES, NUMBER_TYPES, TIME_TYPES, held_type, spellings_of, sure_text
from granviz.table.reading import Reading
from granviz.table.table import Table
from granviz.threads import each
from granviz.words import level_text

PLAIN_TYPES = {*NUMBER_TYPES, *DATE_TYPES, *TIME_TYPES, "boolean", "string"} - {"period"}


def readings_of(table: Table) -> dict[str, Reading]:
    """Of every column, the weights included."""

    def reading(name: str) -> Reading:
        if name != table.weight_name:
            return table.reading(name)
        return table.declared(name) or Reading("number")

    names = table.frame.columns.tolist()
    return dict(zip(names, each(reading, names, len(table)), strict=True))


def as_parquet(table: Table, readings: dict[str, Reading]) -> io.BytesIO:
    columns = {name: _storable(table.cells(name), reading) for name, reading in readings.items()}
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns, metadata={EXACT_NAMES: b"yes"}), file)
    file.seek(0)
    return file


def _storable(cells: pd.Series, reading: Reading) -> pa.Array:
    """What Parquet has no type for, such as mixed objects or intervals, becomes the text by which it is read."""
    if held_type(cells) == "period" and reading.kind == "date":
        cells = cells.dt.start_time
    if held_type(cells) in PLAIN_TYPES:
        with suppress(pa.ArrowException, OverflowError, TypeError):  # a sparse column, or integers beyond 64 bits
            return pa.array(cells, from_pandas=True)
    spellings, codes = spellings_of(cells, sure_text if reading.is_numeric else level_text)
    return spellings.take(pa.array(codes, mask=codes < 0))
