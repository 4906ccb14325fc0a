"""What all stages of tf.data share. Each can be opened and asked for its next element.

Opening is an act of its own, since it deals a shuffle its next order even if nothing is read.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from pipeline_core.engine.errors import InvalidArgumentError
from pipeline_core.engine.graph import Built
from pipeline_core.engine.observer import Observer
from pipeline_core.engine.philox import Stream
from pipeline_core.engine.values import Array, Element

if TYPE_CHECKING:
    from pipeline_core.engine.data.files import FileReader
    from pipeline_core.engine.world import World

INFINITE, UNKNOWN = -1, -2
AUTOTUNE = -1
CORES = 2  # Of the simulated machine. A run that depends on them says so.

# A source and a position in it. The source is a stage's number, a file's name, or the
# examples that this one was cut from.
Example = tuple[Hashable, int]

_BLIND = Observer()


@dataclass(slots=True)
class Item:
    """An element on its way, and where it came from."""

    values: Element
    examples: tuple[Example, ...] = field(default=(), compare=False)
    rows: Sequence[Item] = field(default=(), compare=False)  # Of a batch.
    token: int = field(default=-1, compare=False)  # A recorder's note.


@dataclass
class Memory:
    """What a stage keeps from one pass to the next."""

    dealer: Stream | None = None
    picks: dict[tuple[int, int], int] = field(default_factory=dict)
    stored: list[Item] | None = None


Memories = dict[tuple[int, int, int, int], Memory]


@dataclass(eq=False)
class Reading:
    """What one traversal did. It is evidence for later verdicts, and steers nothing."""

    dataset: Stage
    eager: bool
    delivered: list[Example] = field(default_factory=list)
    elements: int = 0
    sizes: dict[int, int] = field(default_factory=dict)  # The most that each generator yielded.
    files: dict[bytes, FileReader] = field(default_factory=dict)  # Those that it opened.
    unpaired: dict[int, int] = field(default_factory=dict)  # By the number of a zip.
    replayed: set[int] = field(default_factory=set)  # The numbers of caches.
    ended: int | None = None  # How many readings had begun by then.
    prints: int | None = None  # How often the program had printed after the last request.
    spoke: bool = False  # Did it print, while it worked on a request?
    interrupted: bool = False  # Did the program print between two requests?


@dataclass(slots=True)
class Context:
    """What a stage may reach while it runs."""

    world: World
    memories: Memories
    reading: Reading
    cost: int  # Of one element, towards the limit of a run.
    shown: bool = True  # The datasets inside a flat_map are not.

    @property
    def observer(self) -> Observer:
        return self.world.observer if self.shown else _BLIND

    def spend(self) -> None:
        self.world.spend(self.cost)

    def inner(self) -> Context:
        return Context(self.world, self.memories, self.reading, self.cost, shown=False)

    def memory(self, stage: Stage, shared: bool = True) -> Memory:
        """An eager dataset is one object wherever it is used. A graph holds a copy for each use."""
        use = 0 if shared and self.reading.eager else stage.use
        key = stage.site.number, stage.call, use, 0 if shared else self.reading.dataset.site.number
        return self.memories.get(key) or self.memories.setdefault(key, Memory())


@dataclass
class Cursor:
    """One pass over one stage."""

    stage: Stage
    input: Cursor | None = None
    count: int = 0
    offset: int = 0
    held: list[Item] = field(default_factory=list)

    def next(self, context: Context) -> Item | None:
        return self.stage.next(self, context)

    def pull(self, context: Context) -> Item | None:
        """The input's next element. An input that has ended is never asked again."""
        source = self.input
        item = source.stage.next(source, context) if source else None
        if item is None:
            self.input = None
        return item


@dataclass(frozen=True, eq=False)
class Stage(Built):
    """A bad argument fails where the stage is made: at the call if eager, else when it is run."""

    inputs: tuple[Stage, ...]
    _: KW_ONLY
    wire: str = field(default="", compare=False)  # Each component's dtype and shape, one a line.
    use: int = 0  # Counts the branches of one pipeline that share it.
    call: int = 0  # Counts the calls of the function that made it.

    @property
    def input(self) -> Stage:
        return self.inputs[0]

    @property
    def runs_ahead(self) -> bool:
        """Does TensorFlow give it a thread, which reads before it is asked?"""
        return False

    def open(self, context: Context) -> Cursor:
        return Cursor(self, self.input.open(context) if self.inputs else None)

    def next(self, cursor: Any, context: Context) -> Item | None:
        """`cursor` is what `open` returned."""
        return cursor.pull(context)  # type: ignore[no-any-return]

    def cardinality(self) -> int:
        return UNKNOWN


class OneForOne(Stage):
    """Gives as many elements as it gets."""

    def cardinality(self) -> int:
        return self.input.cardinality()


def walk(stage: Stage) -> Iterator[Stage]:
    """A pipeline's stages, each after its inputs."""
    for source in stage.inputs:
        yield from walk(source)
    yield stage


def boxed(content: object) -> Array:
    """A value that is not a tensor, such as a dataset, as a component of an element."""
    array = np.empty((), object)
    array[()] = content
    return array


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise InvalidArgumentError(complaint)


def require_positive(**sizes: int) -> None:
    for name, size in sizes.items():
        require(size > 0, f"{name} must be above 0; got {size}")
