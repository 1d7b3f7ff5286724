import numpy as np
import pytest

from granviz.progress import unwatched
from granviz.service import (
    pairs,
)


def test_the_map_of_grains_equals_counting_each(opened):
    session = opened("penguins")()
    sizes, bits = pairs.dependence_map(session, ["body_mass_g", "island"], unwatched)
    for i, j in np.ndindex(bits.shape):
        grid = pairs.pair_grid(session, ["body_mass_g", "island"], f"{sizes[0][i]}x{sizes[1][j]}")
        assert bits[i, j] == pytest.approx(pairs.corrected_bits(grid.stats[0]))
