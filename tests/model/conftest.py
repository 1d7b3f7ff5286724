import numpy as np
import pandas as pd
import pytest

import granviz as gv
from tests.recipe.conftest import engine  # noqa: F401


def borrowers(n_rows, seed):
    """With a slope, a bend, levels, a special value, missing ones, a night effect, an interaction and noise."""
    rng = np.random.default_rng(seed)
    age, debt, town = rng.integers(18, 80, n_rows), rng.normal(size=n_rows), rng.choice([*"abcd"], n_rows)
    asked = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 90 * 86_400, n_rows), "s")
    is_coded, is_missing = rng.random((2, n_rows)) < 0.05
    odds = -0.04 * (age - 45) + 0.3 * debt**2 + 0.8 * (town == "b") + 1.2 * debt * (town == "c") - 1.5
    odds += 1.5 * is_coded + ((asked.hour >= 22) | (asked.hour < 4))
    columns = {"age": np.where(is_coded, -999, age), "debt": np.where(is_missing, np.nan, debt.round(3))}
    frame = pd.DataFrame({**columns, "town": town, "asked": asked, "noise": rng.random(n_rows).round(3)})
    frame["risk"] = np.where(rng.logistic(size=n_rows) < odds, "bad", "good")
    return frame.assign(loss=(1000 + 100 * (odds + rng.normal(size=n_rows))).round(1)), odds


@pytest.fixture(scope="session")
def frame():
    return borrowers(4000, 0)[0].drop(columns="loss")


@pytest.fixture(scope="session")
def amounts():
    return borrowers(4000, 0)[0].drop(columns="risk")


@pytest.fixture(scope="session")
def card(frame):
    return gv.scorecard(frame, "risk")


@pytest.fixture(scope="session")
def strange():
    """New rows without a target, with values that the model has not seen."""
    rows = borrowers(120, 1)[0].drop(columns=["risk", "loss"])
    rows.loc[:4, "town"] = ["z", None, "it's", "a", "A"]
    rows.loc[3:6, "age"] = [-999, 150, 0, -5]
    rows.loc[6:8, "debt"] = [np.nan, 1e9, -1e9]
    rows.loc[8:10, "asked"] = pd.to_datetime([None, "2031-05-05 23:00", "1999-01-01 03:00"])
    return rows
