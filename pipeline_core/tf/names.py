"""The TensorFlow names that a program can import. Anything else is refused."""

from typing import Any

from pipeline_core.engine import errors
from pipeline_core.engine.messages import MESSAGES
from pipeline_core.tf import (
    batching,
    coordinator,
    dataset,
    ops,
    producers,
    queues,
    records,
    runtime,
)
from pipeline_core.tf.base import Module
from pipeline_core.tf.dtypes import DTYPES
from pipeline_core.tf.session import Session


def _by_name(*members: Any) -> dict[str, Any]:
    return {member.__name__: member for member in members}


def _module(name: str, members: dict[str, Any]) -> Module:
    """Nested dictionaries become submodules."""
    return Module(
        name,
        {
            key: _module(f"{name}.{key}", member) if isinstance(member, dict) else member
            for key, member in members.items()
        },
    )


_PARSING = _by_name(
    records.FixedLenFeature,
    records.FixedLenSequenceFeature,
    records.parse_single_example,
    records.parse_single_sequence_example,
)
_QUEUES = _by_name(queues.FIFOQueue, queues.PaddingFIFOQueue, queues.RandomShuffleQueue)
_RUNNERS = _by_name(
    coordinator.QueueRunner, coordinator.add_queue_runner, coordinator.start_queue_runners
)
_TRAIN = {name: records.message_maker(name) for name in MESSAGES} | _by_name(
    coordinator.Coordinator
)
_DATA = {
    "Dataset": {"range": dataset.range_dataset} | _by_name(dataset.from_tensor_slices),
    "TFRecordDataset": dataset.tf_record_dataset,
}
_COMMON = {
    **DTYPES,
    **_by_name(ops.constant, ops.fill, ops.reduce_sum, ops.size, runtime.executing_eagerly),
    "errors": _by_name(errors.OpError, *errors.OpError.__subclasses__()),
    "io": _PARSING | _by_name(records.TFRecordWriter),
    "queue": _QUEUES,
}
_V1 = {
    **_COMMON,
    **_PARSING,
    **_QUEUES,
    **_by_name(
        Session,
        ops.placeholder,
        producers.TFRecordReader,
        producers.global_variables_initializer,
        producers.local_variables_initializer,
        runtime.disable_eager_execution,
        runtime.disable_v2_behavior,
    ),
    "set_random_seed": runtime.set_seed,
    "data": _DATA | {"make_one_shot_iterator": dataset.OneShotIterator},
    "python_io": _by_name(records.TFRecordWriter),
    "train": {
        **_TRAIN,
        **_RUNNERS,
        **_by_name(
            batching.batch,
            batching.batch_join,
            batching.shuffle_batch,
            batching.shuffle_batch_join,
            producers.range_input_producer,
            producers.slice_input_producer,
            producers.string_input_producer,
        ),
        "queue_runner": _RUNNERS,
    },
}

TENSORFLOW = _module(
    "tensorflow",
    {
        **_COMMON,
        "compat": {"v1": _V1},
        "data": _DATA,
        "random": _by_name(runtime.set_seed),
        "train": _TRAIN,
    },
)
