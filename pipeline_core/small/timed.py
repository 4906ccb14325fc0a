"""The first few batches of a pipeline that was read, for its timeline.

Whether the GPU waits depends on the real batch size and the real numbers of threads, so unlike a
small run this model keeps those. Its examples are plain numbers.
"""

from collections.abc import Iterable, Iterator
from math import prod

import numpy as np

from pipeline_core.engine.data.stage import AUTOTUNE, Stage, boxed
from pipeline_core.engine.data.traversal import Traversal
from pipeline_core.engine.graph import Site
from pipeline_core.engine.stages.batch import Batch, Unbatch
from pipeline_core.engine.stages.filter import Filter
from pipeline_core.engine.stages.interleave import FlatMap, Interleave
from pipeline_core.engine.stages.map import Map
from pipeline_core.engine.stages.prefetch import Prefetch
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.engine.stages.sources import Range
from pipeline_core.engine.stages.zip import Zip
from pipeline_core.reading.counts import BATCHING
from pipeline_core.reading.structure import Pipeline, StageCall
from pipeline_core.reading.tf.queues import BATCHERS
from pipeline_core.reading.tf.sources import READERS
from pipeline_core.result import Assumption
from pipeline_core.small.functions import function
from pipeline_core.tf.names import TENSORFLOW_1
from pipeline_core.tf.runtime import Runtime, disable_v2_behavior
from pipeline_core.trace.places import Place

_BATCHES, _FEWEST_EXAMPLES = 5, 16
_MOST_IN_BATCH, _MOST_THREADS, _MOST_PREFETCHED = 512, 32, 2
_RECORDS_IN_FILE = 10_000


class _Source(Range):
    op: str  # A cost is set on it by this name.

    def place(self) -> Place:
        return Place("source", self.op, total=self.cardinality())


class TimedModel:
    def __init__(self, runtime: Runtime, pipeline: Pipeline) -> None:
        self._runtime, self._pipeline = runtime, pipeline
        self.assumptions = [Assumption("timed_model", {"name": pipeline.name})]

    def sizes(self) -> Iterator[int]:
        """Runs it, and gives the number of examples in each element that comes out."""
        last = self._pipeline.stage
        self._runtime.line = last.line
        yield from self._of_queues(last) if last.is_queue else self._of_dataset(last)

    def _at_most(self, call: StageCall, name: str, most: int) -> int:
        if (real := call.arguments.get(name) or 1) > most:
            facts: dict[str, str | int] = {"argument": name, "real": f"{real:,}", "value": most}
            self.assumptions.append(Assumption("timed_size", {"line": call.line} | facts))
        return int(min(real, most))

    def _site(self, call: StageCall) -> Site:
        return Site(self._runtime.site(in_graph=False).number, call.line)

    def _of_dataset(self, last: StageCall) -> Iterator[int]:
        world = self._runtime.world
        size = min(prod(_batch_sizes(last.main_line)), _MOST_IN_BATCH)
        loop = Traversal.begin(world, self._build(last, size), eager=True)
        for _ in range(_steps(size)):
            if (element := loop.next(world)) is None:
                return
            yield element[0].array.size

    def _build(self, call: StageCall, size: int) -> Stage:
        """`size` is that of the elements that the program gets. Some stages take no time."""
        if not call.inputs:
            return self._source(call)
        site, above = self._site(call), (self._build(call.inputs[0], size),)
        calls = call.arguments.get("num_parallel_calls")
        calls = self._at_most(call, "num_parallel_calls", _MOST_THREADS) if calls else None
        match call.op:
            case "map" | "scan":
                is_stateful = call.calls_python or bool(call.random_calls) or call.op == "scan"
                same = function(site, 1, lambda x: [x], stateful=is_stateful)
                ordered = not call.arguments.get("unordered_calls")
                return Map(site, above, same, False, True, calls, ordered)
            case "filter":
                return Filter(site, above, function(site, 1, lambda x: [np.array(True)]))
            case "interleave" | "flat_map" if call.inner and call.inner.main_line[0].op != "group":
                return self._interleave(call, site, above, calls)
            case "shuffle":
                return Shuffle(site, above, self._at_most(call, "buffer_size", size), (1, 1), True)
            case op if op in BATCHING:
                held = _batch_sizes(call.main_line[:-1])
                most = max(1, _MOST_IN_BATCH // prod(held))
                shapes = None if op == "batch" else ((),) if not held else None
                return Batch(site, above, self._at_most(call, "batch_size", most), False, shapes)
            case "unbatch" if _is_batched(call):
                return Unbatch(site, above, None)
            case "zip":
                others = tuple(self._build(source, size) for source in call.inputs[1:])
                return Zip(site, above + others)
            case "prefetch" if call.arguments["buffer_size"]:
                most = _MOST_PREFETCHED * (1 if _is_batched(call) else size)
                return Prefetch(site, above, self._at_most(call, "buffer_size", most))
        return above[0]

    def _source(self, call: StageCall) -> Stage:
        reads = call.op in READERS or "files" in call.arguments or bool(call.implied_by)
        op = "read" if reads else "from_generator" if call.op == "from_generator" else "source"
        stop = _RECORDS_IN_FILE + 1 if call.is_inner else None
        return _Source(self._site(call), (), 1, stop, 1, np.dtype(np.int64), op)

    def _interleave(
        self, call: StageCall, site: Site, above: tuple[Stage, ...], calls: int | None
    ) -> Stage:
        inner = call.inner
        assert inner
        opened = function(site, 1, lambda x: [boxed(self._build(inner, 1))], 0)
        if call.op == "flat_map":
            return FlatMap(site, above, opened)
        cycle = self._at_most(call, "cycle_length", _MOST_THREADS)
        cycle = cycle if call.arguments["cycle_length"] else AUTOTUNE
        calls = calls and (AUTOTUNE if AUTOTUNE in (calls, cycle) else min(calls, cycle))
        ordered = not call.arguments.get("unordered")
        return Interleave(
            site, above, opened, cycle, call.arguments["block_length"], calls, ordered
        )

    def _of_queues(self, last: StageCall) -> Iterator[int]:
        """Only the last queue is modelled, so its threads' cost includes what they wait for."""
        call = next((stage for stage in last.main_line[::-1] if stage.op in BATCHERS), last)
        self._runtime.line, v1 = call.line, TENSORFLOW_1.members
        size, train = self._at_most(call, "batch_size", _MOST_IN_BATCH), v1["train"].members
        threads = self._at_most(call, "num_threads", _MOST_THREADS)
        threads = max(threads, min(len(call.arguments.get("examples", ())), _MOST_THREADS))
        capacity = self._at_most(call, "capacity", _MOST_PREFETCHED * max(size, 32))
        steps = _steps(size)
        disable_v2_behavior()
        numbers = train["input_producer"](
            np.arange(1, size * steps + 1, dtype=np.int64), None, 1, False
        )
        batch = train["batch"]([numbers.dequeue()], size, threads, capacity)
        session = v1["Session"]()
        session.run(v1["local_variables_initializer"]())
        train["start_queue_runners"](session)
        for _ in range(steps):
            yield len(session.run(batch))


def _steps(batch_size: int) -> int:
    return max(_BATCHES, _FEWEST_EXAMPLES // batch_size)


def _batch_sizes(calls: Iterable[StageCall]) -> list[int]:
    return [call.arguments["batch_size"] for call in calls if call.op in BATCHING]


def _is_batched(call: StageCall) -> bool:
    return any(stage.op in BATCHING for stage in call.main_line)
