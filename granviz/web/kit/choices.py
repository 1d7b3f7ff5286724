"""The choices that a URL can hold. A page declares each once, with its type; it is then also the key of its value.

Reading one falls back on its default, or clamps, when the URL holds something else.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Protocol, Self

from granviz.errors import GranvizError

# What a choice belongs to: the page; the page's column; the target; every page; or only the moment, as a question does.
Scope = Literal["page", "column", "target", "workspace", "moment"]

DECLARED: list["Choice"] = []


class HasQuery(Protocol):
    @property
    def query(self) -> Mapping[str, list[str]]: ...

    @property
    def defaults(self) -> dict[str, list[str]]: ...


class Choice(str):
    scope: Scope

    def __new__(cls, name: str, *_: Any, scope: Scope = "page", **__: Any) -> Self:
        choice = super().__new__(cls, name)
        choice.scope = scope
        DECLARED.append(choice)
        return choice

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)  # a copy is only a key, and declares nothing

    def is_given(self, view: HasQuery) -> bool:
        return self in view.query

    def _text(self, view: HasQuery) -> str:
        return view.query.get(self, [""])[0]


class Text(Choice):
    def of(self, view: HasQuery) -> str:
        return self._text(view)


class Number(Choice):
    def __init__(
        self, name: str, default: float = 0, low: float = -math.inf, high: float = math.inf, *, scope: Scope = "page"
    ) -> None:
        self.default, self.low, self.high = default, low, high

    def of(self, view: HasQuery, default: float | None = None, *, high: float = math.inf) -> float:
        """A `default` or a `high` that depends on the table is given here."""
        number = self.default if default is None else default
        with suppress(ValueError):
            number = given if math.isfinite(given := float(self._text(view))) else number
        return max(min(number, self.high, high), self.low)


class Integer(Number):
    def __init__(self, name: str, default: int = 0, low: int = 0, high: int = 10**9, *, scope: Scope = "page") -> None:
        super().__init__(name, default, low, high)

    def of(self, view: HasQuery, default: float | None = None, *, high: float = math.inf) -> int:
        return int(super().of(view, default, high=high))


class OneOf(Choice):
    """`options` maps each value to its title. By default, the first is chosen."""

    def __init__(self, name: str, options: Mapping[str, str] | None = None, *, scope: Scope = "page") -> None:
        self.options = options or {}

    def of(self, view: HasQuery, options: Iterable[str] | None = None, default: str | None = None) -> str:
        """Options that depend on the table, such as its columns, are given here."""
        options = list(self.options if options is None else options)
        if self._text(view) in options:
            return self._text(view)
        if not options:
            raise GranvizError("This view needs another column. Change a column's kind on the Data page.")
        chosen = default if default in options else options[0]
        view.defaults.setdefault(self, [chosen])
        return chosen


class Several(Choice):
    def of(
        self, view: HasQuery, options: Collection[str] | None = None, default: Callable[[], Sequence[str]] = tuple
    ) -> list[str]:
        if not self.is_given(view):
            chosen = list(default())
            view.defaults.setdefault(self, list(chosen))
            return chosen
        return [text for text in dict.fromkeys(view.query[self]) if text and (options is None or text in options)]


def in_scope(*scopes: Scope) -> set[str]:
    return {str(choice) for choice in DECLARED if choice.scope in scopes}


WORKSPACE = Text("w", scope="workspace")
COLUMN = OneOf("column")
RETURN_TO = Text("back", scope="moment")  # the view that asked for a file, which goes on once the file is read
