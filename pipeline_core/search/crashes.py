"""Could a thread crash, if it ran far ahead of the program?

A crash stops all the other threads, so it can change the output even if the program never waits
for the thread that crashed. A search postpones such threads, and would never see it. So it first
sends all the data through the threads, and postpones nothing if one of them crashes.
"""

from pipeline_core.engine.errors import Halt
from pipeline_core.engine.queue_ops import Dequeue, Produce
from pipeline_core.engine.readers import Read
from pipeline_core.engine.threads import Worker
from pipeline_core.engine.variables import VariableSpec
from pipeline_core.engine.world import World

_MOST_MOVES = 20_000


def workers_of(world: World) -> list[Worker]:
    return [thread for thread in world.threads if isinstance(thread, Worker)]


def has_crashed(world: World) -> bool:
    return any(worker.crashed_at is not None for worker in workers_of(world))


def may_crash(world: World, favourite: int) -> bool:
    """Yes, unless all the data comes through while the `favourite` thread moves whenever it can.

    It empties the last queues to make room, so the run cannot go on afterwards.
    """
    workers = [worker for worker in workers_of(world) if not worker.done]
    runners = {worker.runner for worker in workers}
    if len({runner.queue for runner in runners}) < len(runners):
        return True  # Two runners share a queue, and one may close it while the other puts.
    if any(isinstance(s, VariableSpec) and s.reference for s in world.session.variables):
        return True  # Assigning such a variable changes queued elements, which no reduction sees.
    consumed = {
        op.queue for w in workers for op in w.evaluation.plan if isinstance(op, Dequeue | Read)
    }
    # A thread whose input is constant repeats itself, so two turns show any fault that it has.
    turns = {w.number: 2 if len(w.evaluation.plan) == 1 else _MOST_MOVES for w in workers}
    workers.sort(key=lambda w: (isinstance(w.evaluation.plan[-1], Produce), w.number != favourite))
    try:
        for _ in range(_MOST_MOVES):
            for spec, queue in list(world.session.queues.items()):
                if spec not in consumed and queue.elements:
                    queue.elements.clear()
                    queue.settle(world)
            ready = (w for w in workers if not w.done and turns[w.number] and w.ready(world))
            if (worker := next(ready, None)) is None:
                return False
            turns[worker.number] -= 1
            worker.step(world)
            if any(w.crashed_at is not None for w in workers):
                return True
    except Halt:
        pass
    return True
