"""Plotly paints a heatmap as a bitmap, even in SVG. On paper, one of few cells is drawn as rectangles instead."""

from typing import Any

import numpy as np

from granviz.arrays import Array

MOST_CELLS = 1024
SCALE_KEYS = {
    "zmin": "cmin",
    "zmax": "cmax",
    **{key: key for key in ("colorscale", "colorbar", "coloraxis", "showscale")},
}
KEPT_KEYS = ("name", "xaxis", "yaxis", "hoverinfo", "textfont")


def as_vector(trace: dict[str, Any], *, always: bool = False) -> dict[str, Any]:
    # A single line is a stripe, which is already pooled to the width of its picture.
    if trace["type"] != "heatmap" or (len(trace["z"]) > 1 and np.size(trace["z"]) > MOST_CELLS and not always):
        return trace
    values = np.array(trace["z"], dtype=float)
    lines, columns = np.nonzero(~np.isnan(values))
    ys, xs = (_edges(trace, way, size) for way, size in zip("yx", values.shape, strict=True))
    marker = {
        "color": values[lines, columns].tolist(),
        "line": {"color": "#fff", "width": trace.get("xgap", 0)},
        **{new: trace[old] for old, new in SCALE_KEYS.items() if old in trace},
    }
    if "dx" in trace:  # a field, whose cells are outlined in their own colours so that no seams show
        marker["colorscale"] = [[at, _on_white(colour)] for at, colour in marker["colorscale"]]
        marker["line"] = {"width": 1, **{key: marker[key] for key in ("color", "colorscale", "cmin", "cmax")}}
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


def _on_white(colour: str) -> str:
    """Where translucent cells overlap, they would be darker."""
    if not colour.startswith("rgba("):
        return colour
    *channels, opacity = map(float, colour.removeprefix("rgba(").removesuffix(")").split(","))
    return f"rgb({','.join(f'{255 + opacity * (channel - 255):.0f}' for channel in channels)})"


def _edges(trace: dict[str, Any], way: str, n_cells: int) -> list[Any]:
    """A heatmap lists them, or else its cells lie at even steps: by default at 0, 1, 2 and so on."""
    return trace.get(way, (trace.get(f"{way}0", 0) + trace.get(f"d{way}", 1) * np.arange(-0.5, n_cells)).tolist())


def _lengths(edges: list[Any]) -> Array:
    """Between dates, Plotly counts milliseconds."""
    return np.diff(np.array(edges, "datetime64[ms]").astype(float) if isinstance(edges[0], str) else edges)
