"""Where to put the peaks of a column's terms."""

from collections.abc import Sequence

import numpy as np

from granviz.arrays import Array
from granviz.fuzzy.clusters import c_means, cell_cases
from granviz.table.scale import scale_of
from granviz.table.tally import Tally

ROOM = 0.01  # of the gap to its neighbour, or of the range: how far a peak may move to be a round value
TYPICAL_WEIGHT = 0.3


def even_peaks(tally: Tally, n_terms: int) -> list[float]:
    return round_peaks(tally, np.linspace(tally.values[0], tally.values[-1], n_terms))


def cluster_peaks(tally: Tally, n_terms: int, fuzziness: float = 2) -> list[float]:
    return round_peaks(tally, c_means(cell_cases("", tally), n_terms, fuzziness).points[:, 0])


def cut_peaks(tally: Tally, edges: Sequence[float]) -> list[float]:
    """A peak in each bin that has rows.

    Two terms cross halfway between their peaks, which cannot always be at the cut. So the peaks are a least-squares
    compromise between crossing at the cuts and standing at the bins' medians.
    """
    bounds, below = np.unique(np.r_[0, tally.bounds(edges), len(tally)]), tally.cumulative[0]
    lows, highs = tally.values[bounds[:-1]], tally.values[bounds[1:] - 1]
    medians = tally.values[np.searchsorted(below, (below[bounds[:-1]] + below[bounds[1:]]) / 2) - 1]
    own = np.eye(len(medians))
    equations = np.vstack([(own[:-1] + own[1:]) / 2, TYPICAL_WEIGHT * own])
    wanted = np.r_[(highs[:-1] + lows[1:]) / 2, TYPICAL_WEIGHT * medians]
    # Each in units of its own bins' widths, or a long tail would outweigh all the rest.
    reach = np.abs(np.gradient(medians)) if len(medians) > 1 else np.ones(1)
    units = np.r_[np.diff(medians), reach][:, np.newaxis]
    peaks = np.linalg.lstsq(equations / units, wanted / units[:, 0])[0]
    return round_peaks(tally, np.clip(peaks, lows, highs))


def round_peaks(tally: Tally, peaks: Array) -> list[float]:
    scale, peaks = scale_of(tally.reading), np.unique(peaks)
    gaps = np.diff(peaks, prepend=-np.inf, append=np.inf)
    rooms = ROOM * np.minimum(np.minimum(gaps[:-1], gaps[1:]), tally.values[-1] - tally.values[0])
    rooms = np.maximum(rooms, 0.5 if scale.whole else 0)  # so that it reaches the nearest whole number
    return sorted(
        {
            scale.roundest(peak - room, peak + room, peak)
            for peak, room in zip(peaks.tolist(), rooms.tolist(), strict=True)
        }
    )
