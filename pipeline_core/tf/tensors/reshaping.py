"""Rearranging tensors: reshaping, joining, splitting, padding and repeating."""

import math
from functools import reduce
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.limits import check_array
from pipeline_core.engine.values import Array, Shape
from pipeline_core.interpreter.default_integer import native_indices
from pipeline_core.tf.base import export, integer
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors.dtypes import STRING, leaves
from pipeline_core.tf.tensors.no_tensor import NoTensor
from pipeline_core.tf.tensors.op_helpers import (
    as_dense,
    as_indices,
    axis_of,
    named,
    new_or_old,
    refuse_datasets,
    same_dtype,
    shaped,
    stacked,
    static_entries,
)
from pipeline_core.tf.tensors.shapes import merge, num_elements, positive_axis
from pipeline_core.tf.tensors.tensor import Tensor, apply, static_value

_TENSOR_BYTES = 1000  # About what one more tensor costs us in memory.


@export("reshape")
@named("Reshape")
def reshape(tensor: Any, shape: Any, name: Any = None) -> Tensor:
    def rule(tensor: Tensor, vector: Tensor) -> Shape | None:
        sizes, total = static_entries(vector), num_elements(tensor.static)
        if sizes is None:
            return None
        if sizes.count(-1) > 1 or any((size or 0) < -1 for size in sizes):
            raise ValueError(f"{list(sizes)} is no shape")
        result = [None if size == -1 else size for size in sizes]
        rest = math.prod(size for size in result if size is not None)
        if total is not None and result.count(None) <= 1:
            if None in result and not rest:
                raise Unsupported("a reshape with both 0 and an open size")
            if total % rest if None in result else total != rest:
                raise ValueError(f"{total} values do not fit the shape {list(sizes)}")
            result = [total // rest if size is None else size for size in result]
        return tuple(result)

    return shaped(np.reshape, rule, [as_dense(tensor), as_indices(shape)])


@export(v2="expand_dims")
@named("ExpandDims")
def expand_dims(input: Any, axis: Any, name: Any = None) -> Tensor:
    along = integer("axis", static_value("axis", as_indices(axis)).squeeze())

    def rule(tensor: Tensor) -> Shape | None:
        if tensor.static is None:
            return None
        at = positive_axis(along, len(tensor.static) + 1)
        return (*tensor.static[:at], 1, *tensor.static[at:])

    return shaped(lambda array: np.expand_dims(array, along), rule, [as_dense(input)])


@export(v1="expand_dims")
def expand_dims_v1(input: Any, axis: Any = None, name: Any = None, dim: Any = None) -> Tensor:
    return expand_dims(input, new_or_old(axis, dim), name)


@export("squeeze")
@named("Squeeze")
def squeeze(input: Any, axis: Any = None, name: Any = None) -> Tensor:
    axes = tuple(integer("axis", one) for one in leaves([] if axis is None else axis))
    if len(set(axes)) < len(axes) or np.ndim(axis) > 1:
        raise Unsupported("an axis that is named twice, or a nested list of axes")

    def rule(tensor: Tensor) -> Shape | None:
        shape = tensor.static
        if shape is None or (None in shape and not axes):
            return None
        gone = [positive_axis(one, len(shape)) for one in axes]
        if any(shape[at] not in (1, None) for at in gone):
            raise ValueError(f"only an axis of size 1 can be squeezed out of {shape}")
        return tuple(n for at, n in enumerate(shape) if (at not in gone if axes else n != 1))

    return shaped(lambda array: array.squeeze(axes or None), rule, [as_dense(input)])


def _axes(axes: Any) -> tuple[int, ...]:
    if (array := static_value("axes", as_indices(axes))).ndim != 1:
        raise Unsupported("other than a flat list of axes")
    return tuple(array.tolist())


@export("transpose")
@named("transpose")
def transpose(a: Any, perm: Any = None, *, name: Any = None) -> Tensor:
    order = None if perm is None else _axes(perm)
    if order is not None and sorted(order) != list(range(len(order))):
        raise Unsupported("a perm that does not name each axis once, from 0")

    def rule(tensor: Tensor) -> Shape | None:
        if order is None:
            return tensor.static and tensor.static[::-1]
        shape = merge(tensor.static, (None,) * len(order)) or ()
        return tuple(shape[axis] for axis in order)

    return shaped(lambda array: array.transpose(order), rule, [as_dense(a)])


@export("reverse")
@named("ReverseV2")
def reverse(tensor: Any, axis: Any, name: Any = None) -> Tensor:
    axes = _axes(axis)

    def rule(tensor: Tensor) -> Shape | None:
        if tensor.static is not None:
            np.flip(np.empty([0] * len(tensor.static)), axes)
        return tensor.static

    return shaped(lambda array: np.flip(array, axes), rule, [as_dense(tensor)])


@export("stack")
@named("stack")
def stack(values: Any, axis: Any = 0, name: Any = "stack") -> Tensor:
    along = integer("axis", axis)
    if isinstance(values, dict):
        raise Unsupported("tf.stack of a dict; make a list of its values")
    if isinstance(values, NoTensor):
        raise values.misused("is not a list of tensors", phrase="object is not subscriptable")
    plain = not any(isinstance(leaf, Tensor | np.ndarray) for leaf in leaves(values))
    if not along and (plain or isinstance(values, Tensor | np.ndarray)):
        return as_dense(values)
    rank = as_dense(values[0]).ndim
    if rank is not None and not -rank - 1 <= along <= rank:
        raise failure(ValueError, f"there is no axis {along} among {rank + 1}")
    if not along and all(isinstance(value, np.ndarray) for value in values):
        raise Unsupported("tf.stack of NumPy arrays; use np.stack")
    return stacked(values, None, along)


@export("concat")
@named("concat")
def concat(values: Any, axis: Any, name: Any = "concat") -> Tensor:
    along = integer("axis", axis)
    if not isinstance(values, list | tuple) or len(values) == 1:
        refuse_datasets(values)
    tensors = same_dtype(values if isinstance(values, list | tuple) else [values])
    if len(tensors) == 1:
        return apply(lambda array: array, tensors, tensors[0].spec)

    def rule(*tensors: Tensor) -> Shape | None:
        shapes = [tensor.static for tensor in tensors if tensor.static is not None]
        if not shapes:
            return None
        at = positive_axis(along, len(shapes[0]))
        opened: list[Shape | None] = [(*s[:at], None, *s[at + 1 :]) for s in shapes]
        rest = reduce(merge, opened) or ()
        sizes = [shape[positive_axis(at, len(shape))] for shape in shapes]
        sure = len(sizes) == len(tensors) and None not in sizes
        return (*rest[:at], sum(filter(None, sizes)) if sure else None, *rest[at + 1 :])

    result = shaped(lambda *arrays: np.concatenate(arrays, along), rule, tensors)
    if result.dtype.is_integer and result.ndim == 1 and num_elements(result.static) in range(32):
        result.sizes = tuple(size for tensor in tensors for size in static_entries(tensor) or ())
    return result


@export("unstack")
@named("unstack")
def unstack(value: Any, num: Any = None, axis: Any = 0, name: Any = "unstack") -> list[Tensor]:
    tensor = as_dense(value)
    shape, at = axis_of(tensor, axis)
    number = shape[at] if num is None else integer("num", num)
    if number is None:
        raise failure(ValueError, f"cannot tell how many tensors {shape} holds; give num")
    if number < 0:
        raise Unsupported("a negative num")
    check_array([number], _TENSOR_BYTES)

    def rule(tensor: Tensor) -> Shape:
        found = merge(tensor.static, (*shape[:at], number, *shape[at + 1 :])) or ()
        return found[:at] + found[at + 1 :]

    def part(index: int) -> Tensor:
        result = shaped(lambda array: array.take(index, at), rule, [tensor])
        if tensor.sizes and tensor.sizes[index] is not None:
            result.constant = np.array(tensor.sizes[index], tensor.dtype.numpy)
        return result

    return [part(index) for index in range(number)]


@export("split")
@named("split")
def split(value: Any, num_or_size_splits: Any, axis: Any = 0, *, name: Any = "split") -> Any:
    tensor = as_dense(value)
    wanted = static_value("num_or_size_splits", as_indices(num_or_size_splits))
    _, at = axis_of(tensor, axis)
    current().graph.stray_constants = True
    number = len(wanted) if wanted.ndim else int(wanted)
    if wanted.ndim > 1 or (isinstance(num_or_size_splits, Tensor) and not wanted.ndim):
        raise Unsupported("other than a number of parts or a flat list of their sizes")
    if number < 1 or (wanted < -1).any() or (wanted == -1).sum() > 1:
        raise Unsupported("tf.split into no parts, or into parts of negative size")
    check_array([number], _TENSOR_BYTES)

    def sizes(total: int | None) -> list[Any]:
        if total is None:
            return (
                [None if n < 0 else n for n in wanted.tolist()] if wanted.ndim else [None] * number
            )
        found = [total // number] * number if not wanted.ndim else wanted.tolist()
        found = [total - sum(found) - 1 if size == -1 else size for size in found]
        if sum(found) != total or min(found) < 0:
            raise ValueError(f"cannot split {total} into {wanted}")
        return found

    def part(index: int) -> Tensor:
        def rule(tensor: Tensor) -> Shape:
            shape = tensor.static or ()
            return (*shape[:at], sizes(shape[at])[index], *shape[at + 1 :])

        def compute(array: Array) -> Array:
            return np.split(array, np.cumsum(sizes(array.shape[at])), at)[index]

        return shaped(compute, rule, [tensor])

    return [part(index) for index in range(number)]


@export("tile")
@named("Tile")
def tile(input: Any, multiples: Any, name: Any = None) -> Tensor:
    def rule(tensor: Tensor, vector: Tensor) -> Shape | None:
        times = static_entries(vector)
        if times is None or any((n or 0) < 0 for n in times):
            raise Unsupported("multiples that are negative or of unknown length")
        pairs = zip(merge(tensor.static, (None,) * len(times)) or (), times, strict=True)
        return tuple(a * b if a is not None and b is not None else None for a, b in pairs)

    return shaped(np.tile, rule, [as_dense(input), as_indices(multiples)])


@export("repeat")
def repeat(input: Any, repeats: Any, axis: Any = None, name: Any = None) -> Tensor:
    along = None if axis is None else integer("axis", axis)
    tensor, times = as_dense(input), as_indices(repeats)
    if along and tensor.static is not None:
        axis_of(tensor, along)
    if times.constant is not None and (times.constant < 0).any():
        raise Unsupported("a negative number of repeats")

    def rule(tensor: Tensor, times: Tensor) -> Shape:
        shape = (num_elements(tensor.static),) if along is None else tensor.static or (1,)
        at = positive_axis(along or 0, len(shape))
        size = shape[at]
        if times.constant is not None and size is not None:
            size = int(np.broadcast_to(times.constant, size).sum())
        return (*shape[:at], None if times.constant is None else size, *shape[at + 1 :])

    if tensor.static is None or (tensor.constant is None and times.static != ()):
        raise Unsupported("tf.repeat of a computed tensor by a list, or of one of unknown rank")
    return shaped(lambda array, n: array.repeat(native_indices(n), along), rule, [tensor, times])


@export(v2="pad")
def pad(
    tensor: Any, paddings: Any, mode: Any = "CONSTANT", constant_values: Any = 0, name: Any = None
) -> Tensor:
    values = as_dense(tensor, "iufO")
    if str(mode).upper() != "CONSTANT":
        raise Unsupported('tf.pad in other than the mode "CONSTANT"')
    unset = isinstance(constant_values, int | float) and not constant_values
    filler = (b"" if values.dtype is STRING else 0) if unset else constant_values
    if isinstance(filler, Tensor) and filler.dtype is not values.dtype:
        raise Unsupported("constant_values of another dtype; use tf.cast")
    filler = as_dense(filler, dtype=values.dtype)
    if filler.static:
        raise Unsupported("several constant_values")

    def rule(tensor: Tensor, widths: Tensor, filler: Tensor) -> Shape | None:
        rank = (merge(widths.static, (tensor.ndim, 2)) or ())[0]
        if rank is None or widths.constant is None:
            return None if rank is None else (None,) * rank
        if (widths.constant < 0).any():
            raise ValueError("paddings cannot be negative")
        sizes = zip(tensor.static or (None,) * rank, widths.constant.tolist(), strict=True)
        return tuple(None if size is None else size + sum(extra) for size, extra in sizes)

    def compute(array: Array, widths: Array, filler: Array) -> Array:
        result = np.full(np.add(array.shape, widths.sum(1)), filler)
        result[tuple(map(slice, widths[:, 0], widths[:, 0] + array.shape))] = array
        return result

    result = shaped(compute, rule, [values, as_indices(paddings), filler])
    if isinstance(paddings, list | tuple) and values.static and num_elements(result.static) is None:
        # An axis whose own paddings are constant keeps a known size.
        extras = [as_dense(pair).constant for pair in paddings]
        pairs = zip(values.static, extras, strict=True)
        result.static = tuple(
            None if n is None or e is None else n + int(e.sum()) for n, e in pairs
        )
    return result


@export(v1="pad")
def pad_v1(
    tensor: Any, paddings: Any, mode: Any = "CONSTANT", name: Any = None, constant_values: Any = 0
) -> Tensor:
    return pad(tensor, paddings, mode, constant_values)
