"""The samplers, which decide the order of a dataset's indices.

As in PyTorch, most draw their order only when the first index is asked for.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.limits import MAX_STEPS
from pipeline_core.engine.loader.loader import Order, Share
from pipeline_core.engine.mersenne import Twister, draws_for
from pipeline_core.interpreter.attributes import allow
from pipeline_core.interpreter.calls import self_guarded
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.extensible import Extensible
from pipeline_core.interpreter.iteration import iterate, metered
from pipeline_core.interpreter.operators import get_item
from pipeline_core.torch import dtypes
from pipeline_core.torch.base import export_data, integer, state
from pipeline_core.torch.datasets import length
from pipeline_core.torch.random import draws_of, permutation, weighted
from pipeline_core.torch.tensor import paid_tensor

_DRAWN_AT_ONCE = 32  # With replacement.


@export_data("sampler")
class Sampler(Extensible):
    _line: int

    def __new__(cls, /, *args: Any, **kwargs: Any) -> Self:
        if (args or kwargs) and cls.__init__ is object.__init__:
            raise failure(TypeError, f"{cls.__name__}() takes no arguments")
        sampler = super().__new__(cls)
        sampler._line = state().line
        return sampler

    def __iter__(self) -> Iterator[Any]:
        raise failure(NotImplementedError, "a Sampler needs __iter__")

    def _decided(self, order: Order) -> Order:
        """A loader that is waiting for this sampler shows the order."""
        if order.indices and (watched := state().watched) and watched[0] is self:
            watched[1].append(order._replace(line=self._line))
        return order


def _require_count(name: str, value: Any) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or value <= 0:
        phrase = f"{name} should be a positive integer value"
        raise failure(ValueError, phrase, "empty_dataset" * (name == "num_samples"), phrase)


def _require_flag(name: str, value: Any, kind: type[Exception] = ValueError) -> None:
    if not isinstance(value, bool):
        raise failure(kind, f"{name} must be True or False", phrase="should be a boolean value")


@export_data("sampler")
class SequentialSampler(Sampler):
    def __init__(self, data_source: Any) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[int]:
        order = Order("sequential", range(length(self.data_source)))
        return iterate(self._decided(order).indices)

    def __len__(self) -> int:
        return length(self.data_source)


@export_data("sampler")
class RandomSampler(Sampler):
    def __init__(
        self,
        data_source: Any,
        replacement: Any = False,
        num_samples: Any = None,
        generator: Any = None,
    ) -> None:
        self.data_source, self.replacement, self.generator = data_source, replacement, generator
        self._num_samples = num_samples
        _require_flag("replacement", replacement, TypeError)
        _require_count("num_samples", self.num_samples)

    @property
    def num_samples(self) -> Any:
        return length(self.data_source) if self._num_samples is None else self._num_samples

    def __iter__(self) -> Iterator[int]:
        return metered(index for order in self._orders() for index in self._decided(order).indices)

    def _orders(self) -> Iterator[Order]:
        if not (n := length(self.data_source)):
            raise Unsupported("sampling from an empty dataset")
        draws = draws_of(self.generator)
        if self.generator is None:
            draws = draws_for(draws.next_seed(), state().world)
        size = _DRAWN_AT_ONCE if self.replacement else n
        whole, rest = divmod(self.num_samples, size)
        # Even a rest of nothing is drawn, which moves a generator of the program's on.
        for turn in range(whole + 1):
            count = size if turn < whole else rest
            if self.replacement:
                yield Order("replacement", draws.integers(n, count).tolist())
            elif count or self.generator:
                yield Order("random", permutation(n, draws, count))

    def __len__(self) -> int:
        return int(self.num_samples)


@export_data("sampler")
class SubsetRandomSampler(Sampler):
    def __init__(self, indices: Any, generator: Any = None) -> None:
        self.indices, self.generator = indices, generator

    def __iter__(self) -> Iterator[Any]:
        return metered(self._indices())

    def _indices(self) -> Iterator[Any]:
        places = permutation(length(self.indices), draws_of(self.generator))
        order = Order("subset", [get_item(self.indices, place) for place in places])
        yield from self._decided(order).indices

    def __len__(self) -> int:
        return length(self.indices)


@export_data("sampler")
class WeightedRandomSampler(Sampler):
    def __init__(
        self, weights: Any, num_samples: Any, replacement: Any = True, generator: Any = None
    ) -> None:
        _require_count("num_samples", num_samples)
        _require_flag("replacement", replacement)
        self.weights = paid_tensor(weights, dtypes.FLOAT64)
        if self.weights.ndim != 1:
            phrase = "weights should be a 1d sequence"
            raise failure(ValueError, phrase, phrase=phrase)
        self.num_samples, self.replacement, self.generator = num_samples, replacement, generator

    def __iter__(self) -> Iterator[int]:
        return metered(self._indices())

    def _indices(self) -> Iterator[int]:
        drawn = weighted(self.weights.values, self.num_samples, self.replacement, self.generator)
        yield from self._decided(Order("weighted", drawn)).indices

    def __len__(self) -> int:
        return int(self.num_samples)


@export_data("sampler")
class BatchSampler(Sampler):
    def __init__(self, sampler: Any, batch_size: Any, drop_last: Any) -> None:
        _require_count("batch_size", batch_size)
        _require_flag("drop_last", drop_last)
        self.sampler, self.batch_size, self.drop_last = sampler, batch_size, drop_last

    def __iter__(self) -> Iterator[list[Any]]:
        return metered(self._batches())

    def _batches(self) -> Iterator[list[Any]]:
        indices, size = iterate(self.sampler), min(self.batch_size, MAX_STEPS)
        while (batch := list(islice(indices, size))) and (len(batch) == size or not self.drop_last):
            yield batch

    def __len__(self) -> int:
        spare = 0 if self.drop_last else self.batch_size - 1
        return int((length(self.sampler) + spare) // self.batch_size)


@export_data("distributed")
class DistributedSampler(Sampler):
    def __init__(
        self,
        dataset: Any,
        num_replicas: Any = None,
        rank: Any = None,
        shuffle: Any = True,
        seed: Any = 0,
        drop_last: Any = False,
    ) -> None:
        if num_replicas is None or rank is None:
            raise Unsupported("a process group; give DistributedSampler num_replicas and rank")
        if not 0 <= integer("rank", rank) < integer("num_replicas", num_replicas):
            text = "rank must be from 0 to num_replicas - 1"
            raise failure(ValueError, text, phrase=f"Invalid rank {rank}")
        self.dataset, self.num_replicas, self.rank, self.epoch = dataset, num_replicas, rank, 0
        self.shuffle, self.seed, self.drop_last = shuffle, seed, drop_last
        self.num_samples = (
            length(dataset) + (0 if drop_last else num_replicas - 1)
        ) // num_replicas
        self.total_size = self.num_samples * num_replicas

    def set_epoch(self, epoch: Any) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[int]:
        n, share = length(self.dataset), Share(self.num_replicas, self.rank, self.total_size)
        execution().spend(share.total)
        if (n < share.total) if self.drop_last else (n > share.total or n == 0 < share.total):
            raise Unsupported("a dataset whose length has changed since its sampler was made")
        order = Order("sequential", range(n), share=share)
        if self.shuffle:
            if not all(type(number) is int for number in (self.seed, self.epoch)):
                raise Unsupported("a seed or an epoch other than a Python int")
            seed = integer("seed", self.seed + self.epoch)
            order = Order("seeded", permutation(n, Twister(seed)), seed, share)
        return iterate(share.of(self._decided(order).indices))

    def __len__(self) -> int:
        return int(self.num_samples)


allow([Sampler], {"__iter__ __len__": self_guarded})
allow([SequentialSampler, RandomSampler], {"data_source": None})
allow([RandomSampler, WeightedRandomSampler], {"replacement num_samples generator": None})
allow([WeightedRandomSampler], {"weights": None})
allow([SubsetRandomSampler], {"indices generator": None})
allow([BatchSampler], {"sampler batch_size drop_last": None})
allow([DistributedSampler], {"set_epoch": self_guarded, "dataset num_replicas rank epoch": None})
allow([DistributedSampler], {"shuffle seed drop_last num_samples total_size": None})
