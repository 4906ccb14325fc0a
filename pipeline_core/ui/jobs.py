"""Computes what a page needs, where it is safe to, and remembers it within bounds."""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from pipeline_core.progress import Progress
from pipeline_core.workers import Pool

T = TypeVar("T")
_Cache = LRUCache[object, bytes]
_BYTES = 32 * 2**20

# Results are kept pickled, which makes their size known and keeps visitors from sharing objects.
_shared: _Cache = LRUCache(_BYTES, len)
_lock = threading.Lock()
_PRIVATE, SLOTS = "private_results", "background_jobs"


def call(
    pool: Pool | None,
    function: Callable[..., T],
    *args: object,
    progress: Progress | None = None,
    private: bool = False,
) -> T:
    """Waits for the result. Without a pool, the server itself computes it."""

    def compute() -> T:
        return pool.call(function, *args, progress=progress) if pool else function(*args)

    return remembered(memory_for(private), key_of(function, args), compute)


def key_of(function: object, args: Iterable[object]) -> object:
    """Arguments are told apart by their text."""
    texts = [None if isinstance(arg, Unkeyed) else str(arg) for arg in args]
    return function, blake2b(repr(texts).encode(errors="replace")).digest()


def memory_for(private: bool) -> _Cache:
    """A result that comes from uploads must be `private`, or other visitors would get it."""
    memory: _Cache = (
        st.session_state.setdefault(_PRIVATE, LRUCache(_BYTES, len)) if private else _shared
    )
    return memory


def recall(memory: _Cache, key: object) -> Any:
    with _lock:
        known = memory.get(key)
    return known and pickle.loads(known)


def remembered(memory: _Cache, key: object, compute: Callable[[], T]) -> T:
    result: T | None = recall(memory, key)
    if result is None:
        result = compute()
        if len(known := pickle.dumps(result)) < memory.maxsize // 4:
            with _lock:
                memory[key] = known
    return result


class Unkeyed(list[Any]):
    """An argument that the key leaves out. Results of uploads are dropped when those change."""


def forget_private() -> None:
    st.session_state.pop(_PRIVATE, None)
    st.session_state.pop(SLOTS, None)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Drawing the bar is also where Streamlit stops work that its visitor no longer wants."""
    slot = st.empty()
    try:
        yield lambda share: slot.progress(min(1.0, share), label)
    finally:
        slot.empty()
