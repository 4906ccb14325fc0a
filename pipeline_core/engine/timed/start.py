"""Turns a World into that of a timed run."""

from collections.abc import Mapping

from pipeline_core.engine.chance import TIMED
from pipeline_core.engine.limits import MAX_CORES
from pipeline_core.engine.timed.clock import Clock, ThreadPool
from pipeline_core.engine.timed.milliseconds import in_nanoseconds
from pipeline_core.engine.timed.queue_threads import QueueThreads
from pipeline_core.engine.world import World


def start_clock(world: World, costs: Mapping[str, float], cores: int) -> Clock:
    """`costs` are in milliseconds. Raises ValueError if a cost or `cores` is out of range."""
    if not 1 <= cores <= MAX_CORES:
        raise ValueError(f"cores must be from 1 to {MAX_CORES}; got {cores}")
    clock = world.clock = Clock(in_nanoseconds(costs), cores)
    threads = QueueThreads(world, clock, ThreadPool(cores, is_default=True))
    world.timing = clock.background["queue runners"] = threads
    world.chance.schedule_prefix = TIMED
    return clock
