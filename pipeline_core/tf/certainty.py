"""Could TensorFlow print something else? The answer errs towards yes."""

from collections import defaultdict

from pipeline_core.engine import stages
from pipeline_core.engine.graph import Built, Node, operations
from pipeline_core.engine.iterators import GetNext, Traversal, chain
from pipeline_core.engine.queue_ops import Dequeue, Enqueue, QueueOp
from pipeline_core.engine.readers import Read
from pipeline_core.engine.shuffle import Shuffle
from pipeline_core.engine.threads import CoordinatorOp, RequestStop, ShouldStop, Worker
from pipeline_core.tf.runtime import Runtime


def depends_on(runtime: Runtime) -> tuple[str, ...]:
    """Any of "threads", "picks" and "run_ahead"; none if the output is certain."""
    found = {
        "threads": _threads_race(runtime),
        "picks": runtime.world.picked,
        "run_ahead": runtime.runs_ahead,
    }
    return tuple(reason for reason, applies in found.items() if applies)


def note_traversal(runtime: Runtime, traversal: Traversal) -> None:
    """TensorFlow reads ahead in the background. Where an earlier loop stopped short, that may
    have dealt a shuffle another order or completed a cache, and this loop would see it."""
    runtime.traversals = [earlier for earlier in runtime.traversals if _stopped_short(earlier)]
    shared = {stage for earlier in runtime.traversals for stage in _exposed(earlier.dataset)}
    runtime.runs_ahead |= not shared.isdisjoint(chain(traversal.dataset))
    if _exposed(traversal.dataset):
        runtime.traversals.append(traversal)


def _stopped_short(traversal: Traversal) -> bool:
    return traversal.cursor is not None or any(
        isinstance(stage, stages.Take) and any(isinstance(s, stages.Map) for s in chain(stage))
        for stage in chain(traversal.dataset)
    )


def _exposed(dataset: stages.Stage) -> list[stages.Stage]:
    found: list[stages.Stage] = []
    for stage in chain(dataset):
        if isinstance(stage, stages.Cache):
            found.append(stage)
        elif isinstance(stage, stages.Repeat):
            found += [above for above in chain(stage) if isinstance(above, Shuffle)]
    return found


def _threads_race(runtime: Runtime) -> bool:
    workers = [thread for thread in runtime.world.threads if isinstance(thread, Worker)]
    users: list[tuple[int, Node]] = [(0, op) for op in runtime.contended]
    for worker in workers:
        users += [(worker.number, op) for op in operations([worker.runner.ops[worker.position]])]
    writers: dict[Built, list[Enqueue]] = defaultdict(list)
    consumers: dict[Built, set[int]] = defaultdict(set)
    for thread, op in users:
        if isinstance(op, Enqueue) and thread:
            writers[op.queue].append(op)
        elif isinstance(op, Dequeue | Read | GetNext):
            consumers[op.iterator if isinstance(op, GetNext) else op.queue].add(thread)
        elif not isinstance(op, CoordinatorOp):
            return True
    if _starved(runtime, writers):
        return _stop_races(runtime)
    return (
        any(len(threads) > 1 for threads in consumers.values())
        # Threads that enqueue the same constant cannot be told apart.
        or any(len(ops) > 1 and (len(set(ops)) > 1 or ops[0].needs) for ops in writers.values())
        or any(_pool_varies(op) for _, op in users if getattr(op, "queue", None) in writers)
        or _stop_races(runtime)
    )


def _starved(runtime: Runtime, writers: dict[Built, list[Enqueue]]) -> bool:
    """Did the only origin of data fail before it gave any?"""
    origins = {
        op
        for ops in writers.values()
        for op in ops
        if not any(isinstance(n, QueueOp) for n in op.needs)
    }
    errors = runtime.world.stops.values()
    return len(origins) == 1 and any(e is not None and e.cause == "local_variables" for e in errors)


def _pool_varies(op: Node) -> bool:
    """A seed fixes a shuffle queue's random words, but not how much it holds at each pick."""
    if not isinstance(op, Dequeue | Read) or op.queue.min_after_dequeue is None:
        return False
    forced = op.queue.capacity == op.queue.min_after_dequeue + 1
    return not forced or (isinstance(op, Dequeue) and op.up_to)


def _stop_races(runtime: Runtime) -> bool:
    """A stop cuts the data off at an unknown point, unless there never was any."""
    asked = runtime.contended
    stop = next((i for i, op in enumerate(asked) if isinstance(op, RequestStop)), len(asked))
    causes = {error.cause for error in runtime.world.stops.values() if error is not None}
    return (
        any(not isinstance(op, CoordinatorOp) for op in asked[stop:])
        or bool(causes - {"local_variables", "session_closed"})
        or (bool(causes) and any(isinstance(op, ShouldStop) for op in asked))
    )
