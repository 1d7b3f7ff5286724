"""Workbooks, Parquet and gzip. Each is unpacked to plain text, so that one reader finds and types every table."""

import codecs
import csv
import gzip
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from granviz.errors import AmbiguousFileError, GranvizError, unknown
from granviz.sources.limits import check_shape
from granviz.sources.writing import FORMULA_START
from granviz.table.options import ReadOptions
from granviz.words import level_text

MOST_UNPACKED_BYTES = 4 * 1024**3
MOST_WORKBOOK_BYTES = 1024**3
MOST_WORKBOOK_CELLS = 50_000_000
# What is written from typed cells leaves no doubt about its dialect.
OWN_DIALECT: dict[str, Any] = {"encoding": "utf-8", "separator": ",", "decimal": "."}


def packing_of(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(4)
    return "gzip" if start[:2] == b"\x1f\x8b" else {b"PAR1": "Parquet", b"PK\x03\x04": "workbook"}.get(start)


@contextmanager
def unpacked(path: Path, options: ReadOptions, scratch: Path | None = None) -> Iterator[tuple[Path, ReadOptions]]:
    """The file as text, and the options to read that with."""
    if (packing := packing_of(path)) is None:
        yield path, options
        return
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        text = Path(folder) / path.name
        try:
            with text.open("wb") as file:
                options = {"gzip": _from_gzip, "Parquet": _from_parquet, "workbook": _from_workbook}[packing](
                    path, file, options
                )
        except (gzip.BadGzipFile, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException) as error:
            raise GranvizError(
                f"The file is not a whole {packing} file of plain columns. Save it again, or as CSV."
            ) from error
        yield text, options


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise GranvizError(
            f"Unpacked, the file is over the limit of {limit / 1024**3:g} GB. Export fewer rows or columns."
        )


def _from_gzip(path: Path, text: IO[bytes], options: ReadOptions) -> ReadOptions:
    with gzip.open(path) as packed:
        while block := packed.read(1 << 22):
            _check_size(text.tell() + len(block), MOST_UNPACKED_BYTES)
            text.write(block)
    return options


def _from_parquet(path: Path, text: IO[bytes], options: ReadOptions) -> ReadOptions:
    with pyarrow.parquet.ParquetFile(path) as packed:
        check_shape(packed.metadata.num_rows, len(packed.schema_arrow))
        names = [name for name in packed.schema_arrow.names if not name.startswith("__index_level_")]
        for index, batch in enumerate(packed.iter_batches(1 << 14, columns=names)):
            cells = pa.table([_as_text(column) for column in batch.columns], batch.schema.names)
            pyarrow.csv.write_csv(cells, text, pyarrow.csv.WriteOptions(include_header=not index))
            _check_size(text.tell(), MOST_UNPACKED_BYTES)
    return replace(options, **OWN_DIALECT, header=1, odd_rows="keep")


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "True", "False")
    return pc.replace_substring_regex(pc.cast(column, pa.string()), f"^'{FORMULA_START}", r"'\0")  # reading drops one


def _from_workbook(path: Path, text: IO[bytes], options: ReadOptions) -> ReadOptions:
    from python_calamine import CalamineError, CalamineWorkbook

    with zipfile.ZipFile(path) as archive:
        _check_size(sum(part.file_size for part in archive.infolist()), MOST_WORKBOOK_BYTES)
        for part in archive.namelist():  # a sheet is unpacked into a full rectangle, however few of its cells are used
            if part.startswith("xl/worksheets/") and part.endswith(".xml"):
                _check_extent(archive.open(part))
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = book.sheet_names
            if options.sheet is None:
                filled = [name for name in names if book.get_sheet_by_name(name, load_merged_cells=False).height > 1]
                if len(filled) > 1:
                    raise AmbiguousFileError(
                        "The workbook has several sheets.", "sheet", {name: f"read the sheet {name}" for name in filled}
                    )
                options = replace(options, sheet=(filled or names)[0])
            elif options.sheet not in names:
                raise unknown("sheet", options.sheet, names)
            rows = book.get_sheet_by_name(str(options.sheet), load_merged_cells=False).iter_rows()
            csv.writer(codecs.getwriter("utf-8")(text)).writerows(map(level_text, row) for row in rows)
    except CalamineError as error:
        raise GranvizError(
            "The file is an archive, but not a workbook that can be read. Save it as xlsx or CSV."
        ) from error
    return replace(options, **OWN_DIALECT)


def _check_extent(sheet: IO[bytes]) -> None:
    n_rows, letters = 0, b""
    with sheet:
        while block := sheet.read(1 << 22):
            if cells := re.findall(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>', block):
                n_rows, letters = (
                    max(n_rows, int(cells[-1][1])),
                    max(letters, *{name for name, _ in cells}, key=lambda name: (len(name), name)),
                )
    n_columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    if n_rows * n_columns > MOST_WORKBOOK_CELLS:
        raise GranvizError(
            f"A sheet spans {n_rows:,} rows by {n_columns:,} columns, and the limit is "
            f"{MOST_WORKBOOK_CELLS:,} cells. Save it as CSV."
        )
