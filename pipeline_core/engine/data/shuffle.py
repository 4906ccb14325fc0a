"""`Dataset.shuffle`: fill a buffer in order, and pick from it at random."""

from __future__ import annotations

from dataclasses import dataclass, field

from pipeline_core.engine.data.order import Repeat, check_held
from pipeline_core.engine.data.stage import INFINITE, UNKNOWN, Context, Cursor, Item, Stage, require
from pipeline_core.engine.philox import Seeds, Stream

_MAX_PASSES_HELD = 3
_GONE = Item(())


@dataclass
class Buffer(Cursor):
    """It holds the last `size` of `held`, in one segment per pass. There are several segments
    only when a repeat is fused in."""

    size: int = 0
    segments: list[int] = field(default_factory=list)
    passes: int = 0
    words: Stream | None = None


def _ask(buffer: Buffer, context: Context, n: int) -> int:
    context.observer.offering(buffer.held, len(buffer.held) - buffer.size, n)
    return context.world.pick(n)


@dataclass(frozen=True, eq=False)
class Shuffle(Stage):
    buffer_size: int  # UNKNOWN holds everything.
    seeds: Seeds | None
    reshuffle_each_iteration: bool
    repeat: Repeat | None = None  # TensorFlow fuses a repeat that follows directly.
    shares_dealer: bool = True  # With the other datasets that are derived from it.

    def __post_init__(self) -> None:
        size, count = self.buffer_size, self.repeat.count if self.repeat else 1
        require(size > 0 or size == UNKNOWN, f"buffer_size must be above 0; got {size}")
        require(count > 0 or count == -1, "a repeat after a shuffle needs a count of -1 or above 0")

    def open(self, context: Context) -> Cursor:
        buffer = Buffer(self)
        self._deal(buffer, context)
        return buffer

    def next(self, cursor: Buffer, context: Context) -> Item | None:
        self._fill(cursor, context)
        if not cursor.size:
            return None
        # Picks come from the oldest pass only, so passes never mix.
        segments, held = cursor.segments, cursor.held
        while not segments[0]:
            del segments[0]
            self._deal(cursor, context)
        head = len(held) - cursor.size
        index = head + self._pick(cursor, context, segments[0])
        context.observer.picked(self, segments[0], cursor.size)
        # The oldest element fills the hole, which decides what later picks find there.
        item, held[index], held[head] = held[index], held[head], _GONE
        segments[0] -= 1
        cursor.size -= 1
        if head >= cursor.size:  # Seldom enough that a pick takes constant time.
            del held[: head + 1]
        return item

    def cardinality(self) -> int:
        if self.repeat and self.repeat.count < 0:
            return INFINITE  # Unlike a plain repeat, it says so even of an empty input.
        return (self.repeat or self.input).cardinality()

    def _deal(self, buffer: Buffer, context: Context) -> None:
        """Begin a new order. A seed fixes a whole series of them."""
        buffer.count = 0
        if self.seeds is None:
            return
        seeds = self.seeds
        if self.reshuffle_each_iteration:
            memory = context.memory(self, self.shares_dealer)
            dealer = memory.dealer = memory.dealer or Stream(seeds)
            seeds = dealer.word(), dealer.word()
        buffer.words = Stream(seeds)

    def _pick(self, buffer: Buffer, context: Context, n: int) -> int:
        if buffer.words is not None:
            return buffer.words.below(n)
        if self.reshuffle_each_iteration:
            return _ask(buffer, context, n)
        # Unpredictable, yet the same in every pass.
        earlier = context.memory(self).picks
        buffer.count += 1
        if (buffer.count, n) not in earlier:
            earlier[buffer.count, n] = _ask(buffer, context, n)
        return earlier[buffer.count, n]

    def _fill(self, buffer: Buffer, context: Context) -> None:
        passes = self.repeat.count if self.repeat else 1
        while self._has_room(buffer):
            if buffer.input is None:
                if buffer.passes == passes:
                    return
                context.spend()
                if self.repeat and buffer.passes:
                    context.observer.repeated(self.repeat, buffer.passes)
                buffer.input = self.input.open(context)
                buffer.segments.append(0)
                buffer.passes += 1
            if (item := buffer.pull(context)) is not None:
                buffer.held.append(item)
                buffer.segments[-1] += 1
                buffer.size += 1
                buffer.offset += 1
                check_held(buffer.size, item)
                context.observer.buffered(self, item, buffer.size)
            elif passes < 0 and buffer.offset == 0:
                return

    def _has_room(self, buffer: Buffer) -> bool:
        if len(buffer.segments) > _MAX_PASSES_HELD and buffer.size:
            return False
        if self.buffer_size == UNKNOWN:
            return buffer.input is not None or not buffer.size
        return buffer.size < self.buffer_size
