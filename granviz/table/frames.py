"""Arrow's cells as a DataFrame."""

import json
from typing import Any

import pandas as pd
import pyarrow as pa

from granviz.table.inference import LABELLED_CODES

LABELLED = b"granviz.labelled_codes"  # in a field's metadata


def frame_of(cells: pa.Table) -> pd.DataFrame:
    """Over the same memory, but for categoricals, periods and columns of mixed types."""
    frame = pd.DataFrame(dict(zip(cells.column_names, map(array_of, cells.columns), strict=True)), copy=False)
    marked = [field for field in cells.schema if LABELLED in (field.metadata or {})]
    if marked:
        frame.attrs[LABELLED_CODES] = {field.name: json.loads(field.metadata[LABELLED]) for field in marked}
    return frame


def array_of(column: pa.ChunkedArray) -> Any:
    if pa.types.is_union(column.type):
        return pd.Series(column.to_pylist(), dtype=object)
    if pa.types.is_dictionary(column.type) or isinstance(column.type, pa.ExtensionType):
        return column.to_pandas()
    if pa.types.is_string_view(column.type):  # pandas and most of Arrow's functions do not take views
        column = column.cast(pa.large_string())
    return pd.arrays.ArrowExtensionArray(column.cast(pa.string()) if pa.types.is_null(column.type) else column)
