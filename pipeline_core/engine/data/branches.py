"""The stages that read from several datasets: side by side, in a row, or in turns."""

from __future__ import annotations

from dataclasses import dataclass, field

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import (
    AUTOTUNE,
    CORES,
    INFINITE,
    UNKNOWN,
    Context,
    Cursor,
    Item,
    Stage,
    require,
    require_positive,
)
from pipeline_core.engine.errors import OpError


@dataclass
class Zipping(Cursor):
    branches: list[Cursor] = field(default_factory=list)


class Zip(Stage):
    def open(self, context: Context) -> Cursor:
        return Zipping(self, branches=[source.open(context) for source in self.inputs])

    def next(self, cursor: Zipping, context: Context) -> Item | None:
        items: list[Item] = []
        errors: list[OpError] = []
        # Every branch is asked, even after one has failed or ended, so that they stay in step.
        for number, branch in enumerate(cursor.branches):
            try:
                if (item := branch.next(context)) is not None:
                    items.append(item)
                    context.observer.paired(self, item, number)
            except OpError as error:
                errors.append(error)
        if len(items) < len(self.inputs):
            context.observer.unused(self, items)
            if errors:
                raise errors[0]
            cursor.branches = []
            return None
        if len({tuple([position for _, position in item.examples]) for item in items}) > 1:
            unpaired = context.reading.unpaired
            unpaired[self.site.number] = unpaired.get(self.site.number, 0) + 1
        values = tuple([value for item in items for value in item.values])
        zipped = Item(values, items[0].examples, items[0].rows)
        context.observer.zipped(self, items, zipped)
        return zipped

    def cardinality(self) -> int:
        sizes = [source.cardinality() for source in self.inputs]
        return UNKNOWN if UNKNOWN in sizes else min((n for n in sizes if n >= 0), default=INFINITE)


class Concatenate(Stage):
    def next(self, cursor: Cursor, context: Context) -> Item | None:
        if (item := cursor.pull(context)) is not None or cursor.count:
            return item
        cursor.count, cursor.input = 1, self.inputs[1].open(context)
        context.observer.switched(self)
        return cursor.pull(context)

    def cardinality(self) -> int:
        sizes = [source.cardinality() for source in self.inputs]
        return INFINITE if INFINITE in sizes else UNKNOWN if UNKNOWN in sizes else sum(sizes)


@dataclass
class Slot:
    """An input element, and the pass over the dataset that was made of it."""

    item: Item
    cursor: Cursor


@dataclass
class Cycle(Cursor):
    """`offset` is the slot whose turn it is, and `count` what it has given in this turn."""

    slots: dict[int, Slot] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Interleave(Stage):
    function: Function
    cycle_length: int = 1
    block_length: int = 1
    num_parallel_calls: int | None = None
    deterministic: bool | None = None

    def __post_init__(self) -> None:
        calls, cycle = self.num_parallel_calls, self.cycle_length
        require_positive(block_length=self.block_length)
        require(cycle > 0 or cycle == AUTOTUNE, f"cycle_length must be above 0; got {cycle}")
        if calls not in (None, AUTOTUNE):
            require_positive(num_parallel_calls=calls)
            require(cycle < 0 or calls <= cycle, "num_parallel_calls is above cycle_length")

    @property
    def runs_ahead(self) -> bool:
        return self.num_parallel_calls is not None

    @property
    def cycle(self) -> int:
        calls = self.num_parallel_calls
        if self.cycle_length != AUTOTUNE:
            return self.cycle_length
        return -(-CORES // 3) if calls == AUTOTUNE else min(calls or CORES, CORES)

    def open(self, context: Context) -> Cursor:
        if (self.num_parallel_calls or 0) > self.cycle:
            context.world.doubts.add("cores")
            require(False, "num_parallel_calls is above the default cycle_length")
        return Cycle(self, self.input.open(context))

    def next(self, cursor: Cycle, context: Context) -> Item | None:
        unordered = self.runs_ahead and self.deterministic is False
        while cursor.input or cursor.slots:
            if unordered:
                self._choose(cursor, context)
            elif cursor.offset not in cursor.slots and not self._fill(cursor, context):
                later = [turn for turn in cursor.slots if turn > cursor.offset]
                cursor.offset = min(later or cursor.slots, default=0)
            if (slot := cursor.slots.get(cursor.offset)) is None:
                continue
            if (inner := slot.cursor.next(context.inner())) is None:
                del cursor.slots[cursor.offset]
                context.observer.used_up(self, slot.item)
            cursor.count += 1
            if inner is None or cursor.count == self.block_length:
                cursor.offset, cursor.count = (cursor.offset + 1) % self.cycle, 0
            if inner is not None:
                item = self._adopt(inner, slot.item)
                context.observer.drawn(self, slot.item, item, unordered)
                return item
        return None

    def _fill(self, cursor: Cycle, context: Context) -> bool:
        """Open the next input in the slot whose turn it is."""
        if (item := cursor.pull(context)) is None:
            return False
        tuned = self.cycle_length == AUTOTUNE and self.num_parallel_calls != 1
        if tuned and self.input.cardinality() != 1:
            context.world.doubts.add("cores")
        dataset: Stage = self.function(context, item.values)[0].array.item()
        cursor.slots[cursor.offset] = Slot(item, dataset.open(context.inner()))
        context.observer.slotted(self, item)
        return True

    def _choose(self, cursor: Cycle, context: Context) -> None:
        """Any open input may be the first to have an element ready."""
        for cursor.offset in range(self.cycle):
            if cursor.offset not in cursor.slots and not self._fill(cursor, context):
                break
        if turns := sorted(cursor.slots):
            cursor.offset = turns[context.world.pick(len(turns), "unordered")]

    def _adopt(self, inner: Item, outer: Item) -> Item:
        """What the function made out of an element counts as a piece of that element."""
        examples = [
            (
                outer.examples
                if isinstance(source, int) and self.function.made(source)
                else source,
                i,
            )
            for source, i in inner.examples
        ]
        return Item(inner.values, tuple(examples), inner.rows)


class FlatMap(Interleave):
    """One input is open at a time."""
