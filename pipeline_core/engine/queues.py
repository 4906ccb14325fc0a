"""TensorFlow's queues. Each has its elements, a closed flag, and two lines of waiting requests.

`tf.train.batch` and `batch_join` are one such queue, which the threads of `threads.py` fill.
TensorFlow's version is in tensorflow/core/kernels/queue_base.cc.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pipeline_core.engine.errors import CancelledError, OutOfRangeError
from pipeline_core.engine.graph import Op, ProgramObject
from pipeline_core.engine.limits import check_size
from pipeline_core.engine.philox import Seeds, Stream
from pipeline_core.engine.values import Element, Shape, pad, stack

if TYPE_CHECKING:
    from pipeline_core.engine.world import World

ELEMENT_SIZE = 400  # Bytes that it takes to hold one element, roughly.


class QueueSpec(ProgramObject):
    capacity: int  # Negative means unbounded.
    shapes: tuple[Shape, ...] | None = None
    padding: bool = False
    min_after_dequeue: int | None = None  # Set only for a RandomShuffleQueue.
    seeds: Seeds | None = None
    dtypes: tuple[str, ...] = ()  # Their names, for the picture.

    @property
    def shuffles(self) -> bool:
        return self.min_after_dequeue is not None


@dataclass
class EnqueueRequest:
    """A place in the enqueue line. A plain `close()` waits here too."""

    thread: int
    op: Op | None  # None when nobody awaits the answer.
    elements: list[Element]
    closes: bool = False


@dataclass
class DequeueRequest:
    """A place in the dequeue line, with the partial batch collected so far."""

    thread: int
    op: Op
    wanted: int | None  # None asks for one element, without a batch dimension.
    up_to: bool = False
    elements: list[Element] = field(default_factory=list)

    @property
    def missing(self) -> int:
        return (self.wanted or 1) - len(self.elements)


@dataclass
class Queue:
    spec: QueueSpec
    elements: list[Element] = field(default_factory=list)
    closed: bool = False
    puts: list[EnqueueRequest] = field(default_factory=list)
    takes: list[DequeueRequest] = field(default_factory=list)
    random_draws: int = 0

    def post(self, world: World, request: EnqueueRequest | DequeueRequest) -> None:
        """Join the back of a line. Blocking is waiting there; nobody retries or overtakes."""
        if isinstance(request, EnqueueRequest):
            self.puts.append(request)
        else:
            self.takes.append(request)
            world.observer.asked(self, request)
        self.settle(world)
        if any(waiting is request for waiting in (*self.puts, *self.takes)):
            world.observer.blocked(self, request)

    def cancel(self, world: World, thread: int) -> None:
        """`close(cancel_pending_enqueues=True)`, which does not wait its turn."""
        self._close(world, thread, cancelled=True)
        self.settle(world)

    def settle(self, world: World) -> None:
        """Serve the heads of both lines until nothing moves. All of it is one atomic action."""
        moved = True
        while moved:
            moved = False
            while self.puts and self._serve_put(world, self.puts[0]):
                moved = True
            while self.takes and self._serve_take(world, self.takes[0]):
                moved = True

    def _close(self, world: World, thread: int, cancelled: bool) -> None:
        if not self.closed:
            self.closed = True
            world.observer.closed(self, thread, cancelled)

    def _serve_put(self, world: World, put: EnqueueRequest) -> bool:
        if self.closed:
            world.answer(
                self.puts.pop(0),
                CancelledError("the queue is closed", "closed_queue", phrase="is closed"),
            )
            return True
        if put.closes:
            self._close(world, put.thread, cancelled=False)
        else:
            capacity = self.spec.capacity
            room = len(put.elements) if capacity < 0 else capacity - len(self.elements)
            if room <= 0:
                return False
            entering, put.elements = put.elements[:room], put.elements[room:]
            self.elements += entering
            check_size(ELEMENT_SIZE * len(self.elements))
            world.observer.stored(self, put, entering)
            if world.timing:
                world.timing.stored(self.spec, len(entering))
        if not put.elements:
            world.answer(self.puts.pop(0), ())
        return True

    def _serve_take(self, world: World, take: DequeueRequest) -> bool:
        if (
            self.closed
            and len(self.elements) < take.missing
            and not self._shrink_or_fail(world, take)
        ):
            return True
        # Closing lifts the floor, or the last elements could never leave.
        floor = 0 if self.closed else self.spec.min_after_dequeue or 0
        if len(self.elements) <= floor:
            return False
        while take.missing and len(self.elements) > floor:
            take.elements.append(self._remove(world))
            world.observer.taken(self, take)
        if not take.missing:
            self.takes.pop(0)
            if world.timing:
                world.timing.taken(self.spec, take)
            if take.wanted is None:
                world.answer(take, take.elements[0])
            else:
                shapes = self.spec.shapes if self.spec.padding else None
                rows = pad(take.elements, shapes) if shapes else take.elements
                world.answer(take, world.observer.dequeued(take, rows, stack(rows)))
        return True

    def _shrink_or_fail(self, world: World, take: DequeueRequest) -> bool:
        """The queue closed short of this request. Returns whether a smaller batch will do."""
        error = OutOfRangeError(
            "the queue is closed and has insufficient elements "
            f"(requested {take.missing}, current size {len(self.elements)})",
            "closed_and_short",
            "is closed and has insufficient elements",
        )
        if self.spec.shuffles:
            self.elements += reversed(take.elements)
        else:
            self.elements[:0] = take.elements
        smaller = take.up_to and bool(self.elements)
        world.observer.fell_short(self, take, smaller)
        take.elements = []
        if smaller:
            take.wanted = len(self.elements)
        else:
            world.answer(self.takes.pop(0), error)
        return smaller

    def _remove(self, world: World) -> Element:
        elements = self.elements
        if not self.spec.shuffles:
            return elements.pop(0)
        if self.spec.seeds is None:
            world.observer.offering(elements, 0, len(elements))
            index = world.pick(len(elements))
        else:
            index = Stream(self.spec.seeds, self.random_draws).below(len(elements))
            self.random_draws += 1
        # The last element fills the hole, which decides what later picks find there.
        elements[index], elements[-1] = elements[-1], elements[index]
        return elements.pop()
