"""The places that a tf.data pipeline gets on the stage, and the moves between them."""

import io
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from pipeline_core.engine.data import batches, branches, order, sources, work
from pipeline_core.engine.data.files import FileReader
from pipeline_core.engine.data.iterators import GetNext
from pipeline_core.engine.data.shuffle import Shuffle
from pipeline_core.engine.data.stage import AUTOTUNE, Example, Item, Reading, Stage, walk
from pipeline_core.engine.values import Element
from pipeline_core.engine.world import World
from pipeline_core.recording.tape import MAX_SOURCE_TOKENS, Tape
from pipeline_core.trace.trace import Facts, Holder, Origin, PlaceKind

_MOST_PLACES = 50
_MOST_COMPARED = 32
_MOST_FILES = 12
_MOST_ORIGINS = 64

_METHODS: dict[type, tuple[PlaceKind, str]] = {
    sources.Generator: ("stage", "from_generator"),
    order.Cache: ("cache", "cache()"),
    order.Filter: ("stage", "filter"),
    order.TakeWhile: ("stage", "take_while"),
    order.Unique: ("stage", "unique()"),
    order.IgnoreErrors: ("stage", "ignore_errors()"),
    work.Map: ("stage", "map"),
    work.Enumerate: ("stage", "enumerate()"),
    work.Scan: ("stage", "scan"),
    batches.Unbatch: ("tray", "unbatch()"),
    batches.GroupByWindow: ("buffer", "group_by_window"),
    branches.Zip: ("tray", "zip"),
    branches.Concatenate: ("stage", "concatenate"),
}


def _describe(stage: Stage) -> tuple[PlaceKind, dict[str, str | int]]:
    match stage:
        case sources.Table():
            return "source", {"total": stage.cardinality()}
        case FileReader():
            return "files", {"op": stage.format.DATASET}
        case Shuffle():
            return "buffer", {"op": f"shuffle({stage.buffer_size})", "capacity": stage.buffer_size}
        case batches.Batch():
            method = "batch" if stage.padded_shapes is None else "padded_batch"
            return "tray", {"op": f"{method}({stage.batch_size})"}
        case batches.Window():
            shift = f", shift={stage.shift}" * (stage.shift != stage.size)
            op = f"window({stage.size}{shift})"
            return "buffer", {"op": op, "capacity": stage.span, "type": "sliding"}
        case branches.Interleave():
            op = "flat_map" if isinstance(stage, branches.FlatMap) else "interleave"
            return "buffer", {"op": op, "capacity": stage.cycle, "role": "inputs"}
        case work.Map() if stage.pool > 1:
            return "buffer", {"op": "map", "capacity": stage.pool, "role": "calls"}
        case work.Prefetch():
            size = "AUTOTUNE" if stage.buffer_size == AUTOTUNE else stage.buffer_size
            return "queue", {"op": f"prefetch({size})", "capacity": stage.capacity, "type": "fifo"}
        case order.Shard():
            return "stage", {"op": f"shard({stage.num_shards}, {stage.index})"}
        case order.Repeat() | order.Take() | order.Skip():
            method = type(stage).__name__.lower()
            return "stage", {"op": f"{method}({stage.count if stage.count >= 0 else ''})"}
    kind, op = _METHODS[type(stage)]
    return kind, {"op": op}


@dataclass
class Loop:
    """One traversal of one dataset."""

    reading: Reading
    pipeline: Stage
    output: str
    epochs: dict[Stage, int] = field(default_factory=dict)


class Wiring(Tape):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        super().__init__(world, line, output)
        self.loop: Loop  # The one that is working on a request.
        self.loops: dict[Reading, Loop] = {}
        self.stages: dict[Stage, str] = {}
        self.origins: dict[Example, Origin] = {}
        self.journey: Facts = {}  # How the element under way set out.
        self._journey_line = 0
        self._known: dict[Hashable, str] = {}

    def opened(self, reading: Reading, pipeline: Stage) -> None:
        if len(self.trace.places) > _MOST_PLACES:
            self.give_up()
            return
        site, name = reading.dataset.site, self.names.get(reading.dataset.site.number, "")
        # A last batch stage fills its batches right where they are delivered.
        facts = _describe(pipeline)[1] if isinstance(pipeline, batches.Batch) else {}
        facts |= {"name": name, "line": site.line, "spec": pipeline.wire}
        facts["batches"] = "op" in facts
        inputs = [self._wire(pipeline.input if "op" in facts else pipeline)]
        output = self._place(f"output{site.number}", "output", inputs, site.line, facts)
        if "op" in facts:
            self.stages[pipeline] = output
        count = 1 + sum(loop.output == output for loop in self.loops.values())
        self.loop = self.loops[reading] = Loop(reading, pipeline, output)
        self.sweep(pipeline)
        self.rewind(pipeline)
        if len(self.loops) > 1:
            kind = ("reopened" if count > 1 else "opened") + ("" if name else "_unnamed")
            told: Facts = {"name": name, "count": count, "line": site.line}
            # Each iterator of a graph has caches of its own.
            full = {key[0] for key, kept in self.world.memory.items() if kept.stored is not None}
            told["cached"] = reading.eager and any(s.site.number in full for s in walk(pipeline))
            self.step(kind, self.line(), output, told)

    def rewind(self, stage: Stage) -> None:
        """A new pass begins, so the counts of passes and the states of prefetchers are stale."""
        for above in walk(stage):
            repeat = above.repeat if isinstance(above, Shuffle) else above
            if isinstance(repeat, order.Repeat) and self.now(self.stages[repeat]):
                self.state(self.stages[repeat], "pass", 1)
            elif isinstance(above, work.Prefetch) and self.now(self.prefetcher(above)):
                self.state(self.prefetcher(above), "")

    def prefetcher(self, stage: Stage) -> str:
        return self.trace.places[self.stages[stage]].inputs[0]

    def requested(self, reading: Reading) -> None:
        self.loop, self.quiet, self.journey = self.loops[reading], False, {}
        running = (op for thread in self.world.threads[1:] for op in thread.evaluation.waiting)
        if any(isinstance(op, GetNext) for op in running):
            self.trace.places[self.loop.output].facts["taker"] = "runner"

    def _place(
        self,
        name: str,
        kind: PlaceKind,
        inputs: list[str],
        key: object,
        facts: dict[str, str | int],
    ) -> str:
        """What one line builds again and again from the same inputs has one place."""
        identity = kind, key, *inputs, *facts.items()
        if identity not in self._known:
            name += f".{len(self._known)}" * (name in self.trace.places)
            self._known[identity] = self.place(name, kind, inputs, "", **facts)
        return self._known[identity]

    def _wire(self, stage: Stage) -> str:
        inputs = [self._wire(source) for source in stage.inputs]
        if isinstance(stage, order.Options | order.AssertCardinality):
            return inputs[0]
        last = self._add(stage, inputs)
        return (
            self._add(stage.repeat, [last]) if isinstance(stage, Shuffle) and stage.repeat else last
        )

    def _add(self, stage: Stage, inputs: list[str]) -> str:
        (kind, facts), site = _describe(stage), stage.site
        key: object = (site.line, stage.use)
        if isinstance(stage, sources.Table):
            small = 0 <= stage.cardinality() <= _MOST_COMPARED
            key = (site.line, *map(self.face, _first(stage))) if small else site
        elif isinstance(stage, FileReader):
            key = site.line, stage.names
        elif isinstance(stage, work.Prefetch):
            thread: dict[str, str | int] = {"role": "prefetch", "number": 1, "spec": stage.wire}
            inputs = [self._place(f"thread{site.number}", "thread", inputs, key, thread)]
        known = len(self.trace.places)
        name = self._place(f"stage{site.number}", kind, inputs, key, facts | {"spec": stage.wire})
        self.stages[stage] = name
        if len(self.trace.places) > known and isinstance(stage, sources.Table):
            self.stock(name, name, _first(stage), max(0, stage.cardinality()))
        elif isinstance(stage, FileReader):
            for file in stage.names[:_MOST_FILES]:
                self.shelve(stage, file)
        return name

    def shelve(self, stage: FileReader, name: bytes) -> int:
        return self.file(self.stages[stage], name, stage.records(self.world.files, name))

    def bin(self, stage: Stage | None = None) -> str:
        """For what `stage` rejects, or else for what the pipeline leaves over."""
        beside = self.stages[stage or next(walk(self.loop.pipeline))]
        facts = {"role": "rejected"} if stage else {}
        return self.place(f"bin:{beside}", "bin", beside=beside, **facts)

    def sweep(self, stage: Stage) -> tuple[int, ...]:
        """What a traversal leaves in its buffers is never delivered."""
        places = [self.stages[above] for above in walk(stage) if above in self.stages]
        kept = [p for p in places if self.trace.places[p].kind in ("buffer", "queue", "tray")]
        left = tuple(token for place in dict.fromkeys(kept) for token in self.held.get(place, []))
        for token in left:
            self.move(token, self.bin())
        return left

    def trace_back(self, examples: Sequence[Example]) -> tuple[Origin, ...]:
        found: list[Origin] = []
        for example in examples[:_MOST_ORIGINS]:
            if isinstance(example[0], tuple):
                found += self.trace_back(example[0])
            elif example in self.origins:
                found.append(self.origins[example])
        return tuple(dict.fromkeys(found))[:_MOST_ORIGINS]

    def set_out(self, stage: Stage, how: str, **facts: int) -> None:
        self.journey, self._journey_line = {"journey": how, **facts}, stage.site.line

    def land(
        self, kind: str, stage: Stage | None, item: Item, to: Holder | None, **facts: int
    ) -> None:
        """End the journey, and with it a step."""
        self.move(item.token, to)
        journey, self.journey = self.journey, {}
        line = self._journey_line if "pool" in journey or stage is None else stage.site.line
        actor = self.stages[stage] if stage else self.loop.output
        if isinstance(stage, work.Prefetch):
            actor = self.prefetcher(stage)
        self.step(kind, line, actor, {"tokens": (item.token,), **journey, **facts})


def _first(table: sources.Table) -> list[Element]:
    total = table.cardinality()
    count = MAX_SOURCE_TOKENS if total < 0 else min(total, MAX_SOURCE_TOKENS)
    return [table.element(index) for index in range(count)]
