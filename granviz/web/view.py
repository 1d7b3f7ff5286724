"""What a tab is looking at. The workspace and every choice are in the query string, so reload and Back just work."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlencode

from granviz.errors import GranvizError
from granviz.lazy import cached_property
from granviz.service.jobs import JOBS, Job
from granviz.service.session import Session

MOST_CHOICES = 5000
CARRIED = ("w", "column", "panels", "partners", "output", "dialect", "sql_table", "demo")
QUICK_SECONDS = 0.25  # work that ends this soon never shows a progress bar

T = TypeVar("T")
Changes = Mapping[str, Any]  # None removes a choice; a list repeats it


@dataclass(frozen=True)
class View:
    """Every reader of a choice falls back on its default, or clamps, when the URL holds something else."""

    path: str
    query: dict[str, list[str]] = field(default_factory=dict)
    tab: str = ""
    search_text: str = ""  # what is typed in the rail
    revision: int | None = None  # the one that the tab has seen; an edit on top of any other is refused

    @classmethod
    def of(cls, path: str, search: str | None, **others: Any) -> "View":
        pairs = (search or "").lstrip("?").split("&")[:MOST_CHOICES]
        return cls(path, parse_qs("&".join(pairs), keep_blank_values=True), **others)

    @classmethod
    def back(cls, url: str) -> "View":
        """The view at a URL of this app, whatever host the text names."""
        path, _, search = url.partition("?")
        return cls.of("/" + re.sub(r"\W", "", path), search)

    @cached_property
    def session(self) -> Session:
        if not self.text("w"):
            raise GranvizError("No table is open. Drop a file or pick a sample on the Data page.")
        session = Session.open(self.text("w"))
        return (
            session if self.revision is None else replace(session, head=replace(session.head, revision=self.revision))
        )

    @cached_property
    def problem(self) -> str | None:
        """Why there is no table to show, if there is none."""
        try:
            self.session.table  # noqa: B018
        except GranvizError as error:
            return str(error)
        return None

    def text(self, key: str, default: str = "") -> str:
        return self.query.get(key, [default])[0]

    def texts(self, key: str) -> list[str]:
        return [text for text in self.query.get(key, []) if text]

    def choice(self, key: str, options: Iterable[str], default: str | None = None) -> str:
        """By default, the first option."""
        options = list(options)
        if self.text(key) in options:
            return self.text(key)
        if not options:
            raise GranvizError("This view needs another column. Change a column's kind on the Data page.")
        return default if default in options else options[0]

    def choices(self, key: str, options: Collection[str], default: Callable[[], Sequence[str]] = tuple) -> list[str]:
        return (
            [text for text in dict.fromkeys(self.texts(key)) if text in options]
            if key in self.query
            else list(default())
        )

    def number(self, key: str, default: float, low: float = -math.inf, high: float = math.inf) -> float:
        with suppress(ValueError):
            if math.isfinite(number := float(self.text(key))):
                return min(max(number, low), high)
        return default

    def integer(self, key: str, default: int, low: int, high: int) -> int:
        return int(min(max(self.number(key, default), low), high))

    def url(self, changes: Changes | None = None, path: str | None = None) -> str:
        """On another page, only the `CARRIED` choices are kept."""
        kept = (
            self.query if path in (None, self.path) else {key: self.query[key] for key in CARRIED if key in self.query}
        )
        query = {
            key: [""] if value == [] else value
            for key, value in {**kept, **(changes or {})}.items()
            if value is not None
        }
        return f"{path or self.path}?{urlencode(query, doseq=True)}".rstrip("?")

    def job(self, key: str, slot: str, work: Callable[[Job[T]], T], wait: float = QUICK_SECONDS) -> Job[T]:
        return JOBS.run(self.session.workspace.id, key, (self.tab, slot), work, wait)
