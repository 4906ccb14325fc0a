"""Remembers what calls have returned, within bounds."""

import pickle
import threading
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import TypeVar

from cachetools import LRUCache

T = TypeVar("T")
_BYTES = 32 * 2**20


class Results:
    """They are pickled, which makes their size known and keeps visitors from sharing objects."""

    def __init__(self) -> None:
        self._kept: LRUCache[object, bytes] = LRUCache(_BYTES, len)
        self._lock = threading.Lock()

    def get(self, function: Callable[..., T], args: Iterable[object], call: Callable[[], T]) -> T:
        """`call` is made unless the result is known. Arguments are told apart by their text."""
        key = function, blake2b(repr(list(map(str, args))).encode(errors="replace")).digest()
        with self._lock:
            known = self._kept.get(key)
        if known:
            recalled: T = pickle.loads(known)
            return recalled
        result = call()
        if len(known := pickle.dumps(result)) < _BYTES // 4:
            with self._lock:
                self._kept[key] = known
        return result


SHARED = Results()
