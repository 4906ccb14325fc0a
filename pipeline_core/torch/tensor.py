"""A tensor's methods: as many as datasets and `collate_fn` usually need."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.limits import check_array
from pipeline_core.engine.values import Array
from pipeline_core.interpreter.calls import CONSTRUCTORS, Native
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.operators import check_data, get_item, set_item
from pipeline_core.torch import dtypes
from pipeline_core.torch.base import EXPORTS, export, integer, sizes
from pipeline_core.torch.indices import Indices
from pipeline_core.torch.tensor_base import refusing_errors

_CASTS = {"float": "float32", "double": "float64", "long": "int64", "int": "int32", "bool": "bool"}
# These are functions of `torch` as well.
_FUNCTIONS = (
    "all any argmax argsort bincount chunk clone equal flatten flip max mean min nonzero numel "
    "split squeeze sum transpose unique unsqueeze"
)
_METHODS = "contiguous cpu detach dim item numpy permute reshape size t to tolist view"


class Tensor(Indices):
    NAMES = ("T", "device", "dtype", "ndim", "shape", *f"{_FUNCTIONS} {_METHODS}".split(), *_CASTS)

    def __getitem__(self, key: Any) -> Tensor:
        if type(key) is int and self.ndim:
            return self._row(key)
        return self.like(get_item(self.array, self._key(key)))

    def _row(self, index: int) -> Tensor:
        if not -len(self) <= index < len(self):
            text = f"index {index} is out of bounds for dimension 0 with size {len(self)}"
            raise failure(IndexError, text, phrase=text)
        return self.like(self.array[index, ...])

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(value, Tensor):
            if not isinstance(key, int | slice | tuple) and value.dtype is not self.dtype:
                raise Unsupported("assigning another dtype through a list or a mask")
            array = dtypes.cast(value.array if self.opaque else value.values, self.array.dtype)
        elif isinstance(value, int | float):
            array = dtypes.fitted(value, self.array.dtype)
        else:
            raise Unsupported(f"assigning a {type(value).__name__} to a part of a tensor")
        with refusing_errors("assigning to a part of a tensor"):
            set_item(self.array, self._key(key), array)

    def _key(self, key: Any) -> tuple[Any, ...]:
        """NumPy's rules are PyTorch's for numbers and slices, and for one list or mask in front."""
        parts = [_key_part(part) for part in (key if isinstance(key, tuple) else (key,))]
        if any(isinstance(part, np.ndarray) for part in parts[1:]) and not (
            len(parts) == 2 and isinstance(parts[0], slice | np.ndarray)
        ):
            raise Unsupported("this mixture of indices of a tensor")
        if isinstance(parts[0], np.ndarray) and any(type(part) is int for part in parts[2:]):
            raise Unsupported("this mixture of indices of a tensor")
        found = tuple(parts) if any(part is ... for part in parts) else (*parts, ...)
        with refusing_errors("indexing a tensor"):
            np.broadcast_to(False, self.array.shape)[found]
        return found

    def reshape(self, *shape: Any) -> Tensor:
        if min(wanted := sizes(shape), default=0) < -1:
            raise Unsupported("a size below -1")
        with refusing_errors("reshape"):
            return self.like(self.array.reshape(wanted))

    def view(self, *shape: Any) -> Tensor:
        if not self.array.flags.c_contiguous:
            raise Unsupported("view of a tensor that is not contiguous; use reshape")
        return self.reshape(*shape)

    def flatten(self, start_dim: int = 0) -> Tensor:
        start, shape = self._axis(start_dim), self.array.shape
        return self.like(self.array.reshape(*shape[:start], prod(shape[start:])))

    def squeeze(self, dim: int | None = None) -> Tensor:
        if dim is not None and self.array.shape[self._axis(dim) :][:1] != (1,):
            return self.like(self.array)
        return self.like(self.array.squeeze(dim))

    def unsqueeze(self, dim: int) -> Tensor:
        with refusing_errors("unsqueeze"):
            return self.like(np.expand_dims(self.array, integer("dim", dim)))

    def permute(self, *dims: Any) -> Tensor:
        with refusing_errors("permute"):
            return self.like(self.array.transpose(sizes(dims)))

    def transpose(self, dim0: int, dim1: int) -> Tensor:
        with refusing_errors("transpose"):
            return self.like(self.array.swapaxes(self._axis(dim0), self._axis(dim1)))

    def t(self) -> Tensor:
        if self.ndim > 2:
            raise Unsupported("t() or T of more than two dimensions; use permute")
        return self.like(self.array.T)

    T = property(t)

    def to(self, target: Any = None, /, *, non_blocking: bool = False, **named: Any) -> Tensor:
        if named.keys() - {"dtype", "device"}:
            raise Unsupported("this argument of Tensor.to")
        is_dtype = isinstance(target, dtypes.DType)
        dtypes.check_device(named.get("device", None if is_dtype else target))
        dtype = dtypes.numpy_type(target if is_dtype else named.get("dtype"), self.array.dtype)
        check_array(self.array.shape, dtype.itemsize)
        return self if dtype == self.array.dtype else self.like(dtypes.cast(self.array, dtype))

    def cpu(self) -> Tensor:
        return self

    def detach(self) -> Tensor:
        return self.like(self.array)

    def clone(self) -> Tensor:
        return self.like(self.array.copy("K"))

    def contiguous(self) -> Tensor:
        return self if self.array.flags.c_contiguous else self.like(self.array.copy())

    def split(self, split_size: int) -> tuple[Tensor, ...]:
        if integer("split_size", split_size) <= 0 or not self.numel() or not self.ndim:
            raise Unsupported("this split of a tensor")
        execution().spend(len(self) // split_size)
        starts = range(0, len(self), split_size)
        return tuple(self.like(self.array[start : start + split_size]) for start in starts)

    def chunk(self, chunks: int) -> tuple[Tensor, ...]:
        if integer("chunks", chunks) <= 0 or not self.ndim:
            raise Unsupported("these chunks of a tensor")
        return self.split(-(-len(self) // chunks))

    def flip(self, dims: Any) -> Tensor:
        if not isinstance(dims, list | tuple):
            raise Unsupported("dims of flip that are not a list or a tuple")
        with refusing_errors("flip"):
            return self.like(np.flip(self.array, sizes((dims,))).copy("K"))

    def equal(self, other: Tensor) -> bool:
        if self.dtype is not other.dtype:
            raise Unsupported("torch.equal of two dtypes")
        return np.array_equal(self.values, other.values)

    def sum(self, dim: int | None = None, keepdim: bool = False) -> Tensor:
        """PyTorch adds floats in an order of its own, which only small whole ones do not show."""
        array, is_float = self.array, self.array.dtype.kind == "f"
        is_exact = not is_float or (np.all(array == np.round(array)) and abs(array).sum() < 2**23)
        axis = None if dim is None or not self.ndim else self._axis(dim)
        total = array.sum(axis, array.dtype if is_float else np.int64, keepdims=bool(keepdim))
        return Tensor(total, self.opaque or ("" if is_exact else "a sum of floats"))

    def mean(self, dim: int | None = None, keepdim: bool = False) -> Tensor:
        if self.array.dtype.kind != "f":
            text = "mean needs a tensor of floats"
            raise failure(RuntimeError, text, phrase="could not infer output dtype")
        total = self.sum(dim, keepdim)
        return total.like(
            total.array / np.array(self.numel() / (total.numel() or 1), total.array.dtype)
        )

    def max(self) -> Tensor:
        return self._reduced(np.max)

    def min(self) -> Tensor:
        return self._reduced(np.min)

    def any(self) -> Tensor:
        return self._reduced(np.any)

    def all(self) -> Tensor:
        return self._reduced(np.all)

    def _reduced(self, function: Callable[[Array], Any]) -> Tensor:
        if self.array.dtype == np.uint8 and function in (np.any, np.all):
            raise Unsupported(f"{function.__name__} of uint8")
        with refusing_errors(function.__name__):
            return self.like(function(self.array))


def _key_part(part: Any) -> Any:
    if isinstance(part, slice):
        start, stop = (x if x is None else integer("a bound", x) for x in (part.start, part.stop))
        if (step := 1 if part.step is None else integer("a step", part.step)) <= 0:
            text = "step must be greater than zero"
            raise failure(ValueError, text, phrase=text)
        return slice(start, stop, step)
    if part is None or part is ...:
        return part
    if isinstance(part, Tensor | np.ndarray | list):
        array = part.values if isinstance(part, Tensor) else as_tensor(part).values
        if array.dtype in (dtypes.INT64, dtypes.BOOL) and array.ndim:
            return array
    return integer("an index", part)


def as_tensor(data: Any, dtype: dtypes.NumpyType | None = None) -> Tensor:
    """A tensor or an array keeps its memory, unless it needs another dtype."""
    if isinstance(data, np.ndarray) and min(data.strides, default=0) < 0:
        text = "a tensor cannot be made of a reversed array; copy the array first"
        raise failure(ValueError, text, phrase="At least one stride in the given numpy array")
    if isinstance(data, Tensor | np.ndarray | np.generic):
        found = data if isinstance(data, Tensor) else Tensor(data)
        return found.to(dtypes.DTYPES[dtype]) if dtype else found
    leaves: list[Any] = []
    plain = _plain(data, leaves)
    if dtype is None:
        kinds = {getattr(leaf, "array", leaf).dtype for leaf in leaves if hasattr(leaf, "dtype")}
        kinds |= {dtypes.of_number(leaf) for leaf in leaves if not hasattr(leaf, "dtype")}
        dtype = dtypes.promoted(map(dtypes.checked, kinds or {dtypes.FLOAT32}))
    numbers = [leaf for leaf in leaves if not hasattr(leaf, "dtype")]
    for number in {*map(type, numbers)} - {int, float, bool}:
        raise Unsupported(f"a {number.__name__} in a tensor")
    for extreme in (min(numbers), max(numbers)) if numbers else ():
        dtypes.fitted(extreme, dtype)
    opaque = next(filter(None, (getattr(leaf, "opaque", "") for leaf in leaves)), "")
    with refusing_errors("torch.tensor"):
        return Tensor(np.array(plain, dtype), opaque)


def _plain(data: Any, leaves: list[Any]) -> Any:
    """The nested lists, with a number for each tensor in them."""
    if isinstance(data, list | tuple | range):
        return [_plain(part, leaves) for part in data]
    leaves.append(data)
    if isinstance(data, Tensor) and data.numel() != 1:
        text = "torch.tensor cannot join tensors of several elements; use torch.stack"
        raise failure(ValueError, text, phrase="only one element tensors can be converted")
    return data.array.item() if isinstance(data, Tensor) else data


def _typed(dtype: str) -> Callable[[Any], Tensor]:
    """`torch.LongTensor` and its like."""

    def make(data: Any, /) -> Tensor:
        if type(data) not in (list, tuple, range, np.ndarray):
            raise Unsupported(f"a tensor's class called with a {type(data).__name__}")
        return paid_tensor(data, np.dtype(dtype))

    return make


def paid_tensor(data: Any, dtype: dtypes.NumpyType | None = None) -> Tensor:
    check_data(data)
    return as_tensor(data, dtype)


def _function(name: str) -> Callable[..., Any]:
    def call(input: Tensor, /, *args: Any, **kwargs: Any) -> Any:
        return Native(name, getattr(input, name))(*args, **kwargs)

    return call


CONSTRUCTORS[Tensor] = Native("Tensor", _typed("float32"))
export("Tensor")(Tensor)
for _name, _dtype in _CASTS.items():
    setattr(Tensor, _name, lambda self, dtype=_dtype: self.to(EXPORTS[dtype]))
    export(f"{_name.title()}Tensor")(_typed(_dtype))
for _name in _FUNCTIONS.split():
    export(_name)(_function(_name))
