"""What all stages of tf.data share. Each can be opened, and then asked for its next element.

Opening is an act of its own, since it gives a shuffle its next order even if nothing is read.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pipeline_core.engine.data.observer import DatasetObserver
from pipeline_core.engine.errors import InvalidArgumentError
from pipeline_core.engine.graph import ProgramObject
from pipeline_core.engine.limits import check_size
from pipeline_core.engine.philox import Seeds, Stream
from pipeline_core.engine.values import Array, Element

if TYPE_CHECKING:
    from pipeline_core.engine.environment import Environment
    from pipeline_core.trace.places import Place

INFINITE, UNKNOWN = -1, -2
AUTOTUNE = -1
CORES = 2  # The simulated machine has so many. A run that depends on them says so.

# A source and a position in it. The source is a stage's number, a file's name, or the
# examples that this one was cut from.
ExampleId = tuple[Hashable, int]

_NO_OBSERVER = DatasetObserver()


@dataclass(slots=True, eq=False)
class Item:
    """An element on its way through the stages, and where it came from."""

    values: Element
    examples: tuple[ExampleId, ...] = ()
    rows: Sequence[Item] = ()  # The items that a batch or a window was made of.
    identity: object = field(default_factory=object)

    def with_values(self, values: Element) -> Item:
        return Item(values, self.examples, self.rows, self.identity)


class Memory:
    """What a stage keeps from one pass to the next."""

    def __init__(self) -> None:
        self.picks: dict[tuple[int, int], int] = {}  # The unseeded picks that each pass repeats.
        self.stored: list[Item] | None = None  # A cache's complete pass.
        self._series: Stream | None = None

    def next_epoch_seeds(self, seeds: Seeds) -> Seeds:
        """A stage's seeds fix a whole series of seeds, and each pass takes the next of them."""
        self._series = self._series or Stream(seeds)
        return self._series.word(), self._series.word()


Memories = dict[tuple[int, int, int, int], Memory]


@dataclass(eq=False)
class IterationLog:
    """What one loop over a dataset did. The diagnosis reads it, and it never affects the run."""

    dataset: Stage
    eager: bool
    delivered: list[ExampleId] = field(default_factory=list)
    elements: int = 0
    sizes: dict[int, int] = field(default_factory=dict)  # The most that each generator yielded.
    # Each file, and the stage that read it.
    files: dict[bytes, Stage] = field(default_factory=dict)
    unpaired: dict[int, int] = field(default_factory=dict)  # Mismatched pairs, by their zip's site.
    replayed: set[int] = field(default_factory=set)  # The sites of the caches that it replayed.
    loops_begun_at_end: int | None = None  # None until this loop has reached its end.
    prints: int | None = None  # How often the program had printed after the last request.
    printed_during_request: bool = False
    printed_between_requests: bool = False


@dataclass(slots=True)
class Context:
    """What a stage may reach while it runs."""

    world: Environment
    memories: Memories
    log: IterationLog
    ticks_per_element: int  # Each element uses this many of a run's MAX_TICKS.
    shown: bool = True  # A dataset that is read inside a stage may be left out of the picture.

    @property
    def observer(self) -> DatasetObserver:
        return self.world.observer if self.shown else _NO_OBSERVER

    def spend(self) -> None:
        self.world.spend(self.ticks_per_element)

    def inner(self, shown: bool = False) -> Context:
        return Context(self.world, self.memories, self.log, self.ticks_per_element, shown)

    def memory(self, stage: Stage, shared: bool = True) -> Memory:
        """The stage's state between passes.

        Eager uses of the stage share it, but in a graph each use has its own. With `shared=False`,
        each use has its own in each dataset that the program loops over.
        """
        use = 0 if shared and self.log.eager else stage.use
        key = stage.site.number, stage.call, use, 0 if shared else self.log.dataset.site.number
        return self.memories.get(key) or self.memories.setdefault(key, Memory())


class Cursor:
    """The state of one pass over one stage. A stage that needs more fields extends it."""

    def __init__(self, stage: Stage, input: Cursor | None = None) -> None:
        self.stage, self.input = stage, input
        self.count = 0  # How many elements it has handled in this pass.
        self.held: list[Item] = []
        self.pulled: Item | None = None  # The input's latest element.

    def next(self, context: Context) -> Item | None:
        return self.stage.next(self, context)

    def pull(self, context: Context) -> Item | None:
        """The input's next element. An input that has ended is never asked again."""
        source = self.input
        item = self.pulled = source.stage.next(source, context) if source else None
        if item is None:
            self.input = None
        return item


class Stage(ProgramObject):
    """A bad argument fails where the stage is made: at the call if eager, else when it is run."""

    inputs: tuple[Stage, ...]
    _: KW_ONLY
    output_spec: str = ""  # Each component's dtype and shape, one on each line.
    use: int = 0  # Tells apart the branches of one pipeline that share this stage.
    call: int = 0  # Tells apart the calls of the function that made this stage.

    @property
    def input(self) -> Stage:
        return self.inputs[0]

    @property
    def runs_ahead(self) -> bool:
        """Whether TensorFlow gives it a thread, which reads before it is asked."""
        return False

    @property
    def calls_in_parallel(self) -> bool:
        """Whether several threads may run its function, or the datasets that this makes."""
        return self.runs_ahead

    @property
    def example_inputs(self) -> tuple[Stage, ...]:
        """The inputs whose examples it passes on. Those of a zip count as its first input's."""
        return self.inputs[:1]

    @property
    def may_stop_early(self) -> bool:
        """Whether it may end while an input has more to give."""
        return False

    @property
    def fused(self) -> Stage | None:
        """The following stage, if TensorFlow lets this one do its work."""
        return None

    def place(self) -> Place | None:
        """How it is drawn. A stage that does nothing to its elements has no place."""
        return None

    def open(self, context: Context) -> Cursor:
        return Cursor(self, self.input.open(context) if self.inputs else None)

    def next(self, cursor: Any, context: Context) -> Item | None:
        """`cursor` is what `open` returned. None is the end of the data."""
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


def duplicate(stage: Stage) -> Stage:
    """The same pipeline with the same memories, in which each stage is an object of its own."""
    return replace(stage, inputs=tuple(map(duplicate, stage.inputs)))


def examples_of(items: Sequence[Item]) -> tuple[ExampleId, ...]:
    return tuple([example for item in items for example in item.examples])


def boxed(content: object) -> Array:
    """A value that is not a tensor, such as a dataset, as a component of an element."""
    array = np.empty((), object)
    array[()] = content
    return array


def check_held(count: int, item: Item) -> None:
    """Enforces the memory limit on a stage that holds `count` elements like this one."""
    if not count % 64:
        arrays = [value.array for value in item.values]
        check_size(count * sum(array.nbytes for array in arrays if array.base is None))


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise InvalidArgumentError(complaint)


def require_positive(**sizes: int) -> None:
    for name, size in sizes.items():
        require(size > 0, f"{name} must be above 0; got {size}")
