"""Which threads a search has to try, out of those that are ready.

Only a thread that the program's current request waits for, or races with, can change its answer.
Any other can take its turn later and reach the same state, so nothing is lost by postponing it.
All of this holds only while no thread can crash, since a crash stops every thread.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.graph import Built, Op
from pipeline_core.engine.queue_ops import Close, Dequeue, Enqueue, QueueOp
from pipeline_core.engine.queues import QueueSpec
from pipeline_core.engine.readers import Count, Read
from pipeline_core.engine.threads import Join, RequestStop, ShouldStop, Thread, Worker
from pipeline_core.engine.world import World

# On a FIFO queue, a put and a take lead to the same state in either order.
Role = Literal["put", "take", "any"]
Use = tuple[Built | None, Role]  # None stands for all other state.


def _uses(op: Op) -> Iterator[Use]:
    if isinstance(op, Read | Count):
        yield op.reader, "any"
    if isinstance(op, QueueOp):
        puts = isinstance(op, Enqueue) or (isinstance(op, Close) and not op.cancel_pending_enqueues)
        yield _on(op.queue, "put" if puts else "take" if isinstance(op, Dequeue | Read) else "any")
    elif not isinstance(op, Count):
        yield None, "any"


def _on(queue: QueueSpec, role: Role) -> Use:
    return queue, "any" if queue.shuffles else role


def _one_at_a_time(plan: Sequence[Op]) -> bool:
    return all(earlier in later.needs for earlier, later in pairwise(plan))


@dataclass
class Reducer:
    """For one run. `quiet` is the assumption that the program looks at nothing after a stop."""

    world: World
    quiet: bool

    def __post_init__(self) -> None:
        self._users: dict[Built | None, list[tuple[Worker, Role]]] = {}
        self._known, self._orderly = 1, True

    def options(self, ready: Sequence[int]) -> Sequence[int]:
        self._meet_new_threads()
        world, main = self.world, self.world.threads[MAIN].evaluation
        live = [t for t in world.threads if isinstance(t, Worker) and not t.done]
        stopping = {op.coordinator for op in main.plan if isinstance(op, RequestStop)}
        if stopping or world.stops:
            stopped = all(t.coordinator in (*stopping, *world.stops) for t in live)
            return ready[:1] if self.quiet and stopped else ready
        if not (self._orderly and _one_at_a_time(main.plan)):
            return ready
        needed = self._needed(live)
        options = [number for number in ready if number in needed]
        if not options:  # The program hangs, whoever moves.
            return ready if world.threads[MAIN].impatient else ready[:1]
        return options

    def _meet_new_threads(self) -> None:
        for thread in self.world.threads[self._known :]:
            if isinstance(thread, Worker):
                plan = thread.evaluation.plan
                # A failure withdraws the thread's other requests, so their order would matter.
                self._orderly &= _one_at_a_time(plan)
                uses = {_on(thread.runner.queue, "put"), *(use for op in plan for use in _uses(op))}
                for target, role in uses:
                    self._users.setdefault(target, []).append((thread, role))
        self._known = len(self.world.threads)

    def _needed(self, live: list[Worker]) -> set[int]:
        found, pending = {MAIN}, [self.world.threads[MAIN]]
        while pending:
            for other in self._bearing_on(pending.pop(), live):
                if other.number not in found and not other.done:
                    found.add(other.number)
                    pending.append(other)
        return found

    def _bearing_on(self, thread: Thread, live: list[Worker]) -> Iterator[Thread]:
        """Those that can unblock the thread, or whose moves do not commute with its next."""
        evaluation = thread.evaluation
        if isinstance(thread, Worker) and evaluation.error is not None:
            yield from self._rivals(_on(thread.runner.queue, "put"))
        for op in evaluation.waiting:
            for target, role in _uses(op):
                yield from (
                    t for t, other in self._users.get(target, ()) if other != role or role == "any"
                )
        for op in evaluation.due():
            if isinstance(op, Join):
                yield from (self.world.threads[number] for number in op.threads)
            elif not isinstance(op, ShouldStop):
                for use in _uses(op):
                    yield from live if use[0] is None else self._rivals(use)

    def _rivals(self, use: Use) -> Iterator[Thread]:
        target, role = use
        return (
            t for t, other in self._users.get(target, ()) if role == other or "any" in (role, other)
        )
