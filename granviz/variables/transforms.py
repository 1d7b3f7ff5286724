"""New axes for some number columns, from scikit-learn."""

import warnings
from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array
from granviz.errors import GranvizError, unknown
from granviz.recipe.derived import Linear
from granviz.variables.points import Points

METHODS = {"pca": "PCA", "factor": "Factor analysis", "ica": "ICA", "mds": "MDS"}
MOST_ROWS = {"pca": 20_000, "factor": 20_000, "ica": 20_000, "mds": 400}
MOST_COMPONENTS = 6


@dataclass(frozen=True, eq=False)
class Transformation:
    """A loading is a column's correlation with a component; `explained` is the mean of their squares."""

    points: Points
    scores: Array
    loadings: Array
    formula: Array | None  # the scores as an intercept and a weight for each column; MDS has none

    @property
    def explained(self) -> Array:
        return (self.loadings**2).mean(axis=0)

    def derived(self, name: str, component: int) -> Linear:
        if self.formula is None:
            raise GranvizError("MDS places only the rows that it was given, so it cannot become a column. Use PCA.")
        intercept, *weights = self.formula[:, component].tolist()
        return Linear(name, {column.name: column.reading for column in self.points.columns}, tuple(weights), intercept)


def transform(points: Points, method: str) -> Transformation:
    """Columns are standardised first. ICA's components come with the least Gaussian first, as in projection pursuit."""
    from sklearn import decomposition, exceptions, manifold

    if method not in METHODS:
        raise unknown("transformation", method, METHODS)
    if len(points.columns) < 2:
        raise GranvizError("A transformation needs at least two number columns that vary.")
    centre, spread = points.values.mean(axis=0), points.values.std(axis=0)
    standard = (points.values - centre) / spread
    count = min(int(np.linalg.matrix_rank(standard, 1e-6 * np.sqrt(len(standard)))), MOST_COMPONENTS)
    model = {
        "pca": decomposition.PCA(count, svd_solver="full"),
        "factor": decomposition.FactorAnalysis(
            min(max(len(centre) // 3, 2), count), rotation="varimax", svd_method="lapack", max_iter=200
        ),
        "ica": decomposition.FastICA(count, random_state=0),
        "mds": manifold.MDS(2, n_init=1, init="classical_mds", random_state=0),
    }[method]
    with warnings.catch_warnings(action="ignore", category=exceptions.ConvergenceWarning):
        scores = model.fit_transform(standard)
    kept = np.flatnonzero(scores.std(axis=0) > 1e-6)
    if not kept.size:
        raise GranvizError("These columns have no factor in common. Try PCA.")
    normal = (scores[:, kept] - scores[:, kept].mean(axis=0)) / scores[:, kept].std(axis=0)
    loadings = standard.T @ normal / len(normal)
    merit = np.abs((normal**4).mean(axis=0) - 3) if method == "ica" else (loadings**2).sum(axis=0)
    order, signs = (
        np.argsort(-merit, kind="stable"),
        np.sign(loadings[np.abs(loadings).round(9).argmax(axis=0), np.arange(len(kept))]),
    )
    formula = None
    if method != "mds":  # the model is linear, so its value at the centre and one step along each column give it whole
        probes = model.transform(np.vstack([np.zeros(len(centre)), np.eye(len(centre))]))[:, kept] * signs
        weights = (probes[1:] - probes[0]) / spread[:, np.newaxis]
        formula = np.vstack([probes[0] - centre @ weights, weights])[:, order]
    return Transformation(points, (scores[:, kept] * signs)[:, order], (loadings * signs)[:, order], formula)
