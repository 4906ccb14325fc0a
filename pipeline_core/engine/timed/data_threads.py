"""The background threads of one tf.data iterator.

A thread's step is one whole request to its input, so the stages' own code runs unchanged. What a
step makes waits in the thread's buffer, with the time at which it is ready. A thread that waits for
it runs the threads before it in the pipeline until then, the earliest first.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection
from typing import NamedTuple

from pipeline_core.engine.data.stage import Context, Cursor, Item, IterationLog, Stage
from pipeline_core.engine.errors import OpError
from pipeline_core.engine.timed.clock import Clock, ThreadPool
from pipeline_core.engine.values import Element
from pipeline_core.trace.timeline import Request

MOST_AHEAD = 1_000  # A buffer holds so many elements at most, however large it is.


class Result(NamedTuple):
    begun: int
    ready: int
    item: Item | None  # With no error either, it is the end of the data.
    error: OpError | None = None  # It waits in line like an element.

    @property
    def is_end(self) -> bool:
        return self.item is None and self.error is None


class ThreadCursor(Cursor):
    """A pass whose input is read by a thread of its own, which starts with the first request."""

    def __init__(self, stage: Stage, input: Cursor, threads: DataThreads, capacity: int) -> None:
        super().__init__(stage, input)
        self.threads, self.clock = threads, threads.clock
        self.capacity = min(capacity, MOST_AHEAD)
        self.results: deque[Result] = deque()
        self.due = 0  # When the thread is free for its next step.
        self.context: Context | None = None  # None until the thread has started.
        self.consumer: ThreadCursor | None = None  # None is the thread that asks the iterator.
        self.is_awaited = False

    @property
    def can_step(self) -> bool:
        return self.input is not None and len(self.results) < self.capacity

    def step(self, context: Context) -> None:
        """Adds at most one result. The clock's time is then when the thread is free again."""
        raise NotImplementedError

    def start(self, context: Context) -> None:
        if self.context is None:
            self.context, self.consumer = context, self.threads.running
            self.clock.wait_for_closed_iterators()
            self.threads.started[self] = None
            self.wake()

    def wake(self) -> None:
        if self.can_step and self not in self.threads.awake:
            self.due = max(self.due, self.clock.now)
            self.threads.awake[self] = None

    def fetch(self, context: Context) -> Result:
        begun = self.clock.now
        try:
            item = self.pull(context)
        except OpError as error:
            return Result(begun, self.clock.now, None, error)
        return Result(begun, self.clock.now, item)

    def first_ready(self) -> int | None:
        """When the next result can be taken. None if no step has made it yet."""
        return self.results[0].ready if self.results else None

    def is_ready(self) -> bool:
        return (ready := self.first_ready()) is not None and ready <= self.clock.now

    def wait(self) -> None:
        self.is_awaited = True
        self.wake()
        self.threads.run_until(self.first_ready)
        self.is_awaited = False

    def take(self, index: int = 0) -> Item | None:
        """The end of the data stays, for any later request."""
        result = self.results[index]
        if result.is_end:
            self.threads.started.pop(self, None)
            return None
        del self.results[index]
        self.count += 1
        if self.threads.running is None:
            self.threads.last_ready = max(self.threads.last_ready or 0, result.ready)
        self.wake()
        if result.error:
            raise result.error
        return result.item

    def works_for(self, other: ThreadCursor) -> bool:
        return self.consumer is other or bool(self.consumer and self.consumer.works_for(other))


class DataThreads:
    def __init__(self, clock: Clock, pool: ThreadPool) -> None:
        self.clock, self.pool = clock, pool
        # These two are sets that keep their order.
        self.started: dict[ThreadCursor, None] = {}
        self.awake: dict[ThreadCursor, None] = {}
        self.running: ThreadCursor | None = None
        self.last_ready: int | None = None  # Of what the current request has taken from buffers.

    def serve(
        self, log: IterationLog, read: Callable[[], tuple[Item | None, Element | None]], shown: bool
    ) -> Element | None:
        """One request to the whole pipeline."""
        clock, site = self.clock, log.dataset.site
        asked, is_programs, self.last_ready = clock.now, shown and not clock.call, None
        # A new loop over a dataset most likely means that the program has dropped the old one.
        if isinstance(old := clock.background.get(site), DataThreads) and old is not self:
            old.note_closing(old.started)
        clock.background[site] = self
        with clock.request():
            item, values = read()
        if item is None:
            clock.background.pop(site, None)
        elif is_programs:
            ready = clock.now if clock.now > asked or self.last_ready is None else self.last_ready
            facts = site.line, bool(item.rows), log.elements == 1
            clock.deliver(Request(asked, ready, clock.now, *facts), item)
        return values

    def run_until(self, ready: Callable[[], int | None]) -> None:
        """The running thread waits for a time, which may be known only after others have moved."""
        clock = self.clock
        while True:
            time, thread = ready(), self._earliest()
            if time is not None and (thread is None or thread.due > max(time, clock.now)):
                break
            assert thread
            self._step(thread)
        clock.now = max(clock.now, time)

    def run_until_now(self) -> None:
        self.run_until(lambda: self.clock.now)

    def catch_up(self) -> None:
        while (thread := self._earliest()) and thread.due < self.clock.now:
            self._step(thread)

    def stop(self, stages: Collection[Stage]) -> None:
        stopped = [thread for thread in self.started if thread.stage in stages]
        self.note_closing(stopped)
        for thread in stopped:
            del self.started[thread]
            self.awake.pop(thread, None)

    def note_closing(self, threads: Collection[ThreadCursor]) -> None:
        clock, results = self.clock, (result for thread in threads for result in thread.results)
        running = [result.ready for result in results if result.begun < clock.now]
        clock.closed_at = max([clock.closed_at, *running])

    def _earliest(self) -> ThreadCursor | None:
        """A later stage's thread cannot move now, since it might ask the running one."""
        running = self.running
        own = self.awake if running is None else [t for t in self.awake if t.works_for(running)]
        return min(own, key=lambda thread: thread.due, default=None)

    def _step(self, thread: ThreadCursor) -> None:
        clock, context = self.clock, thread.context
        assert context
        world, prints = context.world, context.world.prints
        world.spend(len(self.awake) // 16)  # Choosing among many threads takes its time too.
        before = clock.now, clock.call, self.running
        clock.now, clock.call, self.running = thread.due, None, thread
        del self.awake[thread]
        context.observer.requested(context.log)
        try:
            thread.step(context)
            thread.due = clock.now
            thread.wake()
        finally:
            clock.now, clock.call, self.running = before
        context.log.printed_during_request |= world.prints != prints
