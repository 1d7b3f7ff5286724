"""The cells of a file of any format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from granviz.errors import GranvizError
from granviz.sources.containers import packing_of, unpacked
from granviz.sources.delimited import read_delimited, stream_delimited
from granviz.sources.limits import MOST_BYTES
from granviz.table.options import ReadOptions


def read_cells(path: Path, options: ReadOptions, scratch: Path | None = None) -> tuple[pa.Table, ReadOptions]:
    """The file's cells, null where empty, and the options with what was inferred filled in.

    Given a `scratch` folder, the cells of a large file are kept there, and only mapped to memory.
    """
    with _readable(path):
        if path.stat().st_size > MOST_BYTES:
            raise GranvizError(
                f"The file is larger than the limit of {MOST_BYTES >> 30} GB. Export fewer rows or columns."
            )
        with unpacked(path, options, scratch) as (text, options):
            cells, options = read_delimited(text, options, scratch)
    if not cells.num_rows:
        raise GranvizError("The file has a header but no rows of data. Choose one with at least one.")
    return cells, options


def stream_cells(path: Path, options: ReadOptions) -> tuple[ReadOptions, Iterator[pa.Table]]:
    """As `read_cells`, but plain text comes a block at a time, and so may be of any length."""
    with _readable(path):
        if packing_of(path) is None and (streamed := stream_delimited(path, options)):
            return streamed
    cells, options = read_cells(path, options)
    return options, iter([cells])


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GranvizError(f"Cannot read {path.name}: {error.strerror or error}.") from error
