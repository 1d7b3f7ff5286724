"""The grains of a column in words."""

from typing import TYPE_CHECKING

from granviz.resolution.grains.categories import LEVELS
from granviz.resolution.grains.grain import Grain
from granviz.table.outcome import Outcome
from granviz.words import counted, shorten

if TYPE_CHECKING:
    from granviz.resolution.grains.every import Grains

MUCH_LESS = 0.6  # of the best score, below which a coarser grain has lost the pattern
LEAST_SHOWN = 0.0005


def measure_title(outcome: Outcome) -> str:
    """What a granule's colour or height stands for."""
    if (target := outcome.target) is None:
        return "rows, against an even spread"
    name = shorten(target.column, 30)
    return f"mean {name}" if outcome.is_number else f"share with {name} “{shorten(outcome.labels[outcome.event], 20)}”"


def score_title(outcome: Outcome) -> str:
    return "Explains, held out" if outcome.target else "Bits saved, held out"


def score_text(outcome: Outcome, score: float) -> str:
    return f"{score:z.1%}" if outcome.target else f"{score:z.2f}"


def grain_phrase(grain: Grain) -> str:
    """As in "by day", "in 8 bins" or "by its first character"."""
    if grain.family == "prefix":
        return f"by its {grain.name}"
    if grain.family in ("span", "cycle"):
        return f"by {grain.name}"
    if grain.name == LEVELS:
        return "level by level"
    return grain.name if grain.family == "column" else f"in {grain.name}"


def shown_grains(grains: "Grains") -> list[Grain]:
    """A cycle that does not repeat is no cycle, so it is not drawn."""
    return [grain for grain in grains.grains.values() if grain.family != "cycle" or grain.held_out.is_real]


def answer(grains: "Grains") -> str:
    outcome, column = grains.outcome, shorten(grains.column, 60)
    target = outcome.target and shorten(outcome.target.title, 60)
    if grains.best is None:
        if not grains.grains:
            nothing = f"{column} has too few values{' here' if grains.window else ''} to have grains."
        elif target:
            nothing = f"At no grain does {column} tell more about {target} than chance would."
        else:
            nothing = f"At no grain are the rows of {column} spread more unevenly than chance would have them."
        if grains.aside and grains.aside.is_real:
            return f"{nothing} Whether it is missing or special explains {score_text(outcome, grains.aside_score)}."
        return nothing

    def score(grain: Grain) -> str:
        return score_text(outcome, grains.score(grain.name))

    best = grains[grains.best]
    told = f"explains {score(best)} of {target}" if target else f"saves {score(best)} bits a row over an even spread"
    phrase = grain_phrase(best)
    sentence = f"{phrase[0].upper()}{phrase[1:]}, {column} {told}"
    if best.family == "cycle":
        return f"{sentence}. That repeats, and so holds for later dates."
    others = [grain for grain in grains.grains.values() if grain.family == best.family]
    coarser = [grain for grain in others if len(grain) < len(best)]
    if lost := [grain for grain in coarser if grain.held_out.score < MUCH_LESS * best.held_out.score]:
        is_nothing = grains.score(lost[-1].name) < LEAST_SHOWN
        sentence += f"; {grain_phrase(lost[-1])}, {'nothing' if is_nothing else f'only {score(lost[-1])}'}"
    elif len(finest := max(others if grains.reading.is_numeric else grains.grains.values(), key=len)) > len(best):
        in_full = f"with all {counted(len(finest), 'level')}" if finest.name == LEVELS else grain_phrase(finest)
        sentence += f", against {score(finest)} {in_full}"
    cycles = [grain for grain in shown_grains(grains) if grain.family == "cycle"]
    if best.family == "span" and cycles:
        repeating = grains.simplest_of(cycles)
        return f"{sentence}. What repeats, and so holds for later dates, is {repeating.name}: {score(repeating)}."
    return f"{sentence}."
