"""What each demonstration shows: one sentence and one picture, both from the code of the page that it opens in."""

from dataclasses import dataclass
from typing import Any

from dash import html
from dash.development.base_component import Component

from granviz.fuzzy.scored_rules import rule_steps
from granviz.nominal.scales import level_scales
from granviz.progress import Progress
from granviz.resolution.areas import ACROSS
from granviz.rough.tiles import tiles
from granviz.service import ladders, pairs
from granviz.study.columns import stats_of
from granviz.study.cut_line import axis_of
from granviz.validation.cross import cross_validate
from granviz.web.bars import stacked_bar
from granviz.web.compare import areas, two
from granviz.web.compare.grid_picture import GridPicture
from granviz.web.dependency import classes, headline
from granviz.web.dependency.choices import selection_of
from granviz.web.fuzzy import rules
from granviz.web.fuzzy.rule_picture import rule_picture
from granviz.web.histogram import Levels, small_histogram
from granviz.web.kit.controls import facts, heading, hint, legend, row
from granviz.web.kit.markup import markup, tag
from granviz.web.kit.view import View
from granviz.web.maps.choices import MapChoices
from granviz.web.palette import class_colours, layers
from granviz.web.validate import cross
from granviz.words import amount, counted, listing, rounded

HEIGHT = 350


@dataclass(frozen=True)
class Scene:
    sentence: str
    picture: list[Any]


def _beside(*parts: Any) -> Component:
    return html.Div([html.Div(part) for part in parts], className="beside")


def implications(view: View, progress: Progress) -> Scene:
    grid = pairs.pair_grid(view.session, two.chosen_pair(view), view.text("grids"))
    (found,) = pairs.implications_by_grid(view.session, [grid], *two.thresholds(view))
    values = f"With {counted(len(grid.entries[0].partition), 'value')} each, X and Y have"
    bilateral = sum(implication.bilateral for implication, _ in found)
    story = "no implication: neither ever settles the other"
    if found:
        both_ways = "each" if bilateral == len(found) else bilateral
        story = f"{counted(len(found), 'implication')}, {both_ways} holding both ways"
    picture = GridPicture(view.session, grid, "count", "tour", HEIGHT).draw()
    return Scene(f"{values} {story}.", [_beside(picture, two.implication_list(grid, found))])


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
        story, [headline.gamma_figures(now.headline, "gamma"), classes.key(now), classes.treemap(now, tiles(now), 270)]
    )


def checkerboard(view: View, progress: Progress) -> Scene:
    session, names, spec = view.session, two.chosen_pair(view), view.text("grids")
    grid = pairs.pair_grid(session, names, spec)
    shape = " × ".join(str(len(entry.partition)) for entry in grid.entries)
    way = {pairs.ALONE: "Cut one at a time, the columns get", pairs.JOINT: "Cut together, the columns get"}.get(
        spec, "The rows lie on"
    )
    story = f"{way} a {shape} grid, which tells {pairs.target_bits(session, grid):z.2f} bits about the label."
    return Scene(
        story,
        [
            two.colour_key(view, "target"),
            html.Div(GridPicture(session, grid, "target", "tour", HEIGHT).draw(), className="square"),
        ],
    )


def areal_units(view: View, progress: Progress) -> Scene:
    survey, at = areas.survey_of(view), ACROSS.index(int(view.text("units_across")))
    zonings = [areas.squares(survey, across, 0) for across in ACROSS]
    correlations = [survey.ground.by_row[1], *(zoning.units.figures[1] for zoning in zonings)]
    story = (
        f"Lot area and bedrooms correlate {correlations[0]:+.2f} across homes, and {correlations[at + 1]:+.2f} across "
        f"{counted(zonings[at].units.count, 'square')} of the same map."
    )
    maps, key = areas.unit_maps(survey, zonings, at)
    chart = areas.unit_chart("tour-areas", zonings, correlations, None, 330, marked=at + 1)
    return Scene(story, [_beside([row(hint("Mean lot area:"), key), maps], [heading("Correlation, by unit"), chart])])


def overfitting(view: View, progress: Progress) -> Scene:
    session, name = view.session, view.text("column")
    rung = ladders.rung(session, name, view.text("panels"))
    assert rung is not None
    assert rung.line is not None
    ((fitted, held),) = ladders.scores(session, name, [rung], progress)
    story = (
        f"With {counted(len(rung.line.cuts), 'bin')}, the amount of a loan tells {fitted:.3f} bits about its risk on "
        f"the rows that made the bins, and {held:z.3f} on held-out rows."
    )
    levels = Levels.fitting(
        session.outcome, [rung.stats[:, : len(rung.line.cuts)]], rung.stats.sum(axis=1), 170, HEIGHT
    )
    picture = small_histogram(
        rung.line, axis_of(session, rung.line, "quantile"), levels, HEIGHT + 22, 100, labelled=True
    )
    key = row(
        legend(class_colours(session.outcome).items()), hint(f"Below: {levels.title.lower()}, with its 95% interval")
    )
    return Scene(story, [key, markup(picture, className="with-scale")])


def leak(view: View, progress: Progress) -> Scene:
    session, refitted = view.session, view.text("refitted") == "yes"
    found = cross_validate(session, progress=progress)
    score = found.mean("woe", "linear", refitted=refitted)
    way = "inside each fold" if refitted else "on all rows before validating"
    story = (
        f"With bins of pure noise fitted {way}, a model scores an {found.metric} of {score:.2f}, where chance gives "
        f"{found.chance:.2f}."
    )
    return Scene(story, [html.Div(cross.fold_chart(found, "linear", HEIGHT + 20, only=refitted), className="square")])


def car_makes(view: View, progress: Progress) -> Scene:
    session, method = view.session, view.text("scale")
    found, stats = level_scales(session, MapChoices(view).names, method, {}), stats_of(session, "make")
    order, stack = found.scales["make"].sort_values().index, layers(stats, session.outcome)
    granules = map(session.granules("make").labels.index, order)
    bars = (
        [tag("span", make, class_="name"), stacked_bar(stack, at, stats[0, at])]
        for make, at in zip(order, granules, strict=True)
    )
    way = "By name" if method == "alphabetical" else "By correspondence analysis"
    story = (
        f"{way}, the makes run from {order[0]} to {order[-1]}, and their order agrees with the other columns' by "
        f"an average squared correlation of {found.average_squared_correlation:.2f}."
    )
    key = row(hint("Share of each make's cars, by price:"), legend((layer.label, layer.colour) for layer in stack))
    return Scene(story, [key, markup(bars, className="small-bars ordered")])


def fuzzy_terms(view: View, progress: Progress) -> Scene:
    session, names = view.session, rules.variables(view)
    fits = rule_steps(session, names, rules.USUAL_LIMIT, 0, progress=progress)
    panels = rules.Panels(view, fits)
    halves = (
        [
            heading(title),
            markup(rule_picture(panels.shown[method].rules), className="plane with-terms"),
            facts([("RMSE on held-out rows", rounded(panels.shown[method].held_out, 3))]),
        ]
        for method, (title, _) in rules.METHODS.items()
    )
    return Scene(panels.contest(), [_beside(*halves)])
