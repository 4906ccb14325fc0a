"""`group_by_window` sorts elements by a key, and makes a dataset of each group once it is full."""

from typing import Literal

import numpy as np

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import Context, Cursor, Item, Stage, boxed, require_positive
from pipeline_core.engine.stages.sources import Group
from pipeline_core.engine.values import Element, Value
from pipeline_core.trace.events import Departure, Event
from pipeline_core.trace.places import Place


class SortedIn(Event):
    kind: Literal["sorted_in"]
    key: int


class Leaves(Departure):
    kind: Literal["group"]


class GroupCursor(Cursor):
    def __init__(self, stage: Stage, input: Cursor) -> None:
        super().__init__(stage, input)
        self.groups: dict[int, list[Item]] = {}
        self.sizes: dict[int, int] = {}  # For each key, the size at which its group is full.
        self.current: Cursor | None = None  # The pass over the dataset made of `held`.


class GroupByWindow(Stage):
    key: Function
    reduce: Function
    window_size: Function

    def place(self) -> Place:
        return Place("buffer", "group_by_window")

    def open(self, context: Context) -> Cursor:
        return GroupCursor(self, self.input.open(context))

    def next(self, cursor: GroupCursor, context: Context) -> Item | None:
        while not cursor.current or (made := cursor.current.next(context.inner())) is None:
            cursor.current = None
            if (key := self._full_group(cursor, context)) is None:
                return None
            members = cursor.groups.pop(key)
            group = Value(boxed(Group(self.site, (), tuple(members))))
            [dataset] = self.reduce(context, (*_integer(key), group))
            cursor.current, cursor.held = dataset.array.item().open(context.inner()), members
        item = Item(made.values, made.examples, made.rows)
        context.observer.derived(self, cursor.held, item)
        context.observer.departed(self, Leaves(kind="group"))
        return item

    def _full_group(self, cursor: GroupCursor, context: Context) -> int | None:
        while (item := cursor.pull(context)) is not None:
            key = int(self.key(context, item.values)[0].array)
            if key not in cursor.sizes:
                size = int(self.window_size(context, _integer(key))[0].array)
                require_positive(window_size=size)
                cursor.sizes[key] = size
            cursor.groups.setdefault(key, []).append(item)
            context.observer.landed(self, item, SortedIn(kind="sorted_in", key=key))
            if len(cursor.groups[key]) == cursor.sizes[key]:
                return key
        return min(cursor.groups, default=None)


def _integer(number: int) -> Element:
    return (Value(np.array(number, np.int64)),)
