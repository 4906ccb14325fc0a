"""The stages of tf.data. Each can be opened and asked for its next element.

Opening is an act of its own, since it deals a shuffle its next order even if nothing is read.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from pipeline_core.engine.errors import OpError
from pipeline_core.engine.graph import Built, Evaluation, Node, Output
from pipeline_core.engine.records import contents, read_record
from pipeline_core.engine.values import Array, Element, Shape, Value, pad, row, stack, string

if TYPE_CHECKING:
    from pipeline_core.engine.iterators import Context

INFINITE, UNKNOWN = -1, -2

# What outlives one pass, by stage number: a shuffle's dealer, a completed cache.
Memory = dict[int, Any]


@dataclass
class Cursor:
    """One pass over one stage."""

    stage: Stage
    input: Cursor | None = None
    count: int = 0
    offset: int = 0
    held: list[Element] = field(default_factory=list)

    def next(self, context: Context) -> Element | None:
        return self.stage.next(self, context)

    def pull(self, context: Context) -> Element | None:
        """The input's next element. An input that has ended is never asked again."""
        element = self.input.next(context) if self.input else None
        if element is None:
            self.input = None
        return element


class Stage(Built):
    def open(self, context: Context) -> Cursor:
        return Cursor(self)

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        raise NotImplementedError

    def cardinality(self) -> int:
        return UNKNOWN


class Table(Stage):
    """A source whose elements are all at hand."""

    def element(self, index: int) -> Element:
        raise NotImplementedError

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        if cursor.count == self.cardinality():
            return None
        context.world.spend()
        cursor.count += 1
        return context.observer.emitted(self, cursor.count - 1, self.element(cursor.count - 1))


@dataclass(frozen=True, eq=False)
class Range(Table):
    numbers: range

    def element(self, index: int) -> Element:
        return (Value(np.array(self.numbers[index], np.int64)),)

    def cardinality(self) -> int:
        return len(self.numbers)


@dataclass(frozen=True, eq=False)
class TensorSlices(Table):
    arrays: tuple[Array, ...]

    def element(self, index: int) -> Element:
        return tuple(Value(row(array, index)) for array in self.arrays)

    def cardinality(self) -> int:
        return len(self.arrays[0])


@dataclass(frozen=True, eq=False)
class RecordFiles(Stage):
    names: tuple[bytes, ...]

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        while cursor.count < len(self.names):
            context.world.spend()
            name, offset = self.names[cursor.count], cursor.offset
            data = contents(context.world.files, name)
            try:
                found = read_record(data, offset)
            except OpError:  # After a damaged record, reading resumes with the next file.
                cursor.count, cursor.offset = cursor.count + 1, 0
                raise
            if found:
                cursor.offset = found[1]
                return context.observer.loaded(self, name, offset, (Value(string(found[0])),))
            cursor.count, cursor.offset = cursor.count + 1, 0
        return None


@dataclass(frozen=True, eq=False)
class Transform(Stage):
    input: Stage

    def open(self, context: Context) -> Cursor:
        return Cursor(self, self.input.open(context))

    def cardinality(self) -> int:
        return self.input.cardinality()


@dataclass(frozen=True, eq=False)
class Map(Transform):
    argument: Node
    results: tuple[Output, ...]
    identity: bool

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        if (element := cursor.pull(context)) is None:
            return None
        result = Evaluation(results={self.argument: element}).values(self.results)
        return context.observer.mapped(self, element, result)


@dataclass(frozen=True, eq=False)
class Batch(Transform):
    batch_size: int
    drop_remainder: bool
    padded_shapes: tuple[Shape, ...] | None = None
    padding_values: tuple[Array, ...] = ()

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        rows: list[Element] = []
        while len(rows) < self.batch_size and (element := cursor.pull(context)) is not None:
            context.observer.collected(self, element, len(rows))
            rows.append(element)
        if not rows:
            return None
        if self.drop_remainder and len(rows) < self.batch_size:
            context.observer.dropped(self)
            return None
        if self.padded_shapes is not None:
            rows = pad(rows, self.padded_shapes, self.padding_values)
        return context.observer.batched(self, rows, stack(rows))

    def cardinality(self) -> int:
        n = self.input.cardinality()
        spare = 0 if self.drop_remainder else self.batch_size - 1
        return n if n < 0 else (n + spare) // self.batch_size


@dataclass(frozen=True, eq=False)
class Repeat(Transform):
    count: int  # Negative means for ever.

    def open(self, context: Context) -> Cursor:
        return super().open(context) if self.count else Cursor(self)

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        while cursor.input is not None:
            if (element := cursor.pull(context)) is not None:
                cursor.offset += 1
                return element
            if self.count < 0 and cursor.offset == 0:
                break
            cursor.count, cursor.offset = cursor.count + 1, 0
            # TensorFlow reopens after the last pass too, which uses up one more shuffled order.
            reopened = self.input.open(context)
            if cursor.count != self.count:
                context.world.spend()
                cursor.input = reopened
                context.observer.repeated(self, cursor.count)
        return None

    def cardinality(self) -> int:
        n = self.input.cardinality()
        if n == 0 or self.count == 0:
            return 0
        return INFINITE if self.count < 0 else n if n < 0 else n * self.count


@dataclass(frozen=True, eq=False)
class Take(Transform):
    count: int  # Negative keeps everything.

    def open(self, context: Context) -> Cursor:
        return super().open(context) if self.count else Cursor(self)

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        if cursor.count == self.count:
            if cursor.input is not None:
                context.observer.cut_off(self)
            cursor.input = None
        cursor.count += 1
        return cursor.pull(context)

    def cardinality(self) -> int:
        n = self.input.cardinality()
        if n == UNKNOWN or self.count < 0:
            return n
        return self.count if n == INFINITE else min(n, self.count)


@dataclass(frozen=True, eq=False)
class Skip(Transform):
    count: int  # Negative skips everything.

    def open(self, context: Context) -> Cursor:
        return super().open(context) if self.count >= 0 else Cursor(self)

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        while (element := cursor.pull(context)) is not None and cursor.count < self.count:
            cursor.count += 1
            context.observer.skipped(self, element, cursor.count)
        return element

    def cardinality(self) -> int:
        n = self.input.cardinality()
        return n if n < 0 else 0 if self.count < 0 else max(0, n - self.count)


@dataclass(frozen=True, eq=False)
class Cache(Transform):
    """Keeps one pass, but only a whole one."""

    def open(self, context: Context) -> Cursor:
        return Cursor(self) if self.site.number in context.memory else super().open(context)

    def next(self, cursor: Cursor, context: Context) -> Element | None:
        if cursor.input is None:
            stored: list[Element] = context.memory[self.site.number]
            if cursor.count >= len(stored):
                return None
            context.world.spend()
            cursor.count += 1
            return context.observer.copied(self, stored[cursor.count - 1])
        if (element := cursor.pull(context)) is not None:
            cursor.count += 1
            cursor.held.append(element)
            context.observer.cached(self, element, cursor.count - 1)
        if element is None or cursor.count == self.cardinality():
            context.memory.setdefault(self.site.number, cursor.held)
        return element and context.observer.copied(self, element)
