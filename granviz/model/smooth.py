"""The penalised fit. Each term's penalties are tuned along the way, to what best predicts each row from the others.

That is the marginal likelihood, raised by MacKay's (1992) updates on Laplace's approximation. It needs no folds, and
counts a weighted row as so many rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve, lapack

from granviz.arrays import Array
from granviz.model.design import Design

TUNED_ROUNDS, MOST_ROUNDS = 5, 30
UPDATES_A_ROUND = 2
TRUST = 0.3  # in the usual strengths, as a number of coefficients' worth of evidence
STRONGEST = 25.0  # so that a column which separates the classes gets finite points
CLOSE_ENOUGH = 0.5  # nats still to gain
LEAST_NOISE = 1e-6  # of a numeric target's variance
CONSTANT_VARIANCE = 1e4
MOST_HALVINGS = 30
STALE_AFTER = 0.15  # how far the log odds may move, as a root mean square, before the curvature is worked out again


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """`noise` is the variance of a numeric target's residuals, and else 1."""

    coefficients: Array
    strengths: Array
    noise: float


def smooth_fit(design: Design, start: SmoothFit | None = None) -> SmoothFit:
    """`start` is a fit of the design's first terms."""
    response = design.response
    freedoms = block_diag(np.zeros((0, 1)), *(term.freedoms for term in design.terms))
    usual = np.concatenate([[], *(term.usual for term in design.terms)])
    start = start or SmoothFit(np.array([response.constant]), np.zeros(0), 1.0)
    coefficients = np.pad(start.coefficients, (0, design.size - len(start.coefficients)))
    strengths, noise = np.r_[start.strengths, usual[len(start.strengths) :]], start.noise

    def variances() -> Array:
        return np.r_[CONSTANT_VARIANCE, (strengths @ freedoms)[1:]]

    loss, gradient = design.misfit(coefficients)
    curvature, moved = design.curvature(coefficients), 0.0
    for done in range(MOST_ROUNDS):
        if moved > STALE_AFTER and not response.is_number:
            curvature, moved = design.curvature(coefficients), 0.0
        pull = gradient + curvature @ coefficients
        for _ in range(UPDATES_A_ROUND if done < TUNED_ROUNDS else 0):
            prior = variances()
            means, learned = _posterior(curvature / noise, pull / noise, prior)
            shown = strengths**2 * (freedoms @ (means / prior) ** 2)
            evidence = strengths * (freedoms @ (learned / prior))
            strengths = np.minimum((shown + TRUST * usual) / (evidence + TRUST), STRONGEST)
            if response.is_number and done:
                noise = max(2 * loss / max(response.total - learned.sum(), 1), LEAST_NOISE)
        penalties = noise / variances()
        step, gain = newton_step(curvature, gradient, coefficients, penalties)
        if gain < CLOSE_ENOUGH * noise and done >= TUNED_ROUNDS - 1:
            return SmoothFit(coefficients + step, strengths, noise)
        step, loss, gradient = descent(design, coefficients, step, loss, penalties)
        coefficients = coefficients + step
        moved += np.sqrt(max(step @ curvature @ step, 0) / curvature[0, 0])
    return SmoothFit(coefficients, strengths, noise)


def newton_step(curvature: Array, gradient: Array, coefficients: Array, penalties: Array) -> tuple[Array, float]:
    """The step, and by how much it should lower the penalised loss."""
    slope = gradient - penalties * coefficients
    step = cho_solve(cho_factor(curvature + np.diag(penalties), check_finite=False), slope, check_finite=False)
    return step, float(step @ slope / 2)


def descent(
    design: Design, coefficients: Array, step: Array, loss: float, penalties: Array
) -> tuple[Array, float, Array]:
    """The step, halved until the penalised loss does not rise; and the loss and the gradient at its end."""
    before = loss + penalties @ coefficients**2 / 2
    for _ in range(MOST_HALVINGS):
        loss, gradient = design.misfit(coefficients + step)
        if loss + penalties @ (coefficients + step) ** 2 / 2 <= before + 1e-10 * abs(before):
            break
        step = step / 2
    return step, loss, gradient


def _posterior(curvature: Array, pull: Array, variances: Array) -> tuple[Array, Array]:
    """Each coefficient's mean, and the share of its prior variance that the rows have removed."""
    deviations = np.sqrt(variances)
    scaled = curvature * deviations * deviations[:, np.newaxis]
    scaled[np.diag_indices_from(scaled)] += 1
    root = lapack.dpotrf(scaled.T, lower=True, overwrite_a=True)[0]
    inverse = lapack.dtrtri(root, lower=True, overwrite_c=True)[0]
    means = deviations * (inverse.T @ (inverse @ (deviations * pull)))
    return means, np.maximum(1 - np.einsum("ij,ij->j", inverse, inverse), 0)
