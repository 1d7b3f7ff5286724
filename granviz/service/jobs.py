"""Long work on worker threads, with progress and cancel."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

ABANDONED_AFTER = 90  # seconds with nobody asking; a hidden tab asks only once a minute

GIVE_WAY_SECONDS = 0.25  # jobs pause this long for the answer to a gesture, and at most half of the time

T = TypeVar("T")

_gesture_at = 0.0


def note_gesture() -> None:
    global _gesture_at
    _gesture_at = time.monotonic()


class _CancelledError(Exception):
    pass


@dataclass(eq=False)
class Job(Generic[T]):
    key: str
    owner: str
    share: float = 0.0
    partial: Any = None  # what the work has to show so far
    cancelled: bool = False
    finished: threading.Event = field(default_factory=threading.Event)
    _outcome: T | Exception | None = None
    _gave_way_at: float = 0.0
    _started_at: float = field(default_factory=time.monotonic)
    _asked_at: float = field(default_factory=time.monotonic)

    @property
    def done(self) -> bool:
        return self.finished.is_set() and not isinstance(self._outcome, _CancelledError)

    @property
    def result(self) -> T:
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome  # type: ignore[return-value]

    def progress(self, share: float) -> None:
        now = time.monotonic()
        if self._started_at < _gesture_at > now - GIVE_WAY_SECONDS and now - self._gave_way_at > 2 * GIVE_WAY_SECONDS:
            self._gave_way_at = now
            time.sleep(GIVE_WAY_SECONDS)
        if self.cancelled or time.monotonic() - self._asked_at > ABANDONED_AFTER:
            raise _CancelledError
        self.share = share


class Jobs:
    """Finished jobs stay for a while, as the cache of their results."""

    def __init__(self) -> None:
        self._jobs: LRUCache[str, Job[Any]] = LRUCache(256)
        self._slots: LRUCache[Hashable, str] = LRUCache(1024)
        self._lock = threading.Lock()

    def run(self, owner: str, key: str, slot: Hashable, work: Callable[[Job[T]], T], wait: float) -> Job[T]:
        """The job with this key, started if need be. It takes the place of what else was running in its slot."""
        with self._lock:
            earlier, self._slots[slot] = self._jobs.get(self._slots.get(slot, "")), key
            if earlier and not earlier.finished.is_set() and earlier.key not in self._slots.values():
                self._jobs.pop(earlier.key).cancelled = True
            job = self._jobs.get(key)
            if job is None or (job.finished.is_set() and not job.done and not job.cancelled):
                job = self._jobs[key] = Job(key, owner)
                threading.Thread(target=_work, args=(job, work), daemon=True).start()
        return self.watch(job, wait)

    def watch(self, job: Job[T], wait: float = 0.2) -> Job[T]:
        """Says that the job is still wanted, and gives it a moment to finish."""
        job._asked_at = time.monotonic()
        job.finished.wait(wait)
        return job

    def find(self, key: str) -> Job[Any] | None:
        with self._lock:
            return self._jobs.get(key)

    def cancel(self, key: str) -> None:
        if (job := self.find(key)) and not job.done:
            job.cancelled = True

    def forget(self, key_or_owner: str) -> None:
        """So that it starts afresh when next asked for."""
        with self._lock:
            for job in [job for job in self._jobs.values() if key_or_owner in (job.key, job.owner)]:
                self._jobs.pop(job.key).cancelled = True


def _work(job: Job[T], work: Callable[[Job[T]], T]) -> None:
    try:
        job._outcome = work(job)
    except Exception as error:  # raised again in the thread that asks for the result
        job._outcome = error
    job.finished.set()


JOBS = Jobs()
