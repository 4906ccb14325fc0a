"""`Dataset.apply`, and the functions of `tf.data.experimental` that are given to it."""

from collections.abc import Callable
from typing import Any

from pipeline_core.reading import containers
from pipeline_core.reading.library import TENSORFLOW, called_name
from pipeline_core.reading.opaque import Opaque
from pipeline_core.reading.state import state
from pipeline_core.reading.structure import StageCall
from pipeline_core.reading.tf.handlers import function
from pipeline_core.reading.tf.queues import bucket_by_sequence_length as bucket_queues
from pipeline_core.reading.tf.sources import as_dataset, dataset
from pipeline_core.reading.tf.transformations import (
    batch,
    batched,
    enumerate_,
    interleave,
    map_,
    prefetch,
    shuffle,
    transformation,
)


@transformation("apply")
def apply(stage: StageCall, transformation_func: Any, **_: Any) -> Opaque:
    if later := getattr(transformation_func, "parts", {}).get("apply"):
        return later(stage)  # type: ignore[no-any-return]
    result = state().call_any(transformation_func, Opaque(stage=stage))
    return Opaque(stage=containers.dataset_in(result) or stage)


@function(
    "experimental.unbatch data.unbatch ignore_errors bucket_by_sequence_length group_by_window "
    "experimental.scan data.scan experimental.unique experimental.take_while rejection_resample "
    "experimental.snapshot map_and_batch shuffle_and_repeat parallel_interleave sloppy_interleave "
    "batch_and_drop_remainder padded_batch_and_drop_remainder dense_to_ragged_batch "
    "prefetch_to_device copy_to_device assert_cardinality enumerate_dataset"
)
def transformation_func(*args: Any, **kwargs: Any) -> Opaque:
    """One of the functions that give a transformation for `apply`."""
    callee = state().callee
    if "tensors" in kwargs:  # TensorFlow 1 has a function of this name for queues too.
        return bucket_queues(*args, **kwargs)  # type: ignore[no-any-return]

    def later(stage: StageCall) -> Any:
        state().callee = callee
        if callee.name in TENSORFLOW.methods:
            return TENSORFLOW.methods[callee.name][0](Opaque(stage=stage), *args, **kwargs)
        with state().implying(callee.name):
            combined = _COMBINED.get(callee.name)
            return combined(stage, *args, **kwargs) if combined else Opaque(stage=stage)

    return Opaque(parts={"apply": later})


def _map_and_batch(
    stage: StageCall,
    map_func: Any,
    batch_size: Any,
    num_parallel_batches: Any = None,
    drop_remainder: Any = False,
    **_: Any,
) -> Opaque:
    return batched(as_dataset(map_(stage, map_func, -1)), "batch", batch_size, drop_remainder)


def _shuffle_and_repeat(
    stage: StageCall, buffer_size: Any, count: Any = None, seed: Any = None
) -> Opaque:
    mixed = as_dataset(shuffle(stage, buffer_size, seed))
    return dataset("repeat", [mixed], mixed.element, count=state().number(count, "epochs"))


def _parallel_interleave(
    stage: StageCall,
    map_func: Any,
    cycle_length: Any,
    block_length: Any = 1,
    sloppy: Any = False,
    **_: Any,
) -> Opaque:
    unordered = called_name().startswith("sloppy") or state().flag(sloppy)
    return interleave(stage, map_func, cycle_length, block_length, -1, not unordered)


_COMBINED: dict[str, Callable[..., Opaque]] = {
    "map_and_batch": _map_and_batch,
    "shuffle_and_repeat": _shuffle_and_repeat,
    "parallel_interleave": _parallel_interleave,
    "sloppy_interleave": _parallel_interleave,
    "dense_to_ragged_batch": batch,
    "enumerate_dataset": enumerate_,
    "prefetch_to_device": lambda stage, *args, **_: prefetch(stage),
    "batch_and_drop_remainder": lambda stage, batch_size: batched(stage, "batch", batch_size, True),
    "padded_batch_and_drop_remainder": lambda stage, batch_size, *args, **_: batched(
        stage, "padded_batch", batch_size, True
    ),
}
