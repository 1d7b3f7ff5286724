"""Times of day and durations, held as seconds: 18:17, 6:17 pm, 26:30:00 or 2 days 04:00:00."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from granviz.arrays import Array
from granviz.table.dates import CLOCK, DAY, clock_seconds, field_of
from granviz.table.numbers import without_blanks

# As Python and pandas write it, the clock part is added to the days even when those are negative.
_SHAPE = rf"^(?:(?P<days>-?\d+) days?,? ?)?(?:(?P<sign>[+-])?{CLOCK})?$"


def parse_times(cells: pa.Array, also_missing: Sequence[str] = ()) -> tuple[Array, Array]:
    """Each cell's seconds (NaN for none), and whether the cell holds something that is not a time."""
    text = pc.utf8_lower(without_blanks(cells, also_missing))
    parts = pc.extract_regex(text, _SHAPE)
    matched = pc.is_valid(parts).to_numpy(zero_copy_only=False)
    parts, seconds = parts.filter(matched), np.full(len(text), np.nan)
    sign = np.where(pc.equal(parts.field("sign"), "-").to_numpy(zero_copy_only=False), -1, 1)
    seconds[matched] = field_of(parts, "days") * DAY + sign * clock_seconds(parts)
    return seconds, pc.is_valid(text).to_numpy(zero_copy_only=False) & np.isnan(seconds)
