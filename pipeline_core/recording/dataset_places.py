"""Lays out the places of a tf.data pipeline, as its stages describe them."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from pipeline_core.engine.data.iterators import GetNext
from pipeline_core.engine.data.stage import IterationLog, Stage, walk
from pipeline_core.engine.stages.file_reader import FileReader
from pipeline_core.engine.stages.sources import Table
from pipeline_core.engine.values import Element
from pipeline_core.engine.world import World
from pipeline_core.recording import token_text
from pipeline_core.recording.builder import MAX_SOURCE_TOKENS, TraceBuilder
from pipeline_core.trace.events import LoopBegan
from pipeline_core.trace.places import Caption, Place
from pipeline_core.trace.trace import Step

_MOST_PLACES = 50
_MOST_COMPARED = 32  # Sources up to this length share a place if their contents are equal.
_MOST_FILES = 12  # So many are drawn before any is opened.


@dataclass
class Loop:
    """One traversal of one dataset."""

    log: IterationLog
    pipeline: Stage
    output: str
    epochs: dict[Stage, int] = field(default_factory=dict)  # Each stage's pass, from 0.


class DatasetPlaces(TraceBuilder):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        super().__init__(world, line, output)
        self.loop: Loop  # The one that is working on a request.
        self.loops: dict[IterationLog, Loop] = {}
        self.stages: dict[Stage, str] = {}  # The name of each stage's place.

    def opened(self, log: IterationLog, pipeline: Stage) -> None:
        if sum(not place.parent for place in self.trace.places.values()) > _MOST_PLACES:
            self.truncate()
            return
        site, name = log.dataset.site, self.world.names.get(log.dataset.site.number, "")
        place, last = (
            Place("output", name=name, line=site.line, spec=pipeline.output_spec),
            pipeline.place(),
        )
        # A last stage that makes batches fills them right where they are delivered.
        if last and last.batches:
            place.op, place.batches = last.op, True
        place.inputs = [self._add_with_inputs(pipeline.input if place.batches else pipeline)]
        caption = self.caption(pipeline.site) if place.batches else Caption()
        output = self.shared_place(f"output{site.number}", place, site.line, caption)
        if place.batches:
            self.stages[pipeline] = output
        count = 1 + sum(loop.output == output for loop in self.loops.values())
        self.loop = self.loops[log] = Loop(log, pipeline, output)
        self.empty_buffers(pipeline)
        self.reset_states(pipeline)
        if len(self.loops) > 1:
            # Each iterator of a graph has caches of its own.
            full = {key[0] for key, kept in self.world.memory.items() if kept.stored is not None}
            cached = log.eager and any(stage.site.number in full for stage in walk(pipeline))
            event = LoopBegan(kind="opened", name=name, count=count, line=site.line, cached=cached)
            if count > 1:
                event.kind = "reopened" if name else "reopened_unnamed"
            elif not name:
                event.kind = "opened_unnamed"
            self.add_step(Step(event, self.line(), output))

    def requested(self, log: IterationLog) -> None:
        self.loop, self.merging_steps = self.loops[log], False
        running = (op for thread in self.world.threads[1:] for op in thread.evaluation.waiting)
        if any(isinstance(op, GetNext) for op in running):
            self.trace.places[self.loop.output].taker = "runner"

    def thread_of(self, stage: Stage) -> str | None:
        """A stage that is drawn as a queue has a thread, which fills it."""
        place = self.trace.places.get(self.stages.get(stage, ""))
        return place.inputs[0] if place and place.kind == "queue" else None

    def reset_states(self, stage: Stage) -> None:
        """A new pass begins, so the counts of passes and the states of threads are stale."""
        for above in walk(stage):
            if self.state_of(counter := self.stages.get(above.fused or above, "")) == "pass":
                self.state(counter, "pass", 1)
            elif (thread := self.thread_of(above)) and self.state_of(thread):
                self.state(thread, "")

    def empty_buffers(self, stage: Stage) -> tuple[int, ...]:
        """What a traversal leaves in its buffers is never delivered. Returns those tokens."""
        return self.empty_places([self.stages[s] for s in walk(stage) if s in self.stages])

    def empty_places(self, places: list[str]) -> tuple[int, ...]:
        """The datasets inside these places are closed, so their sources and caches vanish."""
        inner: list[str] = []
        for name, place in self.trace.places.items():  # A parent comes before its places.
            if place.parent in places or place.parent in inner:
                inner.append(name)
        for name in inner:
            if self.state_of(name):
                self.state(name, "")
            if self.trace.places[name].kind in ("source", "files", "cache"):
                for token in self.tokens_in.get(name, [])[:]:
                    self.move(token, None)
        places = [*places, *inner]
        kept = [p for p in places if self.trace.places[p].kind in ("buffer", "queue", "tray")]
        left = tuple(
            token for place in dict.fromkeys(kept) for token in self.tokens_in.get(place, [])
        )
        for token in left:
            self.move(token, self.bin())
        return left

    def bin(self, stage: Stage | None = None) -> str:
        """The place for what `stage` rejects, or else for what the pipeline leaves over."""
        beside = self.stages[stage or next(walk(self.loop.pipeline))]
        place = Place("bin", beside=beside, role="rejected" if stage else "")
        place.parent = self.trace.places[beside].parent
        return self.add_place(f"bin:{beside}", place)

    def show_file(self, stage: FileReader, name: bytes) -> int:
        return self.file(self.stages[stage], name, stage.records(self.world.files, name))

    def _add_with_inputs(self, stage: Stage) -> str:
        inputs = [self._add_with_inputs(source) for source in stage.inputs]
        last = self._add(stage, inputs)
        return self._add(stage.fused, [last]) if stage.fused else last

    def _add(self, stage: Stage, inputs: list[str]) -> str:
        if (place := stage.place()) is None:
            return inputs[0]
        site, known = stage.site, len(self.trace.places)
        caption = self.caption(site)
        key: object = (site.line, stage.use)
        if isinstance(stage, Table):
            small = 0 <= stage.cardinality() <= _MOST_COMPARED
            key = (site.line, *map(token_text.parts, _first_elements(stage))) if small else site
        elif isinstance(stage, FileReader):
            key = site.line, stage.names
        elif place.kind == "queue":
            thread = Place(
                "thread", inputs=inputs, role="prefetch", number=1, spec=stage.output_spec
            )
            carried = Caption(spec=caption.spec)
            inputs = [self.shared_place(f"thread{site.number}", thread, key, carried)]
        place = replace(place, inputs=inputs, spec=stage.output_spec)
        name = self.stages[stage] = self.shared_place(f"stage{site.number}", place, key, caption)
        if len(self.trace.places) > known and isinstance(stage, Table):
            self.show_source(name, name, _first_elements(stage), max(0, stage.cardinality()))
        elif isinstance(stage, FileReader):
            for file in stage.names[:_MOST_FILES]:
                self.show_file(stage, file)
        return name


def _first_elements(table: Table) -> list[Element]:
    total = table.cardinality()
    count = MAX_SOURCE_TOKENS if total < 0 else min(total, MAX_SOURCE_TOKENS)
    return [table.element(index) for index in range(count)]
