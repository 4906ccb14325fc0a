"""Sums, extremes and other operations that run along an axis."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pipeline_core.engine.errors import InvalidArgumentError, Unsupported, failure
from pipeline_core.engine.values import Array, Shape
from pipeline_core.tf.base import export, flag, integer, record, text
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors import rounding
from pipeline_core.tf.tensors.dtypes import INT32, INT64
from pipeline_core.tf.tensors.op_helpers import (
    as_dense,
    as_indices,
    axis_of,
    index_type,
    named,
    new_or_old,
    op_error,
    shaped,
)
from pipeline_core.tf.tensors.shapes import positive_axis
from pipeline_core.tf.tensors.tensor import Tensor, apply, apply_many, static_value

Axes = tuple[int, ...] | None


def reduced(shape: Shape | None, axes: Axes, keepdims: bool = False) -> Shape | None:
    if shape is None:
        return None
    gone = range(len(shape)) if axes is None else [positive_axis(axis, len(shape)) for axis in axes]
    if len(set(gone)) < len(gone):
        raise Unsupported("an axis that is named twice")
    return tuple(1 if i in gone else n for i, n in enumerate(shape) if keepdims or i not in gone)


def _sum(array: Array, axis: Axes, keepdims: bool) -> Any:
    rounding.check_sum(array, axis)
    return array.sum(axis, array.dtype, keepdims=keepdims)


def _mean(array: Array, axis: Axes, keepdims: bool) -> Any:
    if not array.size:
        raise Unsupported("the mean of nothing")
    if array.dtype.kind == "f":
        total = _sum(array, axis, keepdims)
        return total / (array.size // total.size)
    total = array.sum(axis, np.int64, keepdims=keepdims)
    return np.sign(total) * (abs(total) // (array.size // total.size))


def _product(array: Array, axis: Axes, keepdims: bool) -> Any:
    return array.prod(axis, array.dtype, keepdims=keepdims)


def _extreme(function: Callable[..., Any]) -> Callable[..., Any]:
    def extreme(array: Array, axis: Any, **options: Any) -> Any:
        if not array.size or np.isnan(array).any():
            raise Unsupported("the largest or smallest of nothing, or of NaN")
        return function(array, axis, **options)

    return extreme


def _export_reduction(path: str, node_name: str, function: Callable[..., Any], kinds: str) -> None:
    @export(v2=f"{path} math.{path}")
    @named(node_name)
    def v2(input_tensor: Any, axis: Any = None, keepdims: Any = False, name: Any = None) -> Tensor:
        axes = (
            None if axis is None else tuple(static_value("axis", as_indices(axis)).ravel().tolist())
        )
        current().graph.stray_constants = True
        keep = keepdims is not None and flag("keepdims", keepdims)
        return shaped(
            lambda array: function(array, axes, keepdims=keep),
            lambda tensor: reduced(tensor.static, axes, keep),
            [as_dense(input_tensor, kinds)],
        )

    @export(v1=f"{path} math.{path}")
    def v1(
        input_tensor: Any,
        axis: Any = None,
        keepdims: Any = None,
        name: Any = None,
        reduction_indices: Any = None,
        keep_dims: Any = None,
    ) -> Tensor:
        axis, keepdims = new_or_old(axis, reduction_indices), new_or_old(keepdims, keep_dims)
        return v2(input_tensor, axis, keepdims, name)


_export_reduction("reduce_sum", "Sum", _sum, "iuf")
_export_reduction("reduce_mean", "Mean", _mean, "if")
_export_reduction("reduce_prod", "Prod", _product, "i")
_export_reduction("reduce_max", "Max", _extreme(np.max), "iuf")
_export_reduction("reduce_min", "Min", _extreme(np.min), "iuf")
_export_reduction("reduce_all", "All", np.all, "b")
_export_reduction("reduce_any", "Any", np.any, "b")


def _export_arg_extreme(path: str, node_name: str, function: Callable[..., Any]) -> None:
    @export(v2=f"{path} math.{path}")
    @named(node_name)
    def v2(input: Any, axis: Any = None, output_type: Any = INT64, name: Any = None) -> Tensor:
        along = 0 if axis is None else integer("axis", axis)
        tensor = as_dense(input, "biuf")
        if tensor.static == ():
            raise Unsupported(f"tf.{path} of a scalar")
        return shaped(
            lambda array: _extreme(function)(array, along),
            lambda tensor: reduced(tensor.static, (along,)),
            [tensor],
            index_type(output_type, INT64),
        )

    @export(v1=f"{path} math.{path}")
    def v1(
        input: Any,
        axis: Any = None,
        name: Any = None,
        dimension: Any = None,
        output_type: Any = INT64,
    ) -> Tensor:
        return v2(input, new_or_old(axis, dimension), output_type, name)


_export_arg_extreme("argmax", "ArgMax", np.argmax)
_export_arg_extreme("argmin", "ArgMin", np.argmin)


def _along(function: Callable[..., Any], tensor: Tensor, axis: Any) -> Tensor:
    _, along = axis_of(tensor, axis)
    return apply(lambda array: function(array, along), [tensor], tensor.spec)


@export("cumsum math.cumsum")
def cumsum(x: Any, axis: Any = 0, *, name: Any = None) -> Tensor:
    return _along(np.cumsum, as_dense(x, "i"), axis)


@export("sort")
def sort(values: Any, axis: Any = -1, direction: Any = "ASCENDING", name: Any = None) -> Tensor:
    if text("direction", direction) not in (b"ASCENDING", b"DESCENDING"):
        raise failure(ValueError, "direction must be ASCENDING or DESCENDING")

    def compute(array: Array, at: int) -> Array:
        if (np.isnan(array) | ((array == 0) & np.signbit(array))).any():
            raise Unsupported("sorting NaN or a negative zero")
        return np.flip(np.sort(array, at), at if direction == "DESCENDING" else ())

    return _along(compute, as_dense(values, "if"), axis)


@export("math.count_nonzero", v1="count_nonzero")
def count_nonzero(input: Any, axis: Any = None) -> Tensor:
    axes = None if axis is None else (integer("axis", axis),)
    return shaped(
        lambda array: np.count_nonzero(array, axes),
        lambda tensor: reduced(tensor.static, axes),
        [as_dense(input, "biuf")],
        INT64,
    )


@export("unique")
def unique(x: Any, *, name: Any = None) -> Any:
    def compute(array: Array) -> list[Array]:
        if array.ndim != 1:
            raise InvalidArgumentError("tf.unique needs a vector")
        places = {value: i for i, value in enumerate(dict.fromkeys(array.tolist()))}
        found = [places[value] for value in array.tolist()]
        return [np.array(list(places), array.dtype), np.array(found, np.int32)]

    tensor = as_dense(x, "iO")
    if tensor.ndim not in (1, None):
        raise op_error("tf.unique needs a vector")
    specs = [(tensor.dtype, (None,)), (INT32, tensor.static)]
    return record("Unique", "y idx")(*apply_many(compute, [tensor], specs))
