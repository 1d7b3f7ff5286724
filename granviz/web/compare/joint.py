"""Under two columns: cutting them alone or jointly, and what they show at each grain."""

from typing import Any

from dash.development.base_component import Component

from granviz.plots import figures
from granviz.plots.palette import GREEN
from granviz.recipe.entry import Entry
from granviz.resolution.grain_map import GrainMap, grain_map
from granviz.resolution.pair_grids import ALONE, JOINT, Cuttings, cuttings, is_classed
from granviz.web.compare.choices import GRIDS, THIRD, chosen_colouring, chosen_pair, grid_specs
from granviz.web.compare.frame import PATIENCE_SECONDS, adding
from granviz.web.compare.two import TITLES, panel, shape_text
from granviz.web.kit.controls import awaited, card, heading, hint, menu, sentence
from granviz.web.kit.markup import markup, tag
from granviz.web.kit.pictures import untitled_graph
from granviz.web.kit.view import View
from granviz.words import counted, listing, shorten


def below(view: View) -> Any:
    session, pair = view.session, chosen_pair(view)
    thirds = {"": "none", **{name: name for name in session.inputs if name not in pair}}
    third = THIRD.of(view, thirds)
    names = [*pair, third] if third else pair
    top = heading("Cutting alone, or jointly", None, menu("A third column", THIRD, thirds, third))

    def draw(cut: Cuttings) -> list[Component]:
        cards = [
            panel(view, cut.grids[spec], names, heading(TITLES[spec]), _bin_counts(names, cut.entries[spec]), span=4)
            for spec in (ALONE, JOINT)
        ]
        return [card(top, sentence(_joint_story(view, names, cut)), id="joint-story"), *cards]

    job = view.compute(cuttings, session, names, wait=PATIENCE_SECONDS)
    return awaited(job, "Cutting jointly", draw, lambda bar: [card(top, bar)])


def _bin_counts(names: list[str], entries: list[Entry]) -> Component:
    def line(name: str, entry: Entry) -> Any:
        labels = entry.partition.labels[: min(len(entry.partition), 30)]
        count = tag("span", counted(len(entry.partition), "bin"), title="\n".join(labels))
        return tag("div", tag("span", name, class_="name"), count)

    return markup(map(line, names, entries), className="facts grow")


def _joint_story(view: View, names: list[str], cut: Cuttings) -> str:
    alone, joint = ([len(entry.partition) for entry in cut.entries[spec]] for spec in (ALONE, JOINT))
    target, shape = view.session.outcome_for(*names).target, shape_text(joint)
    if max(joint) == 1:
        tells = f"tells about {target.column}" if target else "shows them to depend on each other"
        if cut.beats_chance:
            return f"No cut adds anything: only setting special or missing values apart {tells}."
        return f"No grid of these columns {tells} beyond chance."
    if target is None:
        return f"These columns depend most on each other on a {shape} grid."
    if erased := [name for name, before, after in zip(names, alone, joint, strict=True) if before == 1 < after]:
        return (
            f"Cut alone, {listing(erased)} would get no cut at all. Cut jointly, a {shape} grid tells about "
            f"{target.column}."
        )
    return f"Cut jointly, a {shape} grid tells most about {target.column}; cut alone, they get {shape_text(alone)}."


def map_card(view: View) -> Any:
    session, pair, about_target = view.session, chosen_pair(view), chosen_colouring(view) == "target"
    subject = f"about {shorten(str(session.target_name), 30)}" if about_target else "shared"
    top = heading(f"Bits {subject}, by bins × bins")
    classed = [] if about_target else [name for name in pair if is_classed(session, name)]
    caveat = f"Levels of {listing(classed)} are grouped by the other column, which flatters coarse grids."

    def draw(grains: GrainMap) -> Component:
        verdict = (
            f"clearest at {shape_text(grains.clearest)}" if grains.clearest else "at no grain clearly more than none"
        )
        story = sentence(f"Above chance: {verdict}. Click a cell to add it above.")
        return card(top, story, _heat_map(grains, pair, grid_specs(view)), hint(caveat) if classed else None, span=4)

    job = view.compute(grain_map, session, pair, about_target, wait=PATIENCE_SECONDS)
    return awaited(job, "Counting at each grain", draw, lambda bar: [card(top, bar, span=4)])


def _heat_map(grains: GrainMap, pair: list[str], specs: list[str]) -> Component:
    xs, ys = ([str(size) for size in side] for side in grains.sizes)
    heat = {
        "type": "heatmap",
        "x": xs,
        "y": ys,
        "z": grains.bits.T.tolist(),
        "zmin": 0,
        "zmax": max(float(grains.bits.max()), 0.02),
        "colorscale": [[0, figures.translucent(GREEN, 0.04)], [1, GREEN]],
        "colorbar": {"thickness": 8, "outlinewidth": 0},
        "xgap": 1,
        "ygap": 1,
        "customdata": [[adding(GRIDS, specs, f"{x}x{y}") for x in xs] for y in ys],
        "hovertemplate": "%{x} × %{y}: %{z:.4f} bits<extra></extra>",
    }
    across, up = (figures.axis(f"bins of {shorten(name, 24)}", type="category") for name in pair)
    return untitled_graph("grain-map", [heat], 280, xaxis=across, yaxis=up)
