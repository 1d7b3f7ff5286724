"""The stored form of a composed report. It holds text and figures, never markup."""

from dataclasses import dataclass
from typing import Literal

from pydantic import with_config

from granviz.recipe.document import STRICT

BlockKind = Literal["sentence", "note", "hint", "settings", "figures", "list", "table", "picture"]


@dataclass(frozen=True)
class Block:
    """A picture's `text` is its chart as JSON. A table's first row is its head."""

    kind: BlockKind
    text: str = ""
    rows: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class Part:
    """One card of a view. `key` finds it again when the view is drawn anew. One `on_request` starts hidden."""

    key: str
    title: str
    blocks: tuple[Block, ...]
    on_request: bool = False


@with_config(STRICT)
@dataclass(frozen=True)
class Excerpt:
    """What a view showed. `basis` stands for all that it could depend on, and `about` says which rows it is of."""

    title: str
    parts: tuple[Part, ...]
    basis: str
    about: str


@dataclass(frozen=True)
class Item:
    """`url` is that of a view, without its workspace, and `only` names one card of it. A text has neither.

    `excerpt` is the key under which the history keeps what was shown. The parts in `hidden` are left out.
    """

    id: str
    title: str
    note: str = ""
    url: str = ""
    only: str | None = None
    excerpt: str = ""
    hidden: tuple[str, ...] = ()

    def shown_of(self, excerpt: Excerpt) -> list[Part]:
        return [part for part in excerpt.parts if part.key not in self.hidden]


@with_config(STRICT)
@dataclass(frozen=True)
class Report:
    """With an `appendix`, it ends with every column's bins."""

    title: str = ""
    items: tuple[Item, ...] = ()
    appendix: bool = False

    def item(self, item_id: str) -> Item | None:
        return next((item for item in self.items if item.id == item_id), None)
