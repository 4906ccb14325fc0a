"""The stages that put elements together in groups, or take groups apart."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.order import check_held
from pipeline_core.engine.data.sources import Group
from pipeline_core.engine.data.stage import (
    UNKNOWN,
    Context,
    Cursor,
    Example,
    Item,
    Stage,
    boxed,
    require_positive,
)
from pipeline_core.engine.errors import InvalidArgumentError, OpError
from pipeline_core.engine.values import Array, Element, Shape, Value, pad, slices, stack


def _examples(items: Sequence[Item]) -> tuple[Example, ...]:
    return tuple([example for item in items for example in item.examples])


@dataclass(frozen=True, eq=False)
class Batch(Stage):
    batch_size: int
    drop_remainder: bool
    padded_shapes: tuple[Shape, ...] | None = None
    padding_values: tuple[Array, ...] = field(default=(), compare=False)
    parallel: bool = False
    fused: bool = False  # With the map before it.

    def __post_init__(self) -> None:
        require_positive(batch_size=self.batch_size)

    @property
    def runs_ahead(self) -> bool:
        return self.parallel

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        items: list[Item] = []
        try:
            while len(items) < self.batch_size and (item := cursor.pull(context)) is not None:
                context.observer.collected(self, item, len(items))
                items.append(item)
                check_held(len(items), item)
        except OpError:
            # A fused map has already taken the inputs of the whole batch.
            for _ in range(self.batch_size - len(items) - 1 if self.fused else 0):
                context.spend()
                with suppress(OpError):
                    cursor.pull(context)
            raise
        if not items:
            return None
        if self.drop_remainder and len(items) < self.batch_size:
            context.observer.dropped(self)
            return None
        context.spend()
        rows = [item.values for item in items]
        if self.padded_shapes is not None:
            rows = pad(rows, self.padded_shapes, self.padding_values)
        try:
            batch = Item(stack(rows), _examples(items), items)
        except InvalidArgumentError as error:
            if self.fused:
                error.phrase = "Cannot add tensor to the batch: number of elements does not match"
            raise
        context.observer.batched(self, rows, batch)
        return batch

    def cardinality(self) -> int:
        n = self.input.cardinality()
        spare = 0 if self.drop_remainder else self.batch_size - 1
        return n if n < 0 else (n + spare) // self.batch_size


@dataclass(frozen=True, eq=False)
class Unbatch(Stage):
    batch_size: int | None  # If it is known before anything runs.

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        while not cursor.held:
            if (batch := cursor.pull(context)) is None:
                return None
            context.world.spend(context.cost * sum(batch.values[0].array.shape[:1]))
            rows = slices(batch.values)
            if len(rows) == len(batch.rows):
                pairs = zip(rows, batch.rows, strict=True)
                pieces = [Item(row, old.examples, old.rows) for row, old in pairs]
            else:
                pieces = [Item(row, ((batch.examples, i),)) for i, row in enumerate(rows)]
            context.observer.split(self, batch, pieces)
            cursor.held = pieces[::-1]
        context.observer.released(self)
        return cursor.held.pop()

    def cardinality(self) -> int:
        n = self.input.cardinality()
        return n if n < 0 else UNKNOWN if not self.batch_size else n * self.batch_size


@dataclass(frozen=True, eq=False)
class Window(Stage):
    size: int
    shift: int
    stride: int
    drop_remainder: bool

    def __post_init__(self) -> None:
        require_positive(size=self.size, shift=self.shift, stride=self.stride)

    @property
    def span(self) -> int:
        return (self.size - 1) * self.stride + 1

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        held = cursor.held
        while len(held) < self.span and (item := cursor.pull(context)) is not None:
            held.append(item)
            context.observer.gathered(self, item, len(held))
        if not held or (self.drop_remainder and len(held) < self.span):
            context.observer.unused(self, held)
            held.clear()
            return None
        members = held[:: self.stride]
        context.world.spend(context.cost * (2 + len(members) // 4))
        # Elements between two windows are read at once, not when the next is asked for.
        for _ in range(self.shift - len(held)):
            if (item := cursor.pull(context)) is None:
                break
            context.observer.rejected(self, item)
        columns = [
            tuple(Item((member.values[index],), member.examples) for member in members)
            for index in range(len(members[0].values))
        ]
        datasets = tuple(Value(boxed(Group(self.site, (), column))) for column in columns)
        window = Item(datasets, _examples(members), members)
        context.observer.windowed(self, window, held[: self.shift])
        del held[: self.shift]
        return window

    def cardinality(self) -> int:
        n = self.input.cardinality()
        return n if n < 0 else len(range(0, n - (self.span - 1) * self.drop_remainder, self.shift))


@dataclass
class Sorting(Cursor):
    groups: dict[int, list[Item]] = field(default_factory=dict)
    sizes: dict[int, int] = field(default_factory=dict)
    current: Cursor | None = None


@dataclass(frozen=True, eq=False)
class GroupByWindow(Stage):
    """Sorts elements by a key, and turns each group into a dataset when it is full."""

    key: Function
    reduce: Function
    window_size: Function

    def open(self, context: Context) -> Cursor:
        return Sorting(self, self.input.open(context))

    def next(self, cursor: Sorting, context: Context) -> Item | None:
        while not cursor.current or (made := cursor.current.next(context.inner())) is None:
            cursor.current = None
            if (key := self._full_group(cursor, context)) is None:
                return None
            members = cursor.groups.pop(key)
            group = Value(boxed(Group(self.site, (), tuple(members))))
            [dataset] = self.reduce(context, (*_integer(key), group))
            cursor.current, cursor.held = dataset.array.item().open(context.inner()), members
        item = Item(made.values, made.examples, made.rows)
        context.observer.regrouped(self, cursor.held, item)
        return item

    def _full_group(self, cursor: Sorting, context: Context) -> int | None:
        while (item := cursor.pull(context)) is not None:
            key = int(self.key(context, item.values)[0].array)
            if key not in cursor.sizes:
                size = int(self.window_size(context, _integer(key))[0].array)
                require_positive(window_size=size)
                cursor.sizes[key] = size
            cursor.groups.setdefault(key, []).append(item)
            context.observer.sorted_in(self, item, key)
            if len(cursor.groups[key]) == cursor.sizes[key]:
                return key
        return min(cursor.groups, default=None)


def _integer(number: int) -> Element:
    return (Value(np.array(number, np.int64)),)
