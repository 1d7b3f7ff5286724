"""The groups of a column's levels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from granviz.arrays import Array, code_type
from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.recipe.cuts import check_names
from granviz.words import MISSING, UNSEEN, distinct, level_text

TRUTH_SPELLINGS = {"true": ("True", "true", "TRUE", "1"), "false": ("False", "false", "FALSE", "0")}
LABEL_LENGTH = 60


@dataclass(frozen=True)
class Groups:
    """Lists of levels. Granules are numbered in this order: the groups, Missing, then Unseen for any other level.

    `missing_into` sends Missing to a group instead, and `names` replace the groups' labels.

    >>> Groups([["a", "b"], ["c"]]).labels
    ['a, b', 'c', 'Missing', 'Unseen']
    """

    groups: tuple[tuple[str, ...], ...] = ()
    names: tuple[str | None, ...] = ()
    missing_into: int | None = None
    notes: tuple[str, ...] = field(default=(), compare=False)
    type: Literal["groups"] = field(default="groups", repr=False)

    def __post_init__(self) -> None:
        given = list(self.groups)
        if any(isinstance(group, str) or not isinstance(group, Iterable) for group in given):
            raise GranvizError('Give the groups as a list of lists, such as [["a", "b"], ["c"]].')
        groups = tuple(tuple(map(level_text, group)) for group in given)
        if not all(groups):
            raise GranvizError("A group is empty. Give each at least one level.")
        object.__setattr__(self, "groups", groups)
        object.__setattr__(self, "names", check_names(self.names, len(groups)))
        if len(self.group_of) < sum(map(len, groups)):
            level = Counter(level for group in groups for level in group).most_common(1)[0][0]
            raise GranvizError(f"The level “{level}” is listed twice. Put it in one group.")
        if self.missing_into is not None and self.missing_into not in range(len(groups)):
            raise GranvizError(f"Missing goes to None or a group from 0 to {len(groups) - 1}.")

    def __len__(self) -> int:
        """The number of ordinary groups."""
        return len(self.groups)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.groups, self.names, self.missing_into))

    @cached_property
    def group_of(self) -> dict[str, int]:
        return {level: index for index, group in enumerate(self.groups) for level in group}

    @cached_property
    def spellings(self) -> dict[str, tuple[str, ...]]:
        """How programs write each level, when the levels are all whole numbers or all truth values."""
        levels = self.group_of.keys()
        truths = {level.lower() for level in levels}
        if truths <= {"true", "false"} and len(truths) == len(levels):
            return {level: tuple(dict.fromkeys((level, *TRUTH_SPELLINGS[level.lower()]))) for level in levels}
        whole = all(re.fullmatch(r"0|-?[1-9]\d{0,14}", level) for level in levels)
        return {level: (level, f"{level}.0") if whole else (level,) for level in levels}

    @cached_property
    def _group_of_spelling(self) -> dict[str, int]:
        return {form: self.group_of[level] for level, forms in self.spellings.items() for form in forms}

    @cached_property
    def labels(self) -> list[str]:
        """A distinct name for each granule."""
        labels = [self.group_label(index, group) for index, group in enumerate(self.groups)]
        return distinct([*labels, *([MISSING] if self.missing_into is None else []), UNSEEN])

    def group_label(self, index: int, levels: Sequence[str]) -> str:
        """The label that group `index` would have with these levels."""
        if self.names and self.names[index]:
            return str(self.names[index])
        shown = 1
        while shown < len(levels) and len(", ".join(levels[: shown + 1])) <= LABEL_LENGTH:
            shown += 1
        label = ", ".join(levels[:shown]) + (f" and {len(levels) - shown:,} more" if shown < len(levels) else "")
        return f"{label}, or missing" if index == self.missing_into else label

    def assign(self, levels: Iterable[str | None]) -> Array:
        """The granule of each level; None is missing."""
        missing = len(self) if self.missing_into is None else self.missing_into
        unseen = len(self) + (self.missing_into is None)
        granules = [missing if level is None else self._group_of_spelling.get(level, unseen) for level in levels]
        return np.array(granules, dtype=code_type(unseen))

    def with_groups(self, groups: Iterable[Sequence[str]]) -> "Groups":
        """Other groups. A name, and Missing, follow the group that keeps most of the levels of their old one."""
        new = Groups(tuple(tuple(group) for group in groups if group))

        def heir(index: int) -> int | None:
            votes = Counter(new.group_of[level] for level in self.groups[index] if level in new.group_of)
            return votes.most_common(1)[0][0] if votes else None

        named = {heir(index): name for index, name in reversed(list(enumerate(self.names))) if name}
        missing_into = None if self.missing_into is None else heir(self.missing_into)
        return Groups(new.groups, tuple(map(named.get, range(len(new)))), missing_into)
