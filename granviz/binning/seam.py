"""Opening a cycle into a line, so that any method can cut it. The seam is where it is opened, and is itself a cut."""

from dataclasses import replace

import numpy as np

from granviz.binning.optimal import fit_of, nats_of_fit
from granviz.binning.problem import Request
from granviz.table.tally import Tally


def opened(tally: Tally, seam: float) -> Tally:
    """From the seam once round. Positions before it come last, and count on past the cycle's end."""
    turned = tally.select(np.roll(np.arange(len(tally)), -int(tally.bounds([seam])[0])))
    laps = len(tally.reading.order) * (turned.values < seam)
    return replace(turned, values=turned.values + laps, highs=turned.highs + laps)


def clearest_seam(tally: Tally, request: Request, *, beyond_chance: bool) -> float:
    """Of the two cuts that part the cycle best, the one at which the target changes more sharply.

    With `beyond_chance`, they must pay for the number of pairs tried, or else the cycle keeps its own start.
    """
    least_rows = (request.min_share or 0) * tally.outcome.labelled(tally.totals)
    tally = tally.occupied(labelled=True)
    if len(tally) < 2:
        return 0.0
    worth, below = fit_of(tally), tally.cumulative
    starts, ends = np.triu_indices(len(tally), 1)
    inside = below[:, ends] - below[:, starts]
    outside = below[:, -1:] - inside
    allowed = np.minimum(tally.outcome.labelled(inside), tally.outcome.labelled(outside)) >= least_rows
    if least_events := request.least_events(tally.outcome):
        allowed &= np.minimum(tally.outcome.amounts(inside), tally.outcome.amounts(outside)) >= least_events
    gains = np.where(allowed, worth(inside) + worth(outside) - worth(below[:, -1:]), -np.inf)
    cuts = np.array([starts[gains.argmax()], ends[gains.argmax()]])
    if beyond_chance and gains.max() * nats_of_fit(tally, cuts[cuts > 0]) < np.log(len(gains)):
        return 0.0
    before, after = tally.stats[:, (cuts - 1) % len(tally)], tally.stats[:, cuts]
    jumps = worth(before) + worth(after) - worth(before + after)
    return float(tally.values[cuts[np.argmax(jumps)]])
