"""`prefetch` has a thread that fills a queue, and takes its turns before each request."""

from collections import deque
from typing import Literal

from pipeline_core.engine.data.stage import (
    AUTOTUNE,
    Context,
    Cursor,
    Item,
    OneForOne,
    Stage,
    require,
)
from pipeline_core.engine.errors import (
    OpError,
)
from pipeline_core.trace.events import Departure, Event
from pipeline_core.trace.places import Place

_TUNED_DEPTH = 2  # TensorFlow adjusts it as it runs. No output depends on it.


class ThreadActs(Event):
    kind: Literal["starved", "prefetched", "prefetched_early", "drained"]


class Leaves(Departure):
    kind: Literal["queue"]


class ReadAheadCursor(Cursor):
    """An error waits in line like an element, so reading ahead never brings it forward."""

    def __init__(self, stage: Stage, input: Cursor, capacity: int) -> None:
        super().__init__(stage, input)
        self.capacity = capacity
        self.waiting: deque[Item | OpError] = deque()

    @property
    def has_room(self) -> bool:
        return len(self.waiting) < self.capacity

    def fetch(self, context: Context) -> Item | None:
        try:
            item = self.pull(context)
        except OpError as error:
            self.waiting.append(error)
            return None
        if item is not None:
            self.waiting.append(item)
        return item

    def take(self, index: int) -> Item:
        found = self.waiting[index]
        del self.waiting[index]
        if isinstance(found, OpError):
            raise found
        return found


class Prefetch(OneForOne):
    buffer_size: int

    def __post_init__(self) -> None:
        require(self.buffer_size >= AUTOTUNE, "buffer_size must be -1 or above")

    @property
    def runs_ahead(self) -> bool:
        return self.buffer_size != 0

    @property
    def capacity(self) -> int:
        return _TUNED_DEPTH if self.buffer_size == AUTOTUNE else max(1, self.buffer_size)

    def place(self) -> Place:
        size = "AUTOTUNE" if self.buffer_size == AUTOTUNE else self.buffer_size
        return Place("queue", f"prefetch({size})", capacity=self.capacity, storage="fifo")

    def open(self, context: Context) -> Cursor:
        return ReadAheadCursor(self, self.input.open(context), self.capacity)

    def next(self, cursor: ReadAheadCursor, context: Context) -> Item | None:
        # The thread starts with the first request.
        while cursor.count and cursor.input and cursor.has_room:
            if not (self.runs_ahead and context.world.prefetcher_goes_first()):
                break
            self._fetch(cursor, context, early=True)
        cursor.count += 1
        if cursor.input and not cursor.waiting:
            context.observer.set_state(self, "ready")
            context.observer.acted(self, ThreadActs(kind="starved"))
            self._fetch(cursor, context, early=False)
        if not cursor.waiting:
            return None
        if cursor.input and not cursor.has_room:
            context.observer.set_state(self, "ready")
        context.observer.departed(self, Leaves(kind="queue"))
        return cursor.take(0)

    def _fetch(self, cursor: ReadAheadCursor, context: Context, early: bool) -> None:
        if (item := cursor.fetch(context)) is not None:
            context.observer.set_state(self, "ready" if cursor.has_room else "waits_room")
            event = ThreadActs(kind="prefetched_early" if early else "prefetched")
            context.observer.landed(self, item, event)
        elif cursor.input is None:
            context.observer.set_state(self, "finished")
            context.observer.acted(self, ThreadActs(kind="drained"))
