"""`group_by_window`, and the bucketing that is built on it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.stages.group_by_window import GroupByWindow
from pipeline_core.interpreter.calls import call
from pipeline_core.tf.base import flag, integer, refuse, truth
from pipeline_core.tf.data.dataset_base import Schema, int64
from pipeline_core.tf.data.tracing import dataset_function, trace
from pipeline_core.tf.tensors.dtypes import INT32, INT64
from pipeline_core.tf.tensors.shapes import TensorShape
from pipeline_core.tf.tensors.tensor import Tensor, apply, convert

if TYPE_CHECKING:
    from pipeline_core.tf.data.dataset import Dataset

_KEY = Schema(None, ((INT64, ()),))


def group_by_window(
    dataset: Dataset,
    key_func: Callable[..., Any],
    reduce_func: Callable[..., Any],
    window_size: Any = None,
    window_size_func: Callable[..., Any] | None = None,
    name: Any = None,
) -> Dataset:
    if (window_size is None) == (window_size_func is None):
        raise failure(ValueError, "give either window_size or window_size_func")
    key = trace(lambda *args: int64(call(key_func, *args)), dataset.schema)
    group = Schema((None, None), ((INT64, ()), dataset.schema))
    reduce, schema = dataset_function(reduce_func, group, TypeError)
    size = trace(
        lambda k: int64(call(window_size_func, k) if window_size_func else window_size), _KEY
    )
    if key.schema != _KEY or size.schema != _KEY:
        raise Unsupported("a key or window size that is not known to be one number")
    bodies = key.body, reduce, size.body
    return dataset.then("GroupByWindow", GroupByWindow, *bodies, schema=schema, name=name).as_v2()


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (type(value) is np.ndarray and value.ndim > 0)


def bucket_by_sequence_length(
    dataset: Dataset,
    element_length_func: Callable[..., Any],
    bucket_boundaries: Iterable[int],
    bucket_batch_sizes: Iterable[int],
    padded_shapes: Any = None,
    padding_values: Any = None,
    pad_to_bucket_boundary: Any = False,
    no_padding: Any = False,
    drop_remainder: Any = False,
    name: Any = None,
) -> Dataset:
    refuse(pad_to_bucket_boundary=truth("pad_to_bucket_boundary", pad_to_bucket_boundary) or None)
    if isinstance(padded_shapes, tuple) and dataset.schema.structure is None:
        raise Unsupported("a tuple as the padded shape of one component; use a list")
    if not all(map(_is_list, (bucket_boundaries, bucket_batch_sizes))):
        raise Unsupported("other than lists as bucket_boundaries and bucket_batch_sizes")
    flag("drop_remainder", drop_remainder)
    boundaries = [integer("a boundary", boundary) for boundary in bucket_boundaries]
    sizes = np.array([integer("a batch size", size) for size in bucket_batch_sizes], np.int64)
    if len(sizes) != len(boundaries) + 1:
        raise failure(ValueError, "there must be one batch size more than there are boundaries")
    if boundaries != sorted(boundaries):
        raise Unsupported("bucket_boundaries that do not rise")

    def bucket(*element: Any) -> Tensor:
        length = convert(call(element_length_func, *element))
        if length.dtype not in (INT32, INT64) or length.static != ():
            raise Unsupported("a length that is not known to be one whole number")
        return apply(lambda n: np.searchsorted(boundaries, n, "right"), [length], (INT64, ()))

    def size(key: Tensor) -> Tensor:
        return apply(sizes.take, [key], (INT64, ()))

    def batch(key: Tensor, group: Dataset) -> Dataset:
        if truth("no_padding", no_padding):
            return group.batch(size(key), drop_remainder)
        given = isinstance(padded_shapes, TensorShape) or truth("padded_shapes", padded_shapes)
        shapes = padded_shapes if given else None
        return group.padded_batch(size(key), shapes, padding_values, drop_remainder)

    return group_by_window(dataset, bucket, batch, None, size, name)
