"""Could TensorFlow print something else? The answer errs towards yes."""

from pipeline_core.engine.data.run_ahead import may_show
from pipeline_core.tf.races import threads_race
from pipeline_core.tf.runtime import Runtime


def depends_on(runtime: Runtime) -> tuple[str, ...]:
    """Any of "threads", "cores", "picks", "unordered" and "run_ahead"; none if it is certain."""
    world = runtime.world
    return (
        *["threads"] * (runtime.unordered or threads_race(world, runtime.contended)),
        *sorted(world.doubts),
        *["run_ahead"] * may_show(world.readings, runtime.shares_generator),
    )
