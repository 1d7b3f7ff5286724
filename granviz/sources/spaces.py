"""Cells that are padded with spaces, so that their columns line up."""

import csv
import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from granviz.sources.amounts import numbers_among

MOST_TITLE_LINES = 10


@dataclass(frozen=True)
class Padding:
    """Any run of spaces splits cells. Where cells are empty or hold spaces, only their place on the line can tell."""

    borders: tuple[float, ...] = ()

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        for line in lines:
            yield self._by_place(line) if self.borders else _by_runs(line)

    def _by_place(self, line: str) -> list[str]:
        cells: list[list[str]] = [[] for _ in range(len(self.borders) + 1)]
        for word in re.finditer(r"\S+", line):
            cells[bisect(self.borders, sum(word.span()) / 2)].append(word[0])
        return [" ".join(words) for words in cells]


def find_padding(text: str) -> Padding | None:
    """None if exactly one space lies between cells, as any other separator would."""
    lines = [line for line in without_titles(text).split("\n") if line.strip()]
    rows = list(csv.reader(lines, delimiter=" "))
    if all(map(all, rows)) or (all(rows[0]) and {len(row) for row in rows} == {len(rows[0])}):
        return None
    widths = [len(_by_runs(line)) for line in lines]
    if len(set(widths)) == 1 or '"' in text:
        return Padding()
    borders = _borders(lines)
    return Padding(borders) if len(borders) + 1 >= max(min(widths), 2) else Padding()


def _by_runs(line: str) -> list[str]:
    return next(csv.reader([line.strip()], delimiter=" ", skipinitialspace=True)) if '"' in line else line.split()


def without_titles(text: str) -> str:
    """Empties the lines of comments, and of a title set apart above the header. Their words would pass for cells."""
    lines = ["" if line.startswith("# ") else line for line in text.split("\n")]
    for index in range(1, min(MOST_TITLE_LINES, len(lines) // 2)):
        if not lines[index - 1].strip() and lines[index].strip() and not numbers_among(lines[index].split()):
            lines[:index] = [""] * index
            break
    return "\n".join(lines)


def _borders(lines: list[str]) -> tuple[float, ...]:
    """The middle of each gap that runs down all lines, but for a lone space within a name or within the cells."""
    length = max(map(len, lines))
    inked = np.array([list(line.ljust(length)) for line in lines]) != " "
    spans = np.flatnonzero(np.diff(inked.any(axis=0), prepend=False, append=False)).reshape(-1, 2).tolist()
    borders = []
    for (start, end), (next_start, next_end) in pairwise(spans):
        left, right = inked[:, start:end], inked[:, next_start:next_end]
        is_column = left[1:].any() and right[0].any() and right[1:].any()
        if next_start - end > 1 or is_column:
            borders.append((end + next_start) / 2)
    return tuple(borders)
