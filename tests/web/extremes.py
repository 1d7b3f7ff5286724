"""Tables whose column `x` is at the ends of what a double can hold, or holds times."""

import numpy as np
import pandas as pd
import pytest

from granviz.service import special_edits

EXTREMES = {
    "largest": lambda x: np.r_[1.797e308, x[1:]],
    "both ends": lambda x: np.r_[1.797e308, -1.797e308, x[2:]],
    "1e200": lambda x: np.r_[1e200, x[1:]],
    "tiny": lambda x: x * 1e-308,
    "tiny but one": lambda x: np.r_[1, x[1:] * 1e-308],
    "1e99": lambda x: np.r_[1e99, x[1:]],
    "1e-99": lambda x: x * 1e-99,
}
TOO_EXTREME = ("largest", "both ends", "1e200", "tiny")

extremes = pytest.mark.parametrize("extreme", EXTREMES)


def _table(n=80):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 9, n)
    return pd.DataFrame(
        {"x": x, "y": x + rng.normal(size=n), "z": rng.normal(size=n), "kind": np.where(x > 5, "a", "b")}
    )


def extreme_session(opened, extreme):
    """The user treats every value as ordinary."""
    frame = _table()
    latest = opened(frame.assign(x=EXTREMES[extreme](frame["x"].to_numpy())), target="kind")
    special_edits.set_special(latest(), "x", "")
    return latest()


def times_session(opened):
    """`x` runs from about 07:00 to 15:00."""
    frame = _table()
    times = [f"{int(hours):02}:{int(hours % 1 * 60):02}" for hours in frame["x"] + 6]
    return opened(frame.assign(x=times), target="kind")()
