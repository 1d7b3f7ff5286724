"""What every public result can do: give a table, plot itself, and show both in a notebook."""

from html import escape
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from plotly.graph_objects import Figure
else:
    Figure = "plotly.graph_objects.Figure"  # for annotations, since importing Plotly is slow

__all__ = ["Figure", "Result"]

SHOWN_ROWS, SHOWN_COLUMNS = 30, 20


class Result:
    """A subclass has a `table` and a `plot`. A dataclass needs `repr=False` to keep the text that this gives."""

    if TYPE_CHECKING:  # a field, a property or a cached one

        @property
        def table(self) -> pd.DataFrame: ...

    @property
    def headline(self) -> str:
        """The answer, in a sentence."""
        raise NotImplementedError

    def plot(self) -> Figure:
        """A Plotly figure, with a title and labelled axes."""
        raise NotImplementedError

    def __repr__(self) -> str:
        if self.table.empty:
            return self.headline
        return f"{self.headline}\n{self.table.to_string(max_rows=SHOWN_ROWS, max_cols=SHOWN_COLUMNS)}"

    def _repr_html_(self) -> str:
        return as_html(self.headline, self.table)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if picture := self.plot()._repr_mimebundle_():  # a terminal has none
            display(picture, raw=True)
        display({"text/html": self._repr_html_(), "text/plain": repr(self)}, raw=True)


def as_html(headline: str, table: pd.DataFrame) -> str:
    rows = "" if table.empty else table.to_html(max_rows=SHOWN_ROWS, max_cols=SHOWN_COLUMNS)
    # The classes keep a notebook from reading a label such as "$5 to $9" as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(headline)}</p>{rows}</div>'
