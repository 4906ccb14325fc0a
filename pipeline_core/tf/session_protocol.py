"""What the tensors and the runtime need of a session, whose own file imports them both."""

from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class SupportsRun(Protocol):
    def run(self, fetches: Any, feed_dict: Any) -> Any: ...
