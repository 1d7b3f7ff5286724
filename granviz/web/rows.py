"""One page of rows: the only rows that the browser ever gets."""

from collections.abc import Sequence

import pandas as pd
from dash.development.base_component import Component

from granviz.arrays import Array
from granviz.table.table import Table
from granviz.web.kit.markup import SCREEN_ONLY, markup, table, tag
from granviz.words import shorten, shorten_apart


def row_table(source: Table, rows: Array, names: Sequence[str]) -> Component:
    source, rows = source.in_file(rows)
    # Cell by cell, since taking rows from a column that is stored in chunks would first join all of them.
    cells = [[column[row] for row in rows.tolist()] for column in (source.cells(name).array for name in names)]
    lines = (
        [
            tag("span", f"{row + 1:,}", class_="muted"),
            *("" if pd.isna(cell) is True else shorten(str(cell), 40) for cell in line),
        ]
        for row, *line in zip(rows.tolist(), *cells, strict=True)
    )
    short = shorten_apart(names, 30)
    return markup(
        table(["Row", *(tag("span", short[name], title=name) for name in names)], lines, "text"), className=SCREEN_ONLY
    )
