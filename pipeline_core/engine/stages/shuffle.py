"""`shuffle` fills a buffer in order, gives a random element of it, and refills the free slot.

So no element comes out more than `buffer_size - 1` places early, though any may come late.
TensorFlow's version is in tensorflow/core/kernels/data/shuffle_dataset_op.cc.
"""

from typing import Literal

from pipeline_core.engine.data.stage import (
    INFINITE,
    UNKNOWN,
    Context,
    Cursor,
    Item,
    Stage,
    check_held,
    require,
)
from pipeline_core.engine.philox import Seeds, Stream
from pipeline_core.engine.stages.repeat import Repeat
from pipeline_core.trace.events import Buffered, Pick
from pipeline_core.trace.places import Place

_MAX_PASSES_HELD = 3  # Filling stops once a fourth pass has begun, even if there is room.
_TAKEN = Item(())  # It fills a taken slot, since deleting that would shift the whole list.


class Picked(Pick):
    kind: Literal["pick", "pick_draining", "pick_only", "pick_oldest"]


class ShuffleCursor(Cursor):
    """The buffer is the last `size` items of `held`, oldest first."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.size = 0
        self.pass_sizes: list[int] = []  # How many items of each pass the buffer holds.
        self.passes = 0  # How many have begun. There are several only with a fused repeat.
        self.picks = 0  # How many it has made in the current order.
        self.random: Stream | None = None  # None without a seed.


class Shuffle(Stage):
    buffer_size: int  # UNKNOWN holds everything.
    seeds: Seeds | None
    reshuffle_each_iteration: bool
    repeat: Repeat | None = None  # TensorFlow fuses a repeat that follows directly.
    shares_epoch_seeds: bool = True  # All datasets that are derived from it use one series.

    def __post_init__(self) -> None:
        size, count = self.buffer_size, self.repeat.count if self.repeat else 1
        require(size > 0 or size == UNKNOWN, f"buffer_size must be above 0; got {size}")
        require(count > 0 or count == -1, "a repeat after a shuffle needs a count of -1 or above 0")

    @property
    def fused(self) -> Stage | None:
        return self.repeat

    def place(self) -> Place:
        return Place("buffer", f"shuffle({self.buffer_size})", capacity=self.buffer_size)

    def open(self, context: Context) -> Cursor:
        cursor = ShuffleCursor(self)
        self._begin_order(cursor, context)
        return cursor

    def next(self, cursor: ShuffleCursor, context: Context) -> Item | None:
        self._fill(cursor, context)
        if not cursor.size:
            return None
        # Picks come from the oldest pass only, so passes never mix.
        pass_sizes, held = cursor.pass_sizes, cursor.held
        while not pass_sizes[0]:
            del pass_sizes[0]
            self._begin_order(cursor, context)
        oldest = len(held) - cursor.size
        index = oldest + self._pick(cursor, context, pass_sizes[0])
        if (observer := context.observer).is_recording:
            observer.departed(self, self._picked(pass_sizes[0], cursor.size))
        # The oldest element fills the hole, which decides what later picks find there.
        item, held[index], held[oldest] = held[index], held[oldest], _TAKEN
        pass_sizes[0] -= 1
        cursor.size -= 1
        # Taken slots are deleted only once they are half of the list, which keeps a pick quick.
        if oldest >= cursor.size:
            del held[: oldest + 1]
        return item

    def cardinality(self) -> int:
        if self.repeat and self.repeat.count < 0:
            return INFINITE  # TensorFlow says so of a fused repeat even if the input is empty.
        return (self.repeat or self.input).cardinality()

    def _fill(self, cursor: ShuffleCursor, context: Context) -> None:
        passes = self.repeat.count if self.repeat else 1
        while self._has_room(cursor):
            if cursor.input is None:
                if cursor.passes == passes:
                    return
                context.spend()
                if self.repeat and cursor.passes:
                    context.observer.restarted(self.repeat, cursor.passes)
                cursor.input = self.input.open(context)
                cursor.pass_sizes.append(0)
                cursor.passes += 1
            if (item := cursor.pull(context)) is not None:
                cursor.held.append(item)
                cursor.pass_sizes[-1] += 1
                cursor.size += 1
                cursor.count += 1
                check_held(cursor.size, item)
                if (observer := context.observer).is_recording:
                    observer.landed(self, item, Buffered(kind="buffered", size=cursor.size))
            elif passes < 0 and cursor.count == 0:
                return  # Repeating an empty input would never fill the buffer.

    def _has_room(self, cursor: ShuffleCursor) -> bool:
        if len(cursor.pass_sizes) > _MAX_PASSES_HELD and cursor.size:
            return False
        if self.buffer_size == UNKNOWN:
            return cursor.input is not None or not cursor.size
        return cursor.size < self.buffer_size

    def _begin_order(self, cursor: ShuffleCursor, context: Context) -> None:
        cursor.picks = 0
        if (seeds := self.seeds) is None:
            return
        if self.reshuffle_each_iteration:
            seeds = context.memory(self, self.shares_epoch_seeds).next_epoch_seeds(seeds)
        cursor.random = Stream(seeds)

    def _pick(self, cursor: ShuffleCursor, context: Context, pool: int) -> int:
        if cursor.random is not None:
            return cursor.random.below(pool)
        # Without a seed and without reshuffling, every pass repeats the picks of the first.
        earlier = {} if self.reshuffle_each_iteration else context.memory(self).picks
        cursor.picks += 1
        if (cursor.picks, pool) not in earlier:
            context.observer.offering(cursor.held, len(cursor.held) - cursor.size, pool)
            earlier[cursor.picks, pool] = context.world.pick(pool)
        return earlier[cursor.picks, pool]

    def _picked(self, pool: int, size: int) -> Picked:
        if pool < size:
            return Picked(kind="pick_oldest", pool=pool)
        if pool == 1:
            return Picked(kind="pick_only", pool=pool)
        return Picked(kind="pick" if size == self.buffer_size else "pick_draining", pool=pool)
