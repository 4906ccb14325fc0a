"""Runs a program from its text to its outcome."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from contextvars import Context
from typing import Any, NamedTuple

import numpy as np

from pipeline_core.diagnosis.findings import findings
from pipeline_core.diagnosis.leaks import leaks
from pipeline_core.diagnosis.nondeterminism import depends_on, endless
from pipeline_core.engine.chance import SCHEDULERS, Chance, Replay
from pipeline_core.engine.errors import (
    Failure,
    Halt,
    InternalError,
    Limit,
    ScheduleMismatch,
    Unsupported,
)
from pipeline_core.engine.files import normal
from pipeline_core.engine.limits import MAX_DEPTH
from pipeline_core.engine.waits import first_fault
from pipeline_core.engine.world import World
from pipeline_core.interpreter.faults import caught
from pipeline_core.interpreter.formatting import describe
from pipeline_core.interpreter.fragments import Completer, check_values
from pipeline_core.interpreter.machine import MACHINE, Machine
from pipeline_core.interpreter.notebooks import program_in
from pipeline_core.result import Run
from pipeline_core.text import BadInput
from pipeline_core.tf.hooks.front_end import TensorFlow
from pipeline_core.tf.runtime import CURRENT, Runtime

_PYTHON_FRAMES = 20 * MAX_DEPTH  # The interpreter needs several for each call of the program.
_MESSAGE = 2_000  # Characters.


class Misfit(BadInput):
    """A schedule does not fit the program."""


class Program(NamedTuple):
    source: str
    inputs: Mapping[str, Any] = {}  # The keyword arguments of `run` that are not about chance.


def run(
    source: str,
    *,
    schedule_seed: int = 0,
    scheduler: str = "bursty",
    schedule: str | None = None,
    record: bool = False,
    files: Mapping[str, bytes] = {},
    values: Mapping[str, str] = {},
    assume: bool = False,
) -> Run:
    """Simulate a TensorFlow program. A `schedule` from an earlier run replays that run.

    `files` are there for the program to read. `values` are Python expressions, for names that it
    leaves undefined. With `assume`, even a complete program is treated as a fragment: undefined
    names get stand-ins, and its last dataset is read if nothing else is.

    Raises ValueError if the scheduler is unknown, the schedule does not fit the program, a value
    is no expression, the files cannot be stored, or the source is a damaged notebook.
    """
    if scheduler not in SCHEDULERS:
        raise ValueError(f"scheduler must be one of {', '.join(SCHEDULERS)}; got {scheduler}")
    chance: Chance = SCHEDULERS[scheduler](schedule_seed) if schedule is None else Replay(schedule)
    world = World(chance)
    try:
        return run_in(world, source, record, files=files, values=values, assume=assume)
    except ScheduleMismatch as mismatch:
        if not record:  # Only a recording counts steps. It fails in the same way.
            run(source, schedule=schedule, record=True, files=files, values=values, assume=assume)
        how, facts = mismatch.args
        raise Misfit(
            f"problem.schedule.{how}", facts | {"step": world.observer.next_step}
        ) from None


def run_in(
    world: World,
    source: str,
    record: bool = False,
    *,
    files: Mapping[str, bytes] = {},
    values: Mapping[str, str] = {},
    assume: bool = False,
) -> Run:
    check_values(values)
    source = program_in(source)
    for name, data in files.items():
        try:
            world.files.give(name, data)
        except (OSError, Limit) as error:
            raise ValueError(f"cannot store the file {name}: {error}") from None
    runtime = Runtime(world)
    program = Completer(Machine(TensorFlow(runtime)), values, assume)
    # In an empty context, so that no setting of NumPy's comes in or gets out.
    return Context().run(_run, program, runtime, source, record, list(files))


def _run(program: Completer, runtime: Runtime, source: str, record: bool, files: list[str]) -> Run:
    machine, world, recorder = program.machine, runtime.world, None
    if record:
        from pipeline_core.recording.recorder import Recorder

        world.observer = recorder = Recorder(world, lambda: runtime.line, machine.output)
    CURRENT.set(runtime)
    MACHINE.set(machine)
    np.seterr(all="ignore")  # Its warnings would go to standard error.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_FRAMES))
    outcome, message, cause, quote = _ending(program, runtime, source)
    if outcome != InternalError.outcome:  # A crash may leave any part of a schedule unused.
        world.chance.finish()
    runtime.note_output(machine.output.getvalue())
    line = None if outcome == "ok" else max(program.module.line, 1)
    trace = recorder.finish(outcome, line) if recorder else None
    if recorder and trace:
        from pipeline_core.diagnosis.leak_marks import mark_leaks

        mark_leaks(trace.steps, recorder.arrivals, leaks(world.readings, world.names))
    return Run(
        machine.output.getvalue(),
        outcome,
        line,
        message,
        world.chance.schedule,
        cause,
        depends_on(runtime),
        trace,
        tuple(program.assumptions),
        tuple(program.stand_ins),
        tuple(name.decode(errors="replace") for name in world.files.missing),
        tuple(sorted(program.discarded)),
        findings(runtime),
        first_fault(world) is not None,
        quote,
        tuple(name for name in files if normal(name) in world.files.seen),
    )


def _ending(program: Completer, runtime: Runtime, source: str) -> tuple[str, str, str, str]:
    """The outcome, and its message, cause and quote."""
    try:
        try:
            program.complete(source)
        except SyntaxError as error:
            program.module.line = error.lineno or 1
            return type(error).__name__, error.msg, "", error.msg
        except Exception as raised:
            failure = caught(raised)
            cause = failure.cause if isinstance(failure, Failure) else ""
            message, quote = describe(failure)
            return type(failure).__name__, _shortened(message), cause, _shortened(quote)
    except ScheduleMismatch:
        raise
    except Halt as halt:
        prefix = "not simulated: " if isinstance(halt, Unsupported) else ""
        cause = endless(runtime) if isinstance(halt, Limit) else ""
        return halt.outcome, _shortened(f"{prefix}{halt}"), cause, ""
    return "ok", "", "", ""


def _shortened(message: str) -> str:
    """As on standard error, half of a surrogate pair is written as its escape."""
    return message[:_MESSAGE].encode(errors="backslashreplace").decode()
