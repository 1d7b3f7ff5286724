"""Where the table lies in a text file, and how its cells are separated."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

import chardet
import clevercsv
import pyarrow as pa
import pyarrow.csv

from granviz.errors import AmbiguousFileError, GranvizError
from granviz.sources.limits import check_shape
from granviz.sources.odd_rows import are_numbers
from granviz.table.options import MOST_HEADER_ROW, ReadOptions
from granviz.words import shorten

HEAD_CHARACTERS = 1 << 20
HEAD_ROWS = MOST_HEADER_ROW
SEPARATORS = (",", ";", "\t", "|")


@dataclass(frozen=True)
class Layout:
    options: ReadOptions  # with the encoding, the separator and the header filled in
    names: list[str]
    width: int
    skipped_lines: int


@dataclass(frozen=True)
class Header:
    options: ReadOptions  # with the header filled in
    names: list[str]
    width: int
    n_rows: int  # before the first row of data


def find_layout(path: Path, options: ReadOptions, sniffed_bytes: int) -> Layout:
    encoding = options.encoding or _encoding(path, sniffed_bytes)
    with path.open(encoding=encoding) as file:
        head = file.read(HEAD_CHARACTERS).removeprefix("\ufeff")
    if "\0" in head:
        raise GranvizError(
            "The file holds NUL characters, so it is not plain text. Choose another encoding, or save it as CSV."
        )
    separator = options.separator or _separator(head)
    rows, first_lines = _head_rows(head, separator)
    header = find_header(rows, replace(options, encoding=encoding, separator=separator))
    return Layout(header.options, header.names, header.width, first_lines[header.n_rows])


def find_header(rows: list[list[str]], options: ReadOptions) -> Header:
    """From the first rows of a text file or a sheet."""
    check_shape(0, min(map(len, filter(None, rows[-2:])), default=0))  # before any work on each column
    header = _checked_header(rows) if options.header is None else options.header
    body = [row for row in rows[header:] if any(cell.strip() for cell in row)]
    if not body:
        raise GranvizError("The file has a header but no rows. Choose one with at least one row of data.")
    names, widths = rows[header - 1] if header else [], Counter(map(len, body))
    width = widths.most_common(1)[0][0]
    if len(names) in widths or any(name.strip() for name in names[width:]):
        width = len(names)
    elif (
        header
        and len(names) == width - 1
        and all(row[-1].strip() for row in body[:5])
        and len({row[0] for row in body}) == len(body)
    ):
        names = ["", *names]  # R writes row names with no header above them
    check_shape(0, width)
    return Header(replace(options, header=header), names, width, header)


def _encoding(path: Path, sniffed_bytes: int) -> str:
    size = path.stat().st_size
    with path.open("rb") as file:
        found = chardet.detect(file.read(min(size, sniffed_bytes)), max_bytes=sniffed_bytes)
    if found["encoding"] is None:
        raise GranvizError(f"This is not a text file (it looks like {found['mime_type']}). Save the table as CSV.")
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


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
