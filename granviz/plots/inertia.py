"""The scree plot."""

from granviz.arrays import Array
from granviz.nominal.level_map import LevelMap
from granviz.plots import figures
from granviz.plots.figures import Chart
from granviz.plots.palette import BLUE, ORANGE

NO_AXIS = "There is no axis, since every level has the same profile."


def scree_chart(level_map: LevelMap) -> Chart:
    title = f"{level_map.subject}: the inertia of each axis"
    if not (rank := level_map.rank):
        return figures.note_chart(title, NO_AXIS)
    axes = list(range(1, rank + 1))

    def bars(name: str, shares: Array, colour: str) -> figures.Spec:
        marker = {"color": colour, "opacity": [1 if axis <= level_map.elbow else 0.35 for axis in axes]}
        told = "axis %{x}: %{y:.1%}"
        return figures.bars(axes, shares[:rank].tolist(), name, colour, marker=marker, hovertemplate=told)

    data = [bars("raw", level_map.shares, BLUE)]
    if level_map.adjusted_shares is not None:
        data.append(bars("adjusted (Greenacre)", level_map.adjusted_shares, ORANGE))
    at = min(level_map.elbow, rank)
    height = max(trace["y"][at - 1] for trace in data if at <= len(trace["y"]))
    elbow = {"x": at, "y": height, "text": "elbow", "ax": 18, "ay": -24, "arrowcolor": figures.MUTED, "arrowwidth": 1}
    return figures.chart(
        title,
        data,
        340,
        xaxis=figures.axis("axis", dtick=1),
        yaxis=figures.axis("share of the inertia", showgrid=True, tickformat=".3~%"),
        annotations=[elbow] if level_map.elbow <= rank > 2 else [],
        showlegend=len(data) > 1,
    )
