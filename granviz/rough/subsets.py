"""The set of known columns of each size that beats chance by most."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from math import comb

from granviz.progress import Progress, unwatched
from granviz.rough.dependency import Dependency

MOST_COLUMNS = 12


@dataclass(frozen=True)
class Subset:
    columns: tuple[str, ...]
    gamma: float
    chance: float
    exhaustive: bool  # every set of this size was tried

    @property
    def excess(self) -> float:
        return self.gamma - self.chance


def best_subsets(whole: Dependency, seconds: float = 5, progress: Progress = unwatched) -> list[Subset]:
    """By γ less its chance level. Sizes that fit the time are searched in full; others grow the best smaller sets."""
    columns, started = whole.given, time.monotonic()
    sizes = range(1, min(len(columns), MOST_COLUMNS) + 1)
    best: list[Subset] = []
    ranked: list[tuple[int, ...]] = [()]
    cost = 0.0  # seconds a set
    for size in sizes:
        began = time.monotonic()
        deadline = began + (started + seconds - began) / min(len(sizes) - size + 1, 5)
        exhaustive = comb(len(columns), size) * cost <= deadline - began
        tried: list[tuple[float, float, float, float, tuple[int, ...]]] = []
        for subset in combinations(range(len(columns)), size) if exhaustive else _grown(ranked, len(columns)):
            progress(min((time.monotonic() - started) / seconds, 1))
            if tried and time.monotonic() > deadline:
                exhaustive = False
                break
            trial = whole.on([columns[index] for index in subset])
            # γ is 0 for most small sets, so information breaks the ties, and guides what is grown.
            tried.append((round(trial.gamma - trial.chance, 9), trial.information, trial.gamma, trial.chance, subset))
        cost = (time.monotonic() - began) / len(tried)
        tried.sort(key=lambda scores: (-scores[0], -scores[1]))
        *_, gamma, chance, subset = tried[0]
        best.append(Subset(tuple(columns[index].name for index in subset), gamma, chance, exhaustive))
        ranked = [scores[-1] for scores in tried]
        if gamma >= whole.gamma > 0 or time.monotonic() > started + seconds:
            break
    return best


def _grown(ranked: list[tuple[int, ...]], n_columns: int) -> Iterable[tuple[int, ...]]:
    seen = set()
    for smaller in ranked:
        for column in range(n_columns):
            if column not in smaller and (subset := tuple(sorted((*smaller, column)))) not in seen:
                seen.add(subset)
                yield subset
