"""What a region drew, as one tree, whether that was made of Dash's components or of markup."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import pairwise
from typing import Any

from dash.development.base_component import Component

from granviz.plots.figures import Chart

UNWRITTEN_CLASSES = {"unseen", "button", "labelled", "folded"}


@dataclass(eq=False)
class Node:
    name: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Node | str"] = field(default_factory=list)
    still: Callable[[], Chart] | None = None

    @property
    def classes(self) -> set[str]:
        return set(self.attributes.get("class", "").split())

    @property
    def nodes(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    def outermost(self, *wanted: str) -> Iterator["Node"]:
        """The nodes in this one that have one of these names or, after a dot, one of these classes."""
        for node in self.nodes:
            if node.name in wanted or any(f".{own}" in wanted for own in node.classes):
                yield node
            else:
                yield from node.outermost(*wanted)

    def first(self, *wanted: str) -> "Node | None":
        return next(self.outermost(*wanted), None)

    def words(self, *, links: bool = True) -> str:
        """As a reader sees them. A field or a menu gives its value."""
        return " ".join(self._written(links).split())

    def _written(self, links: bool) -> str:
        if self.name == "svg" or self.classes & UNWRITTEN_CLASSES or (self.name == "button" and not links):
            return ""
        if "check" in self.classes and not self.children:
            return "yes" if self.attributes.get("aria-checked") == "true" else "no"
        if self.name == "input":
            return self.attributes.get("value", "")
        if self.name == "select":
            return "".join(option.words() for option in self.outermost("option") if self._has_chosen(option))
        texts = []
        for before, child in pairwise([None, *self.children]):
            if isinstance(before, Node) and isinstance(child, Node):  # the stylesheet keeps those apart
                texts.append("; " if "chip" in before.classes & child.classes else " ")
            texts.append(child._written(links) if isinstance(child, Node) else child or "")
        return "".join(texts)

    def _has_chosen(self, option: "Node") -> bool:
        value = option.attributes.get("value")
        return "selected" in option.attributes or (value is not None and value == self.attributes.get("data-value"))


def tree_of(drawn: Any) -> Node:
    return Node(children=list(_converted(drawn)))


def _converted(drawn: Any) -> Iterator[Node | str]:
    if isinstance(drawn, list | tuple):
        for part in drawn:
            yield from _converted(part)
    elif isinstance(drawn, str | int | float):
        yield str(drawn)
    elif isinstance(drawn, Component):
        given = drawn.to_plotly_json()["props"]
        attributes = {key.removesuffix("Name"): own for key, own in given.items() if isinstance(own, str)}
        node = Node(type(drawn).__name__.lower(), attributes, still=getattr(drawn, "still", None))
        node.children += _converted(given.get("children"))
        if "data-markup" in attributes:
            parser = _Parser(node)
            parser.feed(attributes["data-markup"])
            parser.close()
        yield node


class _Parser(HTMLParser):
    """For what `tag` writes, which closes every element but an input."""

    def __init__(self, root: Node) -> None:
        super().__init__()
        self._open = [root]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        node = Node(tag, {key: value or "" for key, value in attrs})
        self._open[-1].children.append(node)
        if tag != "input":
            self._open.append(node)

    def handle_endtag(self, tag: str) -> None:
        self._open.pop()

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(data)
