"""`Dataset.shuffle`: fill a buffer in order, and pick from it at random."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pipeline_core.engine.philox import Seeds, Stream
from pipeline_core.engine.stages import UNKNOWN, Cursor, Repeat, Transform
from pipeline_core.engine.values import Element

if TYPE_CHECKING:
    from pipeline_core.engine.iterators import Context

_MAX_PASSES_HELD = 3


@dataclass
class Buffer(Cursor):
    """Holds one segment per pass; there are several only when a repeat is fused in."""

    segments: list[list[Element]] = field(default_factory=list)
    passes: int = 0
    words: Stream | None = None

    @property
    def size(self) -> int:
        return sum(map(len, self.segments))


@dataclass(frozen=True, eq=False)
class Shuffle(Transform):
    buffer_size: int  # UNKNOWN holds everything.
    seeds: Seeds | None
    reshuffle_each_iteration: bool
    repeat: Repeat | None = None  # TensorFlow fuses a repeat that follows directly.

    def open(self, context: Context) -> Cursor:
        buffer = Buffer(self)
        self._deal(buffer, context)
        return buffer

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        assert isinstance(cursor, Buffer)
        self._fill(cursor, context)
        if not cursor.size:
            return None
        # Picks come from the oldest pass only, so passes never mix.
        while not cursor.segments[0]:
            cursor.segments.pop(0)
            self._deal(cursor, context)
        pool = cursor.segments[0]
        index = self._pick(cursor, context, len(pool))
        context.observer.picked(self, len(pool), cursor.size)
        # The oldest element fills the hole, which decides what later picks find there.
        pool[0], pool[index] = pool[index], pool[0]
        return pool.pop(0)

    def cardinality(self) -> int:
        return (self.repeat or self.input).cardinality()

    def _deal(self, buffer: Buffer, context: Context) -> None:
        """Begin a new order. A seed fixes a whole series of them."""
        buffer.count = 0
        if self.seeds is None:
            return
        seeds = self.seeds
        if self.reshuffle_each_iteration:
            dealer = context.memory.setdefault(self.site.number, Stream(seeds))
            seeds = dealer.word(), dealer.word()
        buffer.words = Stream(seeds)

    def _pick(self, buffer: Buffer, context: Context, n: int) -> int:
        if buffer.words is not None:
            return buffer.words.below(n)
        if self.reshuffle_each_iteration:
            return context.world.pick(n)
        # Unpredictable, yet the same in every pass.
        earlier: dict[tuple[int, int], int] = context.memory.setdefault(self.site.number, {})
        buffer.count += 1
        if (buffer.count, n) not in earlier:
            earlier[buffer.count, n] = context.world.pick(n)
        return earlier[buffer.count, n]

    def _fill(self, buffer: Buffer, context: Context) -> None:
        passes = self.repeat.count if self.repeat else 1
        while self._has_room(buffer):
            if buffer.input is None:
                if buffer.passes == passes:
                    return
                context.world.spend()
                if self.repeat and buffer.passes:
                    context.observer.repeated(self.repeat, buffer.passes)
                buffer.input = self.input.open(context)
                buffer.segments.append([])
                buffer.passes += 1
            if (element := buffer.pull(context)) is not None:
                buffer.segments[-1].append(element)
                buffer.offset += 1
                context.observer.buffered(self, element, buffer.size)
            elif passes < 0 and buffer.offset == 0:
                return

    def _has_room(self, buffer: Buffer) -> bool:
        if len(buffer.segments) > _MAX_PASSES_HELD and buffer.size:
            return False
        if self.buffer_size == UNKNOWN:
            return buffer.input is not None or not buffer.size
        return buffer.size < self.buffer_size
