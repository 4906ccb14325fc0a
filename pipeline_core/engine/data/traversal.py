"""One loop over a dataset: the rewrites that TensorFlow makes first, and the loop's state."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pipeline_core.engine.data.function import with_streams
from pipeline_core.engine.data.stage import (
    INFINITE,
    UNKNOWN,
    Context,
    Cursor,
    Item,
    IterationLog,
    Memories,
    Stage,
    walk,
)
from pipeline_core.engine.data.streams import Streams
from pipeline_core.engine.environment import Environment
from pipeline_core.engine.limits import MAX_STEPS
from pipeline_core.engine.stages.batch import Batch
from pipeline_core.engine.stages.interleave import Interleave
from pipeline_core.engine.stages.map import Map
from pipeline_core.engine.stages.options import Options, options_of
from pipeline_core.engine.stages.repeat import Repeat
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.engine.stages.sources import Group
from pipeline_core.engine.stages.take_skip_shard import Shard, Skip, Take
from pipeline_core.engine.values import Element

if TYPE_CHECKING:
    from pipeline_core.engine.timed.data_threads import DataThreads

_TICKS_IF_ENDLESS = 3  # A loop that cannot end should not use the time that a long one may take.


def _endless(stage: Stage) -> bool:
    """Whether a loop over it would reach the limit on steps before its end."""
    if (length := stage.cardinality()) != UNKNOWN:
        return length == INFINITE or length > MAX_STEPS
    return not stage.may_stop_early and any(map(_endless, stage.inputs))


def _does_nothing(stage: Stage) -> bool:
    match stage:
        case Repeat(count=1) | Skip(count=0) | Shard(num_shards=1) | Map(identity=True):
            return True
    return isinstance(stage, Take) and stage.count < 0


def optimised(dataset: Stage, options: Options) -> Stage:
    """TensorFlow drops stages that do nothing and fuses some others, which changes orders."""
    uses: Counter[int] = Counter()

    def rewrite(stage: Stage) -> Stage:
        if not stage.inputs:
            return stage
        inputs = tuple(map(rewrite, stage.inputs))
        stage = replace(stage, inputs=inputs, use=uses[stage.site.number])
        uses[stage.site.number] += 1
        match stage:
            case _ if options.applies("noop_elimination") and _does_nothing(stage):
                return stage.input
            case Repeat(input=Shuffle(repeat=None) as shuffle):
                if options.applies("shuffle_and_repeat_fusion"):
                    return replace(shuffle, repeat=stage)
            case Map(deterministic=None) | Interleave(deterministic=None):
                return replace(stage, deterministic=options.deterministic)
            case Batch(input=Map() as fused) if stage.fuses_with_map(options):
                # Fused with its batch, a map writes each result to its own row.
                return replace(stage, inputs=(replace(fused, deterministic=True),), after_map=True)
        return stage

    return rewrite(dataset)


@dataclass
class Traversal:
    cursor: Cursor | None
    memories: Memories
    log: IterationLog
    ticks_per_element: int
    shown: bool
    threads: DataThreads | None  # Only a timed run has them.

    @classmethod
    def begin(
        cls,
        world: Environment,
        dataset: Stage,
        eager: bool,
        shown: bool = True,
        plain: bool = False,
    ) -> Traversal:
        """Unlike eager loops, each iterator of a graph starts afresh."""
        # The kernels of a plain reading outlive it, for as long as TensorFlow's caches keep them.
        seeded = with_streams(dataset, lambda _, varies: None if plain else Streams(varies))
        # get_single_element reads a dataset without any rewrite.
        options = Options(apply_default_optimizations=False) if plain else options_of(dataset)
        pipeline, log, threads = optimised(seeded, options), IterationLog(dataset, eager), None
        if world.clock:
            from pipeline_core.engine.timed.rewrites import with_threads

            pipeline, threads = with_threads(pipeline, options, world.clock)
        stages = list(walk(dataset))
        world.spend(2 * len(stages))
        # A loop over a window only looks into an element that has been delivered.
        shown = shown and not any(isinstance(stage, Group) or stage.call for stage in stages)
        ticks_per_element = _TICKS_IF_ENDLESS if _endless(dataset) else 1
        traversal = cls(None, world.memory if eager else {}, log, ticks_per_element, shown, threads)
        if shown:
            world.iterations.append(log)
            world.observer.opened(log, pipeline)
        traversal.cursor = pipeline.open(traversal.context(world))
        return traversal

    def context(self, world: Environment) -> Context:
        return Context(world, self.memories, self.log, self.ticks_per_element, self.shown)

    def next(self, world: Environment) -> Element | None:
        if self.threads and self.cursor:
            return self.threads.serve(self.log, lambda: self._next(world), self.shown)
        return self._next(world)[1]

    def _next(self, world: Environment) -> tuple[Item | None, Element | None]:
        """The item, and its values as the observer has marked them."""
        context, log, prints = self.context(world), self.log, world.prints
        context.observer.requested(log)
        log.printed_between_requests |= self.cursor is not None and log.prints not in (None, prints)
        try:
            item = self.cursor.next(context) if self.cursor else None
        finally:
            log.printed_during_request |= world.prints != prints
            log.prints = world.prints
        values = context.observer.delivered(log, item)
        if item is None:
            self.cursor, log.loops_begun_at_end = (
                None,
                log.loops_begun_at_end or len(world.iterations),
            )
            return None, None
        log.delivered += item.examples
        log.elements += 1
        return item, values
