"""Element types, and TensorFlow's rules for turning Python values into arrays."""

from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.values import Array
from pipeline_core.tf.base import Exposed, export, failure


class DType(Exposed):
    NAMES = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name
        self.numpy = np.dtype(object if name == "string" else name)

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def __str__(self) -> str:
        return f"<dtype: '{self.name}'>"

    def __eq__(self, other: object) -> bool:
        return other is not None and self is as_dtype(other)

    __hash__ = Exposed.__hash__


DTYPES = {
    name: DType(name)
    for name in ("bool", "uint8", "int32", "int64", "float32", "float64", "string")
}
INT32, INT64, STRING = DTYPES["int32"], DTYPES["int64"], DTYPES["string"]
for _name, _dtype in DTYPES.items():
    export(_name)(_dtype)


def as_dtype(value: Any) -> DType:
    if isinstance(value, DType):
        return value
    if isinstance(value, str):
        name = "float32" if value == "float" else value
    else:
        name = "string" if np.dtype(value).kind in "OSU" else np.dtype(value).name
    if name not in DTYPES or value is int or value is float:
        raise Unsupported(f"the dtype {value}")
    return DTYPES[name]


def _encoded(array: Array) -> Array:
    texts = [text.encode() if isinstance(text, str) else text for text in array.ravel().tolist()]
    if not all(isinstance(text, bytes) for text in texts):
        raise failure(ValueError, "a tensor cannot mix strings with other values")
    return np.array(texts, object).reshape(array.shape)


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | range):
        return [leaf for item in value for leaf in _leaves(item)]
    return [value]


def to_array(value: Any, dtype: DType | None = None) -> Array:
    """NumPy values keep their type; Python's become int32 or float32."""
    if isinstance(value, np.ndarray | np.generic):
        array = np.array(value)
        array = _encoded(array) if as_dtype(array.dtype) is STRING else array
    else:
        array = _from_python(value, dtype)
    if dtype is None or array.dtype == dtype.numpy:
        return array
    if array.size and array.dtype.kind + dtype.numpy.kind not in ("ii", "iu", "if", "ff", "ui"):
        raise failure(TypeError, f"cannot convert {as_dtype(array.dtype).name} to {dtype.name}")
    return array.astype(dtype.numpy)


def _from_python(value: Any, dtype: DType | None) -> Array:
    leaves = _leaves(value)
    kinds = {type(leaf) for leaf in leaves}
    if not kinds <= {bool, int, float, str, bytes} or (bool in kinds and len(kinds) > 1):
        names = ", ".join(sorted(kind.__name__ for kind in kinds))
        raise Unsupported(f"making a tensor out of {names}")
    array = np.array(value, object)
    if any(isinstance(leaf, list | tuple | range) for leaf in array.flat):
        raise failure(ValueError, "a tensor cannot hold rows of unequal length", "uneven_batch")
    if kinds & {str, bytes}:
        return _encoded(array)
    if kinds == {bool}:
        return array.astype(bool)
    if kinds == {int}:
        return array.astype(np.int32 if all(-(2**31) <= n < 2**31 for n in leaves) else np.int64)
    return array.astype(np.float64 if dtype is DTYPES["float64"] else np.float32)
