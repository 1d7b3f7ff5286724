"""Several charts as the panels of one."""

from collections.abc import Sequence

import numpy as np

from granviz.plots import figures
from granviz.plots.figures import Chart, Spec, plain


def tiled(
    title: str, charts: Sequence[Chart], captions: Sequence[str], n_across: int, height: int, gutter: float = 0.3
) -> Chart:
    """Each brings two axes each way, at most. `height` is a line's, and `gutter` a panel's share for its labels."""
    n_down = -(-len(charts) // n_across)
    data: list[Spec] = []
    layout: Spec = {"barmode": "overlay", "shapes": [], "annotations": []}
    for place, (chart, caption) in enumerate(zip(charts, captions, strict=True)):
        down, across = divmod(place, n_across)
        box = {
            "x": ((across + gutter * bool(n_across > 1)) / n_across, (across + 1) / n_across),
            "y": (1 - (down + (0.8 if n_down > 1 else 1)) / n_down, 1 - (down + 0.08) / n_down),
        }
        for trace in chart.data:
            axes = {f"{way}axis": _renumbered(trace.get(f"{way}axis", way), place) for way in box}
            data.append({**trace, **axes, "showlegend": not place and trace.get("showlegend", True)})
        for name in sorted({"xaxis", "xaxis2", "yaxis", "yaxis2"} & chart.layout.keys()):
            axis, way = chart.layout[name], name[0]
            domain = np.interp(axis.get("domain", (0, 1)), (0, 1), box[way]).tolist()
            anchor = _renumbered(axis.get("anchor", "y" if way == "x" else "x"), place)
            key = _renumbered(name.replace("axis", ""), place).replace(way, f"{way}axis")
            layout[key] = {**axis, "domain": domain, "anchor": anchor}
        corner = {"xref": "paper", "yref": "paper", "x": sum(box["x"]) / 2, "y": box["y"][1], "xanchor": "center"}
        layout["annotations"].append({"text": plain(caption, 40), "showarrow": False, "yanchor": "bottom", **corner})
    return figures.chart(title, data, height * n_down, **layout)


def _renumbered(axis: str, place: int) -> str:
    """The name that a panel's axis, such as "y2", has among those of all panels."""
    number = 2 * place + int(axis[1:] or 1)
    return axis[0] + (str(number) if number > 1 else "")
