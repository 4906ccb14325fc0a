"""The stages that choose which elements go on, and how often, without changing any."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import (
    INFINITE,
    UNKNOWN,
    Context,
    Cursor,
    Item,
    OneForOne,
    Stage,
    require,
    require_positive,
)
from pipeline_core.engine.errors import FailedPreconditionError, OpError
from pipeline_core.engine.limits import check_size


def check_held(count: int, item: Item) -> None:
    """For a stage that holds `count` elements like this one. A view costs nothing."""
    if not count % 64:
        arrays = [value.array for value in item.values]
        check_size(count * sum(array.nbytes for array in arrays if array.base is None))


@dataclass(frozen=True, eq=False)
class Repeat(Stage):
    count: int  # Negative means for ever.

    def open(self, context: Context) -> Cursor:
        return super().open(context) if self.count else Cursor(self)

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        while cursor.input is not None:
            if (item := cursor.pull(context)) is not None:
                cursor.offset += 1
                return item
            if self.count < 0 and cursor.offset == 0:
                break
            cursor.count, cursor.offset = cursor.count + 1, 0
            # TensorFlow reopens after the last pass too, which uses up one more shuffled order.
            reopened = self.input.open(context)
            if cursor.count != self.count:
                context.spend()
                cursor.input = reopened
                context.observer.repeated(self, cursor.count)
        return None

    def cardinality(self) -> int:
        n = self.input.cardinality()
        if n == 0 or self.count == 0:
            return 0
        return INFINITE if self.count < 0 else n if n < 0 else n * self.count


@dataclass(frozen=True, eq=False)
class Take(Stage):
    count: int  # Negative keeps everything.

    def open(self, context: Context) -> Cursor:
        return super().open(context) if self.count else Cursor(self)

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        if cursor.count == self.count:
            if cursor.input is not None:
                context.observer.cut_off(self)
            cursor.input = None
        item = cursor.pull(context)
        cursor.count += 1
        return item

    def cardinality(self) -> int:
        n = self.input.cardinality()
        if n == UNKNOWN or self.count == INFINITE:
            return n
        return self.count if n == INFINITE else min(n, self.count)


@dataclass(frozen=True, eq=False)
class Skip(Stage):
    count: int  # Negative skips everything.

    def open(self, context: Context) -> Cursor:
        return super().open(context) if self.count >= 0 else Cursor(self)

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        # After an error, skipping starts over.
        for count in range(cursor.count, self.count):
            if (item := cursor.pull(context)) is None:
                break
            context.observer.skipped(self, item, count + 1)
        cursor.count = self.count
        return cursor.pull(context)

    def cardinality(self) -> int:
        n = self.input.cardinality()
        return n if n < 0 else 0 if self.count < 0 else max(0, n - self.count)


@dataclass(frozen=True, eq=False)
class Shard(Stage):
    num_shards: int
    index: int

    def __post_init__(self) -> None:
        require_positive(num_shards=self.num_shards)
        require(0 <= self.index < self.num_shards, "index must be from 0 to num_shards - 1")

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        while (item := cursor.pull(context)) is not None:
            cursor.count += 1
            if (cursor.count - 1) % self.num_shards == self.index:
                break
            context.observer.rejected(self, item)
        return item

    def cardinality(self) -> int:
        n = self.input.cardinality()
        return n if n < 0 else len(range(self.index, n, self.num_shards))


@dataclass(frozen=True, eq=False)
class Filter(Stage):
    function: Function

    def accepts(self, context: Context, item: Item) -> bool:
        verdict = self.function(context, item.values)[0].array
        require(verdict.shape == (), "a predicate must return one boolean")
        if not verdict:
            context.observer.rejected(self, item)
        return bool(verdict)

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        while (item := cursor.pull(context)) is not None and not self.accepts(context, item):
            pass
        return item


class TakeWhile(Filter):
    def next(self, cursor: Cursor, context: Context) -> Item | None:
        if (item := cursor.pull(context)) is None or self.accepts(context, item):
            return item
        cursor.input = None
        return None


@dataclass
class Sifting(Cursor):
    seen: dict[object, None] = field(default_factory=dict)


class Unique(Stage):
    def open(self, context: Context) -> Cursor:
        return Sifting(self, self.input.open(context))

    def next(self, cursor: Sifting, context: Context) -> Item | None:
        while (item := cursor.pull(context)) is not None:
            array = item.values[0].array
            if (key := (array.shape, *array.ravel().tolist())) not in cursor.seen:
                cursor.seen[key] = None
                break
            context.observer.rejected(self, item)
        return item


class IgnoreErrors(Stage):
    def next(self, cursor: Cursor, context: Context) -> Item | None:
        while True:
            with suppress(OpError):
                return cursor.pull(context)
            context.spend()
            context.observer.ignored(self)


@dataclass(frozen=True, eq=False)
class AssertCardinality(Stage):
    count: int

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        item = cursor.pull(context)
        cursor.count += item is not None
        if cursor.count != self.count if item is None else 0 <= self.count < cursor.count:
            raise FailedPreconditionError(f"the dataset does not hold {self.count} elements")
        return item

    def cardinality(self) -> int:
        return self.count


@dataclass(frozen=True, eq=False)
class Options(OneForOne):
    """They hold for the whole pipeline. The last one wins."""

    deterministic: bool | None


class Cache(OneForOne):
    """Keeps one pass, but only a whole one."""

    def open(self, context: Context) -> Cursor:
        if (stored := context.memory(self).stored) is not None:
            return Cursor(self, held=stored)
        return Cursor(self, self.input.open(context), offset=self.cardinality())

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        replaying = cursor.input is None
        if replaying:
            if cursor.count == len(cursor.held):
                return None
            context.spend()
            context.reading.replayed.add(self.site.number)
        else:
            if (item := cursor.pull(context)) is not None:
                cursor.held.append(item)
                check_held(len(cursor.held), item)
                context.observer.cached(self, item, cursor.count)
            if item is None or len(cursor.held) == cursor.offset:
                memory = context.memory(self)
                memory.stored = cursor.held if memory.stored is None else memory.stored
            if item is None:
                return None
        kept = cursor.held[cursor.count]
        cursor.count += 1
        copy = Item(kept.values, kept.examples, kept.rows, kept.token)
        context.observer.copied(self, copy, replaying)
        return copy
