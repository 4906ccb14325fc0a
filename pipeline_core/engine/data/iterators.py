"""Reading a dataset: what TensorFlow rewrites first, and the state of one traversal."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from pipeline_core.engine.data.batches import Batch
from pipeline_core.engine.data.branches import Interleave, Zip
from pipeline_core.engine.data.function import Body, Function
from pipeline_core.engine.data.order import Options, Repeat, Shard, Skip, Take, TakeWhile
from pipeline_core.engine.data.shuffle import Shuffle
from pipeline_core.engine.data.sources import Group
from pipeline_core.engine.data.stage import (
    INFINITE,
    UNKNOWN,
    Context,
    Cursor,
    Memories,
    Reading,
    Stage,
    require,
    walk,
)
from pipeline_core.engine.data.work import Map
from pipeline_core.engine.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    OutOfRangeError,
    Unsupported,
)
from pipeline_core.engine.graph import Built, Evaluation, Op, Output, Pure, upstream
from pipeline_core.engine.limits import MAX_STEPS
from pipeline_core.engine.values import Element, Shape, Value, fits

if TYPE_CHECKING:
    from pipeline_core.engine.threads import Thread
    from pipeline_core.engine.world import World

_ENDLESS_COST = 3  # A loop that cannot end should not use the time that a long one may take.


def _endless(stage: Stage) -> bool:
    """Or so long that it comes to the same."""
    if (length := stage.cardinality()) != UNKNOWN:
        return length == INFINITE or length > MAX_STEPS
    return not isinstance(stage, Take | TakeWhile | Zip) and any(map(_endless, stage.inputs))


def optimised(dataset: Stage, plain: bool = False) -> Stage:
    """Drop stages that do nothing and fuse shuffle with repeat. Both change later orders."""
    settings = [s.deterministic for s in walk(dataset) if isinstance(s, Options)]
    ordered = next((setting for setting in reversed(settings) if setting is not None), None)
    uses: Counter[int] = Counter()

    def rewrite(stage: Stage) -> Stage:
        if not stage.inputs:
            return stage
        inputs = tuple(map(rewrite, stage.inputs))
        stage = replace(stage, inputs=inputs, use=uses[stage.site.number])
        uses[stage.site.number] += 1
        match stage:
            case _ if plain:  # As get_single_element leaves it.
                return stage
            case Repeat(count=1) | Skip(count=0) | Shard(num_shards=1):
                return stage.input
            case Map(identity=True):
                return stage.input
            case Take() if stage.count < 0:
                return stage.input
            case Repeat(input=Shuffle(repeat=None) as shuffle):
                return replace(shuffle, repeat=stage)
            case Map(deterministic=None) | Interleave(deterministic=None):
                return replace(stage, deterministic=ordered)
            case Batch(input=Map(runs_ahead=True) as fused, padded_shapes=None, parallel=False):
                # Fused with its batch, a map writes each result to its own row.
                return replace(stage, inputs=(replace(fused, deterministic=True),), fused=True)
        return stage

    return rewrite(dataset)


@dataclass
class Traversal:
    cursor: Cursor | None
    memories: Memories
    reading: Reading = field(compare=False)
    cost: int = field(compare=False)
    shown: bool = field(compare=False)

    @classmethod
    def begin(
        cls, world: World, dataset: Stage, eager: bool, shown: bool = True, plain: bool = False
    ) -> Traversal:
        """Unlike eager loops, each iterator of a graph starts afresh."""
        pipeline, reading = optimised(dataset, plain), Reading(dataset, eager)
        stages = list(walk(dataset))
        world.spend(2 * len(stages))
        # A loop over a window only looks into an element that has been delivered.
        shown = shown and not any(isinstance(stage, Group) or stage.call for stage in stages)
        cost = _ENDLESS_COST if _endless(dataset) else 1
        traversal = cls(None, world.memory if eager else {}, reading, cost, shown)
        if shown:
            world.readings.append(reading)
            world.observer.opened(reading, pipeline)
        traversal.cursor = pipeline.open(traversal.context(world))
        return traversal

    def context(self, world: World) -> Context:
        return Context(world, self.memories, self.reading, self.cost, self.shown)

    def next(self, world: World) -> Element | None:
        context, reading, prints = self.context(world), self.reading, world.prints
        context.observer.requested(reading)
        reading.interrupted |= self.cursor is not None and reading.prints not in (None, prints)
        try:
            item = self.cursor.next(context) if self.cursor else None
        finally:
            reading.spoke |= world.prints != prints
            reading.prints = world.prints
        context.observer.delivered(reading, item)
        if item is None:
            self.cursor, reading.ended = None, reading.ended or len(world.readings)
            return None
        reading.delivered += item.examples
        reading.elements += 1
        if item.token < 0 or reading.eager:
            return item.values
        return tuple(Value(value.array, (item.token,)) for value in item.values)


@dataclass(frozen=True, eq=False)
class Resource(Built):
    """An iterator of a graph. A one-shot iterator has its dataset; the others are given one."""

    dtypes: tuple[np.dtype[np.generic], ...]
    dataset: Output | None = None


class Assertion(Pure):
    """A check on the way to a dataset. A one-shot iterator leaves it out."""


class Handle(bytes):
    """What `string_handle` gives. The real text names a device and a memory address."""

    resource: Resource

    def __repr__(self) -> str:
        raise Unsupported("printing the string handle of an iterator")

    __str__ = __repr__


@dataclass(frozen=True, eq=False)
class MakeIterator(Op):
    iterator: Resource

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        traversal = Traversal.begin(world, args[0].array.item(), eager=False)
        world.session.traversals[self.iterator] = traversal
        return ()


@dataclass(frozen=True, eq=False)
class GetNext(Op):
    iterator: Resource | None  # None: its input is the handle of one.
    dtypes: tuple[np.dtype[np.generic], ...]
    shapes: tuple[Shape | None, ...]

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        iterator, traversals = self.iterator or _resolve(args[0]), world.session.traversals
        require(self.dtypes == iterator.dtypes, "the handle is of an iterator of other dtypes")
        if iterator not in traversals:
            if iterator.dataset is None:
                raise FailedPreconditionError(
                    "the iterator has not been initialized",
                    "iterator_uninitialized",
                    "GetNext() failed because the iterator has not been initialized",
                )
            skipped = [n for n in upstream([iterator.dataset.node]) if isinstance(n, Assertion)]
            evaluation = Evaluation(results=dict.fromkeys(skipped, ()))
            dataset = evaluation.values([iterator.dataset])[0].array.item()
            traversals[iterator] = Traversal.begin(world, dataset, eager=False)
        if (element := traversals[iterator].next(world)) is None:
            raise OutOfRangeError("end of sequence", "end_of_dataset", phrase="End of sequence")
        check_shapes(element, self.shapes)
        return element


@dataclass(frozen=True, eq=False)
class Consume(Op):
    """Reads a whole dataset at once: reduce, or without a `body`, get_single_element."""

    body: Body | None
    eager: bool
    shown: bool

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        traversal = Traversal.begin(
            world, args[0].array.item(), self.eager, self.shown, plain=self.body is None
        )
        if self.body is None:
            element = traversal.next(world)
            if element is None or traversal.next(world) is not None:
                raise InvalidArgumentError("the dataset does not hold exactly one element")
            return element
        captures, state = args[1 : 1 + len(self.body.captures)], args[1 + len(self.body.captures) :]
        function = Function(self.body, captures)
        while (element := traversal.next(world)) is not None:
            state = function(traversal.context(world), state + element)
        return state


def check_shapes(element: Element, shapes: tuple[Shape | None, ...]) -> None:
    """`set_shape` can promise what is not so."""
    for value, shape in zip(element, shapes, strict=True):
        if shape is not None and shape != value.array.shape and not fits(value.array.shape, shape):
            raise InvalidArgumentError(f"expected shape {shape}; got {value.array.shape}")


def _resolve(value: Value) -> Resource:
    handle = value.array.item()
    require(isinstance(handle, Handle), "this is not the string handle of an iterator")
    resource: Resource = handle.resource
    return resource
