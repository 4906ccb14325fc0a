"""Rows of unequal length, as `VarLenFeature` and `tf.strings.split` give them.

Each row is one cell of an array, so queues and datasets move such a tensor like any other.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.graph import Output
from pipeline_core.engine.limits import check_array
from pipeline_core.engine.values import Array, Shape
from pipeline_core.tf.base import export, record
from pipeline_core.tf.tensors.dtypes import FLOAT32, INT64, STRING, RowsType
from pipeline_core.tf.tensors.op_helpers import operand
from pipeline_core.tf.tensors.shapes import TensorShape
from pipeline_core.tf.tensors.tensor import EagerTensor, Tensor, apply, convert, static_value


def pack_rows(rows: Sequence[Sequence[Any]], shape: Sequence[int], dtype: RowsType) -> Array:
    width = max(map(len, rows), default=0)
    return np.array([(tuple(row), width) for row in rows], dtype.numpy).reshape(shape)


def _rows(array: Array) -> list[tuple[Any, ...]]:
    return [cell[0] for cell in array.ravel().tolist()]


def _values(array: Array) -> list[Any]:
    return [value for row in _rows(array) for value in row]


def _dense_shape(array: Array) -> tuple[int, ...]:
    return (*array.shape, int(array["width"].max(initial=0)))


def _lengths(array: Array) -> Array:
    return np.array([len(row) for row in _rows(array)], np.int64).reshape(array.shape)


def _occupied(array: Array, shape: tuple[int, ...]) -> Array:
    check_array(shape)
    return np.arange(shape[-1]) < _lengths(array)[..., None]


def _indices(array: Array) -> Array:
    return np.argwhere(_occupied(array, _dense_shape(array))).astype(np.int64)


class Rows(Tensor):
    """`static` is the shape of the cells, without the length of the rows."""

    ABSENT = ()
    dtype: RowsType

    def __init__(self, dtype: RowsType, source: Output | Array, shape: Shape | None = None) -> None:
        self.dtype, self._source = dtype, source
        self.constant = None if isinstance(source, Output) else source
        self.static = shape if isinstance(source, Output) else source.shape

    @property
    def output(self) -> Output:
        if not isinstance(self._source, Output):
            raise Unsupported("an eager sparse or ragged tensor inside a graph")
        return self._source

    @property
    def values(self) -> Tensor:
        return apply(_values, [self], (self.dtype.values, (None,)))

    def _dense(self, default: Any, shape_of: Callable[[Array], tuple[int, ...]]) -> Tensor:
        dtype = self.dtype.values
        zero = b"" if dtype is STRING else 0
        filler = static_value("default_value", convert(zero if default is None else default, dtype))
        if filler.ndim:
            raise Unsupported("a default_value of other than one value")

        def compute(array: Array) -> Array:
            occupied = _occupied(array, shape_of(array))
            result = np.full(occupied.shape, filler)
            result[occupied] = np.array(_values(array), dtype.numpy)
            return result

        result = apply(compute, [self], (dtype, self._dense_static()))
        if result.constant is not None:
            result.static = result.constant.shape
        return result

    def _dense_static(self) -> Shape | None:
        return None if self.static is None else (None,) * (len(self.static) + 1)

    def fetched(self, array: Array) -> Any:
        raise Unsupported("fetching a ragged tensor; use to_tensor()")

    def __repr__(self) -> str:
        raise Unsupported(f"printing a symbolic {self.dtype.layout} tensor")

    def __str__(self) -> str:
        return repr(self)

    def __bool__(self) -> bool:
        raise Unsupported(f"this use of a {self.dtype.layout} tensor; make it dense first")

    __iter__ = __len__ = __bool__  # type: ignore[assignment]


class SparseTensor(Rows):
    NAMES = ("indices", "values", "dense_shape", "eval")

    @property
    def indices(self) -> Tensor:
        return apply(_indices, [self], (INT64, (None, self._rank)))

    @property
    def dense_shape(self) -> Tensor:
        return apply(_dense_shape, [self], (INT64, (self._rank,)))

    @property
    def _rank(self) -> int | None:
        return None if self.static is None else len(self.static) + 1

    def fetched(self, array: Array) -> Any:
        values = np.array(_values(array), self.dtype.values.numpy)
        kind = record("SparseTensorValue", "indices values dense_shape")
        return kind(_indices(array), values, np.array(_dense_shape(array), np.int64))

    def __repr__(self) -> str:
        if self.constant is None:
            return super().__repr__()
        parts = (f"{name}={getattr(self, name)!s}" for name in self.NAMES[:3])
        return f"SparseTensor({', '.join(parts)})"


class RaggedTensor(Rows):
    NAMES = ("values", "flat_values", "shape", "to_list", "to_tensor", "row_lengths")
    flat_values = Rows.values

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self._dense_static())

    def _dense_static(self) -> Shape | None:
        return None if self.static is None else (*self.static, None)

    def to_list(self) -> Any:
        array = static_value("a ragged tensor", self)
        if array.ndim != 1:
            raise Unsupported("a ragged tensor of more than two axes as a list")
        return [list(row) for row in _rows(array)]

    def to_tensor(self, default_value: Any = None) -> Tensor:
        return self._dense(default_value, lambda a: (*a.shape, int(_lengths(a).max(initial=0))))

    def row_lengths(self) -> Tensor:
        if self.static is None or len(self.static) != 1:
            raise Unsupported("row_lengths of a ragged tensor of more than two axes")
        return apply(_lengths, [self], (INT64, self.static))

    def __getitem__(self, index: Any) -> Tensor:
        rows = self.to_list()
        if type(index) is not int or not -len(rows) <= index < len(rows):
            raise Unsupported("indexing a ragged tensor other than by the number of a row")
        return EagerTensor(np.array(rows[index], self.dtype.values.numpy))

    def __repr__(self) -> str:
        rows = self.to_list()
        if (
            self.dtype.values is not STRING
            or (rows and not any(rows))
            or sum(map(len, rows)) + len(rows) > 1000
        ):
            raise Unsupported("printing this ragged tensor; print its to_list()")
        # Laid out as NumPy lays out an array, whose rows are lists if their lengths differ.
        array = np.array(rows, object)
        text = np.array2string(array, separator=", ", formatter={"all": _row_text})
        return f"<tf.RaggedTensor {text}>"


def _row_text(cell: Any) -> str:
    if isinstance(cell, list):
        return np.array2string(np.array(cell, object), separator=", ")
    return repr(cell)


ROWS = {
    (layout, values): RowsType(layout, values, tensor_class)
    for layout, tensor_class in (("sparse", SparseTensor), ("ragged", RaggedTensor))
    for values in (INT64, FLOAT32, STRING)
}


@export("sparse.to_dense", v1="sparse_tensor_to_dense")
def to_dense(sp_input: Any, default_value: Any = None, *, name: Any = None) -> Tensor:
    if not isinstance(sp_input, SparseTensor):
        raise failure(TypeError, "tf.sparse.to_dense needs a sparse tensor")
    if isinstance(default_value, Tensor):
        operand(default_value, sp_input.dtype.values)
    return sp_input._dense(default_value, _dense_shape)
