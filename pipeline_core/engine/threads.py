"""Threads, queue runners and the coordinator.

A queue runner has one thread for each of its operations. `batch` gives it the same operation
`num_threads` times, and `batch_join` one operation for each input. Nothing orders the threads, so
examples enter the queue in whatever order `Chance` lets them run.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from pipeline_core.engine.errors import CancelledError, OpError, OutOfRangeError
from pipeline_core.engine.graph import Evaluation, Node, Op, ProgramObject, operations
from pipeline_core.engine.queues import EnqueueRequest, QueueSpec
from pipeline_core.engine.values import Element, Value

if TYPE_CHECKING:
    from pipeline_core.engine.world import World

MAX_THREADS = 256  # One queue runner may have so many.


class Runner(ProgramObject):
    queue: QueueSpec
    ops: tuple[Node, ...]  # Each has a thread of its own.


@dataclass
class Thread:
    """Works through an evaluation, one operation a tick. A plain Thread is the program's own."""

    number: int
    evaluation: Evaluation = field(default_factory=Evaluation)
    done: bool = False
    unstarted: bool = False  # It has been created, but not yet started.
    session_closed: bool = False
    has_timeout: bool = False

    def abandon(self) -> None:
        self.session_closed = True

    def ready(self, world: World) -> bool:
        return bool(self._startable(world))

    def step(self, world: World) -> None:
        # Independent operations of one evaluation run in any order.
        ops = self._startable(world)
        op = ops[world.chance.pick(len(ops))]
        self.evaluation.waiting.append(op)
        try:
            args = self.evaluation.arguments(op)
            if world.timing and world.timing.delays(self, op, args):
                self.receive(op, None)
                return
            result = op.start(world, self, args)
        except OpError as error:
            error.line = error.line or op.site.line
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
    coordinator: ProgramObject | None
    between_evaluations: bool = True  # Only then does it check for a stop request.
    crashed_at: int | None = field(default=None, compare=False)  # The tick of its own fault.

    def __post_init__(self) -> None:
        self._begin()

    def _begin(self) -> None:
        self.evaluation = Evaluation(operations([self.runner.ops[self.position]]))
        self.between_evaluations = True

    def _leaving(self, world: World) -> bool:
        return self.evaluation.error is not None or (
            self.between_evaluations and self.coordinator in world.stop_requests
        )

    def ready(self, world: World) -> bool:
        return not self.unstarted and (self._leaving(world) or super().ready(world))

    def abandon(self) -> None:
        super().abandon()
        if not self.done and self.crashed_at is None:
            error = CancelledError("the session was closed", "session_closed")
            self.evaluation = Evaluation(error=error)

    def fail(self, world: World, error: OpError) -> None:
        super().fail(world, error)
        if not isinstance(error, OutOfRangeError) and self.coordinator not in world.stop_requests:
            self.crashed_at = world.ticks

    def step(self, world: World) -> None:
        if self._leaving(world):
            self._leave(world, self.evaluation.error)
        else:
            self.between_evaluations = False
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
                    close = EnqueueRequest(self.number, None, [], closes=True)
                    world.queue(self.runner.queue).post(world, close)
        elif error is not None and self.coordinator is not None:
            world.stop_requests.setdefault(self.coordinator, error)


@dataclass(kw_only=True)
class Closer(Thread):
    """Sleeps until a stop is requested, then frees whoever is blocked on its queue."""

    runner: Runner
    coordinator: ProgramObject

    def ready(self, world: World) -> bool:
        return not self.unstarted and self.coordinator in world.stop_requests

    def step(self, world: World) -> None:
        self.done = True
        if self.session_closed:
            return
        with suppress(OpError):  # A queue with bad arguments fails here too; TensorFlow ignores it.
            world.queue(self.runner.queue).cancel(world, self.number)


class CoordinatorOp(Op):
    coordinator: ProgramObject


class RequestStop(CoordinatorOp):
    error: Exception | None = None

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        # Only the first request counts, with or without its error.
        if self.coordinator not in world.stop_requests:
            world.stop_requests[self.coordinator] = self.error
            world.observer.stopped()
        return ()


class ShouldStop(CoordinatorOp):
    waits: bool = False

    def enabled(self, world: World, thread: Thread) -> bool:
        return not self.waits or self.coordinator in world.stop_requests

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        return (Value(np.array(self.coordinator in world.stop_requests)),)


class Join(CoordinatorOp):
    """Waits for threads to end."""

    threads: tuple[int, ...]

    def enabled(self, world: World, thread: Thread) -> bool:
        return all(world.threads[number].done for number in self.threads)

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        return ()


class IsAlive(Op):
    thread: int

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        asked = world.threads[self.thread]
        return (Value(np.array(not (asked.done or asked.unstarted))),)
