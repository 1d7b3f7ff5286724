"""Fitting Gaussians by EM to weighted cells, which scikit-learn cannot do.

A cell stands for rows spread about its centre. That spread counts in each step, so a component cannot gain by shrinking
onto one tied value.
"""

from dataclasses import dataclass

import numpy as np

from granviz.arrays import Array


@dataclass(frozen=True, eq=False)
class Cells:
    centres: Array  # cell × column
    variances: Array  # within each cell
    rows: Array


@dataclass(frozen=True, eq=False)
class Gaussians:
    shares: Array
    means: Array
    covariances: Array
    log_likelihood: float = -np.inf

    def log_densities(self, points: Array, variances: Array | None = None) -> Array:
        """Component × point, each times its share; with `variances`, as the mean over a cell round the point."""
        precisions, offsets = np.linalg.inv(self.covariances), points - self.means[:, np.newaxis]
        distances = np.einsum("knd,knd->kn", offsets @ precisions, offsets)
        if variances is not None:
            distances += np.einsum("kdd->kd", precisions) @ variances.T
        heights = np.log(self.shares) - np.linalg.slogdet(2 * np.pi * self.covariances)[1] / 2
        return heights[:, np.newaxis] - distances / 2


def from_memberships(cells: Cells, memberships: Array) -> Gaussians:
    weights = (memberships + 1e-12) * cells.rows
    sizes = weights.sum(axis=1, keepdims=True)
    weights /= sizes
    means = weights @ cells.centres
    offsets = cells.centres - means[:, np.newaxis]
    covariances = (offsets * weights[..., np.newaxis]).transpose(0, 2, 1) @ offsets
    covariances += (weights @ cells.variances)[..., np.newaxis] * np.eye(means.shape[1])
    return Gaussians(sizes[:, 0] / sizes.sum(), means, covariances)


def improved(cells: Cells, fit: Gaussians, most_steps: int) -> Gaussians:
    """Until a step gains under a hundredth of a nat."""
    for _ in range(most_steps):
        logs = fit.log_densities(cells.centres, cells.variances)
        odds = np.exp(logs - (top := logs.max(axis=0)))
        total = odds.sum(axis=0)
        likelihood, before = float(cells.rows @ (top + np.log(total))), fit.log_likelihood
        better = from_memberships(cells, odds / total)
        fit = Gaussians(better.shares, better.means, better.covariances, likelihood)
        if likelihood - before < 0.01:
            break
    return fit


def fit_gaussians(cells: Cells, k: int, most_steps: int) -> Gaussians:
    """A few steps from each of several seeded starts, then the best of those to the end; the lowest mean first."""
    rng, starts = np.random.default_rng(k), []
    along = np.argsort(
        cells.centres
        @ np.linalg.eigh(np.atleast_2d(np.cov(cells.centres.T, aweights=cells.rows, bias=True)))[1][:, -1],
        kind="stable",
    )
    slices = np.empty(len(along), int)
    slices[along] = np.minimum((np.cumsum(cells.rows[along]) - cells.rows[along] / 2) * k // cells.rows.sum(), k - 1)
    for owners in [slices, *(_spread_seeds(cells, k, rng) for _ in range(4 * (k > 1)))]:
        starts.append(improved(cells, from_memberships(cells, np.eye(k)[:, owners]), 15))
    best = improved(cells, max(starts, key=lambda start: start.log_likelihood), most_steps)
    order = np.argsort(best.means[:, 0], kind="stable")
    return Gaussians(best.shares[order], best.means[order], best.covariances[order], best.log_likelihood)


def _spread_seeds(cells: Cells, k: int, rng: np.random.Generator) -> Array:
    """Each cell's nearest seed, with seeds drawn as in k-means++."""
    distances, odds = [], cells.rows.astype(float)
    for _ in range(k):
        distances.append(((cells.centres - cells.centres[rng.choice(len(odds), p=odds / odds.sum())]) ** 2).sum(axis=1))
        odds = cells.rows * (np.min(distances, axis=0) + 1e-12)
    return np.argmin(distances, axis=0)
