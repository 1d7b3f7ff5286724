"""A recipe as a scikit-learn transformer."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import (
    _check_feature_names_in,
    _check_sample_weight,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

from granviz.arrays import Array
from granviz.binning.fitting import fit
from granviz.errors import GranvizError
from granviz.recipe.recipe import Recipe
from granviz.table.table import Table

TARGET, WEIGHT = "(target)", "(weight)"


class Granulator(TransformerMixin, BaseEstimator):
    """Cuts or groups every column at `fit`, and codes it as `output` at `transform`. Identifiers are dropped.

    `method`, `bins`, `min_share` and `trend` are those of `gv.cut`. Given a `recipe`, or the path of one, it uses that
    unchanged, and gives only that recipe's columns. The fitted recipe, with its WoE, is `recipe_`.
    """

    def __init__(
        self,
        method: str = "auto",
        output: str = "onehot",
        *,
        bins: int | None = None,
        min_share: float | None = None,
        trend: str | None = None,
        recipe: Recipe | str | PathLike[str] | None = None,
    ) -> None:
        self.method = method
        self.output = output
        self.bins = bins
        self.min_share = min_share
        self.trend = trend
        self.recipe = recipe

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "Granulator":
        frame = self._frame(X, reset=True)
        if self.recipe is not None:
            self.recipe_ = self.recipe if isinstance(self.recipe, Recipe) else Recipe.load(self.recipe)
        else:
            check_consistent_length(frame, y)
            added = (
                {} if y is None else {TARGET: pd.Series(np.asarray(y).reshape(len(frame)), frame.index).infer_objects()}
            )
            if sample_weight is not None:
                added[WEIGHT] = _check_sample_weight(sample_weight, frame, dtype=np.float64)
            table = Table(frame.assign(**added), WEIGHT if WEIGHT in added else None)
            limits: dict[str, Any] = {"bins": self.bins, "min_share": self.min_share, "trend": self.trend}
            self.recipe_ = fit(table, None if y is None else TARGET, self.method, **limits)
        if not self.recipe_:
            raise GranvizError("There is no column to transform: identifiers are left out.")
        self._names = list(self._coded(frame.iloc[:1]))
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._coded(self._frame(X, reset=False)).to_numpy(object if self.output == "label" else None)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        given = dict(zip(self._input_names(), _check_feature_names_in(self, input_features), strict=True))
        if hasattr(self, "feature_names_in_"):
            return np.array(self._names, dtype=object)
        return np.array(
            [given.get(own := name.split(" ")[0].rstrip(":"), own) + name[len(own) :] for name in self._names],
            dtype=object,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _input_names(self) -> list[str]:
        return list(_check_feature_names_in(self))

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """A DataFrame keeps its dtypes."""
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return X.set_axis(self._input_names(), axis=1)
        return pd.DataFrame(
            validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False), columns=self._input_names()
        )

    def _coded(self, frame: pd.DataFrame) -> pd.DataFrame:
        coded = self.recipe_.apply(frame, self.output)
        passed = [
            name for name in [*frame, *(column.name for column in self.recipe_.derived)] if name not in self.recipe_
        ]
        return coded.drop(columns=passed)
