"""What a column's values become when each is replaced by a value of its bin."""

from dataclasses import dataclass
from typing import Literal, TypeGuard

import numpy as np
import pandas as pd

from granviz.arrays import Array, mean_of
from granviz.errors import GranvizError, unknown
from granviz.recipe.cuts import Cuts
from granviz.recipe.entry import Entry
from granviz.recipe.learned import Learned, learn
from granviz.recipe.recipe import Recipe
from granviz.results import Figure, Result
from granviz.study.cut_line import CutLine, line_of
from granviz.study.memo import memoized
from granviz.study.study import Study
from granviz.words import rounded

Smoother = Literal["mean", "median", "boundary"]

SMOOTHERS = {"mean": "bin mean", "median": "bin median", "boundary": "nearer boundary"}
SMOOTHED_POINTS = 500
SHARES = (np.arange(SMOOTHED_POINTS) + 0.5) / SMOOTHED_POINTS


@dataclass(frozen=True, eq=False, repr=False)
class Smoothing(Result):
    """The `values` at even shares of the rows, and what they become. `Recipe.apply` smooths the rows themselves."""

    column: str
    by: Smoother
    values: Array
    smoothed: Array

    @property
    def moved(self) -> float:
        """How far a value moves on average."""
        return 2 * mean_of(np.sort(np.abs(self.smoothed / 2 - self.values / 2)))  # halves cannot overflow

    @property
    def headline(self) -> str:
        return f"A value moves by about {rounded(self.moved, 3)} on average."

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"value": self.values, "smoothed": self.smoothed}, pd.Index(SHARES, name="share"))

    def plot(self) -> Figure:
        from granviz.plots.explainers import smoothing_chart

        return smoothing_chart(self).figure()


def can_be_smoothed(line: CutLine | None) -> TypeGuard[CutLine]:
    if line is None or not isinstance(line.partition, Cuts) or line.cuts.dates:
        return False
    return bool(line.tally.finite().rows.any())


def smoothing_of(study: Study, name: str, by: Smoother) -> Smoothing:
    if by not in SMOOTHERS:
        raise unknown("smoother", by, SMOOTHERS)
    if not can_be_smoothed(line := line_of(study, name)):
        raise GranvizError(f"Only numbers in bins can be smoothed, and “{name}” has none.")
    tally = line.tally.occupied().finite()
    below = tally.cumulative[0]
    values = tally.values[np.searchsorted(below, SHARES * below[-1], side="right") - 1]
    recipe = Recipe({name: Entry(line.partition, learned=_learned(study, name))})
    return Smoothing(name, by, values, recipe.apply(pd.DataFrame({name: values}), by)[name].to_numpy())


@memoized
def _learned(study: Study, name: str) -> Learned:
    return learn(study.entry(name).partition, study.table.column(name), study.tally(name))
