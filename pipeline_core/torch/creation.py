"""The functions that make, join or pad tensors."""

from math import ceil
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.limits import check_array
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.operators import check_data
from pipeline_core.torch import dtypes
from pipeline_core.torch.base import export, integer, sizes
from pipeline_core.torch.tensor import Tensor, paid_tensor
from pipeline_core.torch.tensor_base import refusing_errors


def paid_shape(size: tuple[Any, ...], itemsize: int = 8) -> tuple[int, ...]:
    if min(shape := sizes(size), default=0) < 0:
        raise failure(RuntimeError, f"the size {list(shape)} has a negative dimension")
    check_array(shape, itemsize)
    return shape


@export("as_tensor")
def as_tensor(data: Any, dtype: dtypes.DType | None = None, device: Any = None) -> Tensor:
    dtypes.check_device(device)
    return paid_tensor(data, None if dtype is None else dtypes.numpy_type(dtype, dtypes.FLOAT32))


@export("tensor")
def tensor(data: Any, *, dtype: dtypes.DType | None = None, device: Any = None) -> Tensor:
    return as_tensor(data, dtype, device).clone()


@export("from_numpy")
def from_numpy(array: Any, /) -> Tensor:
    if not isinstance(array, np.ndarray):
        raise failure(TypeError, "from_numpy needs an array", phrase="expected np.ndarray")
    return paid_tensor(array)


@export("is_tensor")
def is_tensor(obj: Any, /) -> bool:
    return isinstance(obj, Tensor)


@export("full")
def full(size: Any, fill_value: Any, *, dtype: Any = None, device: Any = None) -> Tensor:
    dtypes.check_device(device)
    if not isinstance(size, list | tuple):
        raise Unsupported("a size of torch.full that is not a tuple")
    kind = dtypes.numpy_type(dtype, dtypes.of_number(fill_value))
    return Tensor(np.full(paid_shape((size,), kind.itemsize), dtypes.fitted(fill_value, kind)))


@export("zeros")
def zeros(*size: Any, dtype: Any = None, device: Any = None) -> Tensor:
    return full(sizes(size), 0.0, dtype=dtype, device=device)


@export("ones")
def ones(*size: Any, dtype: Any = None, device: Any = None) -> Tensor:
    return full(sizes(size), 1.0, dtype=dtype, device=device)


@export("zeros_like")
def zeros_like(input: Tensor, *, dtype: Any = None) -> Tensor:
    return zeros(input.shape, dtype=dtype or input.dtype)


@export("ones_like")
def ones_like(input: Tensor, *, dtype: Any = None) -> Tensor:
    return ones(input.shape, dtype=dtype or input.dtype)


@export("arange")
def arange(
    start: Any, end: Any = None, step: Any = 1, *, dtype: Any = None, device: Any = None
) -> Tensor:
    dtypes.check_device(device)
    bounds = [0, start, step] if end is None else [start, end, step]
    start, end, step = bounds = [
        x if isinstance(x, float) else integer("a bound", x) for x in bounds
    ]
    kind = dtypes.numpy_type(dtype, dtypes.promoted(map(dtypes.of_number, bounds)))
    is_whole = all(isinstance(bound, int) for bound in bounds)
    if kind == dtypes.BOOL or not (is_whole or kind.kind == "f") or not np.isfinite(bounds).all():
        raise Unsupported("torch.arange with these bounds and this dtype")
    if not step or (end - start) * step < 0:
        raise failure(RuntimeError, "this step does not lead from the start to the end")
    (count,) = paid_shape((-((start - end) // step) if is_whole else ceil((end - start) / step),))
    exact = start + step * np.arange(count, dtype=np.int64)
    # Numbers that have to be rounded depend on the processor.
    is_exact = np.array_equal(exact.astype(np.float32 if kind.kind == "f" else kind), exact)
    return Tensor(exact.astype(kind), "" if is_exact else "torch.arange with this step")


def _joined(name: str, tensors: Any) -> tuple[list[Any], str]:
    """The arrays in their common dtype, and why their values are opaque."""
    if not isinstance(tensors, list | tuple) or not all(map(is_tensor, tensors)):
        raise failure(TypeError, f"{name} needs a list or a tuple of tensors")
    if not tensors:
        raise Unsupported(f"{name} of no tensors")
    execution().reserve(sum(each.array.size for each in tensors) * check_data(*tensors))
    kind = dtypes.promoted(each.array.dtype for each in tensors)
    opaque = next(filter(None, (each.opaque for each in tensors)), "")
    return [each.array.astype(kind, copy=False) for each in tensors], opaque


@export("stack")
def stack(tensors: Any, dim: int = 0) -> Tensor:
    arrays, opaque = _joined("stack", tensors)
    if len(shapes := list(dict.fromkeys(array.shape for array in arrays))) > 1:
        text = f"cannot stack tensors of shapes {list(shapes[0])} and {list(shapes[1])}"
        phrase = "stack expects each tensor to be equal size"
        raise failure(RuntimeError, text, "uneven_collate", phrase)
    with refusing_errors("stack"):
        return Tensor(np.stack(arrays, integer("dim", dim)), opaque)


@export("cat concat")
def cat(tensors: Any, dim: int = 0) -> Tensor:
    arrays, opaque = _joined("cat", tensors)
    with refusing_errors("cat"):
        return Tensor(np.concatenate(arrays, integer("dim", dim)), opaque)


@export("nn.utils.rnn.pad_sequence")
def pad_sequence(
    sequences: Any,
    batch_first: bool = False,
    padding_value: float = 0.0,
    padding_side: str = "right",
) -> Tensor:
    arrays, opaque = _joined("pad_sequence", sequences)
    kinds = {(each.array.dtype, each.array.shape[1:], bool(each.ndim)) for each in sequences}
    is_plain = isinstance(batch_first, bool) and padding_side in ("left", "right")
    if len(kinds) > 1 or not arrays[0].ndim or not is_plain:
        raise Unsupported("pad_sequence with these arguments")
    longest = max(map(len, arrays))
    shape = len(arrays), longest, *arrays[0].shape[1:]
    padded = full(shape, padding_value, dtype=sequences[0].dtype).array
    for row, array in zip(padded, arrays, strict=True):
        start = longest - len(array) if padding_side == "left" else 0
        row[start : start + len(array)] = array
    return Tensor(padded if batch_first else padded.swapaxes(0, 1).copy(), opaque)


@export("nn.functional.pad")
def pad(input: Tensor, pad: Any, mode: str = "constant", value: float | None = None) -> Tensor:
    """`pad` has the widths before and after each dimension, beginning with the last."""
    widths = sizes((pad,))
    is_plain = is_tensor(input) and mode == "constant" and isinstance(pad, list | tuple)
    if not is_plain or len(widths) % 2 or len(widths) > 2 * input.ndim or min((0, *widths)) < 0:
        raise Unsupported("pad with these arguments")
    pairs = [*zip(widths[::2], widths[1::2], strict=True), *[(0, 0)] * input.ndim][: input.ndim]
    sides = list(zip(input.shape, reversed(pairs), strict=True))
    shape = [size + sum(pair) for size, pair in sides]
    padded = full(shape, float(value or 0), dtype=input.dtype).array
    padded[tuple(slice(before, before + size) for size, (before, _) in sides)] = input.array
    return input.like(padded)


@export("where")
def where(condition: Tensor, *choices: Any) -> Any:
    if choices or not is_tensor(condition):
        raise Unsupported("torch.where with anything but one tensor")
    return condition.nonzero(as_tuple=True)
