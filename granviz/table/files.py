"""The cells of a file. Each comes out as text; typing it is a later step."""

import csv
import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from granviz.errors import AmbiguousFileError, GranvizError
from granviz.table.containers import packing_of, unpacked
from granviz.table.layout import MOST_COLUMNS, Layout, check_shape, find_layout
from granviz.table.odd_rows import odd_rows
from granviz.table.options import ReadOptions, row_list
from granviz.table.writing import unescaped
from granviz.threads import each
from granviz.words import counted, distinct, level_text, shorten

MOST_BYTES = 2 * 1024**3
MOST_CELL_BYTES = 100_000
LARGE_BYTES = 256 << 20  # the encoding is told from this much; a longer file is parsed a block at a time
BLOCK_BYTES = 1 << 22
RAGGED = {"pad": "fill out the short rows", "drop": "leave those rows out"}


def read_cells(path: Path, options: ReadOptions, scratch: Path | None = None) -> tuple[pa.Table, ReadOptions]:
    """The file's cells, null where empty, and the options with what was inferred filled in.

    Given a `scratch` folder, the cells of a large file are kept there, and only mapped to memory.
    """
    with _explained(path):
        if path.stat().st_size > MOST_BYTES:
            raise GranvizError(
                f"The file is larger than the limit of {MOST_BYTES >> 30} GB. Export fewer rows or columns."
            )
        with unpacked(path, options, scratch) as (text, options):
            layout, ragged = find_layout(text, options, LARGE_BYTES), list[str]()
            cells = _parsed(text, layout, ragged, scratch)
            if ragged and options.ragged != "drop":
                cells = _padded(text, layout)
    if not cells.num_rows:
        raise GranvizError("No row has as many cells as the header. Choose another separator, or another header row.")
    check_shape(cells.num_rows, 0)
    cells = _without_odd_rows(_tidy(cells, _names(cells, layout)), options)
    if not cells.num_rows:
        raise GranvizError("The file has a header but no rows of data. Choose one with at least one.")
    return cells, layout.options


def _parsed(path: Path, layout: Layout, ragged: list[str], scratch: Path | None) -> pa.Table:
    with pa.OSFile(str(path)) as file:
        if path.stat().st_size < LARGE_BYTES:
            return pyarrow.csv.read_csv(file, *_csv_options(layout, ragged))
        batches = pyarrow.csv.open_csv(file, *_csv_options(layout, ragged))
        with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
            sink, n_rows = f"{folder}/cells" if scratch else pa.BufferOutputStream(), 0
            with pa.ipc.new_file(sink, batches.schema) as writer:
                for batch in batches:
                    check_shape(n_rows := n_rows + batch.num_rows, 0)
                    writer.write_batch(batch)
            return pa.ipc.open_file(pa.memory_map(sink) if isinstance(sink, str) else sink.getvalue()).read_all()


def stream_cells(path: Path, options: ReadOptions) -> tuple[ReadOptions, Iterator[pa.Table]]:
    """As `read_cells`, a block at a time, so that the file may be of any size. The encoding is told from its start."""
    with _explained(path):
        if options.ragged == "pad" or packing_of(path) or path.stat().st_size <= 2 * BLOCK_BYTES:
            cells, options = read_cells(path, options)
            return options, iter([cells])
        layout = find_layout(path, options, 2 * BLOCK_BYTES)

    def blocks() -> Iterator[pa.Table]:
        ragged: list[str] = []
        names, done = None, 0
        with _explained(path), pa.OSFile(str(path)) as file:
            for batch in pyarrow.csv.open_csv(file, *_csv_options(layout, ragged)):
                if ragged and options.ragged is None:
                    raise AmbiguousFileError(
                        f"The table has {layout.width} columns, but not in “{shorten(ragged[0], 60)}”.",
                        "ragged",
                        RAGGED,
                    )
                cells = pa.Table.from_batches([batch])
                names = names or _names(cells, layout)
                if late := _names(cells, layout).keys() - names.keys():
                    raise GranvizError(
                        f"Column {min(late) + 1} has no name, and has values only far down. Give it a name."
                    )
                yield _without_odd_rows(_tidy(cells, names), options, done)
                done += cells.num_rows

    return layout.options, blocks()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GranvizError(f"Cannot read {path.name}: {error.strerror or error}.") from error
    except LookupError as error:
        raise GranvizError("There is no such encoding. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise GranvizError(
            f"The file is not {getattr(error, 'encoding', 'that kind of')} text. Choose another encoding."
        ) from error
    except (csv.Error, pa.ArrowInvalid) as error:
        if "field limit" in str(error) or "straddl" in str(error):
            raise GranvizError(
                f"A cell is over the limit of {MOST_CELL_BYTES:,} bytes. Is a quotation mark left open?"
            ) from error
        raise GranvizError(f"The file is not a table of text in that encoding: {shorten(str(error), 120)}") from error


def _csv_options(layout: Layout, ragged: list[str]) -> tuple[Any, Any, Any]:
    """Rows of another width are skipped, and the first is put in `ragged`."""

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if not ragged and row.text.strip(f" \t{layout.options.separator}"):
            ragged.append(row.text)
        return "skip"

    fields = [str(index) for index in range(layout.width)]
    return (
        pyarrow.csv.ReadOptions(
            column_names=fields,
            skip_rows=layout.skipped_lines,
            encoding=layout.options.encoding,
            block_size=BLOCK_BYTES,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.options.separator, newlines_in_values=True, invalid_row_handler=on_ragged
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(fields, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )


def _padded(path: Path, layout: Layout) -> pa.Table:
    """With every row made as wide as the widest. That needs the user's word, unless only empty cells are in excess."""

    options, width = layout.options, layout.width

    def rows() -> Iterator[list[str]]:
        with path.open(encoding=options.encoding, newline="") as file:
            for row in csv.reader(islice(file, layout.skipped_lines, None), delimiter=options.separator or ","):
                if any(cell.strip() for cell in row):
                    yield row if any(cell.strip() for cell in row[width:]) else row[:width]

    widths = np.fromiter(map(len, rows()), int)
    if (odd := np.flatnonzero(widths != width)).size and options.ragged is None:
        example = shorten((options.separator or ",").join(next(islice(rows(), odd[0], None))), 60)
        question = (
            f"The table has {width} columns, but not in {row_list((odd + 1).tolist())}: “{example}” has "
            f"{counted(widths[odd[0]], 'cell')}."
        )
        raise AmbiguousFileError(question, "ragged", RAGGED)
    widest, evened = max(int(widths.max()), width), io.StringIO()
    if widest > MOST_COLUMNS:
        raise GranvizError(f"A row has {widest:,} cells, and the limit is {MOST_COLUMNS:,}. Correct or remove it.")
    csv.writer(evened, delimiter=options.separator or ",").writerows(row + [""] * (widest - len(row)) for row in rows())
    even = Layout(replace(options, encoding="utf8"), [], widest, 0)
    return pyarrow.csv.read_csv(pa.BufferReader(evened.getvalue().encode()), *_csv_options(even, []))


def _without_odd_rows(cells: pa.Table, options: ReadOptions, rows_before: int = 0) -> pa.Table:
    if options.odd_rows == "keep" or not (rows := odd_rows(cells)).size:
        return cells
    if options.odd_rows is None:
        example = shorten(", ".join(filter(None, cells.slice(rows[0], 1).to_pylist()[0].values())), 60)
        question = (
            "There seem to be totals, units or notes, not data, in "
            f"{row_list((rows + rows_before + 1).tolist())}: “{example}”."
        )
        raise AmbiguousFileError(question, "odd_rows", {"drop": "leave that out", "keep": "keep it as data"})
    return cells.filter(~np.isin(np.arange(cells.num_rows), rows))


def _names(cells: pa.Table, layout: Layout) -> dict[int, str]:
    """A name for each column, but for the nameless ones that hold nothing."""
    names = [level_text(name) for name in unescaped(pa.array(layout.names, pa.string())).to_pylist()]
    names += [""] * cells.num_columns
    kept = [index for index, column in enumerate(cells.columns) if names[index] or column.null_count < len(column)]
    return dict(zip(kept, distinct([names[index] or f"column {index + 1}" for index in kept]), strict=True))


def _tidy(cells: pa.Table, names: dict[int, str]) -> pa.Table:
    """The named columns, without the rows that hold nothing."""
    last = cells.column(cells.num_columns - 1)[-1].as_py() if cells.num_rows else None
    if last and last.endswith("\n") and last.count("\n") > 1:
        raise GranvizError(
            f"The quotation mark before “{shorten(last.splitlines()[0], 30)}” is never closed. Close or remove it."
        )
    for index, name in names.items():
        if (pc.max(pc.binary_length(cells.column(index))).as_py() or 0) > MOST_CELL_BYTES:
            raise GranvizError(
                f"A cell of “{shorten(name, 40)}” is over the limit of {MOST_CELL_BYTES:,} bytes. Is a "
                "quotation mark left open?"
            )
    cells = pa.table(list(each(unescaped, map(cells.column, names), cells.num_rows)), list(names.values()))
    if cells.num_columns > 1 and all(column.null_count for column in cells.columns):
        filled = pc.is_valid(cells.column(0))
        for column in cells.columns[1:]:
            filled = pc.or_(filled, pc.is_valid(column))
        cells = cells.filter(filled)
    return cells
