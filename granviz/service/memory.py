"""The two caches. Small results go to flask-caching; arrays go to a store that is bounded in bytes."""

import hashlib
import threading
from collections import ChainMap
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache
from flask import Flask
from flask_caching import Cache

from granviz.recipe.document import to_json

STORE_BYTES = 2048 * 1024**2
LARGE_SHARE = 0.625  # enough for all that Bins needs of one column of ten million distinct values
SMALLEST_ITEM, LARGE_ITEM = 16 * 1024, 21 * 1024**2

T = TypeVar("T")

# Taken from an app of its own, so that worker threads can use it outside any request.
_APP = Flask(__name__)
with _APP.app_context():
    _results = Cache(
        _APP, config={"CACHE_TYPE": "SimpleCache", "CACHE_THRESHOLD": 5000, "CACHE_DEFAULT_TIMEOUT": 0}
    ).cache


def digest(*parts: str | float | tuple[Any, ...] | None) -> str:
    """A short key. It takes only strings, numbers and tuples, whose `repr` is exact."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


@lru_cache(4096)
def record_digest(record: Hashable) -> str:
    return digest(to_json(record))


def small_result(key: str, compute: Callable[[], T]) -> T:
    if (found := _results.get(key)) is None:
        _results.set(key, found := (compute(),))
    return found[0]


class Store:
    """The least recently used go first. Threads that want the same item wait for one computation of it."""

    def __init__(self, n_bytes: int = STORE_BYTES) -> None:
        # Each size has its own part, so that one pass over a long table's columns does not flush all else.
        self._small: LRUCache[tuple[str, Hashable], Any] = LRUCache(n_bytes * (1 - LARGE_SHARE), getsizeof=_size)
        self._large: LRUCache[tuple[str, Hashable], Any] = LRUCache(n_bytes * LARGE_SHARE, getsizeof=_size)
        self._items = ChainMap(self._small, self._large)
        self._lock = threading.Lock()
        self._busy: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def get(self, owner: str, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if (owner, key) in self._items:
                return self._items[owner, key]
            busy = self._busy.setdefault((owner, key), threading.RLock())
        with busy:
            with self._lock:
                if (owner, key) in self._items:
                    return self._items[owner, key]
            item = compute()
            with self._lock, suppress(ValueError):  # raised for an item larger than the whole store
                (self._large if _size(item) > LARGE_ITEM else self._small)[owner, key] = item
            return item

    def forget(self, owner: str) -> None:
        with self._lock:
            for part in (self._small, self._large):
                for key in [key for key in part if key[0] == owner]:
                    del part[key]


def _size(item: Any) -> int:
    sparse_bytes = 16 * getattr(item, "nnz", 0)
    return SMALLEST_ITEM + sparse_bytes + getattr(item, "nbytes", 0)


STORE = Store()
