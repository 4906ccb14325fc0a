"""Input producers, and the reader that turns their file names into records."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.graph import Built
from pipeline_core.engine.queue_ops import InitializeEpochs, Produce
from pipeline_core.engine.readers import Read
from pipeline_core.engine.threads import Runner
from pipeline_core.engine.values import Array
from pipeline_core.tf.base import Exposed, export, failure, integer, refuse
from pipeline_core.tf.dtypes import STRING
from pipeline_core.tf.queues import FIFOQueue, QueueBase
from pipeline_core.tf.runtime import current
from pipeline_core.tf.shapes import one_slice
from pipeline_core.tf.tensor import Operation, Tensor, apply, checked_row, convert, known, outputs


def check_capacity(room: int) -> None:
    # TensorFlow divides by it for a summary of how full the queue is.
    if room == 0:
        raise failure(ZeroDivisionError, "float division by zero", "capacity_too_small")


def _producer(
    rows: Array,
    num_epochs: Any,
    shuffle: Any,
    seed: Any,
    capacity: Any,
    shared_name: Any,
    shown: Sequence[Tensor] = (),
) -> FIFOQueue:
    runtime = current()
    runtime.require_graph(RuntimeError)
    if num_epochs is not None and integer("num_epochs", num_epochs) <= 0:
        raise failure(ValueError, f"num_epochs must be at least 1; got {num_epochs}")
    if rows.ndim != 1:
        raise failure(ValueError, "a producer needs a flat list")
    tensor = convert(rows)
    queue = FIFOQueue(capacity, tensor.dtype, [[]], shared_name=shared_name)
    check_capacity(queue.spec.capacity)
    op = Produce(
        runtime.site(),
        (tensor.output,),
        queue.spec,
        many=True,
        num_epochs=num_epochs,
        shuffle=bool(shuffle),
        seeds=runtime.seeds(seed) if shuffle else None,
        resource_variables=not runtime.v1,
        shown=tuple(tensor.output for tensor in shown),
    )
    runtime.producers.append(op)
    runtime.runners.append(Runner(runtime.site(), queue.spec, (op,)))
    return queue


@export(v1="train.string_input_producer")
def string_input_producer(
    string_tensor: Any,
    num_epochs: Any = None,
    shuffle: Any = True,
    seed: Any = None,
    capacity: Any = 32,
    shared_name: Any = None,
    name: Any = None,
) -> FIFOQueue:
    names = known("string_tensor", string_tensor, STRING)
    if not names.size:
        raise failure(ValueError, "string_input_producer needs at least one string")
    return _producer(names, num_epochs, shuffle, seed, capacity, shared_name)


@export(v1="train.range_input_producer")
def range_input_producer(
    limit: Any,
    num_epochs: Any = None,
    shuffle: Any = True,
    seed: Any = None,
    capacity: Any = 32,
    shared_name: Any = None,
    name: Any = None,
) -> FIFOQueue:
    count = known("limit", limit)
    if count.dtype.kind != "i" or count.ndim or count < 0:
        raise Unsupported("a limit that is not a whole number of 0 or more")
    numbers = np.arange(int(count), dtype=count.dtype)
    return _producer(numbers, num_epochs, shuffle, seed, capacity, shared_name)


@export(v1="train.slice_input_producer")
def slice_input_producer(
    tensor_list: Any,
    num_epochs: Any = None,
    shuffle: Any = True,
    seed: Any = None,
    capacity: Any = 32,
    shared_name: Any = None,
    name: Any = None,
) -> list[Tensor]:
    if not isinstance(tensor_list, list | tuple):
        raise Unsupported("a tensor_list that is not a list")
    tensors = [convert(known("tensor_list", value)) for value in tensor_list]
    if not tensors:
        raise failure(ValueError, "slice_input_producer needs at least one tensor")
    specs = [(tensor.dtype, one_slice(tensor.static)) for tensor in tensors]
    indices = np.arange(len(known("tensor_list", tensors[0])), dtype=np.int32)
    index = _producer(indices, num_epochs, shuffle, seed, capacity, shared_name, tensors).dequeue()
    return [
        apply(lambda rows, at: checked_row(rows, int(at)), [tensor, convert(index)], spec)
        for tensor, spec in zip(tensors, specs, strict=True)
    ]


@export(v1="local_variables_initializer")
def local_variables_initializer() -> Operation:
    return Operation(InitializeEpochs(current().site(), (), tuple(current().producers)))


@export(v1="global_variables_initializer")
def global_variables_initializer() -> Operation:
    # The only variables here are epoch counters, and those are local.
    return Operation(InitializeEpochs(current().site(), (), ()))


@export(v1="TFRecordReader")
class TFRecordReader(Exposed):
    NAMES = ("read",)

    def __init__(self, name: Any = None, options: Any = None) -> None:
        refuse(options=options)
        current().require_graph(RuntimeError)
        self.reader = Built(current().site())

    def read(self, queue: Any, name: Any = None) -> "KeyAndValue":
        if not isinstance(queue, QueueBase) or queue.dtypes != [STRING]:
            raise Unsupported("reading from other than a queue of file names")
        op = Read(current().site(), (), queue.spec, self.reader)
        return KeyAndValue(*outputs(op, [(STRING, ())] * 2))


class KeyAndValue(Exposed):
    NAMES = ("key", "value")

    def __init__(self, key: Tensor, value: Tensor) -> None:
        self.key, self.value = key, value

    def __getitem__(self, index: int) -> Tensor:
        return (self.key, self.value)[index]
