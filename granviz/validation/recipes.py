"""The checks of the Validate page, for a recipe and a frame."""

from granviz.errors import GranvizError
from granviz.progress import Progress, unwatched
from granviz.recipe.recipe import Recipe
from granviz.study.adapting import Adapted, adapted
from granviz.table.outcome import resolve_target
from granviz.table.table import Data, as_table
from granviz.validation import cross
from granviz.validation.drift import Drift, drift_to_rows


def cross_validate(data: Data, recipe: Recipe, *, progress: Progress = unwatched) -> cross.Validation:
    """How well several models predict the target of `recipe` on held-out rows of `data`, under each coding.

    Each fold refits the granules as their origins say. Columns that the recipe does not name take part at their
    starting granules. `progress` is called with the share that is done.
    """
    fitting = _laid_over(data, recipe)
    if recipe.target is None:
        raise GranvizError("Cross-validation needs a recipe with a target. Give one to gv.fit or gv.Recipe.")
    resolve_target(fitting.table, recipe.target)  # says why, if these rows cannot be scored
    return cross.cross_validate(fitting.study, progress=progress)


def drift(recipe: Recipe, before: Data, after: Data, *, progress: Progress = unwatched) -> Drift:
    """How the granules of `recipe`, and their relation to its target, have shifted from `before` to `after`.

    Columns that the recipe does not name take part at their starting granules. Neither set needs the target.
    `progress` is called with the share that is done.
    """
    fitting = _laid_over(before, recipe)
    return drift_to_rows(fitting.study, as_table(after), fitting.derived, progress)


def _laid_over(data: Data, recipe: Recipe) -> Adapted:
    if not isinstance(recipe, Recipe):
        raise GranvizError(f"Expected a Recipe, such as gv.fit gives, not {type(recipe).__name__}.")
    fitting = adapted(as_table(data), recipe)
    for name in recipe:
        fitting.table.cells(name)  # a recipe that lacks a column is another recipe, whose figures would mislead
    return fitting
