"""Writing tables a piece at a time: Parquet, and CSV in which a spreadsheet runs no cell as a formula."""

import codecs
import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

FORMULA_MARKS = "=+@\t\r-"  # the minus is last, where a pattern does not read it as a range
FORMULA_START = f"'*[{FORMULA_MARKS}]"
# A sign before digits and marks alone is a number, and a lone sign is left as text by spreadsheets.
HARMLESS = r"^[+-](?:\p{Sc}?[\d.,]+(?:[eE][+-]?\d+)? ?[%\p{Sc}]?|inf)?$"


def csv_chunks(frames: Iterable[pd.DataFrame], separator: str = ",", decimal: str = ".") -> Iterator[bytes]:
    """A header, then each frame's rows, as UTF-8. Text that could run as a formula gets an apostrophe in front."""
    for index, frame in enumerate(frames):
        if not index:
            yield _lines([_field(pa.array([str(name)]), separator) for name in frame.columns], separator)
        if len(frame):
            yield _lines([_fields(cells, separator, decimal) for _, cells in frame.items()], separator)


def unescaped(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells without the apostrophes that `csv_chunks` adds."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({FORMULA_START})", r"\1", max_replacements=1)


def _fields(cells: pd.Series, separator: str, decimal: str) -> pa.Array:
    values = pa.array(cells, from_pandas=True)
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    if pa.types.is_dictionary(values.type):
        return _field(pc.cast(values.dictionary, pa.string()), separator).take(values.indices)
    text = pc.cast(values, pa.string())
    if pa.types.is_timestamp(values.type):
        return pc.replace_substring_regex(text, r"( 00:00:00)?\.0+$", "")
    if pa.types.is_floating(values.type) and decimal != ".":
        text = pc.replace_substring(text, ".", decimal)
    return _field(text, separator)


def _field(text: pa.Array, separator: str) -> pa.Array:
    """A search of all cells' bytes at once spares most columns the patterns, which are slow."""
    held = _bytes_of(text)
    if any(mark.encode() in held for mark in FORMULA_MARKS):
        starts = pc.match_substring_regex(text, f"^{FORMULA_START}")
        risky = pc.and_not(starts, pc.match_substring_regex(text, HARMLESS))
        if pc.any(risky).as_py():
            text = pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
            held = _bytes_of(text)
    if any(mark.encode() in held for mark in ('"', "\n", "\r", separator)):
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(pc.match_substring_regex(text, rf'["\n\r\x{ord(separator):02x}]'), quoted, text)
    return text


def _lines(fields: list[pa.Array], separator: str) -> bytes:
    blank = '""' if len(fields) == 1 else ""  # an empty line would not be read as a row
    fields = [*fields[:-1], pc.binary_join_element_wise(fields[-1].fill_null(blank), "\n", "")]
    return _bytes_of(pc.binary_join_element_wise(*fields, separator, null_handling="replace"))


def _bytes_of(text: pa.Array) -> bytes:
    """All of the cells, one after the other, as Arrow holds them."""
    _, offsets, data = text.buffers()
    start, end = np.frombuffer(offsets, np.int32)[[text.offset, text.offset + len(text)]].tolist()
    return data[start:end].to_pybytes() if end > start else b""


def byte_order_mark(source_encoding: str | None) -> bytes:
    """Excel needs the mark to see UTF-8, and a file in any other encoding most likely came from Excel."""
    return b"" if codecs.lookup(source_encoding or "utf-8").name in ("ascii", "utf-8") else codecs.BOM_UTF8


def parquet_chunks(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """A row group for each frame, with nothing escaped."""
    import pyarrow.parquet

    sink, writer = _Sink(), None
    for frame in frames:
        table = pa.Table.from_pandas(frame, preserve_index=False)
        if writer is None:  # a categorical's levels may differ from frame to frame, so it is stored as text
            plain = [
                field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field for field in table.schema
            ]
            writer = pyarrow.parquet.ParquetWriter(sink, pa.schema(plain))
        writer.write_table(table.cast(writer.schema))
        yield sink.drain()
    if writer is not None:
        writer.close()
    yield sink.drain()


class _Sink(io.RawIOBase):
    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        drained, self._parts = b"".join(self._parts), []
        return drained
