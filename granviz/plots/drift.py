"""Two sets of rows, column by column and granule by granule."""

from granviz.arrays import Array
from granviz.plots import figures
from granviz.plots.figures import Chart, Spec
from granviz.plots.palette import BLUE, GREY, ORANGE, PALE
from granviz.validation.drift import Drift

MOST_BARS = 25
HEIGHT = 270


def column_shifts(drift: Drift) -> Chart:
    title = f"How far each column has shifted: {' against '.join(drift.sides)}"
    if not drift.columns:
        return figures.note_chart(title, drift.headline)
    shown = drift.table.head(MOST_BARS).reset_index()
    if len(shown) < len(drift.columns):
        title += f" (the first {len(shown)} of {len(drift.columns):,} columns)"

    def bars(is_shifted: bool, name: str, colour: str) -> Spec:
        own = shown[shown["shifted"] == is_shifted]
        places = {"x": own["psi"].tolist(), "y": own.index.tolist(), "orientation": "h"}
        return {"type": "bar", "name": name, "marker": {"color": colour}, **places}

    chance = {"type": "scatter", "mode": "markers", "name": "chance", "marker": {"color": GREY, "symbol": "diamond"}}
    chance |= {"x": shown["chance"].tolist(), "y": shown.index.tolist()}
    return figures.chart(
        title,
        [bars(True, "clearly shifted", ORANGE), bars(False, "not clearly shifted", PALE), chance],
        80 + 20 * len(shown),
        barmode="overlay",
        xaxis=figures.axis("population stability index", showgrid=True, rangemode="tozero"),
        yaxis=figures.axis("column", autorange="reversed", **figures.named_ticks(shown["column"].tolist(), 30)),
    )


def granule_shares(drift: Drift, name: str) -> Chart:
    return _paired_bars(drift, name, drift.columns[name].shares, "share of rows", ".0%")


def granule_targets(drift: Drift, name: str) -> Chart:
    if drift.target is None:
        return figures.note_chart(f"The target by {name}", "There is no target.")
    levels = drift.columns[name].levels
    if drift.target.mode == "number":
        return _paired_bars(drift, name, levels, f"mean {drift.target.column}", ",~g")
    return _paired_bars(drift, name, levels, f"share with {drift.target.column} “{drift.target.event}”", ".0%")


def _paired_bars(drift: Drift, name: str, values: Array, measure: str, tick_format: str) -> Chart:
    column = drift.columns[name]
    shown = column.fullest(MOST_BARS)
    labels = [column.labels[index] for index in shown]
    is_thinned = len(shown) < column.n_occupied
    granules = f"{name} (the {len(shown)} fullest of {column.n_occupied:,} granules)" if is_thinned else name
    bars = [
        {
            "type": "bar",
            "name": figures.plain(side, 34),
            "y": heights,
            "marker": {"color": colour},
            "hovertemplate": f"%{{y:{tick_format}}}",
        }
        for side, heights, colour in zip(drift.sides, values[:, shown].tolist(), (BLUE, ORANGE), strict=True)
    ]
    return figures.chart(
        f"{measure[0].upper()}{measure[1:]} in each set, by {granules}",
        bars,
        HEIGHT,
        xaxis=figures.axis(granules, **figures.named_ticks(labels, 18)),
        yaxis=figures.axis(measure, showgrid=True, tickformat=tick_format),
        hovermode="x",
    )
