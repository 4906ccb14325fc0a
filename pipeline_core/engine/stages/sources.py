"""The stages that a pipeline starts with: values at hand, and Python generators."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from pipeline_core.engine.data.stage import INFINITE, Context, Cursor, Item, Stage, require
from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.long_len import long_len
from pipeline_core.engine.values import Array, Element, Value, row
from pipeline_core.trace.events import Departure
from pipeline_core.trace.places import Place


class Leaves(Departure):
    kind: Literal["source", "generator", "member"]


class TableCursor(Cursor):
    length = 0


class Table(Stage):
    """A source whose elements are all at hand."""

    def element(self, index: int) -> Element:
        raise NotImplementedError

    def place(self) -> Place:
        return Place("source", total=self.cardinality())

    def open(self, context: Context) -> Cursor:
        cursor = TableCursor(self)
        cursor.length = self.cardinality()
        return cursor

    def next(self, cursor: TableCursor, context: Context) -> Item | None:
        index = cursor.count
        if index == cursor.length:
            return None
        context.spend()
        cursor.count += 1
        item = Item(self.element(index), ((self.site.number, index),))
        if (observer := context.observer).is_recording:
            observer.appeared(self, item, index)
            observer.departed(self, Leaves(kind="source"))
        return item


class Range(Table):
    start: int
    stop: int | None  # None counts for ever.
    step: int
    dtype: np.dtype[np.generic]

    def __post_init__(self) -> None:
        require(self.step != 0 or self.stop is None, "the step must not be 0")
        if self.stop is not None and abs(self.stop - self.start) >= 2**63:
            raise Unsupported("counting beyond 64 bits")

    def element(self, index: int) -> Element:
        if (value := self.start + index * self.step).bit_length() > 63:
            raise Unsupported("counting beyond 64 bits")
        number = np.array(value, np.int64)
        return (Value(number.astype(self.dtype, copy=False)),)

    def cardinality(self) -> int:
        # TensorFlow takes the largest int64 to mean that there is no end.
        if self.stop is None or self.stop == 2**63 - 1:
            return INFINITE
        return long_len(range(self.start, self.stop, self.step))


class TensorSlices(Table):
    values: Element

    def __post_init__(self) -> None:
        lengths = {value.array.shape[:1] for value in self.values}
        require(len(lengths) == 1 and () not in lengths, "the components differ in length")

    def element(self, index: int) -> Element:
        return tuple([Value(row(value.array, index)) for value in self.values])

    def cardinality(self) -> int:
        return len(self.values[0].array)


class Tensors(Table):
    values: Element

    def element(self, index: int) -> Element:
        return self.values

    def cardinality(self) -> int:
        return 1


class Group(Stage):
    """The elements of one window, as a dataset."""

    items: tuple[Item, ...]

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        if cursor.count == len(self.items):
            return None
        context.spend()
        cursor.count += 1
        item = self.items[cursor.count - 1]
        if (observer := context.observer).is_recording:
            item = Item(item.values, item.examples, item.rows)  # Each reading has its own token.
            observer.appeared(self, item, cursor.count - 1)
            observer.departed(self, Leaves(kind="member"))
        return item

    def cardinality(self) -> int:
        return len(self.items)


class GeneratorCursor(Cursor):
    live: Iterator[tuple[Array, ...]] | None = None


class Generator(Stage):
    start: Callable[..., Iterator[tuple[Array, ...]]]
    arguments: Element
    has_side_effects: bool

    def place(self) -> Place:
        return Place("stage", "from_generator")

    def open(self, context: Context) -> Cursor:
        return GeneratorCursor(self)

    def next(self, cursor: GeneratorCursor, context: Context) -> Item | None:
        context.spend()
        if cursor.live is None:
            cursor.live = self.start(*(value.array for value in self.arguments))
        arrays = next(cursor.live, None)
        context.observer.requested(context.log)  # The generator may have read another dataset.
        if arrays is None:
            return None
        item = Item(tuple(map(Value, arrays)), ((self.site.number, cursor.count),))
        context.observer.appeared(self, item, cursor.count)
        context.observer.departed(self, Leaves(kind="generator"))
        cursor.count += 1
        sizes = context.log.sizes
        sizes[self.site.number] = max(cursor.count, sizes.get(self.site.number, 0))
        return item
