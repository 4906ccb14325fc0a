"""The shapes and values with which `padded_batch` pads."""

from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.values import Array, Shape, fits, string
from pipeline_core.tf.tensors import nest
from pipeline_core.tf.tensors.dtypes import STRING
from pipeline_core.tf.tensors.shapes import as_shape
from pipeline_core.tf.tensors.tensor import Spec, Tensor, static_value


def padded_shapes(structure: Any, specs: list[Spec], shapes: Any) -> tuple[Shape, ...]:
    given = [shape for _, shape in specs]
    if shapes is not None:
        given = [_shape(shape) for shape in nest.flatten_like(structure, shapes)]
    found = []
    for (_, own), shape in zip(specs, given, strict=True):
        if shape is None or (own is not None and not _can_pad(own, shape)):
            raise failure(ValueError, f"cannot pad shape {own} to {shape}")
        found.append(shape)
    return tuple(found)


def padding_values(structure: Any, specs: list[Spec], values: Any) -> tuple[Array, ...]:
    given = [values] * len(specs)
    if isinstance(values, list | tuple | dict):
        if type(values) is not type(structure):
            raise Unsupported("padding_values in another structure than that of an element")
        given = nest.flatten_like(structure, values)
    fillers = []
    for (dtype, _), value in zip(specs, given, strict=True):
        zero = string(b"") if dtype is STRING else np.zeros((), dtype.numpy)
        filler = zero if value is None else static_value("padding_values", value)
        if filler.ndim or filler.dtype != dtype.numpy:
            kind = ValueError if filler.ndim else TypeError
            raise failure(kind, f"a padding value must be a scalar of {dtype.name}")
        fillers.append(filler)
    return tuple(fillers)


def _shape(shape: Any) -> Shape | None:
    if isinstance(shape, Tensor):
        raise Unsupported("a tensor as padded_shapes; use a list")
    if isinstance(shape, list | tuple):
        shape = [None if isinstance(size, int) and size == -1 else size for size in shape]
    return as_shape(shape)


def _can_pad(own: Shape, padded: Shape) -> bool:
    return fits(own, [None] * len(padded)) and all(
        a is None or b is None or a <= b for a, b in zip(own, padded, strict=True)
    )
