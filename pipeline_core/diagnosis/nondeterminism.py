"""Could the framework print something else, or go on for ever?"""

from pipeline_core.diagnosis.run_ahead import run_ahead_may_show
from pipeline_core.engine.data.stage import INFINITE, walk
from pipeline_core.engine.graph import operations
from pipeline_core.engine.queue_ops import Produce
from pipeline_core.engine.world import World


def depends_on(world: World) -> tuple[str, ...]:
    """The reasons, each with its words under `depends.` in the text; none if it is certain.

    The answer errs towards "may vary".
    """
    reasons = (
        *sorted(world.nondeterminism, key=lambda reason: (reason != "threads", reason)),
        *["run_ahead"] * run_ahead_may_show(world.iterations, world.shares_generator),
    )
    return tuple(dict.fromkeys(reasons))


def endless(world: World) -> str:
    """After a limit: the kind of input, if any, that would never have ended by itself."""
    if world.iterations and (last := world.iterations[-1]).loops_begun_at_end is None:
        sizes = [stage.cardinality() for stage in walk(last.dataset)]
        if last.dataset.cardinality() < 0 and INFINITE in sizes:
            return "endless_dataset"
    ops = operations([op for runner in world.runners for op in runner.ops])
    counted = any(isinstance(op, Produce) and op.num_epochs is not None for op in ops)
    return "endless_queue" if ops and len(world.threads) > 1 and not counted else ""
