"""`window` slides over its input, and gives each stretch as a small dataset."""

from typing import Literal

from pipeline_core.engine.data.stage import (
    Context,
    Cursor,
    Item,
    Stage,
    boxed,
    examples_of,
    require_positive,
)
from pipeline_core.engine.long_len import long_len
from pipeline_core.engine.stages.sources import Group
from pipeline_core.engine.values import Value
from pipeline_core.trace.events import Departure, Event
from pipeline_core.trace.places import Place


class Gathered(Event):
    kind: Literal["gathered"]
    size: int


class Unused(Event):
    kind: Literal["unwindowed", "rejected_window"]


class Leaves(Departure):
    kind: Literal["window"]


class Window(Stage):
    size: int
    shift: int
    stride: int
    drop_remainder: bool

    def __post_init__(self) -> None:
        require_positive(size=self.size, shift=self.shift, stride=self.stride)

    @property
    def span(self) -> int:
        return (self.size - 1) * self.stride + 1

    def place(self) -> Place:
        shift = f", shift={self.shift}" * (self.shift != self.size)
        return Place("buffer", f"window({self.size}{shift})", capacity=self.span, storage="sliding")

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        held = cursor.held
        while len(held) < self.span and (item := cursor.pull(context)) is not None:
            held.append(item)
            context.observer.landed(self, item, Gathered(kind="gathered", size=len(held)))
        if not held or (self.drop_remainder and len(held) < self.span):
            context.observer.dropped(self, held, Unused(kind="unwindowed"))
            held.clear()
            return None
        members = held[:: self.stride]
        context.world.spend(context.ticks_per_element * (2 + len(members) // 4))
        # Elements between two windows are read at once, not when the next is asked for.
        for _ in range(self.shift - len(held)):
            if (item := cursor.pull(context)) is None:
                break
            context.observer.landed(self, item, Unused(kind="rejected_window"), "rejected")
        columns = [
            tuple(Item((member.values[index],), member.examples) for member in members)
            for index in range(len(members[0].values))
        ]
        datasets = tuple(Value(boxed(Group(self.site, (), column))) for column in columns)
        window = Item(datasets, examples_of(members), members)
        context.observer.grouped(self, window)
        context.observer.dropped(self, held[: self.shift])
        context.observer.departed(self, Leaves(kind="window"))
        del held[: self.shift]
        return window

    def cardinality(self) -> int:
        n = self.input.cardinality()
        starts = range(0, n - (self.span - 1) * self.drop_remainder, self.shift)
        return n if n < 0 else long_len(starts)
