"""One HTML file that shows a recipe to someone who does not have granviz.

It has no scripts, and no rows of the table.
"""

from collections.abc import Collection

from markupsafe import Markup

from granviz.binning.scores import SCORES, fit_score, score_names
from granviz.binning.summary import shown_granules
from granviz.locations import ROOT
from granviz.plots.palette import class_colours
from granviz.service.exports import contents
from granviz.study.columns import held_out, on_all_rows, strength
from granviz.study.cut_line import axis_of
from granviz.study.refitting import origin_title
from granviz.study.story import caveats, story
from granviz.study.study import Study
from granviz.table.outcome import Outcome
from granviz.web.bars import small_bars
from granviz.web.bins.choices import Bench
from granviz.web.bins.table import cell_marks, column_title
from granviz.web.histogram import Levels, small_histogram
from granviz.web.kit.markup import table, tag
from granviz.words import counted

MOST_GRANULES, MOST_CHARACTERS = 60, 5000


def report(study: Study, name: str, columns: Collection[str]) -> str:
    outcome = study.outcome
    names = sorted((own for own in study.inputs if own in columns), key=lambda own: -strength(study, own).worth)
    lead, title = SCORES[score_names(outcome)[0]], f"{name}: a granviz report"

    def line(index: int, name: str) -> list[object]:
        own, held, checked = strength(study, name), held_out(study, name), SCORES[fit_score(outcome)]
        return [
            tag("a", name, href=f"#c{index}"),
            origin_title(study.entry(name)),
            own.n_granules,
            lead.text(own.score),
            "–" if own.chance is None else lead.text(own.chance),
            "–" if held is None else f"{checked.text(held)} of {checked.text(on_all_rows(study, name))}",
        ]

    head = [
        "Column",
        "Made by",
        "Granules",
        lead.title,
        "By chance",
        f"Held out: {SCORES[fit_score(outcome)].title.lower()}",
    ]
    about = counted(study.table.total, "row") + (
        f", against {study.target_name}." if study.target_name else ", with no target."
    )
    method = (
        "Fitted columns are ranked by their held-out score, and the others by their score less chance. "
        "Chance is the score's mean with the target shuffled. A held-out score refits the method in each of five "
        "folds. Granules that no method on the Bins page made have none."
    )
    overview = tag(
        "section",
        tag("h1", title),
        tag("p", about),
        table(head, map(line, range(len(names)), names)),
        tag("p", method, class_="muted"),
        class_="card span-12",
    )
    styles = Markup(
        "".join((ROOT / "assets" / name).read_text(encoding="utf-8") for name in ("style.css", "pictures.css"))
        + ".scroll{max-height:none}"
    )
    body = tag(
        "div",
        tag("main", overview, (_section(Bench(study, name), index) for index, name in enumerate(names))),
        class_="page",
    )
    return "<!doctype html>" + str(
        tag(
            "html",
            tag("head", Markup('<meta charset="utf-8">'), tag("title", title), tag("style", styles)),
            tag("body", body),
            lang="en",
        )
    )


def _key(outcome: Outcome) -> Markup | None:
    if outcome.target is None:
        return None
    colours = list(class_colours(outcome).items())[:10]
    swatches = (tag("span", label, style=f"--swatch:{colour}") for label, colour in colours)
    return tag("div", tag("b", f"{outcome.target.column}:"), swatches, class_="legend")


def _section(bench: Bench, index: int) -> Markup:
    line, partition, outcome = bench.line, bench.entry.partition, bench.outcome
    if line is None:
        picture = small_bars(bench.stats, outcome, partition.labels, 12, in_order=True)
    else:
        levels = Levels.fitting(outcome, [line.stats[:, : len(line.cuts)]], line.tally.totals, 124, 186)
        picture = small_histogram(line, axis_of(bench.study, line), levels, 206, 110, labelled=True)
    shown, marks = shown_granules(partition, bench.stats).tolist(), cell_marks(bench.stats[:, None], outcome)
    lines = ([partition.labels[granule], *(mark.draw(granule) for mark in marks)] for granule in shown[:MOST_GRANULES])
    holds = zip(partition.labels[:MOST_GRANULES], contents(partition, MOST_CHARACTERS), strict=False)
    members = [[tag("dt", label), tag("dd", text)] for label, text in holds if text != label]
    remarks = caveats(bench.study, bench.name)
    if len(shown) > MOST_GRANULES:
        remarks.append(f"The first {MOST_GRANULES} of {len(shown):,} granules are listed.")
    listed = table(["Granule", *(column_title(mark.name.removeprefix("cell-"), outcome) for mark in marks)], lines)
    return tag(
        "section",
        tag("h2", bench.name),
        tag("p", story(bench.study, bench.name)),
        _key(outcome),
        tag("figure", picture, class_="with-scale" if line else None),
        listed,
        tag("dl", members) if members else None,
        (tag("p", text, class_="note") for text in remarks),
        class_="card span-12",
        id=f"c{index}",
    )
