"""Gives a pipeline the threads that TensorFlow would, both those asked for and its own."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import AUTOTUNE, Item, Stage
from pipeline_core.engine.graph import Site
from pipeline_core.engine.stages.batch import Batch
from pipeline_core.engine.stages.file_reader import FileReader
from pipeline_core.engine.stages.interleave import Interleave
from pipeline_core.engine.stages.map import Map
from pipeline_core.engine.stages.options import Options, WithOptions
from pipeline_core.engine.stages.prefetch import Prefetch
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.engine.stages.sources import Generator
from pipeline_core.engine.stages.take_skip_shard import Take
from pipeline_core.engine.timed.clock import Clock, ThreadPool
from pipeline_core.engine.timed.costs import Timed, TimedTake
from pipeline_core.engine.timed.data_threads import DataThreads
from pipeline_core.engine.timed.parallel_interleave import ParallelInterleave
from pipeline_core.engine.timed.parallel_map import ParallelMap
from pipeline_core.engine.timed.prefetch import TimedPrefetch
from pipeline_core.trace.timeline import StageName

_MOST_TUNED_CALLS = 16  # AUTOTUNE begins with so many, or with one for each thread of the pool.
_PARALLEL_BATCHES = 2


def with_threads(pipeline: Stage, options: Options, clock: Clock) -> tuple[Stage, DataThreads]:
    size = options.private_threadpool_size
    threads = DataThreads(clock, ThreadPool(size) if size else clock.default_pool)
    rewritten = _Rewriter(threads, options).rewrite(pipeline)
    if options.applies("inject_prefetch") and options.autotunes and not _has_thread(rewritten):
        rewritten = _prefetched(rewritten, AUTOTUNE, threads, "inject_prefetch")
    return rewritten, threads


def _has_thread(last: Stage) -> bool:
    while isinstance(last, WithOptions | Timed):
        last = last.input
    if isinstance(last, Batch):
        return isinstance(last.input, ParallelMap) and last.input.fused_batch_size is not None
    return isinstance(last, Prefetch | ParallelMap | ParallelInterleave)


def _prefetched(stage: Stage, size: int, threads: DataThreads, added_by: str) -> Stage:
    site = Site(-stage.site.number, stage.site.line)  # No stage of the program has this number.
    return TimedPrefetch(site, (stage,), size, threads, added_by, output_spec=stage.output_spec)


def _arguments(stage: Stage) -> dict[str, Any]:
    return {each.name: getattr(stage, each.name) for each in fields(stage)}


def _op(stage: Stage) -> str | None:
    if isinstance(stage, FileReader):
        return "read"
    if (place := stage.place()) is None or isinstance(stage, Prefetch):
        return None
    return place.op.partition("(")[0] or "source"


@dataclass
class _Rewriter:
    threads: DataThreads
    options: Options
    # An inner dataset's element counts as a piece of the element that the dataset was made of.
    as_example: Callable[[Item], Item] = lambda item: item
    named: Counter[tuple[str, int]] = field(default_factory=Counter)
    is_inner: bool = False

    def rewrite(self, stage: Stage, fused_batch_size: int | None = None) -> Stage:
        batch_size = self._fused_batch_size(stage)
        stage = replace(stage, inputs=tuple(self.rewrite(s, batch_size) for s in stage.inputs))
        if isinstance(stage, Prefetch) and stage.buffer_size:
            self._note_autotune(stage.buffer_size)
            return TimedPrefetch(**_arguments(stage), threads=self.threads)
        if (op := _op(stage)) is None:
            return stage
        self.named[op, stage.site.line] += 1
        name = StageName(op, stage.site.line, self.named[op, stage.site.line])
        cost = self.threads.clock.cost_of(name)
        if isinstance(stage, Map) and (calls := self._calls(stage, fused_batch_size)):
            return ParallelMap(
                **_arguments(stage),
                threads=self.threads,
                name=name,
                cost=cost,
                as_example=self.as_example,
                calls=calls,
                fused_batch_size=fused_batch_size,
            )
        timed = self._timed(self._rewrite_one(stage), name, cost)
        if isinstance(stage, Batch) and stage.parallel:
            return _prefetched(timed, _PARALLEL_BATCHES, self.threads, "num_parallel_calls")
        return timed

    def _rewrite_one(self, stage: Stage) -> Stage:
        match stage:
            case Interleave():
                return self._interleave(stage)
            case Take():
                return TimedTake(**_arguments(stage), threads=self.threads)
            case Shuffle(repeat=repeat) if repeat:
                # The picture finds the stages that begin a new pass by way of the repeat.
                return replace(stage, repeat=replace(repeat, inputs=(stage,)))
        return stage

    def _timed(self, stage: Stage, name: StageName, cost: int) -> Stage:
        functions = any(isinstance(value, Function) for value in vars(stage).values())
        if not (calls := functions or isinstance(stage, Generator)) and not cost:
            return stage
        timing = self.threads, name, cost, self.threads.pool if calls else None, self.as_example
        return Timed(stage.site, (stage,), *timing, output_spec=stage.output_spec)

    def _fused_batch_size(self, stage: Stage) -> int | None:
        if isinstance(stage, Batch) and stage.fuses_with_map(self.options):
            return stage.batch_size
        return None

    def _calls(self, stage: Map, fused_batch_size: int | None) -> int | None:
        """How many calls run at once, or None if the map has no thread of its own."""
        calls, options = stage.num_parallel_calls, self.options
        may_tune = options.applies("map_parallelization") and options.autotunes
        if calls is None and may_tune and not (stage.function.body.stateful or self.is_inner):
            calls = AUTOTUNE
        if calls is None:
            return 1 if fused_batch_size else None
        self._note_autotune(calls)
        return min(self.threads.pool.size, _MOST_TUNED_CALLS) if calls == AUTOTUNE else calls

    def _interleave(self, stage: Interleave) -> Stage:
        def rewrite_inner(dataset: Stage, outer: Item) -> Stage:
            def as_example(item: Item) -> Item:
                return self.as_example(stage.as_piece(item, outer))

            inner = _Rewriter(self.threads, self.options, as_example, self.named.copy(), True)
            return inner.rewrite(dataset)

        stage = replace(stage, cores=self.threads.clock.cores, rewrite_inner=rewrite_inner)
        if (calls := stage.num_parallel_calls) is None:
            return stage
        self._note_autotune(calls)
        workers = stage.cycle if calls == AUTOTUNE else calls
        return ParallelInterleave(**_arguments(stage), threads=self.threads, workers=workers)

    def _note_autotune(self, size: int) -> None:
        if size == AUTOTUNE:
            self.threads.clock.timeline.estimates.add("autotune")
