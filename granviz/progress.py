"""How long work reports on itself."""

from collections.abc import Callable

# Called with the share that is done. A caller cancels the work by raising from it.
Progress = Callable[[float], None]


def unwatched(share: float) -> None:
    """The progress of work that nobody follows."""
