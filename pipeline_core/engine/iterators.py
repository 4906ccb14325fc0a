"""Reading a dataset: what TensorFlow rewrites first, and the state of one traversal."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pipeline_core.engine.errors import InvalidArgumentError, OpError, OutOfRangeError
from pipeline_core.engine.graph import Built, Op
from pipeline_core.engine.observer import Observer
from pipeline_core.engine.shuffle import Shuffle
from pipeline_core.engine.stages import Cursor, Map, Memory, Repeat, Skip, Stage, Take, Transform
from pipeline_core.engine.values import Element

if TYPE_CHECKING:
    from pipeline_core.engine.threads import Thread
    from pipeline_core.engine.world import World


class Context:
    """What a stage may reach while it runs."""

    def __init__(self, world: World, memory: Memory) -> None:
        self.world = world
        self.memory = memory

    @property
    def observer(self) -> Observer:
        return self.world.observer


def chain(stage: Stage) -> list[Stage]:
    """A pipeline's stages, source first."""
    return [*chain(stage.input), stage] if isinstance(stage, Transform) else [stage]


def optimised(stage: Stage) -> Stage:
    """Drop stages that do nothing and fuse shuffle with repeat. Both change later orders."""
    if not isinstance(stage, Transform):
        return stage
    source = optimised(stage.input)
    match stage:
        case Repeat(count=1) | Skip(count=0) | Map(identity=True):
            return source
        case Take() if stage.count < 0:
            return source
        case Repeat() if isinstance(source, Shuffle) and source.repeat is None:
            if stage.count == 0 or stage.count < -1:
                raise InvalidArgumentError(
                    "a repeat after a shuffle needs a count of -1 or above 0"
                )
            return replace(source, repeat=stage)
    return replace(stage, input=source)


@dataclass
class Traversal:
    dataset: Stage
    cursor: Cursor | None
    memory: Memory

    @classmethod
    def begin(cls, world: World, dataset: Stage, memory: Memory) -> Traversal:
        pipeline = optimised(dataset)
        world.observer.opened(dataset, pipeline)
        return cls(dataset, pipeline.open(Context(world, memory)), memory)

    def next(self, world: World) -> Element | None:
        world.observer.requested(self.dataset)
        element = self.cursor.next(Context(world, self.memory)) if self.cursor else None
        if element is None:
            self.cursor = None
        return world.observer.delivered(element)


@dataclass(frozen=True, eq=False)
class GetNext(Op):
    """A one-shot iterator's next element. Unlike eager loops, each iterator starts afresh."""

    iterator: Built
    dataset: Stage
    fault: OpError | None  # In graph mode, a bad argument fails only when it is run.

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        if self.fault is not None:
            raise self.fault
        traversals = world.session.traversals
        if self.iterator not in traversals:
            traversals[self.iterator] = Traversal.begin(world, self.dataset, {})
        element = traversals[self.iterator].next(world)
        if element is None:
            raise OutOfRangeError("end of sequence", "end_of_dataset")
        return element
