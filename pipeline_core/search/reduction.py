"""Which of the ready threads a search has to try. Each rule leaves out only runs whose output
another run gives too.

1. Only a thread that the program's current request waits for, or races with, can change the
   answer to it. Any other can move later and reach the same state, so it is postponed.
2. A move that races with nothing gives the same state whenever it is made, so it is made at once.
3. Threads that are about to begin the same work differ only in their numbers, so one is tried.
4. Once the program has requested a stop, the threads only end, so any one order of that will do.

The rules rest on `Assumptions`. A search begins with all of them, and starts again without any
that one of its runs refutes.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.graph import Op, Site, one_at_a_time
from pipeline_core.engine.queue_ops import Close, Dequeue, Enqueue, InitializeEpochs, QueueOp
from pipeline_core.engine.queues import QueueSpec
from pipeline_core.engine.readers import Count, Read
from pipeline_core.engine.threads import CoordinatorOp, IsAlive, Join, RequestStop, Thread, Worker
from pipeline_core.engine.world import World
from pipeline_core.search.crashes import workers_of

Role = Literal["put", "take", "any"]
# A queue or reader, and how it is used. None stands for all variables and iterators.
Use = tuple[Site | None, Role]


@dataclass(frozen=True)
class Assumptions:
    no_crash: bool = True  # No thread can crash, which would stop all the others.
    ends_at_stop: bool = True  # After it has requested a stop, the program only joins.
    anonymous: bool = True  # The program never asks about one thread in particular.
    # All that the program, or a thread that it starts late, has been seen to use.
    later_uses: frozenset[Use] = frozenset()


def uses(ops: Iterable[Op]) -> Iterator[Use]:
    for op in ops:
        if isinstance(op, Read | Count):
            yield op.reader.site, "any"
        if isinstance(op, QueueOp):
            puts = isinstance(op, Enqueue) or (
                isinstance(op, Close) and not op.cancel_pending_enqueues
            )
            yield _on(
                op.queue, "put" if puts else "take" if isinstance(op, Dequeue | Read) else "any"
            )
        elif not isinstance(op, Count | CoordinatorOp):
            yield None, "any"


def uses_of(worker: Worker) -> set[Use]:
    return {_on(worker.runner.queue, "put"), *uses(worker.evaluation.plan)}


def _on(queue: QueueSpec, role: Role) -> Use:
    return queue.site, "any" if queue.shuffles else role


def _conflict(a: Role, b: Role) -> bool:
    """On a FIFO queue, a put and a take lead to the same state in either order."""
    return a == b or "any" in (a, b)


class Reducer:
    """Applies the rules during one run."""

    def __init__(self, world: World, assumed: Assumptions) -> None:
        self.world, self.assumed = world, assumed
        self.stopped = False  # Has the program's own stop request been served?
        self._users: dict[Site | None, list[tuple[Worker, Role]]] = {}
        self._indexed = 1  # How many threads `_users` covers.
        self._sequential = True  # Does every thread start its operations one at a time?

    def refuted_by(self, plan: Sequence[Op], running: list[Thread]) -> Iterator[str]:
        """The assumptions that this request of the program contradicts."""
        evaluates = not all(isinstance(op, CoordinatorOp) for op in plan)
        if self.stopped:
            if evaluates and not all(thread.session_closed for thread in self.world.threads[1:]):
                yield "ends_at_stop"
        else:
            # A thread fails when its queue or its session is closed before the stop.
            filled = {worker.runner.queue for worker in workers_of(self.world)}
            closes = any(isinstance(op, Close) and op.queue in filled for op in plan)
            orphans = any(
                isinstance(thread, Worker) and thread.session_closed for thread in running
            )
            if closes or (orphans and not evaluates):
                yield "no_crash"
        for op in plan:
            joins_some = isinstance(op, Join) and any(t.number not in op.threads for t in running)
            if joins_some or isinstance(op, IsAlive):
                yield "anonymous"

    def options(self, ready: Sequence[int]) -> Sequence[int]:
        self._index_new_threads()
        world, assumed, main = self.world, self.assumed, self.world.threads[MAIN]
        live = [worker for worker in workers_of(world) if not worker.done]
        stopping = {op.coordinator for op in main.evaluation.plan if isinstance(op, RequestStop)}
        if self.stopped or stopping or world.stop_requests:
            # Until the stop request is served, a crash could still come first.
            settled = assumed.ends_at_stop and (
                self.stopped or (assumed.no_crash and bool(stopping))
            )
            reached = all(t.coordinator in (*stopping, *world.stop_requests) for t in live)
            return ready[:1] if settled and reached else self._distinct(ready)
        if not (assumed.no_crash and self._sequential and one_at_a_time(main.evaluation.plan)):
            return self._distinct(ready)
        needed = self._needed(live)
        options = [number for number in ready if number in needed]
        if not options:  # The program hangs, whoever moves.
            return ready if main.has_timeout else ready[:1]
        for worker in live if len(options) > 1 else ():
            if worker.number in options and self._races_with_nothing(worker):
                return [worker.number]
        return self._distinct(options)

    def _distinct(self, options: Sequence[int]) -> Sequence[int]:
        """Rule 3: the first of the threads that are about to begin the same work."""
        jobs: dict[object, int] = {}
        for number in options:
            thread = self.world.threads[number]
            job: object = number
            if (
                isinstance(thread, Worker)
                and thread.between_evaluations
                and not thread.evaluation.error
            ):
                job = thread.runner, thread.runner.ops[thread.position]
            jobs.setdefault(job if self.assumed.anonymous else number, number)
        return list(jobs.values())

    def _index_new_threads(self) -> None:
        for thread in self.world.threads[self._indexed :]:
            if isinstance(thread, Worker):
                # A failure withdraws the thread's other requests, so their order would matter.
                self._sequential &= one_at_a_time(thread.evaluation.plan)
                for target, role in uses_of(thread):
                    self._users.setdefault(target, []).append((thread, role))
        self._indexed = len(self.world.threads)

    def _next_uses(self, thread: Thread) -> Iterator[Use]:
        leaving = thread.evaluation.error is not None
        if leaving and isinstance(thread, Worker) and len(self.world.workers(thread.runner)) == 1:
            yield _on(thread.runner.queue, "put")  # A runner's last thread closes the queue.
        for op in thread.evaluation.due():
            if isinstance(op, Read) and self._has_record(op):
                yield op.reader.site, "any"  # It will not take from the queue of file names.
            else:
                yield from uses([op])

    def _has_record(self, op: Read) -> bool:
        reader = self.world.session.readers.get(op.reader)
        return bool(reader and reader.data and op.reader.cut(reader.data, reader.offset))

    def _rivals(self, thread: Thread) -> Iterator[Worker]:
        """The threads whose moves may give another state before this thread's next than after."""
        for target, role in self._next_uses(thread):
            for other, theirs in self._users.get(target, ()):
                if other is not thread and not other.done and _conflict(role, theirs):
                    yield other

    def _races_with_nothing(self, worker: Worker) -> bool:
        """Rule 2. It counts what the program will use later, as well as the other threads."""
        own = list(self._next_uses(worker))
        later = (a == b and _conflict(x, y) for a, x in own for b, y in self.assumed.later_uses)
        unobserved = self.assumed.anonymous and (None, "any") not in own
        return unobserved and not any(later) and not any(self._rivals(worker))

    def _needed(self, live: list[Worker]) -> set[int]:
        """Rule 1: the main thread, those that it waits for or races with, theirs, and so on."""
        found, pending = {MAIN}, [self.world.threads[MAIN]]
        while pending:
            thread = pending.pop()
            for other in (*self._rivals(thread), *self._awaited(thread, live)):
                if other.number not in found and not other.done:
                    found.add(other.number)
                    pending.append(other)
        return found

    def _awaited(self, thread: Thread, live: list[Worker]) -> Iterator[Thread]:
        for target, role in uses(thread.evaluation.waiting):
            users = self._users.get(target, ())
            yield from (other for other, theirs in users if theirs != role or role == "any")
        for op in thread.evaluation.due():
            if isinstance(op, Join):
                yield from (self.world.threads[number] for number in op.threads)
            elif isinstance(op, IsAlive | InitializeEpochs):
                yield from live
