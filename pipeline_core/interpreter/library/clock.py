"""The module `time`. Sleeping costs simulated time, and the other functions read it."""

import operator
from collections.abc import Iterator
from itertools import count
from math import isnan
from typing import Any

from pipeline_core.engine.errors import Limit, NeedsClock, Unsupported
from pipeline_core.engine.limits import MAX_COST
from pipeline_core.interpreter.calls import natives
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.program_errors import as_program_error, call_real

_SETTLING_SLEEP = 0.1  # Without a clock, so many seconds let other threads do all that they can.
_SETTLING_TICKS = 5_000


def _cost(given: Any) -> float:
    """The errors are Python's own, each with a note that names the cost."""
    try:
        seconds: float = given if isinstance(given, float) else call_real(operator.index, given)
        if isinstance(seconds, float) and isnan(seconds):
            raise as_program_error(ValueError("Invalid value NaN (not a number)"))
        if seconds < 0:
            raise as_program_error(ValueError("sleep length must be non-negative"))
    except (TypeError, ValueError) as error:
        named = (
            repr(given)[:40] if type(given) in (int, float, str) else f"this {type(given).__name__}"
        )
        error.add_note(f"The cost {named} of time.sleep must be a number of seconds, 0 or more")
        raise
    return seconds


def _sleep(given: Any, /) -> None:
    run, seconds = execution(), _cost(given)
    world = run.world
    if world.clock:
        if seconds > MAX_COST:
            raise Limit(f"the cost {seconds!s:.40} of time.sleep is more than {MAX_COST:,} seconds")
        world.clock.sleep(round(seconds * 1e9), run.state.line)
    elif seconds and world.stops_for_clock:
        raise NeedsClock
    elif seconds:
        world.has_slept_untimed = True
        for _ in range(_SETTLING_TICKS if seconds >= _SETTLING_SLEEP else 0):
            if not any(not thread.done and thread.ready(world) for thread in world.threads[1:]):
                break
            world.tick()
    run.pay_for_moves()


def _readings() -> Iterator[int]:
    """Each reading is a microsecond later than the last, so that no interval is ever zero."""
    return count(1_000, 1_000)


def _nanoseconds() -> int:
    run = execution()
    if run.world.has_slept_untimed:
        raise Unsupported("reading the time after a sleep, in a run without a clock")
    run.world.nondeterminism.add("clock")
    if clock := run.world.clock:
        clock.wait_for_closed_iterators()
    return (clock.now if clock else 0) + next(run.per_run(_readings))


def _seconds() -> float:
    return _nanoseconds() / 1e9


_CLOCKS = ("time", "perf_counter", "monotonic")
TIME = Module(
    "time",
    natives(sleep=_sleep, **dict.fromkeys(_CLOCKS, _seconds))
    | natives(**{f"{name}_ns": _nanoseconds for name in _CLOCKS}),
)
