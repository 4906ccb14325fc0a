"""`batch` and `padded_batch` stack consecutive elements, and `unbatch` cuts them apart again."""

from contextlib import suppress
from dataclasses import field
from typing import Literal

from pipeline_core.engine.data.stage import (
    UNKNOWN,
    Context,
    Cursor,
    Item,
    Stage,
    check_held,
    examples_of,
    require_positive,
)
from pipeline_core.engine.errors import InvalidArgumentError, OpError
from pipeline_core.engine.stages.map import Map
from pipeline_core.engine.stages.options import Options
from pipeline_core.engine.values import Array, Shape, pad, slices, stack
from pipeline_core.trace.events import Departure, Event
from pipeline_core.trace.places import Place


class Collected(Event):
    kind: Literal["collected"]
    size: int
    count: int


class Dropped(Event):
    kind: Literal["dropped"]
    count: int


class Split(Event):
    kind: Literal["split"]
    count: int


class Leaves(Departure):
    kind: Literal["batch", "piece"]


class Batch(Stage):
    batch_size: int
    drop_remainder: bool
    padded_shapes: tuple[Shape, ...] | None = None
    padding_values: tuple[Array, ...] = field(default=(), compare=False)
    parallel: bool = False
    after_map: bool = False  # TensorFlow fuses it with a map that comes just before.

    def __post_init__(self) -> None:
        require_positive(batch_size=self.batch_size)

    @property
    def runs_ahead(self) -> bool:
        return self.parallel

    def fuses_with_map(self, options: Options) -> bool:
        is_plain = self.padded_shapes is None and not self.parallel
        return is_plain and isinstance(self.input, Map) and options.applies("map_and_batch_fusion")

    def place(self) -> Place:
        method = "batch" if self.padded_shapes is None else "padded_batch"
        return Place("tray", f"{method}({self.batch_size})", batches=True)

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        items: list[Item] = []
        try:
            while len(items) < self.batch_size and (item := cursor.pull(context)) is not None:
                items.append(item)
                if (observer := context.observer).is_recording:
                    if len(items) == 1:
                        observer.began(self, self.batch_size)
                    event = Collected(kind="collected", size=len(items), count=self.batch_size)
                    observer.landed(self, item, event, "batch")
                check_held(len(items), item)
        except OpError:
            # A fused map has already taken the inputs of the whole batch.
            for _ in range(self.batch_size - len(items) - 1 if self.after_map else 0):
                context.spend()
                with suppress(OpError):
                    cursor.pull(context)
            raise
        if not items:
            return None
        if self.drop_remainder and len(items) < self.batch_size:
            dropped = Dropped(kind="dropped", count=self.batch_size)
            context.observer.landed(self, None, dropped, "left_over")
            return None
        context.spend()
        rows = [item.values for item in items]
        if self.padded_shapes is not None:
            rows = pad(rows, self.padded_shapes, self.padding_values)
        try:
            batch = Item(stack(rows), examples_of(items), items)
        except InvalidArgumentError as error:
            if self.after_map:
                error.phrase = "Cannot add tensor to the batch: number of elements does not match"
            raise
        if (observer := context.observer).is_recording:
            observer.batched(self, rows, batch)
            observer.departed(self, Leaves(kind="batch"))
        return batch

    def cardinality(self) -> int:
        n = self.input.cardinality()
        spare = 0 if self.drop_remainder else self.batch_size - 1
        return n if n < 0 else (n + spare) // self.batch_size


class Unbatch(Stage):
    batch_size: int | None  # None if it is not known before the run.

    def place(self) -> Place:
        return Place("tray", "unbatch()")

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        while not cursor.held:
            if (batch := cursor.pull(context)) is None:
                return None
            context.world.spend(context.ticks_per_element * sum(batch.values[0].array.shape[:1]))
            rows = slices(batch.values)
            if len(rows) == len(batch.rows):
                pairs = zip(rows, batch.rows, strict=True)
                pieces = [Item(row, old.examples, old.rows) for row, old in pairs]
            else:
                pieces = [Item(row, ((batch.examples, i),)) for i, row in enumerate(rows)]
            context.observer.split(self, batch, pieces, held=True)
            context.observer.landed(self, batch, Split(kind="split", count=len(pieces)), None)
            cursor.held = pieces[::-1]
        context.observer.departed(self, Leaves(kind="piece"))
        return cursor.held.pop()

    def cardinality(self) -> int:
        n = self.input.cardinality()
        return n if n < 0 else UNKNOWN if not self.batch_size else n * self.batch_size
