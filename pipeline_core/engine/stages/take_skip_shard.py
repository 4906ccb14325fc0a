"""`take`, `skip` and `shard` keep elements by their position."""

from typing import Literal

from pipeline_core.engine.data.stage import (
    INFINITE,
    UNKNOWN,
    Context,
    Cursor,
    Item,
    Stage,
    require,
    require_positive,
)
from pipeline_core.engine.long_len import long_len
from pipeline_core.trace.events import Event
from pipeline_core.trace.places import Place


class Skipped(Event):
    kind: Literal["skipped"]
    count: int


class Rejected(Event):
    kind: Literal["rejected_shard"]


class Take(Stage):
    count: int  # Negative keeps everything.

    @property
    def may_stop_early(self) -> bool:
        return True

    def place(self) -> Place:
        return Place("stage", f"take({self.count if self.count >= 0 else ''})")

    def open(self, context: Context) -> Cursor:
        return super().open(context) if self.count else Cursor(self)

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        if cursor.count == self.count:
            if cursor.input is not None:
                context.observer.abandoned(self, self.count)
            cursor.input = None
        item = cursor.pull(context)
        cursor.count += 1
        return item

    def cardinality(self) -> int:
        n = self.input.cardinality()
        if n == UNKNOWN or self.count == INFINITE:
            return n
        return self.count if n == INFINITE else min(n, self.count)


class Skip(Stage):
    count: int  # Negative skips everything.

    def place(self) -> Place:
        return Place("stage", f"skip({self.count if self.count >= 0 else ''})")

    def open(self, context: Context) -> Cursor:
        return super().open(context) if self.count >= 0 else Cursor(self)

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        # After an error, skipping starts over.
        for _ in range(cursor.count, self.count):
            if (item := cursor.pull(context)) is None:
                break
            context.observer.landed(
                self, item, Skipped(kind="skipped", count=self.count), "left_over"
            )
        cursor.count = self.count
        return cursor.pull(context)

    def cardinality(self) -> int:
        n = self.input.cardinality()
        return n if n < 0 else 0 if self.count < 0 else max(0, n - self.count)


class Shard(Stage):
    num_shards: int
    index: int

    def __post_init__(self) -> None:
        require_positive(num_shards=self.num_shards)
        require(0 <= self.index < self.num_shards, "index must be from 0 to num_shards - 1")

    def place(self) -> Place:
        return Place("stage", f"shard({self.num_shards}, {self.index})")

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        while (item := cursor.pull(context)) is not None:
            cursor.count += 1
            if (cursor.count - 1) % self.num_shards == self.index:
                break
            context.observer.landed(self, item, Rejected(kind="rejected_shard"), "rejected")
        return item

    def cardinality(self) -> int:
        n = self.input.cardinality()
        return n if n < 0 else long_len(range(self.index, n, self.num_shards))
