"""What the program has built, and what a loop over it asks of the program's own code."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from pipeline_core.engine.data.stage import Item
from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.graph import ProgramObject
from pipeline_core.engine.values import Element
from pipeline_core.trace.places import Caption

T = TypeVar("T")


class Source(NamedTuple):
    """A loader's dataset, as it is drawn."""

    title: str
    identity: Hashable  # Loaders of the same data are drawn with one source.
    is_iterable: bool
    size: Callable[[], int]  # It is 0 until the dataset has told.
    # What an example looks like before it is loaded. The program's code is not run for this.
    preview: Callable[[int], Element]


class Captions(NamedTuple):
    """What the places of a small loader say of the real one."""

    source: Caption = Caption()
    sampler: Caption = Caption()
    workers: Caption = Caption()
    output: Caption = Caption()


class Loader(ProgramObject):
    source: Source
    sampler: str  # Its title. An iterable dataset has none.
    is_batched: bool
    batch_size: int | None  # None if it is not batched, or if a batch sampler decides.
    drop_last: bool
    num_workers: int
    prefetch_factor: int
    persistent_workers: bool
    in_order: bool
    captions: Captions

    @property
    def is_iterable(self) -> bool:
        return self.source.is_iterable


class Share(NamedTuple):
    """One rank's part of an order, which is first made `total` long."""

    num_replicas: int
    rank: int
    total: int

    def padded(self, order: Sequence[T]) -> list[T]:
        """A short order starts again from its beginning, and a long one loses its end."""
        return [order[place % len(order)] for place in range(self.total)]

    def of(self, order: Sequence[T]) -> list[T]:
        return self.padded(order)[self.rank :: self.num_replicas]


class Order(NamedTuple):
    """The indices that a sampler has decided on at one time."""

    kind: Literal["sequential", "random", "subset", "replacement", "weighted", "seeded"]
    indices: Sequence[Any]
    seed: int = 0  # Of a seeded one.
    share: Share | None = None
    line: int = 0  # Where the sampler was built.


class Process(Protocol):
    """The program's own process or a worker, each with its dataset."""

    def running(self) -> AbstractContextManager[None]:
        """The other methods are called inside this."""

    def start(self) -> None:
        """Call `worker_init_fn`."""

    def stream(self) -> Iterator[Any]:
        """Begin to read an iterable dataset."""

    def load(self, index: Any) -> Any:
        """`dataset[index]`."""

    def collate(self, samples: Any) -> Any:
        """Call `collate_fn`. A worker's result is a copy, since it is sent to the program."""

    def arrays(self, value: Any) -> Element:
        """The numbers and texts in a sample or a batch, for the picture."""

    def reported(self, error: Exception) -> Exception:
        """What the program sees of an error in this process. Halts if it is the simulator's."""


@dataclass(eq=False)
class Task:
    """One batch, from the moment when its indices are handed out."""

    number: int  # From 0, within its loop.
    indices: Sequence[Any]  # For an iterable dataset, only their number counts.
    worker: int | None = None
    sent: int = 0  # In a timed run, when it was handed out.
    samples: list[Any] = field(default_factory=list)
    rows: list[Item] = field(default_factory=list)  # The samples, if the run is shown or timed.
    outcome: Literal["batch", "end", "error", None] = None
    result: Any = None  # The batch, or the error.
    ready: int = 0  # In a timed run, when it was finished.


def position_of(index: Any) -> int | None:
    """An index as a number, if it is one of any kind. A dataset may also take other keys."""
    with suppress(TypeError, Unsupported):
        return number if abs(number := operator.index(index)) < 2**63 else None
    return None
