"""Bringing a stored workspace up to the current format, once, so that it keeps its meaning."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from granviz.recipe.document import from_json, to_json
from granviz.service.history import Source
from granviz.service.memory import digest
from granviz.table.table import Table
from granviz.table.weights import Weighting

TYPING_OPTIONS = ("decimal", "date_order", "strays", "case")
SHARES_BELOW = 0.1


def from_format_1(db: sqlite3.Connection, frame_of: Callable[[Source], pd.DataFrame]) -> None:
    """Format 1 stored every column's reading, and new fields of those default to what it did. This adds the rest."""
    moved: dict[str, str] = {}
    for position, text in db.execute("SELECT position, state FROM steps").fetchall():
        step = json.loads(text)
        if step["source"] not in moved:
            (stored,) = db.execute("SELECT json FROM parts WHERE hash = ?", (step["source"],)).fetchone()
            source = to_json(_source(stored, frame_of))
            db.execute("INSERT OR IGNORE INTO parts VALUES (?, ?)", (digest(source), source))
            moved[step["source"]] = digest(source)
        step["source"] = moved[step["source"]]
        if step["target"] and step["target"]["mode"] == "classes":
            step["target"] |= {"even_padding": True, "keep_unanswered": True}
        db.execute("UPDATE steps SET state = ? WHERE position = ?", (json.dumps(step), position))
    db.executemany("DELETE FROM parts WHERE hash = ?", [(old,) for old in moved])


def _source(stored: str, frame_of: Callable[[Source], pd.DataFrame]) -> Source:
    source = from_json(Source, stored, "workspace")
    if source.question is not None:
        return source
    of_cells = {**json.loads(stored)["options"], **dict.fromkeys(TYPING_OPTIONS)}
    cells = f"cells-{digest(json.dumps(of_cells, separators=(',', ':'), ensure_ascii=False))}.arrow"
    # A row that raised no question then is data, whatever is now asked about it.
    options = replace(source.options, odd_rows=source.options.odd_rows or "keep", subheader="none")
    source = replace(source, options=options, cells=cells)
    return replace(source, weighting=_weighting(source, frame_of(source))) if source.weights else source


def _weighting(source: Source, frame: pd.DataFrame) -> Weighting:
    """Weights were counts, unless they were so small as to be shares."""
    table = Table(frame, source.weights, source.readings, weighting="counts")
    assert table.weights is not None
    return "relative" if 0 < table.total < SHARES_BELOW * np.count_nonzero(table.weights) else "counts"
