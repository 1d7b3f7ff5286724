"""Using every core for work on long columns. NumPy and Arrow let other threads run meanwhile."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

LONG = 50_000  # rows; on fewer, threads cost more than they save
MOST_THREADS = 8  # each holds a column's working arrays

T = TypeVar("T")
R = TypeVar("R")


def each(work: Callable[[T], R], items: Iterable[T], n_rows: int) -> Iterator[R]:
    """The results in order. If the caller stops early, the items that have not started are dropped."""
    if n_rows < LONG:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
