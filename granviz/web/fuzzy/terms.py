"""The Terms view: how a column's terms are placed, and what their soft edges gain and cost."""

from typing import cast

from dash.development.base_component import Component

from granviz.fuzzy.column_terms import Placing, number_line, placing_of, term_axis, terms_of
from granviz.fuzzy.tally import SoftenedEdge, fuzzy_tally
from granviz.plots.palette import GREY
from granviz.recipe.terms import CLEAR, MOST_TERMS
from granviz.service import term_edits
from granviz.service.actions import action
from granviz.web.fuzzy import frame
from granviz.web.fuzzy.term_picture import TermPicture
from granviz.web.kit import controls
from granviz.web.kit.choices import OneOf
from granviz.web.kit.controls import button, card, figure, heading, sentence
from granviz.web.kit.markup import intent
from granviz.web.kit.view import Changes, View
from granviz.words import counted, share_text

PLACING = OneOf("placing", {"cuts": "The recipe's cuts", "grid": "An even grid", "clusters": "Fuzzy c-means"})


def title(view: View) -> Component:
    session, name = view.session, frame.term_column(view)
    line, terms, is_kept = number_line(session, name), terms_of(session, name), bool(session.entry(name).terms)
    placing = placing_of(session, name, cast(list[Placing], [PLACING.of(view), *PLACING.options]))
    options = PLACING.options if placing else {"": "By hand", **PLACING.options}
    fewer, more = (
        intent(term_edits.step_terms, column=name, to=to, placing=placing) if 1 <= to <= MOST_TERMS else None
        for to in (len(terms) - 1, len(terms) + 1)
    )
    place = intent(choose_placing, column=name, n_terms=max(len(terms), 2))
    peaks, keep = (
        ", ".join(line.text(term.peak) for term in terms),
        intent(term_edits.keep_terms, column=name, keep=not is_kept),
    )
    return frame.title(
        view,
        name,
        controls.select("Placed by", options, placing or "", place),
        controls.stepper(counted(len(terms), "term"), fewer, more, "terms"),
        controls.field("Peaks", peaks, intent(term_edits.type_peaks, column=name), size=min(max(len(peaks), 10), 44)),
        button("Remove from the recipe", keep) if is_kept else button("Keep in the recipe", keep, kind="primary"),
        detail="terms in the recipe" if is_kept else "these terms follow its bins until you edit or keep them",
    )


@action
def choose_placing(view: View, column: str, n_terms: term_edits.TermCount, value: Placing) -> Changes:
    """The view remembers it, since two ways of placing can give the same peaks."""
    term_edits.place_terms(view.session, column, value, n_terms)
    return {PLACING: value}


def result(view: View) -> list[Component]:
    session, name = view.session, frame.term_column(view)
    line, axis = number_line(session, name), term_axis(session, name)
    picture = TermPicture(terms_of(session, name), line, axis, fuzzy_tally(session, name))
    advice = controls.hint("Drag a peak, or use the arrow keys. Double-click to add a term; Delete removes it.")
    key = controls.legend([("bins that meet at the crossings", GREY), ("soft terms", picture.colour)])
    return [
        card(heading("Degrees", None, advice), picture.draw(), key if picture.levels else None),
        card(heading("The terms"), picture.table(), span=6, id="terms"),
        card(heading("What soft edges gain and cost"), *_gain_and_cost(picture), span=6, id="trade"),
    ]


def _gain_and_cost(picture: TermPicture) -> list[Component]:
    peaks = picture.peaks[0]
    if len(peaks) == 1:
        return [sentence("One term holds every value, so there is no edge.")]
    if not picture.counts.undecided(peaks, 1):
        return [sentence("No row lies between two peaks. Each is wholly in one term, just as it would be in one bin.")]
    between = share_text(picture.counts.undecided(peaks, CLEAR))
    figures = [figure("Rows between terms", between, help=f"Their greatest degree is under {CLEAR}.")]
    story, edge, gain = f"{between} of the rows have no one clear term.", picture.counts.softened_edge(peaks), None
    if edge and picture.levels and edge.jump > 0:
        size = picture.levels.write(edge.jump).replace("%", " points")
        figures.insert(0, figure("Greatest jump that is softened", size, help="From one crisp bin to the next."))
        gain = f"get estimates {size} apart"
    if edge:
        story = f"{_softening(picture, edge, gain or 'fall in different bins')} In all, {story}"
    return [controls.figure_row(*figures), sentence(story)]


def _softening(picture: TermPicture, edge: SoftenedEdge, gain: str) -> str:
    (lower, upper), write = picture.names[edge.term : edge.term + 2], picture.line.text
    if edge.is_even:
        at = picture.axis.scale.cut_in_gap(edge.below, edge.above)
        return (
            f"Under crisp bins, values on either side of {write(at)} would {gain}. "
            f"Here both are about half “{lower}” and half “{upper}”."
        )
    below, above = write(edge.below), write(edge.above)
    return (
        f"Under crisp bins, the neighbouring values {below} and {above} would {gain}. Here {below} is "
        f"{edge.degree_below:.0%} “{lower}”, and {above} is {edge.degree_above:.0%} “{upper}”."
    )
