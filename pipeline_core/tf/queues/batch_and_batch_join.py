"""`tf.train.batch`, `batch_join`, `shuffle_batch` and `shuffle_batch_join`.

Each adds three things to the graph: a queue, threads that fill it, and a dequeue of `batch_size`
examples, which it returns. Once the queue runners are started, each thread computes an example,
enqueues it and begins again. It waits while the queue holds `capacity` examples. A batch is the
next `batch_size` examples in the queue, whichever threads brought them.

    batch([x, y], num_threads=2)         batch_join([[x1, y1], [x2, y2]])

    thread 1: [x, y] -+                  thread 1: [x1, y1] -+
                      +-> queue                              +-> queue
    thread 2: [x, y] -+                  thread 2: [x2, y2] -+

They differ only in what the threads compute. `batch` has one input, a list of tensors, which all
of its threads share. `batch_join` has a list of such inputs, and one thread for each. It does not
take from them in turn: the threads race, so a batch may hold several examples of one input and
none of another. With a single thread, either function keeps the order of its input.

The `shuffle_` versions have a RandomShuffleQueue in place of the FIFOQueue. It gives out examples
at random, and until it is closed it keeps at least `min_after_dequeue` of them back.

engine/threads.py runs the threads, and engine/queues.py has the rules for waiting and closing.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from pipeline_core.engine.errors import Limit, Unsupported, failure
from pipeline_core.engine.threads import MAX_THREADS, Runner
from pipeline_core.tf.base import export, integer, truth
from pipeline_core.tf.queues.input_producers import check_capacity
from pipeline_core.tf.queues.queues import (
    FIFOQueue,
    PaddingFIFOQueue,
    QueueBase,
    RandomShuffleQueue,
)
from pipeline_core.tf.runtime import QUEUES_NEED_A_GRAPH, current
from pipeline_core.tf.tensors.dtypes import DType
from pipeline_core.tf.tensors.op_helpers import label
from pipeline_core.tf.tensors.shapes import TensorShape, slice_shape
from pipeline_core.tf.tensors.tensor import (
    OperatorNotAllowedInGraphError,
    Tensor,
    controlled,
    convert,
)


@export(v1="train.batch")
def batch(
    tensors: Any,
    batch_size: Any,
    num_threads: Any = 1,
    capacity: Any = 32,
    enqueue_many: Any = False,
    shapes: Any = None,
    dynamic_pad: Any = False,
    allow_smaller_final_batch: Any = False,
    shared_name: Any = None,
    name: Any = None,
) -> Any:
    queue = _fifo(capacity, dynamic_pad, shared_name)
    options = batch_size, enqueue_many, shapes, allow_smaller_final_batch, name
    return _batches("batch", queue, [tensors], num_threads, *options)


@export(v1="train.batch_join")
def batch_join(
    tensors_list: Sequence[Any],
    batch_size: Any,
    capacity: Any = 32,
    enqueue_many: Any = False,
    shapes: Any = None,
    dynamic_pad: Any = False,
    allow_smaller_final_batch: Any = False,
    shared_name: Any = None,
    name: Any = None,
) -> Any:
    queue = _fifo(capacity, dynamic_pad, shared_name)
    options = batch_size, enqueue_many, shapes, allow_smaller_final_batch, name
    return _batches("batch_join", queue, tensors_list, 1, *options)


@export(v1="train.shuffle_batch")
def shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    num_threads: Any = 1,
    seed: Any = None,
    enqueue_many: Any = False,
    shapes: Any = None,
    allow_smaller_final_batch: Any = False,
    shared_name: Any = None,
    name: Any = None,
) -> Any:
    if capacity <= min_after_dequeue:  # shuffle_batch_join lacks this check.
        text = f"capacity {capacity} must be bigger than min_after_dequeue {min_after_dequeue}"
        raise failure(ValueError, text, "capacity_too_small", phrase=text)
    queue = _shuffling(capacity, min_after_dequeue, seed, shared_name)
    options = batch_size, enqueue_many, shapes, allow_smaller_final_batch, name
    return _batches("shuffle_batch", queue, [tensors], num_threads, *options)


@export(v1="train.shuffle_batch_join")
def shuffle_batch_join(
    tensors_list: Sequence[Any],
    batch_size: Any,
    capacity: Any,
    min_after_dequeue: Any,
    seed: Any = None,
    enqueue_many: Any = False,
    shapes: Any = None,
    allow_smaller_final_batch: Any = False,
    shared_name: Any = None,
    name: Any = None,
) -> Any:
    queue = _shuffling(capacity, min_after_dequeue, seed, shared_name)
    options = batch_size, enqueue_many, shapes, allow_smaller_final_batch, name
    return _batches("shuffle_batch_join", queue, tensors_list, 1, *options)


def _fifo(capacity: Any, dynamic_pad: Any, shared_name: Any) -> Callable[..., QueueBase]:
    kind = PaddingFIFOQueue if truth("dynamic_pad", dynamic_pad) else FIFOQueue
    return partial(kind, capacity, shared_name=shared_name)


def _shuffling(capacity: Any, least: Any, seed: Any, shared_name: Any) -> Callable[..., QueueBase]:
    return partial(RandomShuffleQueue, capacity, least, seed=seed, shared_name=shared_name)


def _batches(
    function_name: str,
    make_queue: Callable[..., QueueBase],
    inputs: Sequence[Any],
    threads_per_input: Any,
    batch_size: Any,
    enqueue_many: Any,
    shapes: Any,
    allow_smaller_final_batch: Any,
    name: Any,
) -> Any:
    """Add the queue, its threads and the dequeue to the graph, and return the dequeued tensors."""
    runtime = current()
    runtime.require_graph(ValueError, QUEUES_NEED_A_GRAPH)
    keys = _keys(inputs)
    with runtime.naming(name, function_name) as unique:
        examples = [_components(tensors, keys is not None) for tensors in inputs]
        dtypes, many = _dtypes(examples), truth("enqueue_many", enqueue_many)
        shapes = _shapes(examples, many) if shapes is None else shapes
        queue = make_queue(dtypes=dtypes, shapes=shapes)

        enqueues = [controlled(queue.enqueue_op(example, many)) for example in examples]
        if (copies := integer("num_threads", threads_per_input)) < 1:
            raise failure(ValueError, f"num_threads must be at least 1; got {copies}")
        if len(enqueues) * copies > MAX_THREADS:
            raise Limit(f"a queue was given more than {MAX_THREADS} threads")
        # A runner has one thread for each operation, which repeats that operation.
        runtime.graph.runners.append(Runner(runtime.site(), queue.spec, tuple(enqueues * copies)))
        check_capacity(queue.spec.capacity - (queue.spec.min_after_dequeue or 0))

        up_to = truth("allow_smaller_final_batch", allow_smaller_final_batch)
        batch = label(queue.dequeue_op([batch_size], up_to), unique)
    if keys is not None:
        return dict(zip(keys, batch, strict=True))
    return batch[0] if len(batch) == 1 else batch


def _keys(inputs: Sequence[Any]) -> list[Any] | None:
    """The keys that the inputs share, if they are dictionaries."""
    if not inputs:
        raise failure(ValueError, "expected at least one input")
    if not isinstance(inputs[0], dict):
        return None
    if not all(isinstance(other, dict) for other in inputs):
        raise failure(AttributeError, "if one input is a dictionary, all must be")
    keys = sorted(inputs[0], key=str)
    if any(sorted(other, key=str) != keys for other in inputs):
        raise failure(ValueError, "all dictionaries need the same keys")
    return keys


def _components(tensors: Any, keyed: bool) -> list[Tensor]:
    if keyed:
        tensors = [tensors[key] for key in sorted(tensors, key=str)]
    if isinstance(tensors, Tensor):
        raise OperatorNotAllowedInGraphError(
            "the input must be a list of tensors",
            "bare_tensor",
            phrase="Iterating over a symbolic `tf.Tensor` is not allowed",
        )
    if not isinstance(tensors, Collection) or getattr(tensors, "ndim", 1) == 0:
        raise Unsupported(f"a {type(tensors).__name__} where a list of tensors belongs")
    if not len(tensors):
        raise failure(ValueError, "expected at least one tensor")
    if any(tensor is None for tensor in tensors):
        raise Unsupported("None among the tensors")
    return [convert(tensor) for tensor in tensors]


def _dtypes(examples: list[list[Tensor]]) -> list[DType]:
    dtypes = [tensor.dtype for tensor in examples[0]]
    if any(len(example) < len(dtypes) for example in examples):
        raise failure(ValueError, "all inputs need the same number of tensors")
    if any([tensor.dtype for tensor in example[: len(dtypes)]] != dtypes for example in examples):
        raise failure(TypeError, "all inputs need the same dtypes")
    return dtypes


def _shapes(examples: list[list[Tensor]], many: bool) -> list[TensorShape]:
    """The shapes of one example. With `enqueue_many`, an input holds many along its axis 0."""
    if any(tensor.static is None for example in examples for tensor in example):
        phrase = "Cannot infer Tensor's rank"
        raise failure(ValueError, "cannot infer a tensor's rank", "unknown_shape", phrase)
    phrase = "Shape () must have rank at least 1"
    return [TensorShape(slice_shape(t.static, phrase) if many else t.static) for t in examples[0]]
