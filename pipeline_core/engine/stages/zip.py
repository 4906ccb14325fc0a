"""`zip` takes one element from each of its inputs, and gives them as one."""

from typing import Literal

from pipeline_core.engine.data.stage import INFINITE, UNKNOWN, Context, Cursor, Item, Stage
from pipeline_core.engine.errors import OpError
from pipeline_core.trace.events import Departure, Event
from pipeline_core.trace.places import Place


class Paired(Event):
    kind: Literal["paired"]
    number: int


class Unpaired(Event):
    kind: Literal["unpaired"]


class Leaves(Departure):
    kind: Literal["zip"]


class ZipCursor(Cursor):
    branches: list[Cursor]


class Zip(Stage):
    @property
    def may_stop_early(self) -> bool:
        sizes = {source.cardinality() for source in self.inputs}
        return len(sizes) > 1 or min(sizes) < 0

    def place(self) -> Place:
        return Place("tray", "zip")

    def open(self, context: Context) -> Cursor:
        cursor = ZipCursor(self)
        cursor.branches = [source.open(context) for source in self.inputs]
        return cursor

    def next(self, cursor: ZipCursor, context: Context) -> Item | None:
        items: list[Item] = []
        errors: list[OpError] = []
        # Every branch is asked, even after one has failed or ended, so that they stay in step.
        for number, branch in enumerate(cursor.branches, 1):
            try:
                if (item := branch.next(context)) is not None:
                    items.append(item)
                    context.observer.landed(self, item, Paired(kind="paired", number=number))
            except OpError as error:
                errors.append(error)
        if len(items) < len(self.inputs):
            context.observer.dropped(self, items, Unpaired(kind="unpaired"))
            if errors:
                raise errors[0]
            cursor.branches = []
            return None
        if len({tuple([position for _, position in item.examples]) for item in items}) > 1:
            unpaired = context.log.unpaired
            unpaired[self.site.number] = unpaired.get(self.site.number, 0) + 1
        values = tuple([value for item in items for value in item.values])
        zipped = Item(values, items[0].examples, items[0].rows)
        context.observer.merged(self, items, zipped)
        context.observer.departed(self, Leaves(kind="zip"))
        return zipped

    def cardinality(self) -> int:
        sizes = [source.cardinality() for source in self.inputs]
        return UNKNOWN if UNKNOWN in sizes else min((n for n in sizes if n >= 0), default=INFINITE)
