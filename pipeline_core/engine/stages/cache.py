"""`cache` stores its input's first whole pass, and replays it in place of all later ones."""

from typing import Literal

from pipeline_core.engine.data.stage import UNKNOWN, Context, Cursor, Item, OneForOne, check_held
from pipeline_core.trace.events import Departure, Event
from pipeline_core.trace.places import Place


class Cached(Event):
    kind: Literal["cached"]


class Leaves(Departure):
    kind: Literal["cache", "cache_copy"]


class CacheCursor(Cursor):
    length = UNKNOWN  # With a known length, the pass is whole as soon as its last element is in.


class Cache(OneForOne):
    def place(self) -> Place:
        return Place("cache", "cache()")

    def open(self, context: Context) -> Cursor:
        cursor = CacheCursor(self)
        if (stored := context.memory(self).stored) is not None:
            cursor.held = stored
        else:
            cursor.input, cursor.length = self.input.open(context), self.cardinality()
        return cursor

    def next(self, cursor: CacheCursor, context: Context) -> Item | None:
        replaying = cursor.input is None
        if replaying:
            if cursor.count == len(cursor.held):
                return None
            context.spend()
            context.log.replayed.add(self.site.number)
        else:
            if (item := cursor.pull(context)) is not None:
                cursor.held.append(item)
                check_held(len(cursor.held), item)
                if not cursor.count:  # TensorFlow throws away a pass that was not read to its end.
                    context.observer.began(self)
                context.observer.landed(self, item, Cached(kind="cached"))
            if item is None or len(cursor.held) == cursor.length:
                memory = context.memory(self)
                memory.stored = cursor.held if memory.stored is None else memory.stored
            if item is None:
                return None
        kept = cursor.held[cursor.count]
        cursor.count += 1
        copy = Item(kept.values, kept.examples, kept.rows)
        context.observer.copied(self, kept, copy)
        context.observer.departed(self, Leaves(kind="cache" if replaying else "cache_copy"))
        return copy
