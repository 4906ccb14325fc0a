"""The default `collate_fn`: it turns a list of samples into one sample of batches."""

import copy
from collections import deque
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.interpreter.classes import is_program_class
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.operators import get_item
from pipeline_core.torch import dtypes
from pipeline_core.torch.base import export_data, state
from pipeline_core.torch.creation import stack
from pipeline_core.torch.tensor import Tensor, paid_tensor

_CANNOT = "batch must contain tensors, numpy arrays, numbers, dicts or lists"


def _rebuilt(like: Any, parts: list[Any]) -> Any:
    """A plain tuple becomes a list."""
    if isinstance(like, dict):
        twin = copy.copy(like)
        dict.update(twin, zip(like, parts, strict=True))
        return twin
    return type(like)(*parts) if hasattr(like, "_fields") else parts


@export_data("dataloader")
def default_collate(batch: Any) -> Any:
    if not isinstance(batch, list | tuple):
        raise Unsupported(f"collating a {type(batch).__name__}")
    first = get_item(batch, 0)
    execution().spend(len(batch))
    if isinstance(first, np.ndarray):
        if first.dtype.kind in "SUO":
            raise failure(TypeError, f"cannot collate arrays of {first.dtype}", phrase=_CANNOT)
        batch = [paid_tensor(sample) for sample in batch]
    if isinstance(first, Tensor | np.ndarray):
        return _stacked(batch)
    if isinstance(first, np.number | np.bool_ | int | float):
        return paid_tensor(list(batch), dtypes.FLOAT64 if type(first) is float else None)
    if isinstance(first, str | bytes):
        return batch
    if isinstance(first, dict):
        columns = ([get_item(sample, key) for sample in batch] for key in first)
        return _rebuilt(first, [default_collate(column) for column in columns])
    if isinstance(first, list | tuple):
        return _rebuilt(first, [default_collate(column) for column in _columns(batch)])
    if first is None or isinstance(first, set) or is_program_class(type(first)):
        raise failure(TypeError, f"cannot collate a {type(first).__name__}", phrase=_CANNOT)
    raise Unsupported(f"collating a {type(first).__name__}")


def _columns(batch: list[Any] | tuple[Any, ...]) -> list[tuple[Any, ...]]:
    if not all(isinstance(sample, list | tuple) for sample in batch):
        raise Unsupported("collating samples of different kinds")
    if len(set(map(len, batch))) > 1 and not hasattr(batch[0], "_fields"):
        phrase = "each element in list of batch should be of equal size"
        raise failure(RuntimeError, "these lists differ in length", "uneven_collate", phrase)
    return list(zip(*batch, strict=False))


def _stacked(batch: Any) -> Tensor:
    """A worker stacks into shared memory, which has the first sample's dtype and size."""
    if "worker_info" in state().process:
        if len({getattr(sample, "dtype", None) for sample in batch}) > 1:
            raise Unsupported("collating different dtypes in a worker")
        if len({sample.shape for sample in batch}) > 1:
            raise failure(RuntimeError, "these tensors differ in shape", "uneven_collate")
    return stack(batch)


@export_data("dataloader")
def default_convert(data: Any) -> Any:
    """What a loader without a `batch_size` does to each sample."""
    execution().spend()
    if isinstance(data, np.ndarray | np.number | np.bool_) and data.dtype.kind not in "SUO":
        return paid_tensor(data)
    if isinstance(data, dict | list | tuple):
        parts = data.values() if isinstance(data, dict) else data
        return _rebuilt(data, [default_convert(part) for part in parts])
    if isinstance(data, range | deque | np.bytes_):
        raise Unsupported(f"converting a {type(data).__name__}")
    return data
