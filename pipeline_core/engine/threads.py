"""Threads, queue runners and the coordinator."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from pipeline_core.engine.errors import OpError, OutOfRangeError
from pipeline_core.engine.graph import Built, Evaluation, Op, operations
from pipeline_core.engine.queue_ops import Enqueue
from pipeline_core.engine.queues import Put, QueueSpec
from pipeline_core.engine.values import Element, Value

if TYPE_CHECKING:
    from pipeline_core.engine.world import World


@dataclass(frozen=True, eq=False)
class Runner(Built):
    queue: QueueSpec
    ops: tuple[Enqueue, ...]  # One thread each.


@dataclass
class Thread:
    """Works through an evaluation, one operation a tick. By itself, the main thread."""

    number: int
    evaluation: Evaluation = field(default_factory=Evaluation)
    done: bool = False

    def ready(self, world: World) -> bool:
        return bool(self._startable(world))

    def step(self, world: World) -> None:
        # Independent operations of one evaluation run in any order.
        ops = self._startable(world)
        op = ops[world.chance.pick(len(ops))]
        self.evaluation.waiting.append(op)
        try:
            result = op.start(world, self, self.evaluation.values(op.inputs))
        except OpError as error:
            self.fail(world, error)
        else:
            if result is not None:
                self.receive(op, result)

    def receive(self, op: Op, result: Element | None) -> None:
        self.evaluation.waiting.remove(op)
        if result is not None:
            self.evaluation.results[op] = result

    def fail(self, world: World, error: OpError) -> None:
        self.evaluation = Evaluation(error=error)
        world.session.withdraw(self.number)

    def _startable(self, world: World) -> list[Op]:
        return [op for op in self.evaluation.due() if op.enabled(world, self)]


@dataclass(kw_only=True)
class Worker(Thread):
    """A queue runner's thread: evaluate the input, enqueue it, and begin again."""

    runner: Runner
    position: int
    coordinator: Built | None
    fresh: bool = True

    def __post_init__(self) -> None:
        self._begin()

    def _begin(self) -> None:
        self.evaluation = Evaluation(operations([self.runner.ops[self.position]]))
        self.fresh = True

    def _leaving(self, world: World) -> bool:
        return self.evaluation.error is not None or (self.fresh and self.coordinator in world.stops)

    def ready(self, world: World) -> bool:
        return self._leaving(world) or super().ready(world)

    def step(self, world: World) -> None:
        if self._leaving(world):
            self._leave(world, self.evaluation.error)
        else:
            self.fresh = False
            super().step(world)

    def receive(self, op: Op, result: Element | None) -> None:
        super().receive(op, result)
        if self.evaluation.complete:
            self._begin()

    def _leave(self, world: World, error: OpError | None) -> None:
        self.done = True
        world.observer.ended(self, error)
        if isinstance(error, OutOfRangeError):
            # The last one out closes the queue, so the end of the data travels downstream.
            if not world.workers(self.runner):
                with suppress(OpError):
                    close = Put(self.number, None, [], closes=True)
                    world.queue(self.runner.queue).post(world, close)
        elif error is not None and self.coordinator is not None:
            world.stops.setdefault(self.coordinator, error)


@dataclass(kw_only=True)
class Closer(Thread):
    """Sleeps until a stop is requested, then frees whoever is blocked on its queue."""

    runner: Runner
    coordinator: Built

    def ready(self, world: World) -> bool:
        return self.coordinator in world.stops

    def step(self, world: World) -> None:
        self.done = True
        with suppress(OpError):  # A queue with bad arguments fails here too; TensorFlow ignores it.
            world.queue(self.runner.queue).cancel(world, self.number)


@dataclass(frozen=True, eq=False)
class CoordinatorOp(Op):
    coordinator: Built


class RequestStop(CoordinatorOp):
    def start(self, world: World, thread: Thread, args: Element) -> Element:
        # Only the first request counts, with or without its error.
        if self.coordinator not in world.stops:
            world.stops[self.coordinator] = None
            world.observer.stopped()
        return ()


class ShouldStop(CoordinatorOp):
    def start(self, world: World, thread: Thread, args: Element) -> Element:
        return (Value(np.array(self.coordinator in world.stops)),)


@dataclass(frozen=True, eq=False)
class Join(CoordinatorOp):
    threads: tuple[int, ...]

    def enabled(self, world: World, thread: Thread) -> bool:
        return all(world.threads[number].done for number in self.threads)

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        if (error := world.stops.get(self.coordinator)) is not None:
            world.observer.revealed(error)
            raise error
        return ()
