"""Could a thread crash, if it ran far ahead of the program?"""

from pipeline_core.engine.errors import Halt
from pipeline_core.engine.queue_ops import Dequeue, Produce
from pipeline_core.engine.readers import Read
from pipeline_core.engine.threads import Worker
from pipeline_core.engine.variables import VariableSpec
from pipeline_core.engine.world import World

_MOST_MOVES = 20_000


def may_crash(world: World, favourite: int) -> bool:
    """Sends all the data through the threads, with one of them first in line. Ruins the world.

    The answer is yes unless all of it came through.
    """
    workers = [t for t in world.threads if isinstance(t, Worker) and not t.done]
    runners = {worker.runner for worker in workers}
    if len({runner.queue for runner in runners}) < len(runners):
        return True  # One may close the queue under the other.
    if any(isinstance(s, VariableSpec) and s.reference for s in world.session.variables):
        return True  # What a queue holds changes with them, which no reduction foresees.
    consumed = {
        op.queue for w in workers for op in w.evaluation.plan if isinstance(op, Dequeue | Read)
    }
    # A thread whose input is constant shows all that it has in one turn.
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
