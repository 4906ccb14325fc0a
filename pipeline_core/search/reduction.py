"""Which threads a search has to try, out of those that are ready.

Only a thread that the program's current request waits for, or races with, can change its answer.
Any other can take its turn later and reach the same state, so nothing is lost by postponing it.
And a move that races with nothing can be made at once.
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

# On a FIFO queue, a put and a take lead to the same state in either order.
Role = Literal["put", "take", "any"]
Use = tuple[Site | None, Role]  # None stands for all variables and iterators.


@dataclass(frozen=True)
class Assumptions:
    """What the reductions rely on. When a try contradicts one, the search begins again."""

    safe: bool = True  # No thread can crash, which would stop all the others.
    quiet: bool = True  # After it has requested a stop, the program only joins.
    anonymous: bool = True  # It never asks after one thread in particular.
    later: frozenset[Use] = frozenset()  # All that it, or a thread that it starts late, uses.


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


def _clash(a: Role, b: Role) -> bool:
    return a == b or "any" in (a, b)


class Reducer:
    """For one try."""

    def __init__(self, world: World, assumed: Assumptions) -> None:
        self.world, self.assumed = world, assumed
        self.stopped = False  # Has the program's own stop request been served?
        self._users: dict[Site | None, list[tuple[Worker, Role]]] = {}
        self._known, self._orderly = 1, True

    def options(self, ready: Sequence[int]) -> Sequence[int]:
        self._meet_new_threads()
        world, assumed, main = self.world, self.assumed, self.world.threads[MAIN]
        live = [t for t in world.threads if isinstance(t, Worker) and not t.done]
        stopping = {op.coordinator for op in main.evaluation.plan if isinstance(op, RequestStop)}
        if self.stopped or stopping or world.stops:
            # Before the stop, only a crash could still make a difference.
            settled = assumed.quiet and (self.stopped or (assumed.safe and bool(stopping)))
            reached = all(t.coordinator in (*stopping, *world.stops) for t in live)
            return ready[:1] if settled and reached else self._unlike(ready)
        if not (assumed.safe and self._orderly and one_at_a_time(main.evaluation.plan)):
            return self._unlike(ready)
        needed = self._needed(live)
        options = [number for number in ready if number in needed]
        if not options:  # The program hangs, whoever moves.
            return ready if main.impatient else ready[:1]
        for worker in live if len(options) > 1 else ():
            if worker.number in options and self._races_with_nothing(worker):
                return [worker.number]
        return self._unlike(options)

    def _unlike(self, options: Sequence[int]) -> Sequence[int]:
        """Of threads that are about to begin the same work, any one stands for all."""
        jobs: dict[object, int] = {}
        for number in options:
            thread = self.world.threads[number]
            job: object = number
            if (
                self.assumed.anonymous
                and isinstance(thread, Worker)
                and thread.fresh
                and not thread.evaluation.error
            ):
                job = (thread.runner, thread.runner.ops[thread.position])
            jobs.setdefault(job, number)
        return list(jobs.values())

    def _meet_new_threads(self) -> None:
        for thread in self.world.threads[self._known :]:
            if isinstance(thread, Worker):
                # A failure withdraws the thread's other requests, so their order would matter.
                self._orderly &= one_at_a_time(thread.evaluation.plan)
                for target, role in uses_of(thread):
                    self._users.setdefault(target, []).append((thread, role))
        self._known = len(self.world.threads)

    def _next_uses(self, thread: Thread) -> Iterator[Use]:
        leaving = thread.evaluation.error is not None
        if leaving and isinstance(thread, Worker) and len(self.world.workers(thread.runner)) == 1:
            yield _on(thread.runner.queue, "put")  # The last one out closes the queue.
        for op in thread.evaluation.due():
            reader = self.world.session.readers.get(op.reader) if isinstance(op, Read) else None
            if (
                isinstance(op, Read)
                and reader
                and reader.data
                and op.reader.cut(reader.data, reader.offset)
            ):
                yield op.reader.site, "any"  # It needs no file name yet.
            else:
                yield from uses([op])

    def _rivals(self, thread: Thread) -> Iterator[Worker]:
        """Those whose moves may not commute with this thread's next."""
        for target, role in self._next_uses(thread):
            for other, theirs in self._users.get(target, ()):
                if other is not thread and not other.done and _clash(role, theirs):
                    yield other

    def _races_with_nothing(self, worker: Worker) -> bool:
        own = list(self._next_uses(worker))
        later = (a == b and _clash(x, y) for a, x in own for b, y in self.assumed.later)
        unseen = self.assumed.anonymous and (None, "any") not in own
        return unseen and not any(later) and not any(self._rivals(worker))

    def _needed(self, live: list[Worker]) -> set[int]:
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
