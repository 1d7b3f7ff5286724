"""Plotly figures as plain dicts, which paint sooner than its objects do. The stylesheet colours text and grid lines."""

import html
from typing import Any

from dash import dcc
from dash.development.base_component import Component

from granviz.words import shorten

Figure = dict[str, Any]

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "responsive": True,
    "modeBarButtons": [["toImage"]],
    "toImageButtonOptions": {"scale": 2, "filename": "granviz"},
}
FONT = {"family": "Inter, system-ui, sans-serif", "size": 12, "color": "#667085"}


def plain(text: str, length: int = 200) -> str:
    """Plotly would render tags and links in a label."""
    return html.escape(shorten(text, length), quote=False)


def translucent(colour: str, opacity: float) -> str:
    return f"rgba({','.join(map(str, bytes.fromhex(colour[1:])))},{opacity})"


def axis(title: str | None = None, **settings: Any) -> Figure:
    named = {"title": {"text": plain(title, 80), "standoff": 8, "font": {"size": 12}}} if title else {}
    return {
        "automargin": True,
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 4,
        **named,
        **settings,
    }


def curve(x: Any, y: Any, name: str, colour: str, *, dash: str = "solid", **settings: Any) -> Figure:
    line = {"color": colour, "width": 2, "dash": dash}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": list(x),
        "y": list(y),
        "name": plain(name),
        "line": line,
        **settings,
    }


def dot(x: Any, y: float, colour: str, text: str = "") -> Figure:
    marker = {"color": colour, "size": 10}
    labelled = {"text": [plain(text)], "textposition": "bottom center", "cliponaxis": False}
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": [x],
        "y": [y],
        "marker": marker,
        "showlegend": False,
        "hoverinfo": "skip",
        **labelled,
    }


def graph(name: str, data: list[Figure], height: int, *, tools: list[str] | None = None, **layout: Any) -> Component:
    """A click on a point sends the intent in its `customdata`.

    A lasso sends the intent in `meta`, with those as its value.
    """
    defaults = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": FONT,
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": "#1c2330",
            "bordercolor": "#1c2330",
            "font": {**FONT, "color": "#fff"},
            "align": "left",
        },
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    config: Any = {**CONFIG, "modeBarButtons": [["toImage", *(tools or [])]]}
    return dcc.Graph(
        id=name, figure={"data": data, "layout": {**defaults, **layout}}, config=config, style={"height": height}
    )
