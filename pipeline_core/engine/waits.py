"""Why a run stopped: who waits for what, and which thread failed first."""

from __future__ import annotations

from collections.abc import Iterator

from pipeline_core.engine.graph import Node, Op, operations
from pipeline_core.engine.queue_ops import Close, Enqueue, QueueOp
from pipeline_core.engine.queues import QueueSpec
from pipeline_core.engine.readers import Read
from pipeline_core.engine.threads import Join, Runner, Thread, Worker
from pipeline_core.engine.world import World
from pipeline_core.trace.events import Fault, Wait, WaitReason


def queue_name(queue: QueueSpec) -> str:
    return f"queue{queue.site.number}"


def worker_name(runner: Runner, position: int) -> str:
    return f"thread{runner.site.number}.{position}"


def thread_name(thread: Thread) -> str:
    if isinstance(thread, Worker):
        return worker_name(thread.runner, thread.position)
    return f"closer{thread.number}" if thread.number else "main"


def first_fault(world: World) -> Fault | None:
    """The first error in a queue runner's thread, other than the end of the data or a stop."""
    workers = [t for t in world.threads if isinstance(t, Worker) and t.crashed_at is not None]
    worker = min(workers, key=lambda worker: worker.crashed_at or 0, default=None)
    if worker is None or (error := worker.evaluation.error) is None:
        return None
    line = error.line or worker.runner.ops[worker.position].site.line
    name = type(error).__name__
    return Fault(thread_name(worker), name, error.text, error.cause, error.phrase, line)


def waits(world: World) -> tuple[Wait, ...]:
    """After a hang: the main thread's waits first, then the others', then unstarted threads."""
    workers = [thread for thread in world.threads if isinstance(thread, Worker)]
    runners = dict.fromkeys([*world.runners, *(worker.runner for worker in workers)])
    plans = {
        worker_name(runner, position): operations([op])
        for runner in runners
        for position, op in enumerate(runner.ops)
    }
    alive = [
        t for t in (world.threads[0], *workers) if not (t.done or t.unstarted or t.session_closed)
    ]
    plans["main"] = world.threads[0].evaluation.plan
    found = [wait for thread in alive for wait in _waits_of(world, thread, plans)]
    started = {
        thread_name(worker) for worker in workers if not (worker.unstarted or worker.session_closed)
    }
    for runner in runners:
        queue = queue_name(runner.queue), runner.queue.site.line
        names = (worker_name(runner, position) for position in range(len(runner.ops)))
        found += [Wait(n, "start", runner.site.line, *queue) for n in names if n not in started]
    return tuple(found)


def _waits_of(world: World, thread: Thread, plans: dict[str, tuple[Op, ...]]) -> Iterator[Wait]:
    name, evaluation = thread_name(thread), thread.evaluation
    for op in (*evaluation.waiting, *evaluation.due()):
        if isinstance(op, Join):
            others = [world.threads[number] for number in op.threads]
            alive = [other for other in others if not other.done]
            on = tuple(thread_name(other) for other in alive if isinstance(other, Worker))
            # The threads that close the queues end only once a stop has been requested.
            yield Wait(name, "join" if len(on) == len(alive) else "stop", op.site.line, on=on)
        elif isinstance(op, QueueOp):
            puts = _puts(op)
            reason: WaitReason = "room" if puts else "name" if isinstance(op, Read) else "data"
            on = tuple(
                other
                for other, plan in plans.items()
                if other != name
                and any(getattr(o, "queue", None) is op.queue and _puts(o) != puts for o in plan)
            )
            if isinstance(op, Read) and op not in evaluation.waiting:
                owner = world.session.readers[op.reader].owner
                reason, on = "lock", (thread_name(world.threads[owner[0] if owner else 0]),)
            yield Wait(name, reason, op.site.line, queue_name(op.queue), op.queue.site.line, on)
        else:
            yield Wait(name, "stop", op.site.line)


def _puts(op: Node) -> bool:
    return isinstance(op, Enqueue | Close)
