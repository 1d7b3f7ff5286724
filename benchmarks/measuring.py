import time
import tracemalloc

import numpy as np
import pandas as pd

MILLION = 1_000_000


def best_seconds(*jobs, budget=8, most=9):
    """The least time of each job. They take turns, so that a busy moment costs them alike."""
    best, started = [np.inf] * len(jobs), time.perf_counter()
    for turn in range(most):
        for index, job in enumerate(jobs):
            # A slow peer gets fewer turns, but never only one, which would include its loading.
            if turn < 2 or best[index] < 0.5 or time.perf_counter() - started < budget:
                began = time.perf_counter()
                job()
                best[index] = min(best[index], time.perf_counter() - began)
    return best


def peak_megabytes(job):
    """Of what Python and NumPy allocate."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def duration(seconds):
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def line(*cells, head=False):
    print("| " + " | ".join(map(str, cells)) + " |" + ("\n" + "|---" * len(cells) + "|") * head, flush=True)


def one_number(n_rows):
    """Every value distinct, and a rate that rises with a wobble."""
    rng = np.random.default_rng(1)
    z = rng.normal(size=n_rows)
    return pd.DataFrame(
        {"x": np.exp(z), "y": (rng.logistic(size=n_rows) < 0.6 * z + 0.3 * np.sin(3 * z) - 1).astype(int)}
    )


def numbers(n_rows, n_columns=20):
    """Some columns tell about the target alone, one pair only jointly, and the rest are noise."""
    rng = np.random.default_rng(2)
    frame = pd.DataFrame({f"x{index}": rng.normal(size=n_rows) for index in range(n_columns)})
    odds = 0.5 * frame["x0"] + 0.3 * frame["x1"] ** 2 + 0.2 * frame["x2"] + np.sign(frame["x3"] * frame["x4"]) - 1
    return frame.assign(y=(rng.logistic(size=n_rows) < odds).astype(int))


def categories(n_rows, n_columns=10):
    """Columns of 4 to 13 text levels, which share a hidden cause."""
    rng = np.random.default_rng(3)
    cause, columns = rng.normal(size=n_rows), {}
    for index in range(n_columns):
        levels = 4 + index % 10
        codes = np.digitize(cause + rng.normal(size=n_rows), np.linspace(-2, 2, levels - 1))
        columns[f"c{index}"] = pd.Categorical.from_codes(codes, [f"level {code}" for code in range(levels)]).astype(str)
    return pd.DataFrame(columns).astype("str")
