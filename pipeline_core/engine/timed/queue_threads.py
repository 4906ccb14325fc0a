"""The threads of queue runners under a clock. Of those that are due first, Chance picks one."""

from __future__ import annotations

from collections import defaultdict, deque

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.graph import Op
from pipeline_core.engine.queue_ops import Enqueue, Produce, QueueOp
from pipeline_core.engine.queues import DequeueRequest, QueueSpec
from pipeline_core.engine.threads import Thread, Worker
from pipeline_core.engine.timed.clock import Call, Clock, ThreadPool
from pipeline_core.engine.values import Element
from pipeline_core.engine.world import World
from pipeline_core.trace.timeline import MILLISECOND, Request, StageName

# Threads without costs may never block, so time moves on after so many ticks in one instant.
_MOST_TICKS_AT_ONCE = 5_000


class QueueThreads:
    def __init__(self, world: World, clock: Clock, pool: ThreadPool) -> None:
        self.world, self.clock = world, clock
        self.pool = pool  # The session's, which runs its operations. tf.data has another.
        self.time = 0  # Of the latest tick.
        self._ticks_at_time = 0
        self._wakes_at: dict[int, int] = {}  # By thread.
        self._charged: set[int] = set()  # The threads whose element has had its set cost.
        self._has_session = False
        self._stored_at: dict[QueueSpec, deque[int]] = defaultdict(deque)
        # These three belong to the program's current request.
        self._asked = 0
        self._deadline: int | None = None
        self._taken: list[tuple[Request, list[Element]]] = []

    def size_pool(self, inter_op_parallelism_threads: int) -> None:
        """The first session makes the pool, for the whole process."""
        if not self._has_session and inter_op_parallelism_threads > 0:
            self.pool = ThreadPool(inter_op_parallelism_threads)
        self._has_session = True

    def set_timeout(self, milliseconds: int) -> None:
        self._deadline = self.clock.now + milliseconds * MILLISECOND if milliseconds else None

    def serve(self) -> None:
        """Run the threads until the program's request has been served."""
        clock, self._asked, self._taken = self.clock, self.clock.now, []
        with clock.request():
            # Even a dequeue needs a thread of the pool, and py_funcs may be holding them all.
            if any(isinstance(op, QueueOp) for op in self.world.threads[MAIN].evaluation.plan):
                clock.now = self.pool.next_gap(clock.now)
            try:
                self.world.serve()
            finally:
                clock.now = max(clock.now, self.time)
            if self._deadline is not None and clock.now > self._deadline:
                raise Unsupported("a timeout while a dataset works")
        for request, elements in self._taken[:1]:  # Several queues make one step's data.
            clock.deliver(request, elements)

    def catch_up(self) -> None:
        while (first := self._first_due()) and first[0] < self.clock.now:
            self.world.tick()

    def earliest(self) -> list[Thread]:
        """Moves the time on to the first threads that are due, unless the request times out."""
        first = self._first_due()
        if self._deadline is not None and (first is None or first[0] > self._deadline):
            if first:
                self.world.nondeterminism.add("threads")
            self.clock.now, first = self._deadline, None
        if first is None:
            return []
        if first[0] > self.time:
            self.time, self._ticks_at_time = first[0], 0
        self._ticks_at_time += 1
        return first[1]

    def _first_due(self) -> tuple[int, list[Thread]] | None:
        """The earliest time at which some threads can move, and those threads."""
        world, by_time = self.world, defaultdict(list)
        for thread in world.threads:
            if not thread.done:
                by_time[self._due(thread)].append(thread)
        if self._ticks_at_time > _MOST_TICKS_AT_ONCE:
            later = [time for time in (*by_time, self.clock.now) if time > self.time]
            unblocked = by_time.pop(self.time, [])
            by_time[min(later, default=self.time)] += unblocked
        for time in sorted(by_time):
            if ready := [thread for thread in by_time[time] if thread.ready(world)]:
                return time, sorted(ready, key=lambda thread: thread.number)
        return None

    def _due(self, thread: Thread) -> int:
        if thread.number == MAIN:
            return max(self.time, self.clock.now)
        # Shutting down takes no time, since `Coordinator.join` would add its own polling anyway.
        stopped = self.world.stop_requests
        stopping = stopped and isinstance(thread, Worker) and thread.coordinator in stopped
        wakes_at = self._wakes_at.get(thread.number, 0)
        return self.time if stopping or thread.session_closed or wakes_at < self.time else wakes_at

    def step(self, thread: Thread) -> None:
        clock = self.clock
        if not isinstance(thread, Worker):
            if thread.number == MAIN:
                clock.now = self.time
            thread.step(self.world)
            return
        programs_time, clock.now = clock.now, self.time
        name = StageName("threads", thread.runner.site.line)
        clock.call = Call(name, self.pool, thread=thread.position + 1)
        try:
            thread.step(self.world)
        finally:
            self._wakes_at[thread.number], clock.now, clock.call = clock.now, programs_time, None

    def delays(self, thread: Thread, op: Op, args: Element) -> bool:
        """Whether the operation must start later, because its arguments took time to compute."""
        clock, call = self.clock, self.clock.call
        if call and isinstance(op, Enqueue) and not isinstance(op, Produce):
            if thread.number not in self._charged:
                self._charged.add(thread.number)
                clock.sleep(clock.cost_of(call.stage) * len(op.examples(args)))
            if clock.now == self.time:
                self._charged.remove(thread.number)
            for work in call.work:
                clock.note_subject(work, op.examples(args))
        return clock.now > self.time

    def stored(self, queue: QueueSpec, count: int) -> None:
        self._stored_at[queue] += [self.time] * count

    def taken(self, queue: QueueSpec, take: DequeueRequest) -> None:
        """A batch was ready once the queue held its examples, beside those that must remain."""
        times, count = self._stored_at[queue], len(take.elements)
        ready = times[min(count + (queue.min_after_dequeue or 0), len(times)) - 1]
        for _ in range(count):
            times.popleft()
        if take.thread == MAIN:
            ready = self.time if self.time > self._asked else ready
            facts = take.op.site.line, bool(take.wanted), not self.clock.timeline.requests
            self._taken.append((Request(self._asked, ready, self.time, *facts), take.elements))
