"""`tf.FIFOQueue`, `tf.PaddingFIFOQueue` and `tf.RandomShuffleQueue`."""

from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.philox import Seeds
from pipeline_core.engine.queue_ops import Close, Dequeue, Enqueue, Size
from pipeline_core.engine.queues import QueueSpec
from pipeline_core.engine.values import Shape
from pipeline_core.tf.base import Exposed, export, failure, flag, integer, refuse
from pipeline_core.tf.dtypes import INT32, as_dtype
from pipeline_core.tf.runtime import current
from pipeline_core.tf.shapes import TensorShape, as_shape, merge, one_slice
from pipeline_core.tf.tensor import Operation, Tensor, convert, outputs


def _shape_list(shapes: Any, padding: bool) -> tuple[Shape, ...] | None:
    if shapes is None and not padding:
        return None
    single = shapes is None or isinstance(shapes, TensorShape)
    if single or all(size is None or isinstance(size, int) for size in shapes):
        if padding:
            raise failure(ValueError, "a padding queue needs a list of shapes")
        shapes = [shapes]
    found = [as_shape(shape) for shape in shapes]
    if None in found or not (padding or all(None not in (shape or ()) for shape in found)):
        raise failure(ValueError, f"All shapes must be fully defined: {found}", "unknown_shape")
    return tuple(shape or () for shape in found)


class QueueBase(Exposed):
    NAMES = ("enqueue", "enqueue_many", "dequeue", "dequeue_many", "dequeue_up_to", "close", "size")

    def __init__(
        self,
        capacity: Any,
        dtypes: Any,
        shapes: Any,
        padding: bool = False,
        min_after_dequeue: int | None = None,
        seeds: Seeds | None = None,
    ) -> None:
        if current().eager or current().tracing:
            raise Unsupported("a queue outside graph mode; call tf.disable_v2_behavior() first")
        listed = dtypes if isinstance(dtypes, list | tuple) else [dtypes]
        self.dtypes = [as_dtype(dtype) for dtype in listed]
        declared = _shape_list(shapes, padding)
        if declared is not None and len(declared) != len(self.dtypes):
            raise failure(ValueError, "a queue needs one shape per dtype")
        self.shapes = declared or (None,) * len(self.dtypes)
        capacity = integer("capacity", capacity)
        self.built = self.spec = QueueSpec(
            current().site(), capacity, declared, padding, min_after_dequeue, seeds
        )

    def enqueue(self, vals: Any, name: Any = None) -> Operation:
        return Operation(self.enqueue_op(vals, many=False))

    def enqueue_many(self, vals: Any, name: Any = None) -> Operation:
        return Operation(self.enqueue_op(vals, many=True))

    def enqueue_op(self, vals: Any, many: bool) -> Enqueue:
        listed = vals if isinstance(vals, list | tuple) else [vals]
        if len(listed) < len(self.dtypes):
            raise Unsupported("enqueuing fewer components than the queue has")
        # TensorFlow ignores surplus components.
        tensors = [convert(v, dtype) for v, dtype in zip(listed, self.dtypes, strict=False)]
        for tensor, shape in zip(tensors, self.shapes, strict=True):
            merge(one_slice(tensor.static) if many else tensor.static, shape)
        if many and len({tensor.static[0] for tensor in tensors if tensor.static} - {None}) > 1:
            raise failure(ValueError, "the components differ in length", "unequal_slices")
        return Enqueue(current().site(), tuple(t.output for t in tensors), self.spec, many)

    def dequeue(self, name: Any = None) -> Tensor | list[Tensor]:
        return self._dequeue(None, up_to=False)

    def dequeue_many(self, n: Any, name: Any = None) -> Tensor | list[Tensor]:
        return self._dequeue(integer("the batch size", n), up_to=False)

    def dequeue_up_to(self, n: Any, name: Any = None) -> Tensor | list[Tensor]:
        return self._dequeue(integer("the batch size", n), up_to=True)

    def _dequeue(self, n: int | None, up_to: bool) -> Tensor | list[Tensor]:
        if n == 0 or (n is not None and n < 0 and up_to):
            raise Unsupported(f"a batch of {n} elements")
        if n is not None and n < 0:
            raise failure(ValueError, f"the batch size must not be negative; got {n}")
        lead = () if n is None else (None if up_to else n,)
        specs = [
            (dtype, None if shape is None else lead + shape)
            for dtype, shape in zip(self.dtypes, self.shapes, strict=True)
        ]
        tensors = outputs(Dequeue(current().site(), (), self.spec, n, up_to), specs)
        return tensors[0] if len(tensors) == 1 else tensors

    def close(self, cancel_pending_enqueues: Any = False, name: Any = None) -> Operation:
        cancel = flag("cancel_pending_enqueues", cancel_pending_enqueues)
        return Operation(Close(current().site(), (), self.spec, cancel))

    def size(self, name: Any = None) -> Tensor:
        return outputs(Size(current().site(), (), self.spec), [(INT32, ())])[0]


@export("queue.FIFOQueue", v1="FIFOQueue")
class FIFOQueue(QueueBase):
    def __init__(
        self,
        capacity: Any,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: Any = None,
        name: Any = None,
    ) -> None:
        refuse(names=names, shared_name=shared_name)
        super().__init__(capacity, dtypes, shapes, padding=isinstance(self, PaddingFIFOQueue))


@export("queue.PaddingFIFOQueue", v1="PaddingFIFOQueue")
class PaddingFIFOQueue(FIFOQueue):
    pass


@export("queue.RandomShuffleQueue", v1="RandomShuffleQueue")
class RandomShuffleQueue(QueueBase):
    def __init__(
        self,
        capacity: Any,
        min_after_dequeue: Any,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: Any = None,
        shared_name: Any = None,
        name: Any = None,
    ) -> None:
        refuse(names=names, shared_name=shared_name)
        floor = integer("min_after_dequeue", min_after_dequeue)
        super().__init__(capacity, dtypes, shapes, False, floor, current().seeds(seed))
