"""`concatenate` reads one dataset to its end, and then another."""

from typing import Literal

from pipeline_core.engine.data.stage import INFINITE, UNKNOWN, Context, Cursor, Item, Stage
from pipeline_core.trace.events import Event
from pipeline_core.trace.places import Place


class Switched(Event):
    kind: Literal["switched"]


class ConcatenateCursor(Cursor):
    switched = False


class Concatenate(Stage):
    @property
    def example_inputs(self) -> tuple[Stage, ...]:
        return self.inputs

    def place(self) -> Place:
        return Place("stage", "concatenate")

    def open(self, context: Context) -> Cursor:
        return ConcatenateCursor(self, self.input.open(context))

    def next(self, cursor: ConcatenateCursor, context: Context) -> Item | None:
        if (item := cursor.pull(context)) is not None or cursor.switched:
            return item
        cursor.switched, cursor.input = True, self.inputs[1].open(context)
        context.observer.acted(self, Switched(kind="switched"))
        return cursor.pull(context)

    def cardinality(self) -> int:
        sizes = [source.cardinality() for source in self.inputs]
        return INFINITE if INFINITE in sizes else UNKNOWN if UNKNOWN in sizes else sum(sizes)
