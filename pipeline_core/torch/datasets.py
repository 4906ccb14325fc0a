"""The classes of datasets, and `random_split`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.interpreter.attributes import allow
from pipeline_core.interpreter.calls import self_guarded
from pipeline_core.interpreter.classes import is_program_class
from pipeline_core.interpreter.extensible import Extensible
from pipeline_core.interpreter.iteration import collect, iterate, metered
from pipeline_core.interpreter.library import BUILTINS
from pipeline_core.interpreter.operators import get_item
from pipeline_core.torch.base import export_data, state
from pipeline_core.torch.random import draws_of, permutation
from pipeline_core.torch.splits import split_sizes
from pipeline_core.torch.tensor import Tensor


def length(items: Any) -> int:
    """The picture shows what a dataset has last said, since asking it again runs its code."""
    found: int = BUILTINS["len"](items)
    if is_program_class(type(items)):
        state().lengths[id(items)] = items, found
    return found


@export_data("dataset")
class Dataset(Extensible):
    def __getitem__(self, index: Any) -> Any:
        text = "Subclasses of Dataset should implement __getitem__"
        raise failure(NotImplementedError, text, phrase=text)

    def __add__(self, other: Any) -> Dataset:
        return ConcatDataset([self, other])


@export_data("dataset")
class IterableDataset(Dataset):
    def __new__(cls, /, *args: Any, **kwargs: Any) -> IterableDataset:
        if not hasattr(cls, "__iter__"):
            text = f"{cls.__name__} is an IterableDataset, so it needs __iter__"
            raise failure(TypeError, text, phrase="Can't instantiate abstract class")
        if (args or kwargs) and cls.__init__ is object.__init__:
            raise failure(TypeError, f"{cls.__name__}() takes no arguments")
        return super().__new__(cls)

    def __add__(self, other: Any) -> Dataset:
        return ChainDataset([self, other])


@export_data("dataset")
class TensorDataset(Dataset):
    def __init__(self, *tensors: Any) -> None:
        if not tensors or not all(isinstance(tensor, Tensor) for tensor in tensors):
            raise Unsupported("a TensorDataset of anything but tensors")
        if len({tensor.size(0) for tensor in tensors}) > 1:
            text = "Size mismatch between tensors"
            raise failure(AssertionError, text, phrase=text)
        self.tensors = tensors

    def __getitem__(self, index: Any) -> tuple[Any, ...]:
        if type(index) is int:  # A row is a view, so it costs far less than other indexing.
            return tuple([tensor[index] for tensor in self.tensors])
        return tuple(get_item(tensor, index) for tensor in self.tensors)

    def __len__(self) -> int:
        return length(self.tensors[0])


@export_data("dataset")
class Subset(Dataset):
    def __init__(self, dataset: Any, indices: Any) -> None:
        if type(self).__getitem__ is not Subset.__getitem__:
            text = "a Subset that overrides __getitem__ must override __getitems__ too"
            raise failure(NotImplementedError, text, phrase="but not __getitems__")
        self.dataset, self.indices = dataset, indices

    def __getitem__(self, idx: Any) -> Any:
        if isinstance(idx, list):
            return get_item(self.dataset, [get_item(self.indices, each) for each in idx])
        return get_item(self.dataset, get_item(self.indices, idx))

    def __len__(self) -> int:
        return length(self.indices)


@export_data("dataset")
class ConcatDataset(Dataset):
    def __init__(self, datasets: Any) -> None:
        self.datasets = collect(datasets)
        if not self.datasets or any(isinstance(part, IterableDataset) for part in self.datasets):
            raise failure(AssertionError, "ConcatDataset needs datasets that are read by index")
        self.cumulative_sizes = list(accumulate(map(length, self.datasets)))

    def locate(self, index: int) -> tuple[Any, Any]:
        """The dataset that has this example, and the example's index there."""
        number = bisect_right(self.cumulative_sizes, index)
        if number == len(self.datasets):
            raise failure(IndexError, "list index out of range", phrase="index out of range")
        return self.datasets[number], index - self.cumulative_sizes[number - 1] if number else index

    def __getitem__(self, idx: Any) -> Any:
        if not hasattr(idx, "__index__"):
            raise Unsupported(f"a {type(idx).__name__} as an index of a ConcatDataset")
        if idx < -len(self):
            raise failure(ValueError, "this negative index lies before the dataset's start")
        return get_item(*self.locate(idx + len(self) if idx < 0 else idx))

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


@export_data("dataset")
class ChainDataset(IterableDataset):
    def __init__(self, datasets: Any) -> None:
        self.datasets = datasets

    def _parts(self) -> Iterator[IterableDataset]:
        for part in iterate(self.datasets):
            if not isinstance(part, IterableDataset):
                text = "ChainDataset only supports IterableDataset"
                raise failure(AssertionError, text, phrase=text)
            yield part

    def __iter__(self) -> Iterator[Any]:
        return metered(example for part in self._parts() for example in iterate(part))

    def __len__(self) -> int:
        return sum(map(length, self._parts()))


allow([Dataset], {"__getitem__": self_guarded})
allow([TensorDataset, Subset, ConcatDataset, ChainDataset], {"__len__": self_guarded})
allow([TensorDataset], {"tensors": None})
allow([Subset], {"dataset indices": None})
allow([ConcatDataset, ChainDataset], {"datasets": None})
allow([ConcatDataset], {"cumulative_sizes": None})


@export_data("dataset")
def random_split(dataset: Any, lengths: Any, generator: Any = None) -> list[Subset]:
    given = collect(lengths)
    if not isinstance(lengths, list | tuple) or not set(map(type, given)) <= {int, float}:
        raise Unsupported("lengths other than a list of Python's numbers")
    counts = split_sizes(total := length(dataset), given)
    if sum(counts) != total:
        text = f"the lengths add up to {sum(counts)}, but the dataset has {total} examples"
        raise failure(ValueError, text, phrase="Sum of input lengths does not equal")
    if float in map(type, counts):
        raise failure(TypeError, "lengths must be whole numbers, or fractions that add up to 1")
    order = permutation(total, draws_of(generator))
    ends = zip(accumulate(counts), counts, strict=True)
    return [Subset(dataset, order[end - count : end]) for end, count in ends]
