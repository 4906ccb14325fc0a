"""Element types, and TensorFlow's rules for turning Python values into arrays."""

from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.limits import check_size
from pipeline_core.engine.values import Array
from pipeline_core.interpreter.default_integer import wide_data
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.tf.base import export
from pipeline_core.tf.runtime import executing_eagerly

_BY_NUMPY: dict[np.dtype[Any], "DType"] = {}


class DType(Exposed):
    NAMES = ("name", "is_bool", "is_floating", "is_integer", "as_numpy_dtype", "min", "max")

    def __init__(self, name: str, numpy: Any = None) -> None:
        self.name = name
        self.numpy: np.dtype[Any] = np.dtype(numpy or (object if name == "string" else name))
        self.kind = self.numpy.kind
        self.is_bool, self.is_floating = self.kind == "b", self.kind == "f"
        self.is_integer = self.kind in "iu"
        _BY_NUMPY[self.numpy] = self

    @property
    def as_numpy_dtype(self) -> Any:
        return self.numpy.type

    @property
    def min(self) -> Any:
        return self._range().min

    @property
    def max(self) -> Any:
        return self._range().max

    def _range(self) -> Any:
        if self.kind not in "iuf":
            raise failure(TypeError, f"{self.name} has no range of values")
        return np.finfo(self.numpy) if self.is_floating else np.iinfo(self.numpy)

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def __str__(self) -> str:
        return f"<dtype: '{self.name}'>"

    def __eq__(self, other: object) -> bool:
        return other is not None and self is as_dtype(other)

    __hash__ = Exposed.__hash__


class RowsType(DType):
    """Rows of unequal length, sparse or ragged. A row is one cell, so it batches like a scalar."""

    def __init__(self, layout: str, values: DType, tensor_class: Any) -> None:
        # The first field's name tells these types apart. `width` is a sparse row's dense length.
        super().__init__(values.name, [(f"{layout} {values.name}", object), ("width", np.int64)])
        self.layout, self.values, self.tensor_class = layout, values, tensor_class


_NAMES = "bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 float32 float64 string"
DTYPES = {name: DType(name) for name in _NAMES.split()}
BOOL, INT32, INT64, STRING = DTYPES["bool"], DTYPES["int32"], DTYPES["int64"], DTYPES["string"]
FLOAT32, FLOAT64 = DTYPES["float32"], DTYPES["float64"]
_ALIASES = {"half": DTYPES["float16"], "double": FLOAT64}
_BY_NAME: dict[Any, DType] = DTYPES | _ALIASES | {"float": FLOAT32}
_BY_TYPE: dict[Any, DType] = {float: FLOAT32, bool: BOOL, str: STRING, bytes: STRING}
for _name, _dtype in (DTYPES | _ALIASES).items():
    export(f"{_name} dtypes.{_name}")(_dtype)


@export("as_dtype dtypes.as_dtype")
def as_dtype(type_value: Any) -> DType:
    if isinstance(type_value, np.dtype):
        found = STRING if type_value.kind in "SU" else _BY_NUMPY.get(type_value)
    elif isinstance(type_value, DType):
        return type_value
    elif isinstance(type_value, str):
        found = _BY_NAME.get(type_value)
    elif isinstance(type_value, type) and issubclass(type_value, np.generic):
        return as_dtype(np.dtype(type_value))
    else:
        found = _BY_TYPE.get(type_value) if isinstance(type_value, type) else None
    if found is None:
        raise Unsupported("this dtype; use one such as tf.int64, tf.float32 or tf.string")
    return found


def optional_dtype(dtype: Any) -> DType | None:
    return None if dtype is None else as_dtype(dtype)


def _encoded(array: Array) -> Array:
    texts = [text.encode() if isinstance(text, str) else text for text in array.ravel().tolist()]
    if not all(isinstance(text, bytes) for text in texts):
        if any(isinstance(text, list | tuple | np.ndarray) for text in texts):
            raise _no_tensor("a tensor cannot hold rows of unequal length", "uneven_batch")
        raise Unsupported("a NumPy array of objects other than strings")
    return np.array(texts, object).reshape(array.shape)


def _no_tensor(text: str, cause: str = "") -> Exception:
    return failure(ValueError if executing_eagerly() else TypeError, text, cause)


def leaves(value: Any) -> list[Any]:
    """The items of nested lists, tuples and ranges, in order."""
    found = [value]
    while any(isinstance(item, list | tuple | range) for item in found):
        rows = [item if isinstance(item, list | tuple | range) else (item,) for item in found]
        check_size(16 * sum(map(len, rows)))
        found = [item for row in rows for item in row]
    return found


def to_array(value: Any, dtype: DType | None = None) -> Array:
    """NumPy values keep their type, and convert to any other. Python's become int32 or float32."""
    if isinstance(value, np.ndarray | np.generic):
        array = np.array(value)
        array = _encoded(array) if as_dtype(array.dtype) is STRING else array
        if dtype is not None and array.dtype.hasobject != (dtype is STRING):
            raise Unsupported("converting a NumPy array between strings and numbers")
    else:
        array, natural = _from_python(value, dtype)
        dtype = dtype or natural
    if dtype is None or array.dtype == dtype.numpy:
        return array
    with np.errstate(all="ignore"):
        return array.astype(dtype.numpy)


def _from_python(value: Any, dtype: DType | None) -> tuple[Array, DType]:
    """The values at full precision, and the type that they get if none is asked for."""
    items = leaves(value)
    check_size(sum(item.nbytes for item in items if isinstance(item, np.ndarray)))
    types = {item.dtype.type if isinstance(item, np.ndarray) else type(item) for item in items}
    if isinstance(value, dict) and not value:
        raise Unsupported("an empty dict as a tensor")
    if types & {dict, type(None)}:
        raise failure(ValueError, "None is no tensor") if value is None else _no_tensor("no tensor")
    if not all(issubclass(kind, int | float | str | bytes | np.generic) for kind in types):
        names = ", ".join(sorted(kind.__name__ for kind in types))
        raise Unsupported(f"making a tensor out of {names}")
    kinds = {np.dtype(kind).kind for kind in types}
    if kinds & set("SUO") and kinds - set("SUO"):
        raise _no_tensor("a tensor cannot mix strings with other values")
    if "b" in kinds and len(kinds) > 1:
        raise Unsupported("a tensor of both booleans and numbers")
    natural = STRING if kinds & set("SUO") else BOOL if "b" in kinds else FLOAT32
    natural = INT32 if kinds and kinds <= set("iu") else natural
    if types == {int} and max(items) >= 2**63 and dtype is not DTYPES["uint64"]:
        raise Unsupported("a whole number beyond 64 bits in a tensor")
    if natural is BOOL and dtype is not None and dtype.kind == "u":
        raise Unsupported(f"booleans as {dtype.name}; use tf.cast")
    allowed = {STRING: "O", BOOL: "biuf", INT32: "iuf", FLOAT32: "f"}[natural]
    if dtype is not None and items and dtype.kind not in allowed:
        raise failure(TypeError, f"cannot convert {natural.name} values to {dtype.name}")
    try:
        array = np.array(value, object) if natural is STRING else np.array(wide_data(value))
    except ValueError:
        array = None
    cells = array.ravel().tolist() if array is not None and natural is STRING else ()
    if array is None or not all(isinstance(cell, str | bytes) for cell in cells):
        phrase = "Can't convert non-rectangular Python sequence to Tensor" * executing_eagerly()
        raise failure(
            ValueError, "a tensor cannot hold rows of unequal length", "uneven_batch", phrase
        )
    if not (executing_eagerly() or isinstance(value, range) or array.shape == _nesting(value)):
        raise failure(ValueError, "in a graph, a list cannot hold arrays or ranges; use np.array")
    if natural is STRING:
        return _encoded(array), STRING
    if array.dtype.kind == "O" or (natural is INT32 and array.dtype.kind == "f"):
        raise Unsupported("a whole number beyond 64 bits in a tensor")
    return array, dtype or _narrowed(array, natural, types)


def _nesting(value: Any) -> tuple[int, ...]:
    if not isinstance(value, list | tuple):
        return ()
    return len(value), *(_nesting(value[0]) if value else ())


def _narrowed(array: Array, natural: DType, types: set[type]) -> DType:
    if array.dtype == np.uint64 or np.float16 in types:
        raise Unsupported(f"a list of {array.dtype} values; use np.array")
    if natural is INT32:
        if not executing_eagerly() and array.dtype != np.int64:
            return as_dtype(array.dtype)
        return INT32 if np.array_equal(array.astype(np.int32), array) else INT64
    if natural is FLOAT32 and executing_eagerly():
        if np.float64 in types:
            if len(types) > 1:
                raise Unsupported("a list that mixes np.float64 with other numbers; use np.array")
            return FLOAT64
        if (np.abs(array[np.isfinite(array)]) > np.finfo(np.float32).max).any():
            raise Unsupported("a number too large for float32; give the dtype")
    return natural
