"""`repeat` opens its input again each time that it ends."""

from pipeline_core.engine.data.stage import INFINITE, Context, Cursor, Item, Stage
from pipeline_core.trace.places import Place


class RepeatCursor(Cursor):
    passes = 0  # How many are complete.


class Repeat(Stage):
    count: int  # Negative means for ever.

    def place(self) -> Place:
        return Place("stage", f"repeat({self.count if self.count >= 0 else ''})")

    def open(self, context: Context) -> Cursor:
        return RepeatCursor(self, self.input.open(context) if self.count else None)

    def next(self, cursor: RepeatCursor, context: Context) -> Item | None:
        while cursor.input is not None:
            if (item := cursor.pull(context)) is not None:
                cursor.count += 1
                return item
            if self.count < 0 and cursor.count == 0:
                break
            cursor.passes, cursor.count = cursor.passes + 1, 0
            # TensorFlow reopens after the last pass too, which uses up one more shuffled order.
            reopened = self.input.open(context)
            if cursor.passes != self.count:
                context.spend()
                cursor.input = reopened
                context.observer.restarted(self, cursor.passes)
        return None

    def cardinality(self) -> int:
        n = self.input.cardinality()
        if n == 0 or self.count == 0:
            return 0
        return INFINITE if self.count < 0 else n if n < 0 else n * self.count
