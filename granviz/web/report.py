"""One HTML file that shows a recipe to someone who does not have granviz.

It needs no network, and has no rows of the table. Only the charts need its scripts.
"""

import base64
import hashlib
import json
from collections.abc import Collection, Sequence
from pathlib import Path

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from granviz.binning.scores import SCORES, fit_score, score_names
from granviz.binning.summary import shown_granules
from granviz.plots.bins import binned_chart
from granviz.service.exports import contents
from granviz.study.columns import held_out, on_all_rows, strength
from granviz.study.refitting import origin_title
from granviz.study.story import caveats
from granviz.study.study import Study
from granviz.study.summary import Summary
from granviz.web.bins.table import cell_marks, column_title
from granviz.web.kit.markup import table, tag
from granviz.words import counted

MOST_GRANULES, MOST_CHARACTERS = 60, 5000
CHART_WIDTH = 860  # pixels
# Plotly writes styles as it draws. No script runs but the report's own, and nothing is loaded or sent.
POLICY = "default-src 'none'; script-src {}; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


def report(study: Study, name: str, columns: Collection[str], choices: Sequence[str] = ()) -> str:
    """`choices` say which rows and columns take part."""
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
        f", against {study.target_title}." if study.target_name else ", with no target."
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
        (tag("p", text) for text in choices),
        table(head, map(line, range(len(names)), names)),
        tag("p", method, class_="muted"),
        tag("noscript", tag("p", "The charts need JavaScript. The tables have their figures.", class_="note")),
    )
    return _document(title, [overview, *(_section(Summary(study, name), index) for index, name in enumerate(names))])


def _document(title: str, sections: list[Markup]) -> str:
    styles, own = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".css", ".js"))
    scripts = [get_plotlyjs(), own]
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    policy = POLICY.format(" ".join(f"'sha256-{digest}'" for digest in digests))
    metas = Markup('<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{}">').format(policy)
    head = tag("head", metas, tag("title", title), tag("style", Markup(styles)))
    body = tag("body", tag("main", sections), (tag("script", Markup(script)) for script in scripts))
    return f"<!doctype html>{tag('html', head, body, lang='en')}"


def _figure(summary: Summary) -> Markup:
    """report.js draws it. Until then, it holds its place."""
    chart = binned_chart(summary)
    figure = chart.on_paper()
    figure["layout"]["width"] = CHART_WIDTH
    text = json.dumps(figure, separators=(",", ":")).replace("<", "\\u003c")  # so that no text can end the element
    spec = tag("script", Markup(text), type="application/json")
    return tag("figure", spec, style=f"height:{figure['layout']['height']}px", role="img", aria_label=chart.title)


def _section(summary: Summary, index: int) -> Markup:
    partition, outcome, stats = summary.partition, summary.outcome, summary.stats
    shown, marks = shown_granules(partition, stats).tolist(), cell_marks(stats[:, None], outcome)
    lines = ([partition.labels[granule], *(mark.draw(granule) for mark in marks)] for granule in shown[:MOST_GRANULES])
    holds = zip(partition.labels[:MOST_GRANULES], contents(partition, MOST_CHARACTERS), strict=False)
    members = [[tag("dt", label), tag("dd", text)] for label, text in holds if text != label]
    remarks = caveats(summary.study, summary.column)
    if len(shown) > MOST_GRANULES:
        remarks.append(f"The first {MOST_GRANULES} of {len(shown):,} granules are listed.")
    listed = table(["Granule", *(column_title(mark.name.removeprefix("cell-"), outcome) for mark in marks)], lines)
    return tag(
        "section",
        tag("h2", summary.column),
        tag("p", summary.headline),
        _figure(summary),
        listed,
        tag("dl", members) if members else None,
        (tag("p", text, class_="note") for text in remarks),
        id=f"c{index}",
    )
