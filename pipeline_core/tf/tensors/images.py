"""`tf.image`: flipping, cropping and resizing one image or a batch of them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.values import Array, Shape
from pipeline_core.tf.base import export, integer, text
from pipeline_core.tf.tensors.dtypes import FLOAT32, INT32, DType
from pipeline_core.tf.tensors.op_helpers import as_dense, as_indices, shaped
from pipeline_core.tf.tensors.tensor import Tensor, static_value

_NOT_RESIZED = ("uint32", "uint64", "float16")


def _transform(
    function: Callable[[Array], Array],
    image: Any,
    size: tuple[int, ...] | None = None,
    dtype: DType | None = None,
) -> Tensor:
    def rule(tensor: Tensor) -> Shape:
        shape = tensor.static
        if shape is None or len(shape) not in (3, 4) or 0 in shape:
            raise Unsupported("an image that is empty, or not known to have 3 or 4 axes")
        return (*shape[:-3], *(size or shape[-3:-1]), shape[-1])

    if size is not None and (len(size) != 2 or min(size) <= 0):
        raise Unsupported("other than a positive height and width")
    return shaped(function, rule, [as_dense(image, "iuf")], dtype)


export("image.flip_left_right")(lambda image: _transform(lambda a: np.flip(a, -2), image))
export("image.flip_up_down")(lambda image: _transform(lambda a: np.flip(a, -3), image))


@export("image.resize_with_crop_or_pad", v1="image.resize_image_with_crop_or_pad")
def resize_with_crop_or_pad(image: Any, target_height: Any, target_width: Any) -> Tensor:
    if any(isinstance(n, Tensor) and n.dtype is not INT32 for n in (target_height, target_width)):
        raise Unsupported("a height or width of other than tf.int32")
    size = integer("target_height", target_height), integer("target_width", target_width)

    def compute(array: Array) -> Array:
        result = np.zeros((*array.shape[:-3], *size, array.shape[-1]), array.dtype)
        kept = np.minimum(size, array.shape[-3:-1])

        def middle(of: Array) -> Array:
            top, left = (of.shape[-3:-1] - kept) // 2
            return of[..., top : top + kept[0], left : left + kept[1], :]

        middle(result)[...] = middle(array)
        return result

    return _transform(compute, image, size)


def _bilinear(array: Array, size: tuple[int, ...], kind: type) -> Array:
    """Resize with TensorFlow's float32 weights, but do the arithmetic in `kind`."""
    corners: list[Array] = []
    weights: list[Array] = []
    for old, new in zip(array.shape[-3:-1], size, strict=True):
        at = (np.arange(new, dtype=np.float32) + 0.5) * (np.float32(old) / np.float32(new)) - 0.5
        corners.append(np.clip([np.floor(at), np.ceil(at)], 0, old - 1).astype(int))
        weights.append((at - np.floor(at)).astype(kind))
    rows: list[Array] = []
    left: Array
    right: Array
    for row in corners[0]:
        left, right = (
            array[..., row[:, None], column, :].astype(np.float32).astype(kind)
            for column in corners[1]
        )
        rows.append(left + (right - left) * weights[1][:, None])
    result: Array = rows[0] + (rows[1] - rows[0]) * weights[0][:, None, None]
    return result


@export(v2="image.resize")
def resize(images: Any, size: Any, method: Any = "bilinear", *, name: Any = None) -> Tensor:
    if as_indices(size).static != (2,):
        raise Unsupported("a size of other than two numbers")
    sizes = tuple(static_value("size", as_indices(size)).tolist())
    if text("method", method) != b"bilinear" or as_dense(images).dtype.name in _NOT_RESIZED:
        raise Unsupported("this resize method or dtype; use bilinear")

    def compute(array: Array) -> Array:
        result = _bilinear(array, sizes, np.float32)
        if not np.array_equal(result, _bilinear(array, sizes, np.float64)):
            raise Unsupported("a resize whose last digits depend on the processor")
        return result

    return _transform(compute, images, sizes, FLOAT32)
