"""The stages that compute on elements, and the one that has a thread fetch them early."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import (
    AUTOTUNE,
    CORES,
    UNKNOWN,
    Context,
    Cursor,
    Item,
    OneForOne,
    require,
)
from pipeline_core.engine.errors import OpError
from pipeline_core.engine.values import Element, Value

_TUNED_DEPTH = 2  # TensorFlow adjusts it as it runs. No output depends on it.


@dataclass
class Backlog(Cursor):
    """An error waits in line like an element, so reading ahead never brings it forward."""

    waiting: deque[Item | OpError] = field(default_factory=deque)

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


@dataclass(frozen=True, eq=False)
class Map(OneForOne):
    function: Function
    identity: bool
    counts: bool  # TensorFlow 1's map forgets how many elements there are.
    num_parallel_calls: int | None = None
    deterministic: bool | None = None

    def __post_init__(self) -> None:
        calls = self.num_parallel_calls
        require(calls in (None, AUTOTUNE) or calls > 0, "num_parallel_calls must be above 0")

    @property
    def runs_ahead(self) -> bool:
        # A function without side effects is run in parallel unasked.
        return self.num_parallel_calls is not None or not self.function.body.stateful

    @property
    def pool(self) -> int:
        """Among how many of the oldest inputs the first to finish goes on."""
        calls = self.num_parallel_calls if self.deterministic is False else None
        return CORES if calls == AUTOTUNE else calls or 1

    def open(self, context: Context) -> Cursor:
        return Backlog(self, self.input.open(context), offset=self.pool)

    def next(self, cursor: Backlog, context: Context) -> Item | None:
        item = cursor.pull(context) if cursor.offset == 1 else self._first_done(cursor, context)
        if item is None:
            return None
        result = Item(self.function(context, item.values), item.examples, item.rows, item.token)
        context.observer.mapped(self, result)
        return result

    def _first_done(self, cursor: Backlog, context: Context) -> Item | None:
        while cursor.input and len(cursor.waiting) < cursor.offset:
            if item := cursor.fetch(context):
                context.observer.gathered(self, item, len(cursor.waiting))
        if not (pool := len(cursor.waiting)):
            return None
        context.observer.finished(self, pool)
        return cursor.take(context.world.pick(pool, "unordered"))

    def cardinality(self) -> int:
        return super().cardinality() if self.counts else UNKNOWN


@dataclass(frozen=True, eq=False)
class Enumerate(OneForOne):
    start: int

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        cursor.count += 1
        if (item := cursor.pull(context)) is None:
            return None
        number = Value(np.array(self.start + cursor.count - 1, np.int64))
        result = Item((number, *item.values), item.examples, item.rows, item.token)
        context.observer.mapped(self, result)
        return result


@dataclass(frozen=True, eq=False)
class Scan(OneForOne):
    """A map that hands a state on from each element to the next."""

    function: Function
    state: Element

    def open(self, context: Context) -> Cursor:
        return Cursor(self, self.input.open(context), held=[Item(self.state)])

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        if (item := cursor.pull(context)) is None:
            return None
        values = self.function(context, cursor.held[0].values + item.values)
        cursor.held = [Item(values[: len(self.state)])]
        result = Item(values[len(self.state) :], item.examples, item.rows, item.token)
        context.observer.mapped(self, result)
        return result


@dataclass(frozen=True, eq=False)
class Prefetch(OneForOne):
    """A thread that fills a queue. It takes its turns before each request of its consumer."""

    buffer_size: int

    def __post_init__(self) -> None:
        require(self.buffer_size >= AUTOTUNE, "buffer_size must be -1 or above")

    @property
    def runs_ahead(self) -> bool:
        return self.buffer_size != 0

    @property
    def capacity(self) -> int:
        return _TUNED_DEPTH if self.buffer_size == AUTOTUNE else max(1, self.buffer_size)

    def open(self, context: Context) -> Cursor:
        return Backlog(self, self.input.open(context), offset=self.capacity)

    def next(self, cursor: Backlog, context: Context) -> Item | None:
        # The thread starts with the first request.
        while cursor.count and cursor.input and len(cursor.waiting) < cursor.offset:
            if not (self.runs_ahead and context.world.prefetcher_goes_first()):
                break
            self._fetch(cursor, context, early=True)
        cursor.count = 1
        if cursor.input and not cursor.waiting:
            context.observer.starved(self)
            self._fetch(cursor, context, early=False)
        if not cursor.waiting:
            return None
        context.observer.released(self)
        return cursor.take(0)

    def _fetch(self, cursor: Backlog, context: Context, early: bool) -> None:
        if (item := cursor.fetch(context)) is not None:
            context.observer.prefetched(self, item, len(cursor.waiting), early)
        elif cursor.input is None:
            context.observer.drained(self)
