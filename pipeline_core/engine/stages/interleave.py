"""`interleave` makes a dataset of each input element, and reads several of them in turns."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import (
    AUTOTUNE,
    CORES,
    Context,
    Cursor,
    Item,
    Stage,
    duplicate,
    require,
    require_positive,
)
from pipeline_core.engine.errors import OpError
from pipeline_core.trace.events import Departure, Event
from pipeline_core.trace.places import Place
from pipeline_core.trace.trace import State


class SlotChanged(Event):
    kind: Literal["slotted", "used_up"]


class Leaves(Departure):
    kind: Literal["inner", "inner_flat", "inner_unordered"]


class Slot(NamedTuple):
    """An input element, and the pass over the dataset that was made of it."""

    item: Item
    cursor: Cursor
    shown: bool  # Whether the stages of that dataset are drawn.


class InterleaveCursor(Cursor):
    def __init__(self, stage: Stage, input: Cursor) -> None:
        super().__init__(stage, input)
        self.slots: dict[int, Slot] = {}
        self.turn = 0  # The slot that is read next.
        self.given_in_turn = 0

    @property
    def has_more(self) -> bool:
        return bool(self.input or self.slots)


class Interleave(Stage):
    METHOD = "interleave"
    LEAVES = Leaves(kind="inner")

    function: Function
    cycle_length: int = 1
    block_length: int = 1
    num_parallel_calls: int | None = None
    deterministic: bool | None = None
    cores: int = CORES
    # A timed run gives each inner dataset its threads and costs.
    rewrite_inner: Callable[[Stage, Item], Stage] | None = None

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
    def unordered(self) -> bool:
        return self.runs_ahead and self.deterministic is False

    @property
    def cycle(self) -> int:
        calls = self.num_parallel_calls
        if self.cycle_length != AUTOTUNE:
            return self.cycle_length
        return -(-self.cores // 3) if calls == AUTOTUNE else min(calls or self.cores, self.cores)

    def place(self) -> Place:
        return Place("buffer", self.METHOD, capacity=self.cycle, role="inputs")

    def open(self, context: Context) -> Cursor:
        if (self.num_parallel_calls or 0) > self.cycle:
            context.world.nondeterminism.add("cores")
            require(False, "num_parallel_calls is above the default cycle_length")
        return InterleaveCursor(self, self.input.open(context))

    def next(self, cursor: InterleaveCursor, context: Context) -> Item | None:
        unordered = self.unordered
        while cursor.has_more:
            if unordered:
                self._pick_turn(cursor, context)
            elif cursor.turn not in cursor.slots and not self._fill(cursor, context):
                later = [turn for turn in cursor.slots if turn > cursor.turn]
                cursor.turn = min(later or cursor.slots, default=0)
            if (slot := cursor.slots.get(cursor.turn)) is None:
                continue
            self._report_turn(cursor, context)
            try:
                inner = slot.cursor.next(context.inner(slot.shown))
            except OpError:
                if self.runs_ahead:  # A worker's error is a result like any other.
                    self._advance(cursor, ends_turn=False)
                raise
            if inner is None:
                self._empty_slot(cursor, context)
            self._advance(cursor, ends_turn=inner is None)
            if inner is not None:
                item = self.as_piece(inner, slot.item)
                if slot.shown:
                    context.observer.passed_on(inner, item)
                else:
                    context.observer.split(self, slot.item, [item])
                    leaves = Leaves(kind="inner_unordered") if unordered else self.LEAVES
                    context.observer.departed(self, leaves)
                return item
        return None

    def _advance(self, cursor: InterleaveCursor, ends_turn: bool) -> None:
        cursor.given_in_turn += 1
        if ends_turn or cursor.given_in_turn == self.block_length:
            cursor.turn, cursor.given_in_turn = (cursor.turn + 1) % self.cycle, 0

    def dataset_of(self, item: Item, context: Context) -> Stage:
        tuned = self.cycle_length == AUTOTUNE and self.num_parallel_calls != 1
        if tuned and self.input.cardinality() != 1:
            context.world.nondeterminism.add("cores")
        dataset: Stage = self.function(context, item.values)[0].array.item()
        return self.rewrite_inner(dataset, item) if self.rewrite_inner else dataset

    def _empty_slot(self, cursor: InterleaveCursor, context: Context) -> None:
        used_up = cursor.slots.pop(cursor.turn).item
        context.observer.used_up(self, cursor.turn, used_up, SlotChanged(kind="used_up"))

    def _fill(self, cursor: InterleaveCursor, context: Context) -> bool:
        """Open the next input in the slot whose turn it is."""
        if (item := cursor.pull(context)) is None:
            return False
        dataset = self.dataset_of(item, context)
        if context.world.draws_inner and context.observer.is_recording:
            dataset = duplicate(dataset)  # Two slots may be given the very same stages.
        opened, event = dataset.open(context.inner()), SlotChanged(kind="slotted")
        if not self.unordered:
            self._report_turn(cursor, context)
        shown = context.observer.slotted(self, cursor.turn, item, dataset, event)
        cursor.slots[cursor.turn] = Slot(item, opened, shown)
        return True

    def _report_turn(self, cursor: InterleaveCursor, context: Context) -> None:
        if (observer := context.observer).is_recording and self.cycle > 1:
            state = State("turn", cursor.given_in_turn + 1)
            state = State("any_turn") if self.unordered else state
            observer.turned(self, cursor.turn, state)

    def _pick_turn(self, cursor: InterleaveCursor, context: Context) -> None:
        """Any open input may be the first to have an element ready."""
        self._fill_free_slots(cursor, context)
        if turns := sorted(cursor.slots):
            cursor.turn = turns[context.world.pick(len(turns), "unordered")]

    def _fill_free_slots(self, cursor: InterleaveCursor, context: Context) -> None:
        for cursor.turn in range(self.cycle):
            if cursor.turn not in cursor.slots and not self._fill(cursor, context):
                break

    def as_piece(self, inner: Item, outer: Item) -> Item:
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

    METHOD = "flat_map"
    LEAVES = Leaves(kind="inner_flat")
