"""Finding the table in a file. Every cell comes out as text; typing it is a later step."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal

import chardet
import clevercsv
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from granviz.errors import GranvizError
from granviz.table.writing import unescaped
from granviz.words import counted, distinct, shorten

MOST_BYTES = 2 * 1024**3
MOST_COLUMNS = 2000
HEAD_CHARACTERS = 1 << 20
HEAD_ROWS = 100
SEPARATORS = (",", ";", "\t", "|")


@dataclass(frozen=True)
class ReadOptions:
    """How a file is read. What is None gets inferred."""

    encoding: str | None = None
    separator: str | None = None
    header: int | None = None  # the row that names the columns, from 1; 0 if none does
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and not re.fullmatch(r'[^\w"\r\n\x00\x80-\U0010ffff]', self.separator):
            raise GranvizError("The separator must be one character, such as a comma, a semicolon or a tab.")
        if self.header is not None and not (isinstance(self.header, int) and 0 <= self.header <= HEAD_ROWS):
            raise GranvizError(f"The header must be a row from 1 to {HEAD_ROWS}, or 0 if the file has none.")
        if self.decimal not in (None, ".", ","):
            raise GranvizError("The decimal mark must be a point or a comma.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise GranvizError("The date order must be dmy (day first) or mdy (month first).")


def read_cells(path: Path, options: ReadOptions) -> tuple[pa.Table, ReadOptions]:
    """The file's cells, null where empty, and the options with what was inferred filled in."""
    try:
        options = replace(options, encoding=options.encoding or _encoding(path))
        with path.open(encoding=options.encoding) as file:
            head = file.read(HEAD_CHARACTERS).removeprefix("\ufeff")
        separator = options.separator or _separator(head)
        rows, first_lines = _head_rows(head, separator)
        header = _header_row(rows) if options.header is None else options.header
        options = replace(options, separator=separator, header=header)
        return _tidy(*_parse(path, options, rows, first_lines)), options
    except OSError as error:
        raise GranvizError(f"Cannot read {path.name}: {error.strerror or error}.") from error
    except LookupError as error:
        raise GranvizError(f"There is no encoding “{options.encoding}”. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise GranvizError(f"The file is not {options.encoding} text. Choose another encoding.") from error
    except (csv.Error, pa.ArrowInvalid) as error:
        raise GranvizError(f"The file is not a table of text: {shorten(str(error), 120)}") from error


def _encoding(path: Path) -> str:
    size = path.stat().st_size
    if size > MOST_BYTES:
        raise GranvizError(f"The file is larger than the limit of {MOST_BYTES >> 30} GB. Export fewer rows or columns.")
    found = chardet.detect(path.read_bytes(), max_bytes=max(size, 1))
    if found["encoding"] is None:
        raise GranvizError(f"This is not a text file (it looks like {found['mime_type']}). Save the table as CSV.")
    return found["encoding"]


def _separator(head: str) -> str:
    if declared := re.match(r'"?sep=(.)"?\n', head):
        return declared[1]
    sample = "\n".join(head.split("\n")[:HEAD_ROWS])[:50_000]
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS) if sample.strip() else None
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _head_rows(head: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and how many lines come before each, and before the one after."""
    reader = csv.reader(io.StringIO(head), delimiter=separator)
    rows, first_lines = [], [0]
    for row in islice(reader, HEAD_ROWS + 20):
        rows.append(row)
        first_lines.append(reader.line_num)
    return rows, first_lines


def _header_row(rows: list[list[str]]) -> int:
    """The first row that is about as full as the rows of the table. Titles and notes above it fill few cells."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise GranvizError("The file is empty. Choose one with a header row and at least one row of data.")
    usual_width = Counter(len(row) for row in reversed(rows) if row).most_common(1)[0][0]
    for number, (row, count) in enumerate(zip(rows[:HEAD_ROWS], filled, strict=False), start=1):
        is_preamble = bool(row) and row[0].startswith(("sep=", "# "))
        if 2 * count > max(filled[number - 1 :]) and len(row) >= usual_width - 1 and not is_preamble:
            return number
    return next(number for number, count in enumerate(filled, start=1) if count)


def _parse(
    path: Path, options: ReadOptions, rows: list[list[str]], first_lines: list[int]
) -> tuple[pa.Table, list[str]]:
    header = options.header or 0
    widths = Counter(len(row) for row in rows[header:] if any(cell.strip() for cell in row))
    if not widths:
        raise GranvizError("The file has a header but no rows. Choose one with at least one row of data.")
    names = rows[header - 1] if header else []
    width = len(names) if len(names) in widths else widths.most_common(1)[0][0]
    if width > MOST_COLUMNS:
        raise GranvizError(f"The file has {width:,} columns, and the limit is {MOST_COLUMNS:,}. Export fewer.")
    ragged = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f" \t{options.separator}"):
            ragged.append(row)
        return "skip"

    fields = [str(index) for index in range(width)]
    encoding = "utf8" if options.encoding == "ascii" else options.encoding
    cells = pyarrow.csv.read_csv(
        pa.OSFile(str(path)),
        pyarrow.csv.ReadOptions(
            column_names=fields, skip_rows=first_lines[header], encoding=encoding, block_size=1 << 23
        ),
        pyarrow.csv.ParseOptions(delimiter=options.separator, newlines_in_values=True, invalid_row_handler=on_ragged),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(fields, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )
    if ragged:
        raise GranvizError(
            f"The row “{shorten(ragged[0].text, 60)}” has {counted(ragged[0].actual_columns, 'cell')}, where the table "
            f"has {width}. Correct or remove it, or choose another separator."
        )
    return cells, names


def _tidy(cells: pa.Table, header: list[str]) -> pa.Table:
    """Name the columns, and drop the rows and the nameless columns that hold nothing."""
    names = [name.strip() for name in unescaped(pa.array(header, pa.string())).to_pylist()] + [""] * cells.num_columns
    kept = [index for index, column in enumerate(cells.columns) if names[index] or column.null_count < len(column)]
    labels = distinct([names[index] or f"column {index + 1}" for index in kept])
    cells = pa.table([unescaped(cells.column(index)) for index in kept], labels)
    if cells.num_columns > 1 and all(column.null_count for column in cells.columns):
        filled = pc.is_valid(cells.column(0))
        for column in cells.columns[1:]:
            filled = pc.or_(filled, pc.is_valid(column))
        cells = cells.filter(filled)
    return cells
