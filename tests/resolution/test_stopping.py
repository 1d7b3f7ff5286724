import time

import numpy as np
import pandas as pd
import pytest

import granviz as gv
from granviz.progress import WATCHER


class Watcher:
    """Notes when the work could have been stopped, and stops it after so many chances."""

    def __init__(self, n_checks):
        self.n_checks, self.times = n_checks, []

    def check(self):
        self.times.append(time.thread_time())
        if len(self.times) == self.n_checks:
            raise KeyboardInterrupt

    def longest_wait(self, work):
        token = WATCHER.set(self)
        with pytest.raises(KeyboardInterrupt):
            work()
        WATCHER.reset(token)
        return np.diff([*self.times, time.thread_time()]).max()


def test_a_scan_of_many_columns_can_be_stopped_as_it_turns_to_the_pairs():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(40, 2000)))
    assert Watcher(2100).longest_wait(lambda: gv.scan(frame)) < 0.5


def test_a_joint_cut_of_counted_rows_can_be_stopped():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((20_000, 2)), columns=["x", "y"])
    table = gv.Table(frame.assign(t=rng.choice(list("abcdef"), 20_000), n=rng.integers(1, 20, 20_000)), "n")
    assert Watcher(10).longest_wait(lambda: gv.joint_cut(table, ["x", "y"], "t")) < 0.5
