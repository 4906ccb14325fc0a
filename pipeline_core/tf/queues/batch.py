"""`tf.train.batch` and its three siblings: a queue, threads that fill it, and a dequeue."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from pipeline_core.engine.errors import Limit, Unsupported
from pipeline_core.engine.threads import MAX_THREADS, Runner
from pipeline_core.tf.base import export, failure, integer, truth
from pipeline_core.tf.queues.input_producers import check_capacity
from pipeline_core.tf.queues.queues import (
    FIFOQueue,
    PaddingFIFOQueue,
    QueueBase,
    RandomShuffleQueue,
)
from pipeline_core.tf.runtime import QUEUES_NEED_A_GRAPH, current
from pipeline_core.tf.tensors.building import label
from pipeline_core.tf.tensors.shapes import TensorShape, one_slice
from pipeline_core.tf.tensors.tensor import (
    OperatorNotAllowedInGraphError,
    Tensor,
    controlled,
    convert,
)

_NO_AXIS = "Shape () must have rank at least 1"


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


def _pipeline(
    title: tuple[Any, str],
    make_queue: Callable[..., QueueBase],
    inputs: Sequence[Any],
    threads_each: Any,
    batch_size: Any,
    enqueue_many: Any,
    shapes: Any,
    allow_smaller_final_batch: Any,
) -> Any:
    runtime = current()
    runtime.require_graph(ValueError, QUEUES_NEED_A_GRAPH)
    if not inputs:
        raise failure(ValueError, "expected at least one input")
    keys = sorted(inputs[0], key=str) if isinstance(inputs[0], dict) else None
    if keys is not None and not all(isinstance(other, dict) for other in inputs):
        raise failure(AttributeError, "if one input is a dictionary, all must be")
    if keys is not None and any(sorted(other, key=str) != keys for other in inputs):
        raise failure(ValueError, "all dictionaries need the same keys")
    with runtime.naming(*title) as unique:
        examples = [_components(tensors, keys is not None) for tensors in inputs]
        dtypes = [tensor.dtype for tensor in examples[0]]
        if any(len(example) < len(dtypes) for example in examples):
            raise failure(ValueError, "all inputs need the same number of tensors")
        if any(
            [tensor.dtype for tensor in example[: len(dtypes)]] != dtypes for example in examples
        ):
            raise failure(TypeError, "all inputs need the same dtypes")
        many = truth("enqueue_many", enqueue_many)
        if shapes is None:
            if any(tensor.static is None for example in examples for tensor in example):
                raise failure(
                    ValueError,
                    "cannot infer a tensor's rank",
                    "unknown_shape",
                    phrase="Cannot infer Tensor's rank",
                )
            shapes = [
                TensorShape(one_slice(t.static, _NO_AXIS) if many else t.static)
                for t in examples[0]
            ]
        queue = make_queue(dtypes=dtypes, shapes=shapes)
        ops = [controlled(queue.enqueue_op(example, many)) for example in examples]
        if (threads_each := integer("num_threads", threads_each)) < 1:
            raise failure(ValueError, f"num_threads must be at least 1; got {threads_each}")
        if len(ops) * threads_each > MAX_THREADS:
            raise Limit(f"a queue was given more than {MAX_THREADS} threads")
        runtime.graph.runners.append(Runner(runtime.site(), queue.spec, tuple(ops * threads_each)))
        check_capacity(queue.spec.capacity - (queue.spec.min_after_dequeue or 0))
        batch = label(
            queue.components(
                [batch_size], truth("allow_smaller_final_batch", allow_smaller_final_batch)
            ),
            unique,
        )
    if keys is not None:
        return dict(zip(keys, batch, strict=True))
    return batch[0] if len(batch) == 1 else batch


def _fifo(capacity: Any, dynamic_pad: Any, shared_name: Any) -> Callable[..., QueueBase]:
    kind = PaddingFIFOQueue if truth("dynamic_pad", dynamic_pad) else FIFOQueue
    return partial(kind, capacity, shared_name=shared_name)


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
    return _pipeline(
        (name, "batch"),
        queue,
        [tensors],
        num_threads,
        batch_size,
        enqueue_many,
        shapes,
        allow_smaller_final_batch,
    )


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
    return _pipeline(
        (name, "batch_join"),
        queue,
        tensors_list,
        1,
        batch_size,
        enqueue_many,
        shapes,
        allow_smaller_final_batch,
    )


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
    queue = partial(
        RandomShuffleQueue, capacity, min_after_dequeue, seed=seed, shared_name=shared_name
    )
    return _pipeline(
        (name, "shuffle_batch"),
        queue,
        [tensors],
        num_threads,
        batch_size,
        enqueue_many,
        shapes,
        allow_smaller_final_batch,
    )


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
    queue = partial(
        RandomShuffleQueue, capacity, min_after_dequeue, seed=seed, shared_name=shared_name
    )
    return _pipeline(
        (name, "shuffle_batch_join"),
        queue,
        tensors_list,
        1,
        batch_size,
        enqueue_many,
        shapes,
        allow_smaller_final_batch,
    )
