"""What the analyst takes away."""

import codecs
from collections.abc import Iterator
from itertools import chain

from granviz.service.session import Session
from granviz.table.writing import csv_chunks

CHUNK_CELLS = 2_000_000


def binned_csv(session: Session, output: str) -> Iterator[bytes]:
    """The table with the recipe applied, in the separator and decimal mark of the upload.

    Other cells are as they were.
    """
    source, recipe = session.state.source, session.recipe()
    frame = session.workspace.frame(source.options)
    width = len(frame.columns) + (sum(map(len, recipe.values())) if output in ("onehot", "thermometer") else 0)
    step = max(CHUNK_CELLS // width, 100)
    frames = (recipe.apply(frame.iloc[start : start + step], output) for start in range(0, len(frame), step))
    commas = any(reading.decimal == "," for reading in source.readings.values())
    chunks = csv_chunks(frames, source.options.separator or ",", "," if commas else ".")
    # Excel needs the mark to see UTF-8, and a file in any other encoding most likely came from Excel.
    plain = codecs.lookup(source.options.encoding or "utf-8").name in ("ascii", "utf-8")
    return chain(
        [(b"" if plain else codecs.BOM_UTF8) + next(chunks)], chunks
    )  # a refusal comes before any byte is sent
