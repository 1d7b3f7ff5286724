"""Tables with one known story each, for the scan's tests and its benchmark. Odd seeds have a numeric target."""

import numpy as np
import pandas as pd

N_ROWS = 3000


def background(rng, n=N_ROWS):
    """Columns of every kind, none of which tells anything."""
    return pd.DataFrame(
        {
            "a": rng.normal(size=n).round(3),
            "b": rng.random(n).round(4),
            "skewed": rng.lognormal(size=n).round(2),
            "count": rng.poisson(3, n),
            "holes": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n).round(2)),
            "kind": rng.choice([*"pqr"], n),
            "shop": rng.choice([f"shop {index}" for index in range(40)], n),
            "time": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(365 * 86_400, size=n), "s"),
        }
    )


def with_target(frame, signal, seed, rng):
    """The signal adds to a number, or to the log odds of an event."""
    noise = rng.logistic(size=len(frame))
    return frame.assign(y=signal + noise if seed % 2 else signal - 1 + noise > 0)


def with_copies(frame, names, rng):
    copies = {}
    for name in names:
        own = frame[name]
        if own.dtype.kind == "f":
            copies[f"{name} again"] = own + 0.1 * own.std() * rng.normal(size=len(own))
            copies[f"{name} scaled"] = 3 * own + 7
        elif own.dtype.kind == "M":
            copies[f"{name} again"] = own + pd.to_timedelta(rng.integers(600, size=len(own)), "s")
        else:
            copies[f"{name} again"] = own.where(rng.random(len(own)) > 0.02, own.to_numpy()[::-1]).str.upper()
    return frame.assign(**copies)


def effect(rng):
    frame = background(rng)
    shapes = [0.5 * frame["a"], 1.0 * (frame["a"] > 0.5), 1.0 * (frame["a"].abs() > 1)]
    return frame, shapes[rng.integers(3)], ["a"]


def cycle(rng):
    frame = background(rng)
    hour, weekday = frame["time"].dt.hour, frame["time"].dt.day_of_week
    shapes = [(hour >= 22) | (hour < 4), weekday >= 5]
    return frame, 1.2 * shapes[rng.integers(2)], ["time"]


def interaction(rng):
    frame = background(rng)
    a, b = frame["a"], frame["b"]
    shapes = [(a > 0) ^ (b > 0.4), 2 * ((a > 0) & (b > 0.5)), 2 * a * (b - 0.5), 1.5 * (a > 0) * (frame["kind"] == "p")]
    index = rng.integers(4)
    return frame, 1.2 * shapes[index], ["a", "kind" if index == 3 else "b"]


def reversal(rng):
    frame = background(rng)
    group = frame["kind"].map({"p": -1.0, "q": 0.0, "r": 1.0})
    within = frame["a"]
    return frame.assign(a=within + 2 * group), 1.2 * group - 0.6 * within, ["a", "kind"]


STORIES = {"effect": effect, "cycle": cycle, "interaction": interaction, "reversal": reversal}


def planted(kind, seed, *, copies=False):
    """The table, and the columns of its story."""
    rng = np.random.default_rng([seed, len(kind)])
    frame, signal, names = STORIES[kind](rng)
    return with_target(with_copies(frame, names, rng) if copies else frame, signal, seed, rng), names


def tells_once(findings, kind, names):
    """Whether exactly one finding is of this kind and about these columns or their copies."""
    about = [sorted(name.split()[0] for name in own.columns) for own in findings if own.kind == kind]
    return about.count(sorted(names)) == 1


def additive(seed, n=N_ROWS):
    """Three of six correlated columns raise the target: a number, log odds, or a rate."""
    rng = np.random.default_rng([seed, 1])
    shared = rng.uniform(0.3, 0.8)
    x = np.sqrt(shared) * rng.normal(size=(n, 1)) + np.sqrt(1 - shared) * rng.normal(size=(n, 6))
    frame = pd.DataFrame(x.round(3), columns=[f"x{index}" for index in range(6)])
    frame["band"] = pd.qcut(x[:, 0] + rng.normal(size=n), 4, labels=[*"pqrs"]).astype(str)
    signal = x[:, 0] + np.tanh(2 * x[:, 1]) + 0.8 * (x[:, 2] > 0.5)
    if seed % 4 == 3:
        return frame.assign(y=signal + 0.2 * rng.normal(size=n))
    if seed % 4 == 2:
        return frame.assign(y=rng.random(n) < 0.05 + 0.3 * (x[:, :3] > 0).sum(axis=1))
    return with_target(frame, signal, seed, rng)


def noise(seed):
    """The target is a number, a long-tailed one, an event, a rare one, or four classes."""
    rng = np.random.default_rng([seed, 2])
    n = int(rng.choice([100, 500, N_ROWS]))
    targets = [
        rng.normal(size=n),
        rng.lognormal(0, 1.5, n),
        rng.random(n) < 0.4,
        rng.permutation(n) < max(0.02 * n, 4),
        rng.choice([*"wxyz"], n, p=[0.5, 0.3, 0.15, 0.05]),
    ]
    return background(rng, n).assign(y=targets[seed % 5])
