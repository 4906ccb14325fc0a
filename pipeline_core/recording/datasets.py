"""Records tf.data pipelines. A step ends each time an element comes to rest."""

import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pipeline_core.engine.data import order
from pipeline_core.engine.data.batches import Batch, Window
from pipeline_core.engine.data.files import FileReader
from pipeline_core.engine.data.shuffle import Shuffle
from pipeline_core.engine.data.splits import shuffle_before_split
from pipeline_core.engine.data.stage import Example, Item, Reading, Stage, walk
from pipeline_core.engine.data.work import Prefetch
from pipeline_core.engine.errors import OutOfRangeError
from pipeline_core.engine.readers import Format
from pipeline_core.engine.values import Element
from pipeline_core.engine.world import World
from pipeline_core.recording.wiring import Wiring
from pipeline_core.trace.trace import Facts, Origin, Token

_MOST_SLOTS = 64  # A larger batch shows no more empty slots than there is data.
_REJECTIONS = {
    order.Filter: "filter",
    order.TakeWhile: "while",
    order.Shard: "shard",
    order.Unique: "unique",
    Window: "window",
}


class Arrival(NamedTuple):
    """A token that reached the program, and the examples that it was made from."""

    step: int
    reading: Reading
    token: int
    examples: frozenset[Example]


class DatasetRecorder(Wiring):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        super().__init__(world, line, output)
        self._trays: dict[Stage, int] = {}
        self._serialized: set[int] = set()
        self.arrivals: list[Arrival] = []

    # Sources.

    def emitted(self, stage: Stage, index: int, item: Item) -> None:
        place = self.stages[stage]
        if index == 0:
            self.restock(place)
        token = self.draw(place, index, self._pass(stage), item.values)
        self._set_off(stage, "source", item, token)

    def loaded(self, stage: FileReader, name: bytes, index: int, item: Item) -> None:
        self.shelve(stage, name)
        token = self.record(self.stages[stage], name, index, self._pass(stage), item.values)
        self._set_off(stage, "file", item, token)
        if type(stage.format) is Format:
            self._serialized.add(token)

    def generated(self, stage: Stage, index: int, item: Item) -> None:
        place = self.stages[stage]
        origins = (Origin(place, index, 0),)
        token = Token("example", self.face(item.values), origins, self._pass(stage))
        self._set_off(stage, "generator", item, self.token(token, place))

    def _set_off(self, stage: Stage, how: str, item: Item, token: int) -> None:
        item.token = token
        self.origins |= zip(item.examples, self.trace.tokens[token].origins, strict=False)
        self.set_out(stage, how)

    def _pass(self, stage: Stage) -> int:
        return self.loop.epochs.get(stage, 0)

    # Stages that hold nothing.

    def mapped(self, stage: Stage, item: Item) -> None:
        old, item.token = item.token, self.transformed(item.token, item.values)
        # A parsed record is known by what it holds, not by its bytes.
        if item.token != old and old not in self._serialized:
            self.journey.setdefault("was", (old,))

    def finished(self, stage: Stage, pool: int) -> None:
        self.set_out(stage, "finished" if pool > 1 else "finished_last", pool=pool)

    def repeated(self, stage: Stage, passes: int) -> None:
        for above in walk(stage):
            self.loop.epochs[above] = self._pass(above) + 1
        self.rewind(stage.input)
        self.state(self.stages[stage], "pass", passes + 1)
        kind = "repeated" if stage in walk(self.loop.pipeline) else "repeated_fused"
        self.step(kind, stage.site.line, self.stages[stage], {"count": passes + 1})

    def cut_off(self, stage: order.Take) -> None:
        left = self.sweep(stage)
        for above in walk(stage):
            if isinstance(above, Prefetch) and self.now(self.prefetcher(above)) != "finished":
                self.state(self.prefetcher(above), "stopped")
        facts: Facts = {"count": stage.count, "tokens": left}
        kind = "cut_off_buffer" if left else "cut_off"
        self.step(kind, stage.site.line, self.stages[stage], facts)

    def skipped(self, stage: order.Skip, item: Item, count: int) -> None:
        self.land("skipped", stage, item, self.bin(), size=count, count=stage.count)

    def rejected(self, stage: Stage, item: Item) -> None:
        self.land(f"rejected_{_REJECTIONS[type(stage)]}", stage, item, self.bin(stage))

    def ignored(self, stage: Stage) -> None:
        self.step("ignored", stage.site.line, self.stages[stage])

    def switched(self, stage: Stage) -> None:
        self.step("switched", stage.site.line, self.stages[stage])

    # Shuffles and caches.

    def buffered(self, stage: Shuffle, item: Item, size: int) -> None:
        last, place = self.trace.steps[-1], self.stages[stage]
        filling = size == 1 or (last.kind == "buffered" and last.actor == place)
        refill = size == stage.buffer_size and not filling and "pool" in last.facts
        self.land("refilled" if refill else "buffered", stage, item, place, size=size)

    def picked(self, stage: Shuffle, pool: int, size: int) -> None:
        if pool < size:
            how = "pick_oldest"
        elif pool == 1:
            how = "pick_only"
        else:
            how = "pick" if size == stage.buffer_size else "pick_draining"
        self.set_out(stage, how, pool=pool)

    def cached(self, stage: Stage, item: Item, index: int) -> None:
        # TensorFlow throws away a pass that was not read to its end.
        for stale in self.held.get(self.stages[stage], [])[:] if index == 0 else ():
            self.move(stale, self.bin())
        self.land("cached", stage, item, self.stages[stage])

    def copied(self, stage: Stage, item: Item, replaying: bool) -> None:
        self.set_out(stage, "cache" if replaying else "cache_copy")
        if item.token < 0:  # A dataset inside a function filled the cache.
            item.token = self.token(Token("example", self.face(item.values)), self.stages[stage])
        else:
            item.token = self.copy(item.token, self._pass(stage))

    # Batches.

    def collected(self, stage: Batch, item: Item, position: int) -> None:
        size = stage.batch_size
        if position == 0:
            if stage in self._trays:  # An error cut the batch before short.
                self.move(self._trays[stage], self.bin())
            known = stage.input.cardinality()
            slots = min(size, max(known, _MOST_SLOTS)) if known >= 0 else size
            self._trays[stage] = self.token(Token("batch", slots=slots))
            self.move(self._trays[stage], self.stages[stage])
            self.state(self._trays[stage], "open")
        self.land("collected", stage, item, self._trays[stage], size=position + 1, count=size)

    def batched(self, stage: Batch, rows: Sequence[Element], batch: Item) -> None:
        batch.token = self._trays.pop(stage)
        self.state(batch.token, "done")
        padded = stage.padded_shapes is not None and self.pad(batch.token, rows)
        facts: Facts = {"batch": batch.token, "count": len(rows), "arrays": len(batch.values)}
        if padded or stage is self.loop.pipeline:
            whole = "delivered" if len(rows) == stage.batch_size else "remainder"
            self.step("padded" if padded else whole, stage.site.line, None, facts)
        self.set_out(stage, "batch")

    def dropped(self, stage: Batch) -> None:
        token = self._trays.pop(stage)
        self.state(token, "done")
        self.land("dropped", stage, Item((), token=token), self.bin(), count=stage.batch_size)

    # Prefetching.

    def starved(self, stage: Stage) -> None:
        self.state(self.prefetcher(stage), "ready")
        self.step("starved", stage.site.line, self.prefetcher(stage))

    def prefetched(self, stage: Prefetch, item: Item, size: int, early: bool) -> None:
        self.state(self.prefetcher(stage), "waits_room" if size == stage.capacity else "ready")
        self.land("prefetched_early" if early else "prefetched", stage, item, self.stages[stage])

    def drained(self, stage: Stage) -> None:
        self.state(self.prefetcher(stage), "finished")
        self.step("drained", stage.site.line, self.prefetcher(stage))

    def released(self, stage: Stage) -> None:
        if isinstance(stage, Prefetch) and self.now(self.prefetcher(stage)) == "waits_room":
            self.state(self.prefetcher(stage), "ready")
        self.set_out(stage, "queue" if isinstance(stage, Prefetch) else "piece")

    # The end of the pipeline.

    def delivered(self, reading: Reading, item: Item | None) -> None:
        self.loop = self.loops[reading]
        output, eager = self.loop.output, reading.eager
        if item is None:
            self.move(
                self.token(Token("end", label="" if eager else OutOfRangeError.__name__)), output
            )
            self.step("ended" if eager else "out_of_range", self.line(), output)
            return
        if self.where.get(item.token) != output:
            self.land("arrived", None, item, output)
        if twins := self._twins(item.token):
            self.step("leaked", self.line(), output, {"tokens": twins})
        if not self.trace.truncated:
            tokens, step = self.inside(item.token), len(self.trace.steps) - 1
            alone = len(tokens) == len(item.examples)
            for index, token in enumerate(tokens):
                examples = item.examples[index : index + 1] if alone else item.examples
                self.arrivals.append(Arrival(step, reading, token, frozenset(examples)))

    def _twins(self, token: int) -> tuple[int, ...]:
        """Its examples that a dataset with another part of the same shuffle has delivered.

        They get a step of their own, which stored links count. Only `mark_leaks` judges them.
        """
        own, tokens = self.loop.reading.dataset, self.trace.tokens
        loops = {loop.output: loop.reading.dataset for loop in self.loops.values()}
        rivals = [output for output, other in loops.items() if shuffle_before_split(own, other)]
        tops = [top for output in rivals for top in self.held.get(output, [])]
        origins = {tokens[example].origins for top in tops for example in self.inside(top)} - {()}
        inside = self.inside(token)
        return tuple(t for t in inside if tokens[t].origins in origins and not tokens[t].piece)
