"""Some positions of a cycle as arcs: runs of neighbours, which may go past its end."""

from collections.abc import Iterable

from granviz.errors import unknown
from granviz.table.calendar import TimeCycle


def arcs_of(cycle: TimeCycle, levels: Iterable[str]) -> list[tuple[int, int]]:
    """The first position and the length of each arc. The whole cycle starts at 0."""
    levels = set(levels)
    for level in sorted(levels - set(cycle.levels)):
        raise unknown(cycle.name, level, cycle.levels)
    held = [level in levels for level in cycle.levels]
    if all(held):
        return [(0, len(cycle))]
    firsts = [position for position in range(len(cycle)) if held[position] and not held[position - 1]]
    return [(first, (held + held).index(False, first) - first) for first in firsts]


def in_turn(cycle: TimeCycle, levels: Iterable[str]) -> tuple[str, ...]:
    """Arc by arc, each from its first position."""
    twice = cycle.levels * 2
    return tuple(level for first, length in arcs_of(cycle, levels) for level in twice[first : first + length])
