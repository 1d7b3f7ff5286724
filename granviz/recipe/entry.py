"""All that a recipe holds about one column."""

import hashlib
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Discriminator

from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.recipe.cuts import Cuts
from granviz.recipe.groups import Groups
from granviz.recipe.learned import Learned
from granviz.recipe.terms import Term, check_terms
from granviz.table.reading import Reading

BY_HAND = "hand"
START = "start"
SPAN = "span"

StoredPartition = Annotated[Cuts | Groups, Discriminator("type")]


@dataclass(frozen=True)
class Origin:
    """Where a partition came from: enough to refit it inside a fold."""

    method: str = BY_HAND
    options: dict[str, int | float | str] = field(default_factory=dict)
    target: str | None = None  # the target that was looked at, if one was
    pinned: tuple[float, ...] = ()  # cuts that a refit keeps; dates are seconds, and ordered levels are ranks
    chosen: bool = False  # for this column alone, so that fitting all columns leaves it as it is


@dataclass(frozen=True)
class Entry:
    partition: StoredPartition
    reading: Reading | None = None
    origin: Origin = field(default_factory=Origin)
    learned: Learned | None = None
    terms: tuple[Term, ...] = ()
    scale: dict[str, float] = field(default_factory=dict)  # a number for each granule, by its label

    def __post_init__(self) -> None:
        if not isinstance(self.partition, Cuts | Groups):
            raise GranvizError(f"Give each column its Cuts or Groups, not {type(self.partition).__name__}.")
        if self.learned is not None:
            learned = self.learned
            lists = (learned.woe, learned.target, learned.mean, learned.median, learned.low, learned.high)
            given = filter(None, [*lists, learned.labelled, *learned.classes.values()])
            if {len(figures) for figures in (learned.rows, *given)} != {len(self.partition.labels)}:
                raise GranvizError("The learned figures do not match the granules. Remove them, and learn again.")
        check_terms(self.terms)
        if self.terms and not isinstance(self.partition, Cuts):
            raise GranvizError("Only a number or a date can have fuzzy terms.")

    @cached_property
    def digest(self) -> str:
        return hashlib.blake2b(repr(self).encode(), digest_size=16).hexdigest()
