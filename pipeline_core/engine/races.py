"""Tells whether the timing of threads could change the output. The answer errs towards yes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from pipeline_core.engine.graph import Node, Op, ProgramObject, operations
from pipeline_core.engine.queue_ops import Dequeue, Enqueue, InitializeEpochs, IsClosed, Size
from pipeline_core.engine.readers import Count, Read
from pipeline_core.engine.threads import (
    CoordinatorOp,
    IsAlive,
    Join,
    RequestStop,
    ShouldStop,
    Worker,
)
from pipeline_core.engine.variables import Assign, ReadVariable
from pipeline_core.engine.world import World

_READ_ONLY = Size | IsClosed | Count | ReadVariable
_EXPECTED = ("closed_queue", "closed_and_short", "end_of_dataset", "epochs")


def _shared(op: Node) -> list[ProgramObject]:
    """The state that an operation works on."""
    if isinstance(op, InitializeEpochs):
        return [producer.queue for producer in op.producers]
    found = [getattr(op, name, None) for name in ("queue", "reader", "iterator", "variable")]
    return [built for built in found if built is not None] or [op]


def _commute(a: Node, b: Node) -> bool:
    if isinstance(a, _READ_ONLY) and isinstance(b, _READ_ONLY):
        return True
    put, take = (a, b) if isinstance(a, Enqueue) else (b, a)
    return isinstance(put, Enqueue) and isinstance(take, Dequeue | Read) and not put.queue.shuffles


def unordered(plan: Sequence[Op]) -> bool:
    """Whether operations of one evaluation work on the same state in no fixed order."""
    users = defaultdict(list)
    for op in plan if len(plan) > 1 else ():
        for built in _shared(op):
            users[built].append(op)
    return any(
        a not in b.needs and b not in a.needs and not _commute(a, b)
        for ops in users.values()
        for a, b in combinations(ops, 2)
    )


def threads_race(world: World, contended: Sequence[Node]) -> bool:
    """`contended` is what the main thread ran while others were alive."""
    workers = [thread for thread in world.threads if isinstance(thread, Worker)]
    plans = {w.number: operations([w.runner.ops[w.position]]) for w in workers}
    users: dict[ProgramObject, list[tuple[int, Node]]] = defaultdict(list)
    for number, plan in plans.items():
        for op in plan:
            for built in _shared(op):
                users[built].append((number, op))
    for asked in dict.fromkeys(contended):
        for built in users.keys() & set(_shared(asked)):
            users[built].append((0, asked))
    if _starved(world, list(plans.values())):
        return _stop_races(world, contended)
    return (
        any(map(unordered, plans.values()))
        or any(isinstance(op, IsAlive) for op in contended)
        or any(map(_contested, users.values()))
        or _stop_races(world, contended)
    )


def _contested(users: list[tuple[int, Node]]) -> bool:
    writers = [op for thread, op in users if isinstance(op, Enqueue) and thread]
    others = [(thread, op) for thread, op in users if not (isinstance(op, Enqueue) and thread)]
    if writers:
        if any(not isinstance(op, Dequeue | Read) or _pool_varies(op) for _, op in others):
            return True
        # Threads that enqueue the same constant cannot be told apart.
        if len(writers) > 1 and (len(set(writers)) > 1 or writers[0].needs):
            return True
    # What was enqueued from such a variable goes on changing with it.
    if any(isinstance(op, Assign) and op.variable.reference for _, op in others):
        return True
    changed = not all(isinstance(op, _READ_ONLY) for _, op in others)
    return changed and len({thread for thread, _ in others}) > 1


def _causes(world: World) -> set[str]:
    """The causes of the errors that threads reported to a coordinator."""
    errors = [thread.evaluation.error for thread in world.threads[1:]]
    return {error.cause for error in errors if error and error in world.stop_requests.values()}


def _starved(world: World, plans: list[tuple[Op, ...]]) -> bool:
    """Whether the only origin of data failed before it gave any."""
    origins = {plan for plan in plans if not any(isinstance(op, Dequeue | Read) for op in plan)}
    return len(origins) == 1 and "local_variables" in _causes(world)


def _pool_varies(op: Dequeue | Read) -> bool:
    """A seed fixes a shuffle queue's random words, but not how much it holds at each pick."""
    if op.queue.min_after_dequeue is None:
        return False
    forced = op.queue.capacity == op.queue.min_after_dequeue + 1
    return not forced or (isinstance(op, Dequeue) and op.up_to)


def _stop_races(world: World, asked: Sequence[Node]) -> bool:
    """A stop cuts the data off at an unknown point, unless there never was any."""
    stop = next((i for i, op in enumerate(asked) if isinstance(op, RequestStop)), len(asked))
    ends = [i for i, op in enumerate(asked) if isinstance(op, Join)]
    causes = _causes(world)
    # Whether `join` reports a closed session or a fault depends on who asked to stop first.
    errors = [thread.evaluation.error for thread in world.threads[1:] if thread.done]
    late = any(e is not None and e.cause not in _EXPECTED for e in errors)
    return (
        any(not isinstance(op, CoordinatorOp) for op in asked[stop : min(ends, default=None)])
        or bool(causes - {"local_variables", "session_closed"})
        or ("session_closed" in causes and stop < len(asked))
        or (late and bool(ends) and "local_variables" not in causes)
        or (bool(causes) and any(isinstance(op, ShouldStop) for op in asked))
    )
