"""One run's budget of steps, memory and output, and all else that its program can change."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from pipeline_core.engine.errors import Limit, Unsupported, failure
from pipeline_core.engine.limits import MAX_BITS, MAX_MEMORY, MAX_OUTPUT, MAX_STEPS, check_size
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.front_end import FrontEnd, Use
from pipeline_core.interpreter.scope import Converter

T = TypeVar("T")

# Work is counted, never timed, so that a limit falls at the same place on every machine.
# Each price is in steps, and roughly follows the time taken.
_MOVE_PRICE = 4  # For one move of the pipeline.
_THREADED_MOVE_PRICE = 25  # For one move while queue runners have threads.
_BYTES_PER_STEP = 2048
_SMALL_BYTES = 512  # Smaller values are not tracked, since their price keeps their total low.


class Execution:
    def __init__(self, front_end: FrontEnd) -> None:
        self.front_end = front_end
        self.state = front_end.state
        self.world = front_end.state.world
        self.output = io.StringIO()
        self.steps = MAX_STEPS  # The steps that are left.
        self.depth = 0  # Of the program's calls.
        self.traced = False  # The running function was called while the framework was tracing.
        self.converter: Converter | None = None  # The running function's converter.
        self.order_ignored = False  # The value being made goes straight to `sorted` or `len`.
        # The lines of the `try` and `with` statements in which generators are paused.
        self.pending_cleanups: list[int] = []
        self.temporary_names: list[str] = []  # They are random in real Python.
        self._per_run: dict[Callable[[], Any], Any] = {}
        self._tracked: dict[int, tuple[Any, int]] = {}
        self._memory = 0
        self._ticks = self.world.ticks

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise Limit(f"the program took more than {MAX_STEPS:,} steps")

    def pay_for_moves(self) -> None:
        world = self.world
        moves, self._ticks = world.ticks - self._ticks, world.ticks
        self.spend(1 + moves * (_THREADED_MOVE_PRICE if len(world.threads) > 1 else _MOVE_PRICE))

    def per_run(self, make: Callable[[], T]) -> T:
        """This run's own copy of something that is global in real Python."""
        if make not in self._per_run:
            self._per_run[make] = make()
        found: T = self._per_run[make]
        return found

    def write(self, text: str) -> None:
        if any(name in text for name in self.temporary_names):
            raise Unsupported("printing the random name of a temporary file or folder")
        if not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError as error:
                raise failure(UnicodeEncodeError, str(error), phrase=error.reason) from None
        self.world.prints += 1
        if self.world.clock:
            self.world.clock.print(lambda: self._append(text))
        else:
            self._append(text)

    def _append(self, text: str) -> int:
        room = MAX_OUTPUT - self.output.tell()
        self.output.write(text[:room])
        self.world.observer.printed()
        if len(text) > room:
            raise Limit(f"the program printed more than {MAX_OUTPUT:,} characters")
        return self.output.tell()

    def shuffled(self, items: list[T]) -> list[T]:
        """Put items in an order that real Python leaves to chance."""
        self.spend(4 * len(items))
        if self.order_ignored:
            return items
        for place in range(len(items) - 1):
            other = place + self.world.pick(len(items) - place)
            items[place], items[other] = items[other], items[place]
        return items

    def reserve(self, size: int | float) -> None:
        """Check, before allocating them, that `size` more bytes fit."""
        if self._memory + size > MAX_MEMORY:
            self._forget_unused()
            check_size(self._memory + size)

    def track(self, value: T) -> T:
        """Pay for a value that was just made or has grown, and count it as long as it lives."""
        kind, tensor = type(value), self.front_end.eager_tensor
        if kind is int:
            check_bits(value.bit_length())  # type: ignore[attr-defined]
        elif isinstance(value, tensor):
            self.track(value.array)
        elif isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
            self.track(value.base)
        elif kind is not float:
            self._count_memory(value)
            if isinstance(value, tuple | list | dict) and len(value) <= 8:
                for part in value.values() if isinstance(value, dict) else value:
                    if isinstance(part, (np.ndarray, tensor, bytes)):
                        self.track(part)
        return value

    def _count_memory(self, value: object) -> None:
        size = value.nbytes if isinstance(value, np.ndarray) else sys.getsizeof(value)
        if size < _SMALL_BYTES:
            self.steps -= size // 64
            return
        growth = size - self._tracked.get(id(value), (None, 0))[1]
        self._tracked[id(value)] = value, size
        self._memory += growth
        flat = isinstance(value, np.ndarray | str | bytes)
        self.spend(1 + max(growth, 0) // (_BYTES_PER_STEP if flat else 64))
        self.reserve(0)

    def _forget_unused(self) -> None:
        self.spend(len(self._tracked) // 4)
        unused = (object(), 0)
        alone = sys.getrefcount(unused[0])
        for key in reversed(list(self._tracked)):  # A container is newer than its contents.
            if sys.getrefcount(self._tracked[key][0]) <= alone:
                self._memory -= self._tracked.pop(key)[1]


def check_use(use: Use, *values: Any) -> None:
    """Raise the framework's error if one of its objects cannot be used in this way."""
    for value in values:
        if isinstance(value, Exposed):
            execution().front_end.check_use(use, value)


def check_bits(bits: int | float) -> None:
    if bits > MAX_BITS:
        raise Limit(f"a whole number grew beyond {MAX_BITS:,} bits")


EXECUTION: ContextVar[Execution] = ContextVar("execution")
execution = EXECUTION.get
