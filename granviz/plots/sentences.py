"""Linguistic summaries: each sentence's share, beside that of all rows."""

import textwrap

from granviz.fuzzy.table_summary import TableSummary
from granviz.plots import figures
from granviz.plots.figures import Chart, Spec, plain
from granviz.plots.palette import BLUE, PALE
from granviz.words import listing

LINE_CHARACTERS = 62


def sentence_shares(summary: TableSummary) -> Chart:
    title = f"Sentences about {summary.about or listing(summary.columns)}, the truest first"
    if not (sentences := summary.sentences):
        return figures.note_chart(title, summary.headline)
    places = list(range(len(sentences)))

    def dots(name: str, shares: list[float], colour: str) -> Spec:
        marker = {"color": colour, "size": 9}
        return figures.dots(shares, places, name, marker, cliponaxis=False, hovertemplate="%{x:.0%}")

    across = [share for own in sentences for share in (own.usual, own.share, None)]
    down = [place for place in places for _ in range(3)]
    lines = [textwrap.wrap(own.text, LINE_CHARACTERS, max_lines=2, placeholder="…") for own in sentences]
    texts = ["<br>".join(map(plain, own)) for own in lines]
    return figures.chart(
        title,
        [
            figures.curve(across, down, "", PALE, showlegend=False, hoverinfo="skip"),
            dots("all rows", [own.usual for own in sentences], PALE),
            dots("the sentence's rows", [own.share for own in sentences], BLUE),
        ],
        80 + 34 * len(sentences),
        xaxis=figures.axis("share of which it is true", range=[-0.02, 1.02], tickformat=".0%", showgrid=True),
        yaxis=figures.axis("sentence", tickvals=places, ticktext=texts, range=[len(places) - 0.5, -0.5]),
    )
