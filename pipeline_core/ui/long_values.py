"""Values too long for a URL stay on the server, and the URL holds a digest in their place."""

import threading
from hashlib import blake2b
from urllib.parse import urlencode

from cachetools import LRUCache

MAX_QUERY = 56_000  # Characters. With a request of more than 64 KiB, a reload fails.

_kept: LRUCache[str, str] = LRUCache(16 * 2**20, len)
_lock = threading.Lock()


def are_needed(query: dict[str, str]) -> bool:
    return len(urlencode(query)) > MAX_QUERY


def shortened(query: dict[str, str]) -> dict[str, str]:
    while are_needed(query):
        name, value = max(query.items(), key=lambda item: len(item[1]))
        digest = f"kept-{blake2b(value.encode(), digest_size=16).hexdigest()}"
        with _lock:
            _kept[digest] = value
        query = query | {name: digest}
    return query


def restored(value: str) -> str:
    with _lock:
        return _kept.get(value, value)
