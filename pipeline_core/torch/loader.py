"""`DataLoader`: it checks its arguments as PyTorch does, and starts the engine's iterators."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import Any, Self

from pipeline_core.engine.errors import Limit, Unsupported, failure
from pipeline_core.engine.graph import ProgramObject
from pipeline_core.engine.limits import MAX_STEPS, MAX_WORKERS
from pipeline_core.engine.loader.iterators import (
    LoaderIterator,
    MultiProcessIterator,
    SingleProcessIterator,
)
from pipeline_core.engine.loader.loader import Captions, Loader, Order
from pipeline_core.interpreter.classes import Instance
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.iteration import collect, iterate
from pipeline_core.interpreter.program_errors import Unprintable, as_program_error
from pipeline_core.torch import samples
from pipeline_core.torch.base import EXPORTS, export_data, integer, state
from pipeline_core.torch.collate import default_collate, default_convert
from pipeline_core.torch.datasets import IterableDataset, length
from pipeline_core.torch.processes import MainProcess, Parent, get_worker_info
from pipeline_core.torch.random import draws_of
from pipeline_core.torch.samplers import (
    BatchSampler,
    DistributedSampler,
    RandomSampler,
    Sampler,
    SequentialSampler,
)

_END = object()
_BATCH_PRICE = 20  # In steps.


def _forbid(is_wrong: object, text: str, phrase: str, cause: str = "") -> None:
    if is_wrong:
        raise failure(ValueError, text, cause, phrase)


@export_data("dataloader")
class DataLoader(Exposed):
    NAMES = (
        *("batch_sampler", "batch_size", "collate_fn", "dataset", "drop_last", "generator"),
        *("in_order", "num_workers", "persistent_workers", "pin_memory", "prefetch_factor"),
        *("sampler", "worker_init_fn", "__iter__", "__len__"),
    )
    ABSENT = ("set_epoch", "shuffle")

    def __init__(
        self,
        dataset: Any,
        batch_size: Any = 1,
        shuffle: bool | int | None = None,
        sampler: Any = None,
        batch_sampler: Any = None,
        num_workers: int = 0,
        collate_fn: Any = None,
        pin_memory: bool = False,
        drop_last: Any = False,
        timeout: float = 0,
        worker_init_fn: Any = None,
        multiprocessing_context: str | None = None,
        generator: Any = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        in_order: bool = True,
    ) -> None:
        if timeout or multiprocessing_context not in (None, "fork" if num_workers else None):
            raise Unsupported("a timeout, or workers that are not forked")
        self.dataset, self.generator, self.pin_memory = dataset, generator, pin_memory
        self.worker_init_fn, self.in_order = worker_init_fn, in_order
        self._set_workers(integer("num_workers", num_workers), prefetch_factor, persistent_workers)
        self._is_iterable = isinstance(dataset, IterableDataset)
        self.batch_size, self.drop_last = batch_size, drop_last
        self._set_samplers(bool(shuffle), sampler, batch_sampler)
        default = default_convert if self.batch_sampler is None else default_collate
        self.collate_fn = (
            EXPORTS[f"utils.data.{default.__name__}"] if collate_fn is None else collate_fn
        )
        self.built = ProgramObject(state().site())
        self.captions = Captions()
        self._loader: Loader | None = None
        self._iterator: DataLoaderIter | None = None

    def _set_workers(self, count: int, prefetch_factor: int | None, persistent: bool) -> None:
        _forbid(count < 0, "num_workers must be 0 or more", "should be non-negative")
        if prefetch_factor is not None:
            _forbid(not count, "prefetch_factor needs workers", "only be specified in multiproc")
            negative = integer("prefetch_factor", prefetch_factor) < 0
            _forbid(negative, "prefetch_factor is negative", "should be non-negative")
        _forbid(persistent and not count, "there are no workers to keep", "needs num_workers > 0")
        self.num_workers, self.persistent_workers = count, persistent
        self.prefetch_factor = 2 if count and prefetch_factor is None else prefetch_factor

    def _set_samplers(self, shuffle: bool, sampler: Any, batch_sampler: Any) -> None:
        is_ordered = shuffle or sampler is not None
        _forbid(
            self._is_iterable and (is_ordered or batch_sampler is not None),
            "an IterableDataset has no indices to shuffle or sample",
            "DataLoader with IterableDataset: expected unspecified",
            "iterable_has_no_indices",
        )
        exclusive = "mutually exclusive"
        _forbid(
            shuffle and sampler is not None, "give shuffle or a sampler", exclusive, "two_orders"
        )
        if batch_sampler is not None:
            is_decided = is_ordered or self.batch_size != 1 or self.drop_last
            _forbid(is_decided, "a batch_sampler decides the batches by itself", exclusive)
            self.batch_size, self.drop_last = None, False
        _forbid(self.batch_size is None and self.drop_last, "drop_last needs batches", exclusive)
        if sampler is None and self._is_iterable:
            sampler = Unprintable()
        elif sampler is None:
            shuffled = partial(RandomSampler, generator=self.generator)
            sampler = (shuffled if shuffle else SequentialSampler)(self.dataset)
        if self.batch_size is not None:
            batch_sampler = BatchSampler(sampler, self.batch_size, self.drop_last)
        self.sampler, self.batch_sampler = sampler, batch_sampler

    def __len__(self) -> int:
        if not self._is_iterable:
            return length(self._index_sampler)
        size = self.batch_size or 1
        return int((length(self.dataset) + (0 if self.drop_last else size - 1)) // size)

    def __iter__(self) -> DataLoaderIter:
        if self._iterator is not None:
            self._iterator.loop.begin(self._indices())
            return self._iterator
        world, loader, indices = state().world, self._described(), self._indices()
        base_seed = draws_of(self.generator).next_seed()
        if not self.num_workers:
            process = MainProcess(self.dataset, self.collate_fn)
            return DataLoaderIter(self, SingleProcessIterator(world, loader, indices, process))
        self._check_workers()
        objects = self.dataset, self.collate_fn, self.worker_init_fn
        loop = MultiProcessIterator(
            world, loader, Parent(objects, self.num_workers, base_seed).fork
        )
        loop.begin(self._indices())  # PyTorch asks for the sampler's iterator a second time.
        iterator = DataLoaderIter(self, loop)
        self._iterator = iterator if self.persistent_workers else None
        return iterator

    def _check_workers(self) -> None:
        if not self.prefetch_factor:
            raise failure(AssertionError, "prefetch_factor must be above 0")
        if get_worker_info():
            raise Unsupported("a worker that starts workers")
        if self.num_workers > MAX_WORKERS:
            raise Limit(f"a DataLoader has more than {MAX_WORKERS} workers")

    @property
    def _index_sampler(self) -> Any:
        return self.sampler if self.batch_sampler is None else self.batch_sampler

    @property
    def _ordering_sampler(self) -> Any:
        """The one that is drawn: that inside a plain BatchSampler."""
        is_plain = type(self.batch_sampler) is BatchSampler
        return self.batch_sampler.sampler if is_plain else self._index_sampler

    def _indices(self) -> Iterator[Sequence[Any]]:
        """For each batch. An iterable dataset has none, so only their number counts."""
        if self._is_iterable:
            return repeat(range(min(self.batch_size or 1, MAX_STEPS)))
        return _Indices(self._described(), self._index_sampler, self._ordering_sampler)

    def _described(self) -> Loader:
        if self._loader is None:
            assert self.built
            outer, sampler = self._index_sampler, self._ordering_sampler
            title = type(sampler).__name__ if isinstance(sampler, Instance | Sampler) else "sampler"
            if isinstance(sampler, DistributedSampler):
                title += f"(rank={sampler.rank})"
            is_plain = type(self.batch_sampler) is BatchSampler
            self._loader = Loader(
                self.built.site,
                samples.source_of(self.dataset),
                title,
                is_batched=self.batch_sampler is not None,
                batch_size=outer.batch_size if is_plain else None,
                drop_last=is_plain and outer.drop_last,
                num_workers=self.num_workers,
                prefetch_factor=self.prefetch_factor or 0,
                persistent_workers=bool(self.persistent_workers),
                in_order=bool(self.in_order),
                captions=self.captions,
            )
        return self._loader


class _Indices:
    """The indices of each batch. It tells the observer of the orders that they come from."""

    def __init__(self, loader: Loader, sampler: Any, ordering: Any) -> None:
        self._loader, self._ordering, self._orders = loader, ordering, list[Order]()
        with state().watching(ordering, self._orders):
            self._batches = iterate(sampler)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Sequence[Any]:
        with state().watching(self._ordering, self._orders):
            indices = next(self._batches, _END)
        while self._orders:
            state().world.observer.ordered(self._loader, self._orders.pop(0))
        if indices is _END:
            raise StopIteration
        return collect(indices) if self._loader.is_batched else [indices]


class DataLoaderIter(Exposed):
    NAMES, ABSENT = ("__next__",), ("next",)

    def __init__(self, owner: DataLoader, loop: LoaderIterator) -> None:
        self._owner, self.loop = owner, loop

    def __iter__(self) -> Self:
        return self

    def __len__(self) -> int:
        if self.loop.loader.is_iterable:
            raise Unsupported("the length of an iterator over an IterableDataset")
        return len(self._owner)

    def __next__(self) -> Any:
        execution().spend(_BATCH_PRICE)
        if (task := self.loop.next()) is None:
            raise as_program_error(StopIteration())
        delivered, line = state().delivered, self.loop.loader.site.line
        delivered[line] = max(delivered[line], self.loop.returned)
        return task.result
