"""Finding the table in a file. Every cell comes out as text; typing it is a later step."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from granviz.errors import GranvizError
from granviz.table.odd_rows import are_numbers, odd_rows
from granviz.table.options import MOST_HEADER_ROW, AmbiguousFileError, ReadOptions, row_list
from granviz.table.writing import unescaped
from granviz.words import counted, distinct, shorten

MOST_BYTES = 2 * 1024**3
MOST_COLUMNS = 2000
HEAD_CHARACTERS = 1 << 20
HEAD_ROWS = MOST_HEADER_ROW
SEPARATORS = (",", ";", "\t", "|")


def read_cells(path: Path, options: ReadOptions) -> tuple[pa.Table, ReadOptions]:
    """The file's cells, null where empty, and the options with what was inferred filled in."""
    try:
        options = replace(options, encoding=options.encoding or _encoding(path))
        with path.open(encoding=options.encoding) as file:
            head = file.read(HEAD_CHARACTERS).removeprefix("\ufeff")
        if "\0" in head:
            raise GranvizError(
                "The file holds NUL characters, so it is not plain text. Choose another encoding, or save it as CSV."
            )
        separator = options.separator or _separator(head)
        rows, first_lines = _head_rows(head, separator)
        header = _checked_header(rows) if options.header is None else options.header
        options = replace(options, separator=separator, header=header)
        return _without_odd_rows(_tidy(*_parse(path, options, rows, first_lines)), options), options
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


def _checked_header(rows: list[list[str]]) -> int:
    """The header row, unless it reads like the rows below it. A run of whole numbers, such as years, is a header."""
    number = _header_row(rows)
    first, below = rows[number - 1], [row for row in rows[number : number + 20] if len(row) == len(rows[number - 1])]
    heads = [
        head.strip() for head, *cells in zip(first, *below, strict=True) if are_numbers(pa.array(cells, pa.string()))
    ]
    is_run = len(heads) > 1 and all(map(str.isdecimal, heads)) and all(int(b) - int(a) == 1 for a, b in pairwise(heads))
    if heads and not is_run and are_numbers(pa.array(heads)):
        answers = {str(number): "it names the columns", "0": "the file has no header"}
        raise AmbiguousFileError(
            f"The first row, “{shorten(', '.join(first), 60)}”, looks like data.", "header", answers
        )
    return number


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
    cells, ragged = _read_csv(pa.OSFile(str(path)), options, width, first_lines[header])
    if ragged and options.ragged != "drop":
        cells = _padded(path, options, width, first_lines[header])
    last = cells.column(cells.num_columns - 1)[-1].as_py() if cells.num_rows else None
    if last and last.endswith("\n") and last.count("\n") > 1:
        raise GranvizError(
            f"The quotation mark before “{shorten(last.splitlines()[0], 30)}” is never closed. Close or remove it."
        )
    if not cells.num_rows:
        raise GranvizError("No row has as many cells as the header. Choose another separator, or another header row.")
    return cells, names


def _read_csv(source: pa.NativeFile, options: ReadOptions, width: int, skipped_lines: int) -> tuple[pa.Table, bool]:
    """The rows that have `width` cells, and whether there were others."""
    ragged = False

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        nonlocal ragged
        ragged |= bool(row.text.strip(f" \t{options.separator}"))
        return "skip"

    fields = [str(index) for index in range(width)]
    encoding = "utf8" if options.encoding == "ascii" else options.encoding
    with source:
        cells = pyarrow.csv.read_csv(
            source,
            pyarrow.csv.ReadOptions(
                column_names=fields, skip_rows=skipped_lines, encoding=encoding, block_size=1 << 23
            ),
            pyarrow.csv.ParseOptions(
                delimiter=options.separator, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(fields, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    return cells, ragged


def _padded(path: Path, options: ReadOptions, width: int, skipped_lines: int) -> pa.Table:
    """With every row made as wide as the widest. That needs the user's word, unless only empty cells are in excess."""

    def rows() -> Iterator[list[str]]:
        with path.open(encoding=options.encoding, newline="") as file:
            for row in csv.reader(islice(file, skipped_lines, None), delimiter=options.separator or ","):
                if any(cell.strip() for cell in row):
                    yield row if any(cell.strip() for cell in row[width:]) else row[:width]

    widths = np.fromiter(map(len, rows()), int)
    if (odd := np.flatnonzero(widths != width)).size and options.ragged is None:
        example = shorten((options.separator or ",").join(next(islice(rows(), odd[0], None))), 60)
        question = (
            f"The table has {width} columns, but not in {row_list((odd + 1).tolist())}: “{example}” has "
            f"{counted(widths[odd[0]], 'cell')}."
        )
        raise AmbiguousFileError(question, "ragged", {"pad": "fill out the short rows", "drop": "leave those rows out"})
    widest, evened = max(int(widths.max()), width), io.StringIO()
    if widest > MOST_COLUMNS:
        raise GranvizError(f"A row has {widest:,} cells, and the limit is {MOST_COLUMNS:,}. Correct or remove it.")
    csv.writer(evened, delimiter=options.separator or ",").writerows(row + [""] * (widest - len(row)) for row in rows())
    return _read_csv(pa.BufferReader(evened.getvalue().encode()), replace(options, encoding="utf8"), widest, 0)[0]


def _without_odd_rows(cells: pa.Table, options: ReadOptions) -> pa.Table:
    if options.odd_rows == "keep" or not (rows := odd_rows(cells)).size:
        return cells
    if options.odd_rows is None:
        example = shorten(", ".join(filter(None, cells.slice(rows[0], 1).to_pylist()[0].values())), 60)
        question = (
            f"There seem to be totals, units or notes, not data, in {row_list((rows + 1).tolist())}: “{example}”."
        )
        raise AmbiguousFileError(question, "odd_rows", {"drop": "leave that out", "keep": "keep it as data"})
    return cells.filter(~np.isin(np.arange(cells.num_rows), rows))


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
