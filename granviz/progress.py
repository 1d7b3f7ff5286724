"""How long work reports on itself."""

from collections.abc import Callable

# Called with the share that is done. A caller cancels the work by raising from it.
Progress = Callable[[float], None]


def unwatched(share: float) -> None:
    """The progress of work that nobody follows."""


def part_of(progress: Progress, index: int, n_parts: int) -> Progress:
    """The progress of one of several equal parts of the work."""
    return lambda share: progress((index + share) / n_parts)
