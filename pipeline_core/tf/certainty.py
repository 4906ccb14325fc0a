"""Could TensorFlow print something else? The answer errs towards yes."""

from pipeline_core.engine import stages
from pipeline_core.engine.iterators import Traversal, chain
from pipeline_core.engine.shuffle import Shuffle
from pipeline_core.tf.races import threads_race
from pipeline_core.tf.runtime import Runtime


def depends_on(runtime: Runtime) -> tuple[str, ...]:
    """Any of "threads", "picks" and "run_ahead"; none if the output is certain."""
    found = {
        "threads": runtime.unordered or threads_race(runtime.world, runtime.contended),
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
