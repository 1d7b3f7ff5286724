"""The classic fit: one coefficient for each column's WoE, or for its granules' means of a numeric target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from granviz.arrays import Array, ratio
from granviz.measures.evidence import evidence
from granviz.model.design import Design
from granviz.model.inputs import Input
from granviz.model.response import Response
from granviz.model.smooth import descent, newton_step
from granviz.model.terms import Term, plain_term
from granviz.words import listing

CONSTANT = "(constant)"
MOST_ROUNDS = 25
NEARLY_THERE, THERE = 1e-2, 1e-5  # the largest step of a coefficient; the error after an exact step is its square
REPEATS_BELOW = 1e-9  # the share of a column's variation that those before it leave over
SEPARATED_VARIANCE = 2.5**2  # of the prior that keeps coefficients finite (Gelman and others, 2008)


@dataclass(frozen=True, eq=False)
class ClassicFit:
    constant: float
    effects: list[Array]
    table: pd.DataFrame
    notes: list[str]


def classic_term(own: Input, response: Response) -> Term:
    outcome, totals = own.counted.outcome, own.totals(response)
    if response.is_number:
        return plain_term(own.granules, own.rows, totals, ratio(totals, own.rows))
    woe, _ = evidence(*outcome.events(own.stats), even_padding=outcome.even_padding)
    return plain_term(own.granules, own.rows, totals, woe)


def classic_fit(names: Sequence[str], terms: Sequence[Term], response: Response) -> ClassicFit:
    """By maximum likelihood. A term that only repeats those before it gets no coefficient."""
    design, notes = Design(terms, response), []
    start = design.start()[0]
    is_new = _independent(design.plain_curvature(start))
    if not is_new.all():
        is_new = _independent(design.plain_curvature(start, exact=True))
        design = Design([term for term, kept in zip(terms, is_new[1:], strict=True) if kept], response)
    if repeats := [f"“{name}”" for name, kept in zip(names, is_new[1:], strict=True) if not kept]:
        notes.append(f"No points go to {listing(repeats)}, which add nothing to the other columns.")
    penalties = np.zeros(design.size)
    if (found := _maximum(design, penalties)) is None:
        penalties[1:] = 1 / SEPARATED_VARIANCE
        found = _maximum(design, penalties)
        notes.append(
            "Some granules separate the classes perfectly, so the coefficients would be infinite. A weak penalty "
            "holds them back. Look for a column that gives the target away, or merge the granules of one class."
        )
    assert found is not None  # a penalised loss has a minimum
    coefficients, errors = np.full((2, len(is_new)), np.nan)
    coefficients[is_new], curvature = found
    errors[is_new] = np.sqrt(np.diag(np.linalg.inv(curvature + np.diag(penalties))))
    effects = [term.shapes[:, 0] * own for term, own in zip(terms, np.nan_to_num(coefficients[1:]), strict=True)]
    if response.is_number:
        table = _least_squares_table(design, coefficients, errors, is_new)
    else:
        p_values = 2 * special.ndtr(-np.abs(coefficients / errors))
        table = {"coefficient": coefficients, "error": errors, "p_value": p_values}
    wrong = np.r_[False, coefficients[1:] < 0 if response.is_number else coefficients[1:] > 0]
    if flagged := [f"“{name}”" for name, own in zip(names, wrong[1:], strict=True) if own]:
        notes.append(f"The sign is wrong for {listing(flagged)}: beside the other columns, the points run backwards.")
    index = pd.Index([CONSTANT, *names], name="column")
    return ClassicFit(coefficients[0], effects, pd.DataFrame({**table, "wrong_sign": wrong}, index), notes)


def _least_squares_table(design: Design, coefficients: Array, errors: Array, is_new: Array) -> dict[str, Array]:
    """In the target's own units, as for a regression on the granules' means."""
    response, free = design.response, max(design.response.total - design.size, 1)
    noise = 2 * design.misfit(coefficients[is_new])[0] / free
    covariance = noise * np.linalg.inv(design.plain_curvature(coefficients[is_new], exact=True))
    to_constant = np.r_[response.unit, np.full(design.size - 1, -response.centre)]
    shown = np.r_[response.centre + to_constant @ coefficients[is_new], coefficients[1:]]
    errors = np.r_[np.sqrt(to_constant @ covariance @ to_constant), errors[1:] * np.sqrt(noise)]
    return {
        "coefficient": shown,
        "error": errors,
        "p_value": 2 * special.stdtr(free, -np.abs(ratio(shown, errors, np.inf))),
    }


def _independent(curvature: Array) -> Array:
    """Whether each coefficient's column is more than a mix of those before it."""
    left, is_new = curvature.copy(), np.zeros(len(curvature), bool)
    for index in range(len(left)):
        is_new[index] = left[index, index] > REPEATS_BELOW * max(curvature[index, index], 1e-9 * curvature[0, 0])
        if is_new[index]:
            left -= np.outer(left[index], left[index] / left[index, index])
    return is_new


def _maximum(design: Design, penalties: Array) -> tuple[Array, Array] | None:
    """The best coefficients and the exact curvature there; or None if they grow without end."""
    coefficients, loss, gradient = design.start()
    moved = np.inf
    for done in range(MOST_ROUNDS * (4 if penalties.any() else 1)):
        exact = moved < THERE or done >= MOST_ROUNDS // 2
        if exact or moved > NEARLY_THERE:
            curvature = design.plain_curvature(coefficients, exact=exact)
        try:
            step, _ = newton_step(curvature, gradient, coefficients, penalties)
        except np.linalg.LinAlgError:
            return None
        if exact and np.abs(step).max() < THERE / 10:
            return coefficients + step, curvature
        step, loss, gradient = descent(design, coefficients, step, loss, penalties)
        coefficients, moved = coefficients + step, np.abs(step).max()
    return None
