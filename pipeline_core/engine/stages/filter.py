"""`filter`, `take_while`, `unique` and `ignore_errors` keep elements by what they are."""

from contextlib import suppress
from typing import Literal

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import Context, Cursor, Item, Stage, require
from pipeline_core.engine.errors import OpError
from pipeline_core.trace.events import Event
from pipeline_core.trace.places import Place


class Rejected(Event):
    kind: Literal["rejected_filter", "rejected_while", "rejected_unique", "ignored"]


class Filter(Stage):
    function: Function

    def place(self) -> Place:
        return Place("stage", "filter")

    def accepts(self, context: Context, item: Item, otherwise: Rejected) -> bool:
        verdict = self.function(context, item.values)[0].array
        require(verdict.shape == (), "a predicate must return one boolean")
        if not verdict:
            context.observer.landed(self, item, otherwise, "rejected")
        return bool(verdict)

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        while (item := cursor.pull(context)) is not None:
            if self.accepts(context, item, Rejected(kind="rejected_filter")):
                break
        return item


class TakeWhile(Filter):
    @property
    def may_stop_early(self) -> bool:
        return True

    def place(self) -> Place:
        return Place("stage", "take_while")

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        item = cursor.pull(context)
        if item is None or self.accepts(context, item, Rejected(kind="rejected_while")):
            return item
        cursor.input = None
        return None


class UniqueCursor(Cursor):
    seen: set[object]


class Unique(Stage):
    def place(self) -> Place:
        return Place("stage", "unique()")

    def open(self, context: Context) -> Cursor:
        cursor = UniqueCursor(self, self.input.open(context))
        cursor.seen = set()
        return cursor

    def next(self, cursor: UniqueCursor, context: Context) -> Item | None:
        while (item := cursor.pull(context)) is not None:
            array = item.values[0].array
            if (key := (array.shape, *array.ravel().tolist())) not in cursor.seen:
                cursor.seen.add(key)
                break
            context.observer.landed(self, item, Rejected(kind="rejected_unique"), "rejected")
        return item


class IgnoreErrors(Stage):
    def place(self) -> Place:
        return Place("stage", "ignore_errors()")

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        while True:
            with suppress(OpError):
                return cursor.pull(context)
            context.spend()
            context.observer.acted(self, Rejected(kind="ignored"))
