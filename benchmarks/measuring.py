import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pandas as pd

MILLION = 1_000_000
# The command prints its own peak: what `wait4` reports would include the memory of the process that started it.
COMMAND = """
import atexit, sys, granviz.cli
atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]))
sys.exit(granviz.cli.main())
"""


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


def command(*arguments):
    """The seconds that `granviz` takes with these arguments, and its peak resident megabytes as Linux counts them."""
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", COMMAND, *arguments], capture_output=True, text=True, check=True)
    return time.perf_counter() - started, int(done.stdout.split()[-1]) / 1024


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


def untidy(n_rows, n_columns=12):
    """Columns like a warehouse's, then a class `y` and a number `amount`, which follow a hidden cause.

    Six sorts take turns: `skewed0`, `tied0`, `many0`, `few0`, `bell0`, `spiked0`, `skewed1` and so on.
    """
    rng = np.random.default_rng(4)
    cause, columns = rng.normal(size=n_rows), {}
    sorts = (_skewed, _tied, _many, _few, _bell, _spiked)
    for index in range(n_columns):
        turn, place = divmod(index, len(sorts))
        make, score = sorts[place], 0.6 * cause + 0.8 * rng.normal(size=n_rows)
        columns[f"{make.__name__[1:]}{turn}"] = pd.Series(make(score, rng)).mask(rng.random(n_rows) < 0.01 * place)
    columns["y"] = (rng.logistic(size=n_rows) < cause - 1.5).astype(int)
    columns["amount"] = np.exp(5 + 0.5 * cause + 0.7 * rng.normal(size=n_rows)).round(2)
    return pd.DataFrame(columns)


def _skewed(score, rng):
    return np.exp(1.5 * score)


def _tied(score, rng):
    return rng.poisson(np.exp(score)).astype(float)


def _many(score, rng):
    """Up to 5,000 levels of Zipf frequencies. Every fifth one has the same range of scores."""
    ranks = (1000 ** rng.random(len(score))).astype(int)
    return _text(5 * ranks + np.digitize(score, [-0.8, -0.25, 0.25, 0.8]), 5000)


def _few(score, rng):
    return _text(np.digitize(score, [-2.5, -1, 0, 1.5, 2.5]), 6)


def _bell(score, rng):
    return (50 + 10 * score).round(3)


def _spiked(score, rng):
    """Mostly zeros, and then a long tail."""
    return np.where(score > 0.5, 100 * rng.pareto(1.5, len(score)), 0).round(2)


def _text(codes, n_levels):
    return pd.array([f"level {code}" for code in range(n_levels)], dtype="str").take(codes)
