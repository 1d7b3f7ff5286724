"""γ with all that it was measured on, so that it stays true whatever happens to the recipe later."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from granviz.words import counted, listing

Share = Annotated[float, Field(ge=0, le=1 + 1e-9)]
Rows = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Grain(NamedTuple):
    """The `checksum` tells other granules of the same count apart. Their names are no part of it."""

    n_granules: int
    checksum: int


@dataclass(frozen=True)
class Headline:
    known: tuple[str, ...]
    targets: tuple[str, ...]
    beta: Share
    grains: dict[str, Grain]  # of those columns, but for identifiers
    gamma: Share
    chance: Share
    settled_rows: Rows
    n_rows: Rows
    row_noun: str
    n_classes: int
    alone: Share
    largest: Rows
    median: Rows
    n_decisions: int

    @property
    def boundary_rows(self) -> float:
        return self.n_rows - self.settled_rows

    @property
    def settled_by_chance(self) -> float:
        return self.chance * self.n_rows

    @property
    def is_mostly_chance(self) -> bool:
        return self.n_decisions > 1 and self.chance > max(0.8 * self.gamma, 0.1)


def change_between(before: Headline, after: Headline) -> str:
    """In a few words, as in "+age" or "target −P5". It is empty when nothing has changed."""
    changes = []
    if targets := _switches(before.targets, after.targets):
        changes.append(f"target {targets[0] if len(targets) == 1 else listing(after.targets)}")
    known = _switches(before.known, after.known)
    changes += known if len(known) <= 2 else [counted(len(after.known), "column")]
    for name, grain in after.grains.items():
        if (earlier := before.grains.get(name, grain)) != grain:
            more = grain.n_granules - earlier.n_granules
            changes.append(f"{name} {'finer' if more > 0 else 'coarser' if more else 'regrouped'}")
    if before.beta != after.beta:
        changes.append(f"β {after.beta:.0%}")
    if not changes and (before.n_rows, before.gamma) != (after.n_rows, after.gamma):
        changes.append("other rows")
    return listing(changes)


def _switches(before: tuple[str, ...], after: tuple[str, ...]) -> list[str]:
    return [f"{'+' if name in after else '−'}{name}" for name in sorted({*before} ^ {*after})]
