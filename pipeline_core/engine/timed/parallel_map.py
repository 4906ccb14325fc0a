"""`map` with `num_parallel_calls` under a clock. One thread reads the input and starts the calls.

TensorFlow's versions are parallel_map_dataset_op.cc and, for a map that it has fused with the batch
after it, map_and_batch_dataset_op.cc.
"""

import heapq
from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Literal

from pipeline_core.engine.data.stage import Context, Cursor, Item
from pipeline_core.engine.errors import OpError
from pipeline_core.engine.stages.map import Map
from pipeline_core.engine.timed.clock import Call
from pipeline_core.engine.timed.data_threads import DataThreads, Result, ThreadCursor
from pipeline_core.trace.events import Departure, Event
from pipeline_core.trace.places import Place
from pipeline_core.trace.timeline import StageName

_MOST_FUSED_BATCHES = 16


class CallStarted(Event):
    kind: Literal["call_handed_over"]


class Leaves(Departure):
    kind: Literal["oldest_call", "finished_call"]


class CallsCursor(ThreadCursor):
    """It starts a call while fewer than `calls` are running, and fewer results are waiting."""

    stage: "ParallelMap"

    def __init__(self, stage: "ParallelMap", input: Cursor) -> None:
        super().__init__(stage, input, stage.threads, stage.calls)
        self._ends: list[int] = []  # A heap of the times at which the latest calls end.

    @property
    def can_step(self) -> bool:
        # An ordered map lets go of the call that is being waited for, which frees its slot.
        waiting = len(self.results) - (self.is_awaited and self.stage.is_ordered)
        return self.input is not None and waiting < self.capacity

    def step(self, context: Context) -> None:
        clock, result = self.clock, self.fetch(context)
        started = clock.now
        if result.item:
            context.observer.landed(self.stage, result.item, CallStarted(kind="call_handed_over"))
            result = self._call(context, result.item)
        self.results.append(result)
        heapq.heappush(self._ends, result.ready)
        is_busy = len(self._ends) == self.stage.calls
        clock.now = max(started, heapq.heappop(self._ends)) if is_busy else started

    def _call(self, context: Context, item: Item) -> Result:
        clock, stage, begun = self.clock, self.stage, self.clock.now
        clock.call = Call(stage.name, self.threads.pool, lambda: stage.as_example(item))
        try:
            clock.sleep(stage.cost)
            values = stage.function(context, item.values)
        except OpError as error:
            return Result(begun, clock.now, item, error)
        return Result(begun, clock.now, item.with_values(values))

    def first_ready(self) -> int | None:
        if self.stage.is_ordered:
            return super().first_ready()
        times = [result.ready for result in self.results if not result.is_end]
        return min(times, default=super().first_ready())


class FusedCursor(CallsCursor):
    """It has room for whole batches, and adds one whenever a thread would idle for lack of it."""

    def __init__(self, stage: "ParallelMap", input: Cursor, batch_size: int) -> None:
        super().__init__(stage, input)
        self._batch_size = batch_size
        self._batches = min(-(-stage.calls // batch_size), _MOST_FUSED_BATCHES)

    @property
    def _has_room(self) -> bool:
        size = self._batch_size
        return self.count % size + len(self.results) < self._batches * size

    @property
    def _can_grow(self) -> bool:
        return self.is_awaited and self.stage.calls > 1 and self._batches < _MOST_FUSED_BATCHES

    @property
    def can_step(self) -> bool:
        return self.input is not None and (self._has_room or self._can_grow)

    def step(self, context: Context) -> None:
        self._batches += not self._has_room and self._can_grow
        if self._has_room:
            super().step(context)


class ParallelMap(Map):
    _: KW_ONLY
    threads: DataThreads
    name: StageName
    cost: int
    as_example: Callable[[Item], Item]
    calls: int
    fused_batch_size: int | None

    @property
    def is_ordered(self) -> bool:
        return self.deterministic is not False or self.fused_batch_size is not None

    def place(self) -> Place:
        return Place("buffer", "map", role="calls")

    def open(self, context: Context) -> Cursor:
        if self.fused_batch_size:
            return FusedCursor(self, self.input.open(context), self.fused_batch_size)
        return CallsCursor(self, self.input.open(context))

    def next(self, cursor: CallsCursor, context: Context) -> Item | None:  # type: ignore[override]
        cursor.start(context)
        self.threads.run_until_now()
        if has_waited := not cursor.is_ready():
            cursor.wait()
        index = 0 if self.is_ordered else self._first_finished(cursor, context, has_waited)
        if (result := cursor.results[index]).error and result.item:
            context.observer.lost(result.item)
        if item := cursor.take(index):
            leaves = Leaves(kind="oldest_call" if self.is_ordered else "finished_call")
            context.observer.departed(self, leaves)
            context.observer.changed(self, item)
        return item

    def _first_finished(self, cursor: CallsCursor, context: Context, has_waited: bool) -> int:
        """The oldest of the finished calls. Those that end in the same instant are a race."""
        if self.calls > 1:
            context.world.nondeterminism.add("unordered")
        now, results = cursor.clock.now, enumerate(cursor.results)
        finished = [index for index, r in results if r.ready <= now and not r.is_end] or [0]
        return finished[context.world.pick(len(finished), "unordered") if has_waited else 0]
