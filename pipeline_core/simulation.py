"""Runs a program from its text to its outcome: the interpreter, with a framework's front end."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from contextlib import suppress
from contextvars import Context
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, Unpack

import numpy as np

from pipeline_core.diagnosis.findings import findings
from pipeline_core.diagnosis.leaks import leaks
from pipeline_core.diagnosis.nondeterminism import depends_on, endless
from pipeline_core.engine.chance import SCHEDULERS, TIMED, Chance, Replay
from pipeline_core.engine.data.stage import CORES
from pipeline_core.engine.errors import (
    Failure,
    Halt,
    InternalError,
    Limit,
    NeedsClock,
    ScheduleMismatch,
    Unsupported,
)
from pipeline_core.engine.files import normal
from pipeline_core.engine.limits import PYTHON_FRAMES
from pipeline_core.engine.waits import first_fault
from pipeline_core.engine.world import World
from pipeline_core.interpreter.execution import EXECUTION, Execution
from pipeline_core.interpreter.formatting import describe
from pipeline_core.interpreter.fragments import FragmentInterpreter, check_values
from pipeline_core.interpreter.front_end import FrontEnd, SharedState
from pipeline_core.interpreter.notebooks import program_in
from pipeline_core.interpreter.outline import outline
from pipeline_core.interpreter.program_errors import catchable
from pipeline_core.result import Run
from pipeline_core.text import BadInput
from pipeline_core.tf.hooks.front_end import TensorFlow
from pipeline_core.tf.runtime import Runtime
from pipeline_core.torch.signs import uses_pytorch

if TYPE_CHECKING:
    from pipeline_core.reading.structure import Mode, Reading
    from pipeline_core.small.program import SmallProgram
    from pipeline_core.trace.timeline import Timeline

_MAX_MESSAGE = 2_000  # Characters.


class ScheduleError(BadInput):
    """A schedule does not fit the program."""


class Inputs(TypedDict, total=False):
    """What a run is given beside the program and the chance."""

    files: Mapping[str, bytes]  # They are there for the program to read.
    values: Mapping[str, str]  # Python expressions, for names that it leaves undefined.
    # Even a complete program is treated as a fragment: undefined names get stand-ins, and its last
    # dataset is read if nothing else is.
    assume: bool
    inner: bool  # A recording also shows the datasets inside `interleave` and `flat_map`.
    # A small run models the pipelines with a dozen examples. small/choice.py decides the last two.
    size: Literal["exact", "small", "auto", "exact_unless_refused"]
    pipeline: (
        str  # The pipelines to read, in place of the last: names on lines, or "" for the main.
    )
    mode: Mode  # What a small run tells code that asks whether it is training.
    # With "auto", the run is timed if the program sleeps. A schedule's prefix overrides this.
    clock: Literal["auto", "on", "off"]
    # Milliseconds, which turn the clock on: for a stage ("map@7"), all of a kind ("map") or "step".
    costs: Mapping[str, float]
    draws: Literal["stages", "timeline"]  # For a timeline alone, a recording needs no steps.
    cores: int  # Of the simulated machine, in a timed run.


class Program(NamedTuple):
    source: str
    inputs: Mapping[str, Any] = {}  # The keyword arguments of `run` that are not about chance.

    def for_search(self) -> Program:
        """Where only the program's own thread sleeps, a search needs no clock."""
        if self.inputs.get("clock", "auto") != "auto" or "sleep" not in self.source:
            return self
        timeline = run(self.source, **self.inputs).timeline
        clock = "on" if timeline and timeline.work else "off"
        return Program(self.source, {**self.inputs, "clock": clock})


def run(
    source: str,
    *,
    schedule_seed: int = 0,
    scheduler: str = "bursty",
    schedule: str | None = None,
    record: bool = False,
    **inputs: Unpack[Inputs],
) -> Run:
    """Simulate a TensorFlow or PyTorch program. A `schedule` from an earlier run replays that run.

    Raises ValueError if the scheduler is unknown, the schedule does not fit the program, a value
    is no expression, a cost is out of range, the files cannot be stored, or the source is a
    damaged notebook.
    """
    if scheduler not in SCHEDULERS:
        raise ValueError(f"scheduler must be one of {', '.join(SCHEDULERS)}; got {scheduler}")
    if (size := inputs.get("size")) in ("auto", "exact_unless_refused"):
        exactly: Inputs = {**inputs, "size": "exact"}
        exact = run(
            source, schedule_seed=schedule_seed, scheduler=scheduler, record=record, **exactly
        )
        inputs["size"] = "small" if _wants_small(source, exact, inputs, size == "auto") else "exact"
        if inputs["size"] == "exact" and schedule is None:
            return exact
    chance: Chance = SCHEDULERS[scheduler](schedule_seed) if schedule is None else Replay(schedule)
    if schedule is not None:
        inputs["clock"] = "on" if schedule.startswith(TIMED) else "off"
    elif inputs.get("costs"):
        inputs["clock"] = "on"
    # Only a program that sleeps gets a clock, so that any other keeps its schedule and its steps.
    world = World(chance, stops_for_clock=inputs.get("clock", "auto") == "auto")
    try:
        return run_in(world, source, record, **inputs)
    except NeedsClock:
        inputs["clock"] = "on"
        return run(
            source, schedule_seed=schedule_seed, scheduler=scheduler, record=record, **inputs
        )
    except ScheduleMismatch as mismatch:
        if not record:  # Only a recorded run knows the step, and it fails in the same way.
            run(source, schedule=schedule, record=True, **inputs)
        how, facts = mismatch.args
        raise ScheduleError(
            f"problem.schedule.{how}", facts | {"step": world.observer.next_step}
        ) from None


def reading_of(source: str, inputs: Inputs) -> Reading | None:
    """The structure of the program's pipelines, or None if its text is no program."""
    from pipeline_core.reading import read  # An exact run starts sooner without it.

    try:
        return read(program_in(source), inputs.get("values", {}), inputs.get("mode", "training"))
    except (SyntaxError, Limit):
        return None


def _wants_small(source: str, exact: Run, inputs: Inputs, freely: bool) -> bool:
    from pipeline_core.small.choice import is_better_small, was_refused

    if not (freely or was_refused(exact)) or not (reading := reading_of(source, inputs)):
        return False
    if freely:
        return is_better_small(exact, reading)
    return bool(reading.pipelines)


def run_in(world: World, source: str, record: bool = False, **inputs: Unpack[Inputs]) -> Run:
    """The `size` must be "exact" or "small". Only `clock="on"` gives a timed run."""
    if unknown := inputs.keys() - Inputs.__annotations__:
        raise TypeError(f"run() got an unexpected keyword argument {min(unknown)!r}")
    files, values = inputs.get("files", {}), inputs.get("values", {})
    check_values(values)
    if inputs.get("clock") == "on":
        from pipeline_core.engine.timed.start import start_clock

        start_clock(world, inputs.get("costs", {}), inputs.get("cores", CORES))
    source, world.draws_inner = program_in(source), inputs.get("inner", False)
    for name, data in files.items():
        try:
            world.files.give(name, data)
        except (OSError, Limit) as error:
            raise ValueError(f"cannot store the file {name}: {error}") from None
    program = _program(source, Execution(_front_end(source, world)), inputs)
    # The context is empty, so that no setting of NumPy's comes in or gets out.
    draws = inputs.get("draws", "stages") if record else None
    return Context().run(_run, program, source, draws, list(files))


def _front_end(source: str, world: World) -> FrontEnd:
    with suppress(SyntaxError, Limit):  # The run itself reports a text that is no program.
        if uses_pytorch(outline(source)):
            from pipeline_core.torch.front_end import PyTorch

            return PyTorch(world)
    return TensorFlow(Runtime(world))


def _program(
    source: str, execution: Execution, inputs: Inputs
) -> FragmentInterpreter | SmallProgram:
    values, wanted, unread = inputs.get("values", {}), inputs.get("pipeline"), None
    if inputs.get("size") == "small":
        from pipeline_core.small.program import SmallProgram

        mode = inputs.get("mode", "training")
        return SmallProgram(execution, values, mode, wanted or "")
    if wanted is not None and (reading := reading_of(source, inputs)):
        from pipeline_core.small.program import shown

        unread = [(p.name, p.stage.line) for p in shown(reading, wanted) if not p.reads]
    return FragmentInterpreter(execution, values, inputs.get("assume", False), unread or ())


def _run(
    program: FragmentInterpreter | SmallProgram,
    source: str,
    draws: Literal["stages", "timeline"] | None,
    files: list[str],
) -> Run:
    execution, recorder = program.execution, None
    front_end, state, world = execution.front_end, execution.state, execution.world
    if draws:
        from pipeline_core.recording.recorder import Recorder

        world.observer = recorder = Recorder(world, lambda: state.line, execution.output)
        if draws == "timeline":
            recorder.truncate()
    front_end.start()
    EXECUTION.set(execution)
    np.seterr(all="ignore")  # Its warnings would go to standard error.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), PYTHON_FRAMES))
    outcome, message, cause, quote = _ending(program, source)
    timeline = _stop_clock(world, bool(draws))
    if outcome != InternalError.outcome:  # A crash may leave any part of a schedule unused.
        world.chance.finish()
    front_end.finish(execution.output.getvalue())
    line = None if outcome == "ok" else max(program.line, 1)
    trace = recorder.finish(outcome, line) if recorder else None
    if recorder and trace:
        from pipeline_core.diagnosis.leak_marks import mark_leaks

        mark_leaks(trace.steps, recorder.arrivals, leaks(world.iterations, world.names))
    result = Run(
        execution.output.getvalue(),
        outcome,
        line,
        message,
        world.chance.schedule,
        cause,
        depends_on(world),
        trace,
        tuple(program.assumptions),
        crashed=first_fault(world) is not None,
        quote=quote,
        delivered=_delivered(state),
        moved=world.ticks > 0,
        seconds=timeline.end / 1e9 if timeline else None if world.has_slept_untimed else 0.0,
        timeline=timeline,
        framework=front_end.title,
    )
    if not isinstance(program, FragmentInterpreter):
        return replace(result, small=True, deliveries=tuple(program.deliveries))
    return replace(
        result,
        stand_ins=tuple(program.stand_ins),
        missing_files=tuple(name.decode(errors="replace") for name in world.files.missing),
        discarded=tuple(sorted(program.discarded)),
        findings=findings(world),
        used_files=tuple(name for name in files if normal(name) in world.files.seen),
    )


def _stop_clock(world: World, record: bool) -> Timeline | None:
    if not world.clock:
        return None
    with suppress(Limit):  # What the last calls print is cut off where the output is full.
        world.clock.stop()
    if record:
        from pipeline_core.recording.timeline import with_examples

        return with_examples(world.clock)
    return world.clock.timeline


def _delivered(state: SharedState) -> dict[int, int]:
    counts = dict(state.delivered)
    for log in state.world.iterations:
        line = log.dataset.site.line
        counts[line] = max(counts.get(line, 0), log.elements)
    return counts


def _ending(program: FragmentInterpreter | SmallProgram, source: str) -> tuple[str, str, str, str]:
    """The outcome, and its message, cause and quote."""
    try:
        try:
            program.run_source(source)
        except SyntaxError as error:
            program.line = error.lineno or 1
            return type(error).__name__, error.msg, "", error.msg
        except Exception as raised:
            failure = catchable(raised)
            cause = failure.cause if isinstance(failure, Failure) else ""
            message, quote = describe(failure)
            return type(failure).__name__, _shortened(message), cause, _shortened(quote)
    except (ScheduleMismatch, NeedsClock):
        raise
    except Halt as halt:
        prefix = "not simulated: " if isinstance(halt, Unsupported) else ""
        cause = endless(program.execution.world) if isinstance(halt, Limit) else ""
        return halt.outcome, _shortened(f"{prefix}{halt}"), cause, ""
    return "ok", "", "", ""


def _shortened(message: str) -> str:
    """As on standard error, half of a surrogate pair is written as its escape."""
    return message[:_MAX_MESSAGE].encode(errors="backslashreplace").decode()
