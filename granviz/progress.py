"""How long work reports on itself, and how it is stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

# Called with the share that is done. A caller cancels the work by raising from it.
Progress = Callable[[float], None]


class Watcher(Protocol):
    partial: Any

    def check(self) -> None: ...


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def unwatched(share: float) -> None:
    """The progress of work whose share nobody follows. It can still be stopped."""
    checkpoint()


def checkpoint() -> None:
    """Raises if the job that this thread works for is no longer wanted. Any loop that can take a second calls it."""
    if (watcher := WATCHER.get()) is not None:
        watcher.check()


def publish(partial: Any) -> None:
    """Gives the job something to show until it is done."""
    if (watcher := WATCHER.get()) is not None:
        watcher.partial = partial


@contextmanager
def holding(lock: Any) -> Iterator[None]:
    """A job can be stopped while it waits for the lock."""
    while not lock.acquire(timeout=0.1):
        checkpoint()
    try:
        yield
    finally:
        lock.release()


def part_of(progress: Progress, index: int, n_parts: int) -> Progress:
    """The progress of one of several equal parts of the work."""
    return lambda share: progress((index + share) / n_parts)
