"""Runs the lesson's pipeline for its time alone.

A verdict needs a dozen runs. For tf.data, building the engine's stages directly is five times as
quick as interpreting the program. A test checks that both give the same Timeline.
"""

from itertools import count

import numpy as np
from cachetools import LRUCache

from pipeline_core.engine.chance import SCHEDULERS
from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import Stage, boxed
from pipeline_core.engine.data.traversal import Traversal
from pipeline_core.engine.graph import Site
from pipeline_core.engine.stages.batch import Batch
from pipeline_core.engine.stages.cache import Cache
from pipeline_core.engine.stages.interleave import Interleave
from pipeline_core.engine.stages.map import Map
from pipeline_core.engine.stages.options import Options, WithOptions
from pipeline_core.engine.stages.prefetch import Prefetch
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.engine.stages.sources import Range
from pipeline_core.engine.timed.clock import STEP, Clock
from pipeline_core.engine.timed.milliseconds import in_nanoseconds
from pipeline_core.engine.timed.start import start_clock
from pipeline_core.engine.values import Array
from pipeline_core.engine.world import World
from pipeline_core.lessons.settings import Values
from pipeline_core.lessons.speed import unused
from pipeline_core.lessons.speed.program import FIRST_SLOW, SLOW_EVERY, uses_queues, whole_program
from pipeline_core.simulation import run
from pipeline_core.small.functions import function
from pipeline_core.trace.timeline import Timeline

READ, DECODE = 1, 2  # These stand in for the lines of the two maps.

# A change of one setting leaves most of a verdict's and a comparison's runs as they were.
_timelines: LRUCache[object, Timeline] = LRUCache(50_000, lambda found: 10 + len(found.work))


def timeline(values: Values) -> Timeline:
    """Of all `n` examples, however many they are."""
    ignored = {*unused(values), "example_kb", "uploads"}
    key = tuple(value for name, value in values.items() if name not in ignored)
    if (found := _timelines.get(key)) is None:
        found = _of_queues(values) if uses_queues(values) else _of_dataset(values)
        if len(found.work) < _timelines.maxsize // 2:
            _timelines[key] = found
    return found


def _of_queues(values: Values) -> Timeline:
    chance = {name: values[name] for name in ("schedule_seed", "scheduler")}
    result = run(whole_program(values, is_sample=True), **chance, clock="on")
    assert result.timeline
    return result.timeline


def _of_dataset(values: Values) -> Timeline:
    world = World(SCHEDULERS[values["scheduler"]](values["schedule_seed"]))
    clock = start_clock(world, {STEP: values["train_ms"]}, values["cores"])
    pipeline = _pipeline(values, clock)
    for _ in range(values["epochs"]):
        loop = Traversal.begin(world, pipeline, eager=True)
        while loop.next(world):
            pass
    clock.stop()
    return clock.timeline


def _pipeline(values: Values, clock: Clock) -> Stage:
    numbers, end = count(1), values["n"] + 1
    costs = in_nanoseconds({name: values[name] for name in ("read_ms", "map_ms")})

    def site(line: int = 0) -> Site:
        return Site(next(numbers), line)

    def sleeping(cost: int, slowdown: int = 1) -> Function:
        def compute(x: Array) -> list[Array]:
            clock.sleep(cost * (slowdown if int(x) % SLOW_EVERY == FIRST_SLOW else 1))
            return [x]

        return function(site(), 1, compute, stateful=True)

    def examples(first: int, step: int) -> Stage:
        source = Range(site(), (), first, end, step, np.dtype(np.int64))
        if not costs["read_ms"]:
            return source
        return Map(site(READ), (source,), sleeping(costs["read_ms"]), False, True)

    stage, readers = examples(1, 1), min(values["readers"], values["n"])
    if costs["read_ms"] and readers > 1:
        files = Range(site(), (), 1, readers + 1, 1, np.dtype(np.int64))
        opened = function(site(), 1, lambda first: [boxed(examples(int(first), readers))], 0)
        stage = Interleave(site(), (files,), opened, readers, 1, readers)
    decode, calls = sleeping(costs["map_ms"], values["slowdown"]), values["num_parallel_calls"]
    stage = Map(site(DECODE), (stage,), decode, False, True, calls, values["deterministic"])
    if values["cache"]:
        stage = Cache(site(), (stage,))
    if values["buffer_size"]:
        stage = Shuffle(site(), (stage,), values["buffer_size"], (1, 1), True)
    stage = Batch(site(), (stage,), values["batch_size"], False)
    if values["prefetch"]:
        stage = Prefetch(site(), (stage,), values["prefetch"])
    options = Options(
        private_threadpool_size=values["cores"],
        apply_default_optimizations=values["apply_default_optimizations"],
    )
    return WithOptions(site(), (stage,), options)
