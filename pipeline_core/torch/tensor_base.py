"""What a tensor holds, and how it turns into Python's own values and into text."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import Any, NoReturn, Self

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.values import Array
from pipeline_core.interpreter.attributes import allow
from pipeline_core.interpreter.calls import unguarded
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.torch import dtypes
from pipeline_core.torch.base import export, integer
from pipeline_core.torch.printing import tensor_text


@export("Size")
class Size(tuple[int, ...]):
    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        return Size(found) if isinstance(key, slice) else found

    def __add__(self, other: Any) -> NoReturn:
        raise Unsupported("adding to or repeating a torch.Size; make a tuple of it")

    __radd__ = __mul__ = __rmul__ = __add__

    def numel(self) -> int:
        return prod(self)


allow([Size], {"numel": unguarded})


@contextmanager
def refusing_errors(operation: str) -> Iterator[None]:
    """NumPy does the work, and its errors are not PyTorch's."""
    try:
        yield
    except (ValueError, IndexError, TypeError, OverflowError) as error:
        raise Unsupported(f"{operation} with these arguments ({error})") from None


class TensorBase(Exposed):
    IS_COPIED = True

    def __init__(self, array: Array | np.generic, opaque: str = "") -> None:
        """`opaque` names the operation whose values are not computed, if there is one."""
        self.array, self.opaque = np.asarray(array), opaque
        dtypes.checked(self.array.dtype)

    @property
    def values(self) -> Array:
        if self.opaque:
            raise Unsupported(f"the values that come from {self.opaque}; their shape is known")
        return self.array

    def like(self, array: Array | np.generic) -> Self:
        return type(self)(array, self.opaque)

    @property
    def shape(self) -> Size:
        return Size(self.array.shape)

    @property
    def ndim(self) -> int:
        return self.array.ndim

    @property
    def dtype(self) -> dtypes.DType:
        return dtypes.DTYPES[self.array.dtype]

    @property
    def device(self) -> dtypes.Device:
        return dtypes.Device("cpu")

    def size(self, dim: int | None = None) -> Size | int:
        if dim is not None and not -self.ndim <= integer("dim", dim) < self.ndim:
            raise failure(IndexError, f"a tensor with {self.ndim} dimensions has no dim {dim}")
        return self.shape if dim is None else self.array.shape[dim]

    def _axis(self, dim: int) -> int:
        count = max(1, self.ndim)
        if not -count <= integer("dim", dim) < count:
            text = f"a tensor with {self.ndim} dimensions has no dim {dim}"
            raise failure(IndexError, text, phrase="Dimension out of range")
        return dim % count

    def dim(self) -> int:
        return self.ndim

    def numel(self) -> int:
        return self.array.size

    def item(self) -> Any:
        if self.array.size != 1:
            text = f"a Tensor with {self.array.size} elements cannot be converted to Scalar"
            raise failure(RuntimeError, text, phrase=text)
        return self.values.item()

    def tolist(self) -> Any:
        execution().reserve(32 * self.array.size)
        execution().spend(self.array.size // 8)
        return self.values.tolist()

    def numpy(self) -> Array:
        return self.values.view()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values.view(), dtype, copy=copy)

    # Some of NumPy's functions give back a tensor, and others fail on one.
    __array_ufunc__ = None

    def __array_wrap__(self, *args: Any) -> NoReturn:
        raise Unsupported("this function of NumPy on a tensor; call .numpy() first")

    def __len__(self) -> int:
        if not self.ndim:
            raise failure(TypeError, "len() of a 0-d tensor", phrase="len() of a 0-d tensor")
        return len(self.array)

    def __iter__(self) -> Iterator[Self]:
        if not self.ndim:
            text = "iteration over a 0-d tensor"
            raise failure(TypeError, text, phrase=text)
        return iter([self.like(self.array[place, ...]) for place in self._paid_rows()])

    def _paid_rows(self) -> range:
        execution().spend(len(self))
        return range(len(self))

    def __bool__(self) -> bool:
        if self.array.size != 1:
            text = "a tensor is true or false only if it has exactly one element"
            raise failure(RuntimeError, text, phrase="Boolean value of Tensor with")
        return bool(self.item())

    def _only_element(self) -> Any:
        if self.array.size != 1:
            raise Unsupported("a tensor of several elements as a number")
        return self.item()

    def __int__(self) -> int:
        with refusing_errors("int"):
            return int(self._only_element())

    def __float__(self) -> float:
        return float(self._only_element())

    def __index__(self) -> int:
        if self.array.dtype.kind == "f":
            raise Unsupported("a tensor of floats as an index")
        return int(self)

    def __repr__(self) -> str:
        return tensor_text(self.values)

    def __format__(self, spec: str) -> str:
        if self.ndim and spec:
            raise failure(TypeError, "only a tensor without dimensions takes a format")
        with refusing_errors("format"):
            return repr(self) if self.ndim else format(self.item(), spec)
