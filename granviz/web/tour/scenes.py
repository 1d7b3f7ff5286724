"""What each demonstration shows: one sentence and one picture, both from the code of the page that it opens in."""

from dataclasses import dataclass, replace
from typing import Any

from dash import html
from dash.development.base_component import Component

from granviz.fuzzy.comparison import TITLES, USUAL_LIMIT, comparison_of
from granviz.nominal.scales import compared_scales
from granviz.plots.areas import unit_chart, unit_maps
from granviz.plots.classes import class_tiles
from granviz.plots.fuzzy_rules import of_method
from granviz.plots.grids import GridLayout, Room
from granviz.plots.palette import class_colours, layers
from granviz.plots.validation import fold_scores
from granviz.progress import Progress
from granviz.resolution.areas import ACROSS
from granviz.resolution.grids import shape_text
from granviz.resolution.pair_grids import ALONE, JOINT, compared_grids, pair_grid
from granviz.resolution.resolutions import scored_resolutions
from granviz.resolution.zonings import by_squares
from granviz.rough.selection import tiling_of
from granviz.study.columns import stats_of
from granviz.study.cut_line import axis_of, line_of
from granviz.table.outcome import Stat
from granviz.validation.cross import cross_validate
from granviz.web.bars import stacked_bar
from granviz.web.compare import two
from granviz.web.compare.choices import ALPHA, SUPPORT, area_columns, chosen_pair, grid_specs, panel_specs
from granviz.web.compare.grid_picture import colour_key, grid_picture
from granviz.web.dependency import classes, headline
from granviz.web.dependency.choices import selection_of
from granviz.web.fuzzy import rules
from granviz.web.histogram import Levels, small_histogram
from granviz.web.kit.choices import Integer, OneOf
from granviz.web.kit.controls import facts, heading, hint, legend, row
from granviz.web.kit.markup import markup, tag
from granviz.web.kit.pictures import graph
from granviz.web.kit.view import View
from granviz.web.maps.choices import MapChoices
from granviz.words import amount, counted, listing, rounded

HEIGHT = 350
GRID_ROOM = Room(480, HEIGHT - 24, 9)
UNITS_ACROSS = Integer("units_across", scope="moment")
SCALE, REFITTED = OneOf("scale", scope="moment"), OneOf("refitted", scope="moment")


@dataclass(frozen=True)
class Scene:
    sentence: str
    picture: list[Any]


def _beside(*parts: Any) -> Component:
    return html.Div([html.Div(part) for part in parts], className="beside")


def implications(view: View, progress: Progress) -> Scene:
    ((grid, holding),) = compared_grids(
        view.session, chosen_pair(view), grid_specs(view), ALPHA.of(view), SUPPORT.of(view)
    )
    story = "no implication: neither ever settles the other"
    if holding:
        bilateral = sum(implication.bilateral for implication in holding)
        both_ways = "each" if bilateral == len(holding) else bilateral
        story = f"{counted(len(holding), 'implication')}, {both_ways} holding both ways"
    cells = grid_picture("tour-grid", GridLayout(view.session, grid, "count", GRID_ROOM))
    picture = _beside(cells, two.implication_list(grid, holding))
    return Scene(f"With {counted(grid.shape[0], 'value')} each, X and Y have {story}.", [picture])


def ten_objects(view: View, progress: Progress) -> Scene:
    now = selection_of(view)
    story = (
        f"{listing(now.known)} settle {listing(now.targets)} for {amount(now.headline.settled_rows)} of the "
        f"{amount(now.headline.n_rows)} objects, so γ is {now.headline.gamma:g}, where chance gives "
        f"{now.headline.chance:.2f}."
    )
    return Scene(story, [headline.gamma_figures(now.headline, "gamma"), *classes.objects(now)])


def gamma_on_noise(view: View, progress: Progress) -> Scene:
    now = selection_of(view)
    story = (
        f"With {counted(len(now.known), 'column')} of pure noise, γ for a tossed coin is {now.headline.gamma:.2f}, and "
        f"a shuffled coin gives {now.headline.chance:.2f}."
    )
    return Scene(
        story, [headline.gamma_figures(now.headline, "gamma"), graph("tiles", class_tiles(tiling_of(now), 310))]
    )


def checkerboard(view: View, progress: Progress) -> Scene:
    grid = pair_grid(view.session, chosen_pair(view), *grid_specs(view))
    ways = {ALONE: "Cut one at a time, the columns get", JOINT: "Cut together, the columns get"}
    story = (
        f"{ways.get(grid.spec, 'The rows lie on')} a {shape_text(grid.shape)} grid, which tells "
        f"{grid.target_bits:z.3f} bits about the label."
    )
    layout = GridLayout(view.session, grid, "target", GRID_ROOM)
    picture = html.Div(grid_picture("tour-grid", layout), className="square")
    return Scene(story, [colour_key(layout.shading), picture])


def areal_units(view: View, progress: Progress) -> Scene:
    compared, at = by_squares(area_columns(view), 0), ACROSS.index(UNITS_ACROSS.of(view))
    correlation, zoning = compared.correlation, compared.zonings[at]
    story = (
        f"Lot area and bedrooms correlate {correlation.by_row:+.2f} across homes, and {correlation.by_zoning[at]:+.2f} "
        f"across {counted(zoning.units.count, 'square')} of the same map."
    )
    unit_map = graph("tour-map", unit_maps(compared, [at], HEIGHT + 30))
    chart = graph("tour-areas", unit_chart(compared, "correlation", 330, marked=at))
    return Scene(story, [_beside(unit_map, [heading("Correlation, by unit"), chart])])


def overfitting(view: View, progress: Progress) -> Scene:
    session, name = view.session, view.column()
    (scored,) = scored_resolutions(session, name, panel_specs(view, name), progress=progress)
    stats, n_bins = scored.resolution.stats, scored.resolution.n_bins
    story = (
        f"With {counted(n_bins, 'bin')}, the amount of a loan tells {scored.score:.4f} bits about its risk on the rows "
        f"that made the bins, and {scored.held_out:z.4f} on held-out rows."
    )
    line = line_of(session, name, scored.resolution.entry.partition)
    assert line is not None
    levels = Levels.fitting(session.outcome, [stats[:, :n_bins]], stats.sum(axis=1), 170, HEIGHT)
    picture = small_histogram(line, axis_of(session, line, "quantile"), levels, HEIGHT + 22, 100, labelled=True)
    key = row(
        legend(class_colours(session.outcome).items()), hint(f"Below: {levels.title.lower()}, with its 95% interval")
    )
    return Scene(story, [key, markup(picture, className="with-scale")])


def leak(view: View, progress: Progress) -> Scene:
    refitted = REFITTED.of(view, ("no", "yes")) == "yes"
    validation = cross_validate(view.session, progress=progress)
    score = validation.mean("woe", "linear", refitted=refitted)
    way = "inside each fold" if refitted else "on all rows before validating"
    story = (
        f"With bins of pure noise fitted {way}, a model scores an {validation.metric} of {score:.2f}, where chance "
        f"gives {validation.chance:.2f}."
    )
    return Scene(
        story,
        [html.Div(graph("folds", fold_scores(validation, "linear", HEIGHT + 20, only=refitted)), className="square")],
    )


def car_makes(view: View, progress: Progress) -> Scene:
    session, method = view.session, SCALE.of(view, ("alphabetical", "mca"))
    scaled, stats = compared_scales(session, MapChoices(view).names, {}).by_method[method], stats_of(session, "make")
    order, stack = scaled.scales["make"].sort_values().index, layers(stats, session.outcome)
    granules = map(session.granules("make").labels.index, order)
    bars = (
        [tag("span", make, class_="name"), stacked_bar(stack, at, stats[Stat.ROWS, at])]
        for make, at in zip(order, granules, strict=True)
    )
    way = "By name" if method == "alphabetical" else "By correspondence analysis"
    story = (
        f"{way}, the makes run from {order[0]} to {order[-1]}, and their order agrees with the other columns' by "
        f"an average squared correlation of {scaled.average_squared_correlation:.2f}."
    )
    key = row(hint("Share of each make's cars, by price:"), legend((layer.label, layer.colour) for layer in stack))
    return Scene(story, [key, markup(bars, className="small-bars ordered")])


def fuzzy_terms(view: View, progress: Progress) -> Scene:
    session, names = view.session, rules.variables(view)
    compared = comparison_of(session, names, rules.STEP.of(view), USUAL_LIMIT, 0, False, progress=progress)
    halves = (
        [
            heading(TITLES[method]),
            graph(f"{method}-rules", replace(of_method(compared, method), height=HEIGHT)),
            facts([("RMSE on held-out rows", rounded(compared.shown[method].held_out, 3))]),
        ]
        for method in compared.steps
    )
    return Scene(compared.contest, [_beside(*halves)])
