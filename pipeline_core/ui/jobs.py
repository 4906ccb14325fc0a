"""Computes what a page needs, where it is safe to, and remembers it within bounds."""

import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from pipeline_core.progress import Progress
from pipeline_core.workers import Pool

T = TypeVar("T")
_Memory = LRUCache[tuple[object, ...], bytes]

# Results are kept pickled, which makes their size known and keeps visitors from sharing objects.
_shared: _Memory = LRUCache(32 * 2**20, len)
_lock = threading.Lock()
_PRIVATE = "private_results"


def call(
    pool: Pool | None,
    function: Callable[..., T],
    *args: object,
    progress: Progress | None = None,
    private: bool = False,
) -> T:
    """Arguments are told apart by their text. What comes from uploads must be `private`."""
    memory: _Memory = (
        st.session_state.setdefault(_PRIVATE, LRUCache(32 * 2**20, len)) if private else _shared
    )
    key = (function, *(None if isinstance(arg, Unnamed) else str(arg) for arg in args))
    with _lock:
        known = memory.get(key)
    if known is not None:
        result: T = pickle.loads(known)
        return result
    result = pool.call(function, *args, progress=progress) if pool else function(*args)
    if len(known := pickle.dumps(result)) < memory.maxsize:
        with _lock:
            memory[key] = known
    return result


class Unnamed(list[Any]):
    """Uploaded contents as an argument. Results go when the uploads change, so they need no key."""


def forget_private() -> None:
    st.session_state.pop(_PRIVATE, None)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Drawing the bar is also where Streamlit stops work that its visitor no longer wants."""
    slot = st.empty()
    try:
        yield lambda share: slot.progress(min(1.0, share), label)
    finally:
        slot.empty()
