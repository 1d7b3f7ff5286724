"""Scorecard measures, from the events and the non-events of each granule."""

import numpy as np

from granviz.arrays import Array, ratio

Z_95 = 1.959963984540054


def evidence(
    events: Array, others: Array, totals: tuple[Array, Array] | None = None, *, even_padding: bool = False
) -> tuple[Array, Array]:
    """Each granule's weight of evidence, ln(share of non-events / share of events), and its term of the IV.

    A granule that holds one class only gains rows at the overall rate, until it has half a row of the other; so its WoE
    has the sign of its evidence. With `even_padding` it gains half a row of each. An empty one is neutral.
    """
    all_events, all_others = totals or (events.sum(axis=-1, keepdims=True), others.sum(axis=-1, keepdims=True))
    per_other, per_event = ratio(1, all_others), ratio(1, all_events)
    no_events = events <= 0
    padding = 0.5 * (no_events ^ (others <= 0))
    if even_padding:
        p, q = (others + padding) * per_other, (events + padding) * per_event
    else:
        padding *= np.where(no_events, per_event, per_other)
        p, q = others * per_other + padding, events * per_event + padding
    woe = np.log(np.divide(p, q, out=np.ones(p.shape), where=(p > 0) & (q > 0)))
    return woe, (p - q) * woe


def information_value(events: Array, others: Array, *, even_padding: bool = False) -> Array:
    return evidence(events, others, even_padding=even_padding)[1].sum(axis=-1)


def gini(events: Array, others: Array) -> Array:
    """2·AUC − 1, with the granules ranked by their event rate."""
    return np.maximum(_twice_area(*_ranked_shares(events, others)) - 1, 0)


def _twice_area(caught: Array, passed: Array) -> Array:
    return (passed * (2 * np.cumsum(caught, axis=-1) - caught)).sum(axis=-1)


def kolmogorov_smirnov(events: Array, others: Array) -> Array:
    """The widest gap between the two classes' cumulative shares, with the granules ranked by their event rate."""
    caught, passed = _ranked_shares(events, others)
    return np.maximum(np.cumsum(caught - passed, axis=-1).max(axis=-1), 0) * (passed.sum(axis=-1) > 0)


def tested_gini(fitted: tuple[Array, Array], tested: tuple[Array, Array]) -> Array:
    """Of the `tested` events and others, with the granules ranked by the `fitted` ones. A wrong ranking is below 0."""
    rates = _fitted_rates(*fitted)
    # Ties are put in both orders, which gives each tied pair of rows a half.
    orders = np.argsort(-rates, axis=-1, kind="stable"), np.argsort(rates, axis=-1, kind="stable")[..., ::-1]
    twice_areas = [_twice_area(*_shares_in(order, *tested)) for order in orders]
    return np.where(_has_both(*tested), np.mean(twice_areas, axis=0) - 1, np.nan)


def tested_ks(fitted: tuple[Array, Array], tested: tuple[Array, Array]) -> Array:
    rates = _fitted_rates(*fitted)
    order = np.argsort(-rates, axis=-1, kind="stable")
    caught, passed = _shares_in(order, *tested)
    ends_a_tie = np.diff(np.take_along_axis(rates, order, -1), append=-1) != 0
    return np.where(_has_both(*tested), (np.cumsum(caught - passed, axis=-1) * ends_a_tie).max(axis=-1), np.nan)


def _fitted_rates(events: Array, others: Array) -> Array:
    """A granule with no rows has the overall rate."""
    rows = events + others
    overall = ratio(events.sum(axis=-1, keepdims=True), rows.sum(axis=-1, keepdims=True))
    return np.where(rows > 0, ratio(events, rows), overall).round(12)


def _has_both(events: Array, others: Array) -> Array:
    return (events.sum(axis=-1) > 0) & (others.sum(axis=-1) > 0)


def rate_interval(events: Array, rows: Array) -> tuple[Array, Array]:
    """Wilson's 95% interval for a rate; NaN where there are no rows."""
    centre = (events + Z_95**2 / 2) / (rows + Z_95**2)
    half = Z_95 * np.sqrt(ratio(events * (rows - events), rows, np.nan) + Z_95**2 / 4) / (rows + Z_95**2)
    return np.maximum(centre - half, 0), np.minimum(centre + half, 1)


def _ranked_shares(events: Array, others: Array) -> tuple[Array, Array]:
    return _shares_in(np.argsort(-ratio(events, events + others), axis=-1, kind="stable"), events, others)


def _shares_in(order: Array, events: Array, others: Array) -> tuple[Array, Array]:
    caught, passed = (np.take_along_axis(ratio(n, n.sum(axis=-1, keepdims=True)), order, -1) for n in (events, others))
    return caught, passed


def woe_margin(events: Array, others: Array) -> Array:
    """Half of the 95% interval of a log odds (Woolf, 1955). A class with no rows counts as half a row."""
    return Z_95 * np.sqrt(1 / np.maximum(events, 0.5) + 1 / np.maximum(others, 0.5))
