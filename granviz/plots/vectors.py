"""Plotly paints a heatmap as a bitmap, even in SVG. On paper, one of few cells is drawn as rectangles instead."""

from typing import Any

import numpy as np

from granviz.arrays import Array

MOST_CELLS = 1024
SCALE_KEYS = {"zmin": "cmin", "zmax": "cmax", **{key: key for key in ("colorscale", "colorbar", "coloraxis")}}
KEPT_KEYS = ("name", "xaxis", "yaxis", "hoverinfo", "textfont")


def as_vector(trace: dict[str, Any]) -> dict[str, Any]:
    """A heatmap has `x` and `y` for the edges of its cells, or else they lie at 0, 1, 2 and so on."""
    if trace["type"] != "heatmap" or np.size(trace["z"]) > MOST_CELLS:
        return trace
    values = np.array(trace["z"], dtype=float)
    lines, columns = np.nonzero(~np.isnan(values))
    ys, xs = (trace.get(way, np.arange(-0.5, size).tolist()) for way, size in zip("yx", values.shape, strict=True))
    marker = {
        "color": values[lines, columns].tolist(),
        "line": {"color": "#fff", "width": trace.get("xgap", 0)},
        **{new: trace[old] for old, new in SCALE_KEYS.items() if old in trace},
    }
    return {
        "type": "bar",
        "x": [xs[column] for column in columns],
        "offset": 0,
        "width": _lengths(xs)[columns].tolist(),
        "base": [ys[line] for line in lines],
        "y": _lengths(ys)[lines].tolist(),
        "marker": marker,
        "showlegend": False,
        "textposition": "inside" if "texttemplate" in trace else "none",
        "insidetextanchor": "middle",
        **{key: trace[key] for key in KEPT_KEYS if key in trace},
        **{
            key: trace[key].replace("%{z", "%{marker.color")
            for key in ("hovertemplate", "texttemplate")
            if key in trace
        },
        **({"text": np.array(trace["text"])[lines, columns].tolist()} if "text" in trace else {}),
    }


def _lengths(edges: list[Any]) -> Array:
    """Between dates, Plotly counts milliseconds."""
    return np.diff(np.array(edges, "datetime64[ms]").astype(float) if isinstance(edges[0], str) else edges)
