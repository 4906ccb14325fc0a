"""Small tensor operations. NumPy does the arithmetic."""

from typing import Any

import numpy as np

from pipeline_core.engine.errors import InvalidArgumentError, Unsupported
from pipeline_core.engine.graph import Node, Output
from pipeline_core.engine.values import Array
from pipeline_core.tf.base import export, failure, refuse
from pipeline_core.tf.dtypes import INT32, as_dtype
from pipeline_core.tf.runtime import current
from pipeline_core.tf.shapes import as_shape
from pipeline_core.tf.tensor import Tensor, apply, convert


@export("constant")
def constant(value: Any, dtype: Any = None, shape: Any = None, name: Any = None) -> Tensor:
    refuse(shape=shape)
    return convert(value, None if dtype is None else as_dtype(dtype))


@export(v1="placeholder")
def placeholder(dtype: Any, shape: Any = None, name: Any = None) -> Tensor:
    if current().eager:
        raise failure(RuntimeError, "placeholders do not work in eager mode", "eager_mode")
    return Tensor(Output(Node(current().site(), ())), (as_dtype(dtype), as_shape(shape)))


@export("fill")
def fill(dims: Any, value: Any, name: Any = None) -> Tensor:
    def compute(filler: Array, *sizes: Array) -> Array:
        if any(size < 0 for size in sizes):
            raise InvalidArgumentError("a dimension cannot be negative")
        return np.full([int(size) for size in sizes], filler)

    filler, sizes = convert(value), [convert(size) for size in dims]
    if any(tensor.static != () for tensor in (filler, *sizes)):
        raise Unsupported("tf.fill with other than a list of scalars and a scalar")
    shape = as_shape([None if size.constant is None else size.constant[()] for size in sizes])
    return apply(compute, [filler, *sizes], (filler.dtype, shape))


@export("reduce_sum")
def reduce_sum(input_tensor: Any, axis: Any = None, name: Any = None) -> Tensor:
    refuse(axis=axis)
    tensor = convert(input_tensor)
    if tensor.dtype.numpy.kind != "i":  # A sum of floats depends on the order of adding.
        raise Unsupported(f"tf.reduce_sum of {tensor.dtype.name}")
    return apply(lambda array: array.sum(dtype=array.dtype), [tensor], (tensor.dtype, ()))


@export("size")
def size(input: Any, name: Any = None) -> Tensor:
    return apply(np.size, [convert(input)], (INT32, ()))
