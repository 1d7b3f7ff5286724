"""Polars frames and Arrow tables, read a column at a time as pandas would hold it, and made again from results."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa

from granviz.arrays import Array
from granviz.errors import GranvizError
from granviz.table.frames import array_of
from granviz.threads import each

NOT_IN_ARROW = (nw.Object, nw.Int128, nw.UInt128)


def is_foreign(data: object) -> bool:
    return isinstance(data, pa.Table) or nw.dependencies.is_polars_dataframe(data)


def names_of(data: Any) -> list[str]:
    """Asked before Narwhals sees the frame, so that a repeated name gets the same error as in pandas."""
    if isinstance(data, pa.Table):
        return data.column_names
    if nw.dependencies.is_polars_lazyframe(data):
        raise GranvizError("A LazyFrame has no rows yet. Call .collect() on it first.")
    if not is_foreign(data):
        raise GranvizError(
            f"Expected a pandas or Polars DataFrame, an Arrow table or a granviz Table, not {type(data).__name__}."
        )
    return data.columns


def cells_of(series: nw.Series[Any]) -> pd.Series:
    name, series = series.name, series.alias("cells")  # Polars takes some names for patterns
    if series.dtype in NOT_IN_ARROW:
        return pd.Series(series.to_list(), name=name)
    if series.dtype.is_float() and series.null_count():
        series = series.fill_null(np.nan)
    if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
        return pd.Series(series.to_numpy(), name=name, copy=False)  # NumPy's are counted faster
    cells = pd.Series(array_of(series.to_frame().to_arrow().column(0)), name=name, copy=False)
    if series.dtype == nw.Categorical and series.implementation.is_polars():
        # Polars lists these levels as it met them, which is no order that anyone declared.
        return cells.cat.reorder_categories(cells.cat.categories.sort_values())
    return cells


def levels_of(series: nw.Series[Any]) -> pd.Series:
    """Cells that are fit only to be encoded as levels, for which Polars' text needs no copy."""
    if series.dtype != nw.String:
        return cells_of(series)
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array(series.to_native())), name=series.name, copy=False)


def frame_for(backend: Any, columns: Mapping[str, Any], n_rows: int) -> Any:
    """A frame of that library, in which NaN is null. A column that is already one of its own is taken as it is."""
    natives = each(partial(_native, backend), columns.values(), n_rows)
    return nw.from_dict(dict(zip(columns, natives, strict=True)), backend=backend).to_native()


def _native(backend: Any, values: Any) -> Any:
    if isinstance(values, nw.Series):
        return values.to_native()
    cells = pd.Series(values, copy=False)
    if cells.dtype.kind == "f":
        numbers = cells.to_numpy()
        return _from_arrow(_with_nulls(numbers, np.isnan(numbers)), backend)
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return _from_arrow(pa.array(cells, from_pandas=True), backend)
    labels, ordered = cells.dtype.categories.tolist(), cells.dtype.ordered
    codes = _with_nulls(cells.array.codes, cells.array.codes < 0)
    if backend.is_pyarrow():
        return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, labels, ordered=ordered, safe=False)])
    # Polars would drop the order of Arrow's dictionary. It gathers faster by codes that have no sign.
    levels = nw.new_series("", labels, nw.Enum(labels) if ordered else nw.Categorical, backend=backend)
    return levels.to_native().gather(_from_arrow(codes.view(f"uint{codes.type.bit_width}"), backend))


def _with_nulls(values: Array, is_null: Array) -> pa.Array:
    """Arrow is slow to look for nulls, or to read a mask, where there are none."""
    return pa.array(values, mask=is_null if is_null.any() else None)


def _from_arrow(values: pa.Array, backend: Any) -> Any:
    return nw.from_arrow(pa.table({"values": values}), backend=backend)["values"].to_native()
