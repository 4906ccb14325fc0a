"""PyTorch's dtypes and device, and the dtype that an operation gives."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.values import Array
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.torch.base import export

NumpyType = np.dtype[Any]
BOOL, INT64 = np.dtype(np.bool_), np.dtype(np.int64)
FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_NAMES = {
    **{"bool": "bool", "uint8": "uint8", "int8": "int8", "int16": "int16 short"},
    **{"int32": "int32 int", "int64": "int64 long"},
    **{"float32": "float32 float", "float64": "float64 double"},
}


class DType(Exposed):
    NAMES, IS_CONSTANT = ("is_floating_point",), True

    def __init__(self, numpy: NumpyType) -> None:
        self.numpy, self.is_floating_point = numpy, numpy.kind == "f"

    def __repr__(self) -> str:
        return f"torch.{self.numpy}"


DTYPES = {np.dtype(name): export(paths)(DType(np.dtype(name))) for name, paths in _NAMES.items()}


@export("device")
class Device(Exposed):
    NAMES, IS_CONSTANT = ("type",), True

    def __init__(self, type: str) -> None:
        check_device(type)
        self.type = type

    def __repr__(self) -> str:
        return "device(type='cpu')"

    def __str__(self) -> str:
        return self.type

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device)

    def __hash__(self) -> int:
        return 0


@export("cuda.is_available")
def is_available() -> bool:
    return False


def check_device(device: object) -> None:
    if not (device is None or isinstance(device, Device) or device == "cpu"):
        raise Unsupported("a device other than the CPU")


def numpy_type(dtype: object, default: NumpyType) -> NumpyType:
    if not isinstance(dtype, DType | None):
        raise Unsupported(f"a {type(dtype).__name__} as dtype")
    return dtype.numpy if dtype else default


def checked(dtype: NumpyType) -> NumpyType:
    if dtype not in DTYPES:
        raise Unsupported(f"a tensor of {dtype}")
    return dtype


def of_number(number: object) -> NumpyType:
    if not isinstance(number, int | float):
        raise Unsupported(f"a {type(number).__name__} in a tensor")
    return BOOL if isinstance(number, bool) else INT64 if isinstance(number, int) else FLOAT32


def _category(dtype: NumpyType) -> int:
    return {"b": 0, "f": 2}.get(dtype.kind, 1)


def promoted(dtypes: Iterable[NumpyType]) -> NumpyType:
    """Unlike in NumPy, a float is never widened for the sake of an integer."""

    def promote(a: NumpyType, b: NumpyType) -> NumpyType:
        return np.promote_types(a, b) if _category(a) == _category(b) else max(a, b, key=_category)

    return reduce(promote, dtypes)


def result_type(*operands: Array | int | float) -> NumpyType:
    """A scalar tensor, and after it a number, counts only if it is of a higher category."""
    ranked = sorted(
        (-min(x.ndim, 1), x.dtype) if isinstance(x, np.ndarray) else (1, of_number(x))
        for x in operands
    )
    (first_rank, first), (second_rank, second) = ranked[0], ranked[-1]
    if first_rank == second_rank or _category(second) > _category(first):
        return promoted([first, second])
    return first


def cast(array: Array, dtype: NumpyType) -> Array:
    """A float that does not fit an integer type becomes something else on each processor."""
    if array.dtype.kind == "f" and dtype.kind in "iu" and array.size:
        limits = np.iinfo(dtype)
        if not limits.min <= array.min() <= array.max() < float(limits.max + 1):
            raise Unsupported(f"a float that does not fit in {dtype}")
    return array.astype(dtype, copy=False)


def fitted(number: int | float, dtype: NumpyType) -> Array:
    """A number as a scalar of this dtype, which must be able to hold it."""
    limits: Any = np.iinfo(dtype) if dtype.kind in "iu" else np.finfo(np.float32)
    is_limited = dtype not in (BOOL, FLOAT64) and (isinstance(number, int) or np.isfinite(number))
    if (is_limited and not float(limits.min) <= number <= float(limits.max)) or (
        isinstance(number, int) and number.bit_length() > 63
    ):
        raise Unsupported(f"a number that does not fit in {dtype}")
    return cast(np.array(number, np.float64 if isinstance(number, float) else np.int64), dtype)
