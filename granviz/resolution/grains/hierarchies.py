"""The coarser levels that a category already has: the columns that it nests in, and the prefixes of its codes."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from granviz.arrays import Array, run_starts
from granviz.progress import checkpoint
from granviz.study.study import Study
from granviz.table.column import Column
from granviz.table.counting import count_pairs

STRAY_SHARE = 0.02  # of the rows that would stray by chance, since real hierarchies have slips
FEWEST_BY_CHANCE = 10  # rows that would stray, without which nesting is no surprise
GLANCE_ROWS, GLANCE_STRAY_SHARE = 2000, 0.3
LONGEST_CODE = 16
COARSER = 0.7  # a prefix has at most this share of the groups of the next longer one


def parents(study: Study, name: str) -> Iterator[tuple[str, Array, list[str]]]:
    """Each column that this one nests in, the code in it of each of this one's levels, and the names of those codes."""
    child, weights = study.table.column(name), study.table.weights
    glance = slice(None, None, max(len(child.codes) // GLANCE_ROWS, 1))
    for other in study.categories:
        checkpoint()
        if other in (name, study.target_name) or not 1 < study.n_values(other) < len(child.values):
            continue
        parent = study.table.column(other)
        _, strays, by_chance = _nesting(child, parent, glance, weights)
        if by_chance >= FEWEST_BY_CHANCE and strays > GLANCE_STRAY_SHARE * by_chance:
            continue
        homes, strays, by_chance = _nesting(child, parent, slice(None), weights)
        if by_chance >= FEWEST_BY_CHANCE and strays <= STRAY_SHARE * by_chance:
            yield other, homes, parent.labels


def _nesting(child: Column, parent: Column, rows: slice, weights: Array | None) -> tuple[Array, float, float]:
    """Each level's commonest parent, the rows that have another, and about how many would if there were no relation."""
    parts = [(column.codes[rows], column.width) for column in (child, parent)]
    levels, codes, counts = count_pairs(parts[0], parts[1], None if weights is None else weights[rows])
    order = np.lexsort((-counts, levels))
    order = order[levels[order] < len(child.values)]
    levels, codes, counts = levels[order], codes[order], counts[order]
    is_home = run_starts(levels)
    homes = np.zeros(len(child.values), int)
    homes[levels[is_home]] = codes[is_home]
    if not len(counts):
        return homes, 0, 0
    commonest_share = np.bincount(codes, counts).max() / counts.sum()
    # A level's first row cannot stray.
    return homes, counts[~is_home].sum(), (counts.sum() - is_home.sum()) * (1 - commonest_share)


def prefixes(levels: Array) -> Iterator[tuple[str, Array, list[str]]]:
    """As `parents`, if the levels are codes: short, and nearly all with a digit."""
    texts = pa.array(levels, pa.string())
    lengths = pc.utf8_length(texts).to_numpy()
    has_digit = pc.match_substring_regex(texts, r"\d").to_numpy(zero_copy_only=False)
    if len(levels) < 4 or np.mean(has_digit & (lengths <= LONGEST_CODE)) < 0.9:
        return
    shortest: dict[int, tuple[int, pa.DictionaryArray]] = {}
    for length in range(1, min(lengths.max(), LONGEST_CODE)):
        starts = pc.dictionary_encode(pc.utf8_slice_codeunits(texts, 0, length))
        shortest.setdefault(len(starts.dictionary), (length, starts))
    finer = len(levels)
    for n_groups, (length, starts) in reversed(shortest.items()):
        if 1 < n_groups <= COARSER * finer:
            finer = n_groups
            name = "first character" if length == 1 else f"first {length} characters"
            yield name, starts.indices.to_numpy(), [f"{start}…" for start in starts.dictionary.to_pylist()]
