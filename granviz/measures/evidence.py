"""Scorecard measures, from the events and the non-events of each granule."""

import numpy as np

from granviz.arrays import Array, ratio

Z_95 = 1.959963984540054


def evidence(events: Array, others: Array, totals: tuple[Array, Array] | None = None) -> tuple[Array, Array]:
    """Each granule's weight of evidence, ln(share of non-events / share of events), and its term of the IV.

    A granule that holds one class only has 0.5 added to both counts. An empty one is neutral.
    """
    all_events, all_others = totals or (events.sum(axis=-1, keepdims=True), others.sum(axis=-1, keepdims=True))
    padding = 0.5 * ((events <= 0) ^ (others <= 0))
    p, q = (others + padding) * ratio(1, all_others), (events + padding) * ratio(1, all_events)
    woe = np.log(np.divide(p, q, out=np.ones(p.shape), where=(p > 0) & (q > 0)))
    return woe, (p - q) * woe


def information_value(events: Array, others: Array) -> Array:
    return evidence(events, others)[1].sum(axis=-1)


def gini(events: Array, others: Array) -> Array:
    """2·AUC − 1, with the granules ranked by their event rate."""
    caught, passed = _ranked_shares(events, others)
    return np.maximum((passed * (2 * np.cumsum(caught, axis=-1) - caught)).sum(axis=-1) - 1, 0)


def kolmogorov_smirnov(events: Array, others: Array) -> Array:
    """The widest gap between the two classes' cumulative shares, with the granules ranked by their event rate."""
    caught, passed = _ranked_shares(events, others)
    return np.maximum(np.cumsum(caught - passed, axis=-1).max(axis=-1), 0) * (passed.sum(axis=-1) > 0)


def rate_interval(events: Array, rows: Array) -> tuple[Array, Array]:
    """Wilson's 95% interval for a rate; NaN where there are no rows."""
    centre = (events + Z_95**2 / 2) / (rows + Z_95**2)
    half = Z_95 * np.sqrt(ratio(events * (rows - events), rows, np.nan) + Z_95**2 / 4) / (rows + Z_95**2)
    return np.maximum(centre - half, 0), np.minimum(centre + half, 1)


def _ranked_shares(events: Array, others: Array) -> tuple[Array, Array]:
    order = np.argsort(-ratio(events, events + others), axis=-1, kind="stable")
    caught, passed = (np.take_along_axis(ratio(n, n.sum(axis=-1, keepdims=True)), order, -1) for n in (events, others))
    return caught, passed
