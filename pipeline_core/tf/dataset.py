"""`tf.data.Dataset`: a recipe of stages, and the structure of its elements."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pipeline_core.engine import stages
from pipeline_core.engine.errors import InvalidArgumentError, OpError, Unsupported
from pipeline_core.engine.graph import Built, Node
from pipeline_core.engine.iterators import GetNext, Traversal
from pipeline_core.engine.shuffle import Shuffle
from pipeline_core.engine.values import Array, Shape, fits, string
from pipeline_core.tf import nest
from pipeline_core.tf.base import Exposed, export, failure, flag, integer, refuse
from pipeline_core.tf.certainty import note_traversal
from pipeline_core.tf.dtypes import INT64, STRING, as_dtype
from pipeline_core.tf.runtime import current, executing_eagerly
from pipeline_core.tf.shapes import as_shape, one_slice
from pipeline_core.tf.tensor import EagerTensor, Spec, Tensor, convert, known, outputs, to_numpy


class Dataset(Exposed):
    NAMES = (
        *("map", "shuffle", "batch", "padded_batch", "repeat", "take", "skip", "cache"),
        *("cardinality", "as_numpy_iterator", "make_one_shot_iterator"),
    )

    def __init__(
        self, stage: stages.Stage, structure: Any, specs: list[Spec], fault: OpError | None = None
    ) -> None:
        if current().tracing:
            raise Unsupported("a dataset inside a function given to map")
        if fault is not None and current().eager:
            raise fault
        self.built = self.stage = stage
        self.structure = nest.transform(lambda leaf: None, structure)
        self.specs = specs
        self.fault = fault
        self.eager = current().eager

    def _then(
        self, stage: stages.Stage, specs: list[Spec] | None = None, complaint: str = ""
    ) -> Dataset:
        fault = self.fault or (InvalidArgumentError(complaint) if complaint else None)
        return self._child(stage, self.structure, specs or self.specs, fault)

    def _child(
        self, stage: stages.Stage, structure: Any, specs: list[Spec], fault: OpError | None
    ) -> Dataset:
        if self.eager != current().eager:
            raise Unsupported("one dataset in both eager and graph mode")
        return Dataset(stage, structure, specs, fault)

    def map(self, map_func: Callable[..., Any], num_parallel_calls: Any = None) -> Dataset:
        """The function runs once, now, on symbolic tensors."""
        refuse(num_parallel_calls=num_parallel_calls)
        runtime = current()
        site = runtime.site()
        argument = Node(runtime.site(), ())
        parameters = outputs(argument, self.specs)
        element = nest.pack(self.structure, parameters)
        runtime.tracing = True
        try:
            result = map_func(*element) if isinstance(element, tuple) else map_func(element)
            result = tuple(result) if isinstance(result, list) else result
            tensors = [convert(leaf) for leaf in nest.flatten(result)]
        finally:
            runtime.tracing = False
        results = tuple(tensor.output for tensor in tensors)
        if not results or any(node.needs for node, _ in results):
            raise Unsupported("a map that returns nothing, or reads from a queue or an iterator")
        identity = results == tuple(parameter.output for parameter in parameters)
        stage = stages.Map(site, self.stage, argument, results, identity)
        return self._child(stage, result, [tensor.spec for tensor in tensors], self.fault)

    def shuffle(
        self, buffer_size: Any, seed: Any = None, reshuffle_each_iteration: Any = None
    ) -> Dataset:
        size = integer("buffer_size", buffer_size)
        if size > 2**30:
            raise failure(ValueError, f"buffer_size must be at most 2**30; got {size}")
        again = reshuffle_each_iteration
        again = again is None or flag("reshuffle_each_iteration", again)
        stage = Shuffle(current().site(), self.stage, size, current().seeds(seed), again)
        valid = size > 0 or size == stages.UNKNOWN
        return self._then(stage, None, "" if valid else f"buffer_size must be above 0; got {size}")

    def batch(self, batch_size: Any, drop_remainder: Any = False) -> Dataset:
        return self._batch(batch_size, drop_remainder, None, ())

    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: Any = False,
    ) -> Dataset:
        given = [shape for _, shape in self.specs]
        if padded_shapes is not None:
            given = [_padded(shape) for shape in nest.flatten_like(self.structure, padded_shapes)]
        values = [padding_values] * len(self.specs)
        if isinstance(padding_values, tuple | dict):
            values = nest.flatten_like(self.structure, padding_values)
        shapes, fillers = [], []
        for (dtype, own), shape, value in zip(self.specs, given, values, strict=True):
            if shape is None or (own is not None and not _can_pad(own, shape)):
                raise failure(ValueError, f"cannot pad shape {own} to {shape}")
            zero = string(b"") if dtype is STRING else np.zeros((), dtype.numpy)
            filler = zero if value is None else known("padding_values", value)
            if filler.ndim or filler.dtype != dtype.numpy:
                kind = ValueError if filler.ndim else TypeError
                raise failure(kind, f"a padding value must be a scalar of {dtype.name}")
            shapes.append(shape)
            fillers.append(filler)
        return self._batch(batch_size, drop_remainder, tuple(shapes), tuple(fillers))

    def _batch(
        self, size: Any, drop: Any, padded: tuple[Shape, ...] | None, fillers: tuple[Array, ...]
    ) -> Dataset:
        size, drop = integer("batch_size", size), flag("drop_remainder", drop)
        shapes = padded or [shape for _, shape in self.specs]
        specs: list[Spec] = [
            (dtype, None if shape is None else (size if drop else None, *shape))
            for (dtype, _), shape in zip(self.specs, shapes, strict=True)
        ]
        if size < 0 and drop:
            raise Unsupported("a negative batch_size")
        stage = stages.Batch(current().site(), self.stage, size, drop, padded, fillers)
        return self._then(
            stage, specs, "" if size > 0 else f"batch_size must be above 0; got {size}"
        )

    def repeat(self, count: Any = None) -> Dataset:
        count = -1 if count is None else integer("count", count)
        return self._then(stages.Repeat(current().site(), self.stage, count))

    def take(self, count: Any) -> Dataset:
        return self._then(stages.Take(current().site(), self.stage, integer("count", count)))

    def skip(self, count: Any) -> Dataset:
        return self._then(stages.Skip(current().site(), self.stage, integer("count", count)))

    def cache(self, filename: Any = "") -> Dataset:
        refuse(filename=filename or None)
        return self._then(stages.Cache(current().site(), self.stage))

    def cardinality(self) -> Tensor:
        if not self.eager:
            raise Unsupported("cardinality in graph mode")
        return convert(self.stage.cardinality(), INT64)

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        length = int(known("cardinality", self.cardinality()))
        if length < 0:
            raise failure(TypeError, "the dataset's length is infinite or unknown")
        return length

    def __iter__(self) -> EagerIterator:
        return EagerIterator(self, EagerTensor)

    def as_numpy_iterator(self) -> EagerIterator:
        return EagerIterator(self, to_numpy)

    def make_one_shot_iterator(self) -> OneShotIterator:
        if not current().v1:
            raise Unsupported(
                "Dataset.make_one_shot_iterator outside TensorFlow 1 mode; "
                "use tf.compat.v1.data.make_one_shot_iterator(dataset)"
            )
        return OneShotIterator(self)


def _padded(shape: Any) -> Shape | None:
    if isinstance(shape, list | tuple):
        shape = [None if size == -1 else size for size in shape]
    return as_shape(shape)


def _can_pad(own: Shape, padded: Shape) -> bool:
    return fits(own, [None] * len(padded)) and all(
        a is None or b is None or a <= b for a, b in zip(own, padded, strict=True)
    )


class EagerIterator(Exposed, Iterator[Any]):
    def __init__(self, dataset: Dataset, wrap: Callable[[Array], Any]) -> None:
        if not executing_eagerly() or not dataset.eager:
            raise failure(RuntimeError, "a loop over a dataset needs eager mode", "graph_mode")
        self._world = current().world
        self._traversal = Traversal.begin(self._world, dataset.stage, self._world.memory)
        note_traversal(current(), self._traversal)
        self._structure = dataset.structure
        self._wrap = wrap

    def __next__(self) -> Any:
        element = self._traversal.next(self._world)
        if element is None:
            raise StopIteration
        return nest.pack(self._structure, [self._wrap(value.array) for value in element])


@export(v1="data.make_one_shot_iterator")
class OneShotIterator(Exposed):
    NAMES = ("get_next",)

    def __init__(self, dataset: Dataset) -> None:
        if dataset.eager or current().eager:
            raise Unsupported("a one-shot iterator in eager mode; loop over the dataset")
        current().seeds(None)  # It uses up one of the graph's automatic seeds.
        self._identity = Built(current().site())
        self._dataset = dataset

    def get_next(self, name: Any = None) -> Any:
        dataset = self._dataset
        op = GetNext(current().site(), (), self._identity, dataset.stage, dataset.fault)
        return nest.pack(dataset.structure, outputs(op, dataset.specs))


@export("data.Dataset.range")
def range_dataset(*args: Any) -> Dataset:
    bounds = [integer("a bound of range", arg) for arg in args]
    fault = InvalidArgumentError("the step must not be 0") if bounds[2:] == [0] else None
    numbers = range(0) if fault else range(*bounds)
    return Dataset(stages.Range(current().site(), numbers), None, [(INT64, ())], fault)


@export("data.Dataset.from_tensor_slices")
def from_tensor_slices(tensors: Any) -> Dataset:
    arrays = tuple(known("tensors", leaf) for leaf in nest.flatten(tensors))
    specs = [(as_dtype(array.dtype), one_slice(array.shape)) for array in arrays]
    if len({len(array) for array in arrays}) != 1:
        raise failure(ValueError, "the components differ in length", "unequal_slices")
    return Dataset(stages.TensorSlices(current().site(), arrays), tensors, specs)


@export("data.TFRecordDataset")
def tf_record_dataset(filenames: Any, compression_type: Any = None) -> Dataset:
    refuse(compression_type=compression_type or None)
    names = tuple(known("filenames", filenames, STRING).ravel().tolist())
    return Dataset(stages.RecordFiles(current().site(), names), None, [(STRING, ())])
