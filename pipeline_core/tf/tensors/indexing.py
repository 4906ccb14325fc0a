"""Picking parts of a tensor: `x[...]`, slices, gathering and masks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pipeline_core.engine.errors import InvalidArgumentError, Unsupported, failure
from pipeline_core.engine.long_len import long_len
from pipeline_core.engine.values import Array, Shape
from pipeline_core.interpreter.default_integer import native_indices
from pipeline_core.tf.base import export, integer, refuse
from pipeline_core.tf.tensors.op_helpers import as_dense, as_indices, named, shaped, static_entries
from pipeline_core.tf.tensors.shapes import merge, positive_axis
from pipeline_core.tf.tensors.tensor import Tensor, apply

_UNKNOWN = object()  # A bound that is computed when the graph is run.


def _filled(key: tuple[Any, ...], bounds: Iterator[Any]) -> tuple[Any, ...]:
    """The key, with the next of `bounds` in place of each tensor."""

    def fill(part: Any) -> Any:
        if isinstance(part, slice):
            return slice(fill(part.start), fill(part.stop), fill(part.step))
        return next(bounds) if isinstance(part, Tensor) else part

    return tuple(map(fill, key))


def _bounds(part: Any) -> tuple[Any, ...]:
    return (part.start, part.stop, part.step) if isinstance(part, slice) else (part,)


def _sliced(shape: Shape | None, key: tuple[Any, ...]) -> Shape | None:
    if shape is None:
        return None
    spare = len(shape) - sum(part is not None and part is not ... for part in key)
    if spare < 0:
        raise ValueError(f"too many indices for a tensor of shape {shape}")
    sizes, result = list(shape), list[int | None]()
    for part in key:
        if part is None:
            result.append(1)
        elif part is ...:
            result += [sizes.pop(0) for _ in range(spare)]
        elif isinstance(part, slice):
            if part.step == 0:
                raise ValueError("a slice's step cannot be 0")
            size = sizes.pop(0)
            open_ended = size is None or _UNKNOWN in _bounds(part)
            result.append(None if open_ended else long_len(range(size or 0)[part]))
        else:
            size = sizes.pop(0)
            if size is not None and part is not _UNKNOWN and not -size <= part < size:
                raise ValueError(f"index {part} is out of bounds for size {size}")
    return (*result, *sizes)


@named("strided_slice")
def getitem(value: Tensor, index: Any, name: None = None) -> Tensor:
    # A list counts as a tuple: one index for each axis.
    tensor, key = as_dense(value), tuple(index) if isinstance(index, list | tuple) else (index,)
    parts = [part for part in key if part is not ...]
    bounds = [bound for part in parts for bound in _bounds(part) if bound is not None]
    for bound in bounds:
        if isinstance(bound, float | str):
            raise failure(TypeError, "an index must be a whole number or a slice; see tf.gather")
        if isinstance(bound, Tensor) and (bound.static or not bound.dtype.is_integer):
            raise Unsupported("a tensor of several indices; use tf.gather or tf.boolean_mask")
        if not isinstance(bound, Tensor):
            integer("an index", bound, bits=64)
    tensors = [as_indices(bound) for bound in bounds if isinstance(bound, Tensor)]
    if len({t.dtype for t in tensors}) > 1 or sum(part is ... for part in key) > 1:
        raise Unsupported("indices of different dtypes, or two ellipses")
    ending = () if any(part is ... for part in key) else (...,)  # NumPy then gives an array.

    def rule(tensor: Tensor, *given: Tensor) -> Shape | None:
        known = (_UNKNOWN if t.constant is None else int(t.constant) for t in given)
        return _sliced(tensor.static, _filled(key, known))

    def compute(array: Array, *given: Array) -> Any:
        return array[(_filled(key, map(int, given)) if given else key) + ending]

    result = shaped(compute, rule, [tensor, *tensors])
    if tensor.sizes and not tensors and len(key) == 1 and key[0] not in (None, ...):
        sizes = tensor.sizes[key[0]]
        result.sizes = sizes if isinstance(sizes, tuple) else None
        if None not in (sizes if isinstance(sizes, tuple) else (sizes,)):
            result.constant = np.array(sizes, tensor.dtype.numpy)
    return result


@export("strided_slice")
@named("StridedSlice")
def strided_slice(
    input_: Any, begin: Any, end: Any, strides: Any = None, *, name: Any = None
) -> Tensor:
    def key(*vectors: Any) -> tuple[Any, ...]:
        return tuple(slice(*bounds) for bounds in zip(*vectors, strict=True))

    def rule(tensor: Tensor, *vectors: Tensor) -> Shape | None:
        lengths = [static_entries(vector) for vector in vectors]
        if None in lengths:
            raise Unsupported("tf.strided_slice with bounds of unknown length")
        known = [
            [_UNKNOWN] * len(found or ()) if vector.constant is None else found
            for vector, found in zip(vectors, lengths, strict=True)
        ]
        return _sliced(tensor.static, key(*known))

    vectors = list(map(as_indices, [begin, end] if strides is None else [begin, end, strides]))
    if len({vector.dtype for vector in vectors}) > 1:
        raise Unsupported("tf.strided_slice with bounds of different dtypes")
    return shaped(lambda array, *v: array[(*key(*v), ...)], rule, [as_dense(input_), *vectors])


@export("slice")
@named("Slice")
def slice_(input_: Any, begin: Any, size: Any, name: Any = None) -> Tensor:
    def rule(tensor: Tensor, begin: Tensor, size: Tensor) -> Shape | None:
        starts, sizes = static_entries(begin), static_entries(size)
        if starts is None or sizes is None:
            raise Unsupported("tf.slice with bounds of unknown length")
        if any((wanted or 0) < -1 for wanted in sizes):
            raise ValueError("a slice's size cannot be below -1")
        starts = (None,) * len(starts) if begin.constant is None else starts
        axes = zip(merge(tensor.static, (None,) * len(sizes)) or (), starts, sizes, strict=True)
        return tuple(
            wanted if wanted != -1 else None if total is None or at is None else max(total - at, 0)
            for total, at, wanted in axes
        )

    def compute(array: Array, starts: Array, sizes: Array) -> Any:
        ends = np.where(sizes < 0, array.shape, starts + sizes)
        if (starts < 0).any() or (ends < starts).any() or (ends > array.shape).any():
            raise ValueError(f"the slice lies outside the shape {array.shape}")
        key: Any = (*map(slice, starts, ends), ...)
        return array[key]

    return shaped(compute, rule, [as_dense(input_), as_indices(begin), as_indices(size)])


@export(v2="gather")
@named("GatherV2")
def gather(
    params: Any, indices: Any, validate_indices: Any = None, axis: Any = None, *, name: Any = None
) -> Tensor:
    refuse(validate_indices=validate_indices)
    along = 0 if axis is None else integer("axis", axis)
    if isinstance(indices, list | tuple) and not indices:
        raise Unsupported("an empty list of indices, whose dtype is not known")

    def rule(tensor: Tensor, picks: Tensor) -> Shape | None:
        if tensor.static is None or picks.static is None:
            return None
        at = positive_axis(along, len(tensor.static))
        return tensor.static[:at] + picks.static + tensor.static[at + 1 :]

    def compute(array: Array, picks: Array) -> Any:
        if (picks < 0).any():
            raise InvalidArgumentError("an index is negative")
        return array.take(native_indices(picks), along)

    return shaped(compute, rule, [as_dense(params), as_indices(indices)])


@export(v1="gather")
def gather_v1(
    params: Any, indices: Any, validate_indices: Any = None, name: Any = None, axis: Any = None
) -> Tensor:
    return gather(params, indices, validate_indices, axis, name=name)


@export("boolean_mask")
def boolean_mask(tensor: Any, mask: Any, *, name: Any = None) -> Tensor:
    values, keep = as_dense(tensor), as_dense(mask, "b")
    if not keep.static or values.static is None:
        raise Unsupported("tf.boolean_mask on tensors of unknown rank, or with a scalar mask")
    rank = len(keep.static)
    merge(values.static[:rank], keep.static)
    return apply(lambda a, m: a[m], [values, keep], (values.dtype, (None, *values.static[rank:])))
