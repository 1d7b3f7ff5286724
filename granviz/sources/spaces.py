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
MOST_CHARACTERS = 1 << 21  # of the rectangle in which gaps are sought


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
            column = bisect(self.borders, word.start())
            if column != bisect(self.borders, word.end() - 1):
                return [line.strip()]  # out of line, so it is asked about as a row of another width
            cells[column].append(word[0])
        return [" ".join(words) for words in cells]


def find_padding(text: str) -> Padding | None:
    """None if exactly one space lies between cells, as any other separator would."""
    lines = [line for line in without_titles(text).split("\n") if line.strip()]
    rows = list(csv.reader(lines, delimiter=" "))
    if not rows or all(map(all, rows)) or (all(rows[0]) and {len(row) for row in rows} == {len(rows[0])}):
        return None
    widths = [len(_by_runs(line)) for line in lines]
    if len(set(widths)) == 1 or '"' in text:
        return Padding()
    borders = _borders(lines)
    return Padding(borders if 2 * (len(borders) + 1) > min(widths) else ())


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
    lines = lines[: MOST_CHARACTERS // length + 1]
    inked = np.array([list(line.ljust(length)) for line in lines]) != " "
    spans = np.flatnonzero(np.diff(inked.any(axis=0), prepend=False, append=False)).reshape(-1, 2).tolist()
    gaps = [(end, start) for (_, end), (start, _) in pairwise(spans)]
    bridged = [inked[:, end - 1] & inked[:, start] & (start - end == 1) for end, start in gaps]
    within_cells = set()
    for index, (start, end) in enumerate(spans):
        used = inked[:, start:end].any(axis=1)
        if not (used[0] and used[1:].any()):  # with no name or no cells, it belongs to a neighbour that it touches
            touching = [gap for gap in (index - 1, index) if 0 <= gap < len(gaps) and bridged[gap][used].all()]
            within_cells.update(touching[:1] if used[0] else touching[-1:])
    return tuple((end + start - 1) / 2 for gap, (end, start) in enumerate(gaps) if gap not in within_cells)
