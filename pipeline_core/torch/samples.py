"""What the picture shows of a dataset and of its samples. None of the program's code runs here."""

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from pipeline_core.engine.loader.loader import Source
from pipeline_core.engine.long_len import long_len
from pipeline_core.engine.values import Array, Element, Value, string
from pipeline_core.interpreter.classes import is_program_class
from pipeline_core.torch.base import state
from pipeline_core.torch.datasets import ConcatDataset, IterableDataset, Subset, TensorDataset
from pipeline_core.torch.tensor import Tensor

_PLAIN = (list, tuple, range, Tensor, np.ndarray)
_MOST_PARTS, _DEEPEST = 8, 4
_MOST_COMPARED = 32  # Datasets up to this length are drawn as one if they look alike.


def arrays(value: Any) -> Element:
    """Opaque values, and objects of the program's, are left out."""
    return tuple(map(Value, islice(_leaves(value, _DEEPEST), _MOST_PARTS)))


def _leaves(value: Any, depth: int) -> Iterator[Array]:
    if isinstance(value, Tensor):
        yield from () if value.opaque else [value.array.copy()]
    elif isinstance(value, str | bytes):
        yield string(value.encode(errors="replace") if isinstance(value, str) else value)
    elif isinstance(value, np.ndarray | np.generic):
        yield from [np.array(value)] if value.dtype.kind in "biuf" else ()
    elif _is_number(value) or (type(value) is list and value and all(map(_is_number, value))):
        yield np.array(value)
    elif isinstance(value, list | tuple | dict) and depth:
        for part in islice(value.values() if isinstance(value, dict) else value, _MOST_PARTS):
            yield from _leaves(part, depth - 1)


def _is_number(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63)


def _is_plain(items: Any) -> bool:
    return type(items) in _PLAIN and getattr(items, "ndim", 1) > 0


def _preview(dataset: Any, index: int) -> Element:
    """An example that only the program's code can give is shown as its index."""
    found: Element = ()
    if type(dataset) is Subset and _is_plain(dataset.indices) and index < len(dataset.indices):
        inner = arrays(dataset.indices[index])
        if inner and inner[0].array.dtype.kind in "iu" and not inner[0].array.ndim:
            return _preview(dataset.dataset, int(inner[0].array))
    elif type(dataset) is ConcatDataset and 0 <= index < len(dataset):
        return _preview(*dataset.locate(index))
    elif 0 <= index < _size(dataset) and _is_plain(dataset):
        found = arrays(dataset[index])
    elif 0 <= index < _size(dataset) and type(dataset) is TensorDataset:
        found = arrays([tensor[index] for tensor in dataset.tensors])
    return found or arrays(index)


def _size(dataset: Any) -> int:
    """It is 0 if the dataset has not told."""
    if _is_plain(dataset):
        return long_len(dataset)
    if type(dataset) in (Subset, TensorDataset):
        return _size(dataset.indices if type(dataset) is Subset else dataset.tensors[0])
    if type(dataset) is ConcatDataset:
        return len(dataset)
    return state().lengths.get(id(dataset), (None, 0))[1]


def source_of(dataset: Any) -> Source:
    title = "" if _is_plain(dataset) else type(dataset).__name__
    identity: Hashable = state().site()
    if is_program_class(type(dataset)):
        identity = id(state().lengths.setdefault(id(dataset), (dataset, 0))[0])
    elif size := _size(dataset):
        first = [_preview(dataset, index) for index in range(min(size, _MOST_COMPARED))]
        identity = size, repr([[v.array.ravel()[:_MOST_PARTS].tolist() for v in e] for e in first])
    is_iterable = isinstance(dataset, IterableDataset)
    return Source(title, identity, is_iterable, partial(_size, dataset), partial(_preview, dataset))
