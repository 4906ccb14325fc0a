"""Runs a program from its text to one of five outcomes."""

from __future__ import annotations

import ast
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pipeline_core.engine.chance import SCHEDULERS, Chance, Replay
from pipeline_core.engine.errors import Failure, Halt, Limit, ScheduleMismatch, Unsupported
from pipeline_core.engine.world import World
from pipeline_core.program.scope import Scope
from pipeline_core.program.statements import Interpreter
from pipeline_core.tf.certainty import depends_on
from pipeline_core.tf.runtime import CURRENT, Runtime

if TYPE_CHECKING:
    from pipeline_core.recording.trace import Trace

MAX_SOURCE = 100_000
MAX_OUTPUT = 1_000_000


@dataclass(frozen=True)
class Run:
    """What one run of a program did."""

    stdout: str
    outcome: str  # "ok", an exception's class name, "unsupported", "hang" or "limit".
    line: int | None
    message: str
    schedule: str
    cause: str = ""  # The mistake behind an error, as a key of the text catalogue.
    depends_on: tuple[str, ...] = ()  # Why TensorFlow may print something else.
    trace: Trace | None = None

    @property
    def racy(self) -> bool:
        return bool(self.depends_on)


def run(
    source: str,
    *,
    schedule_seed: int = 0,
    scheduler: str = "bursty",
    schedule: str | None = None,
    record: bool = False,
) -> Run:
    """Simulate a TensorFlow program. A `schedule` from an earlier run replays that run.

    Raises ValueError if the scheduler is unknown or the schedule does not fit the program.
    """
    if scheduler not in SCHEDULERS:
        raise ValueError(f"scheduler must be one of {', '.join(SCHEDULERS)}; got {scheduler}")
    chance: Chance = SCHEDULERS[scheduler](schedule_seed) if schedule is None else Replay(schedule)
    try:
        return run_in(World(chance), source, record)
    except ScheduleMismatch as mismatch:
        raise ValueError(f"the schedule does not fit this program: {mismatch}") from None


def run_in(world: World, source: str, record: bool = False) -> Run:
    runtime, output = Runtime(world), io.StringIO()
    interpreter = Interpreter(runtime)
    recorder = None
    if record:
        from pipeline_core.recording.recorder import Recorder

        world.observer = recorder = Recorder(world, lambda: runtime.line, output)
    scope = Scope()
    scope.values.update(__name__="__main__", print=_printer(output, runtime))
    outcome, message, cause = "ok", "", ""
    token = CURRENT.set(runtime)
    try:
        interpreter.block(_parse(source).body, scope)
    except ScheduleMismatch:
        raise
    except SyntaxError as error:
        outcome, message, interpreter.line = type(error).__name__, error.msg, error.lineno or 1
    except (RecursionError, MemoryError):
        outcome, message = (
            Limit.outcome,
            "the program is nested too deeply or needs too much memory",
        )
    except Unsupported as halt:
        outcome, message = halt.outcome, f"not simulated: {halt}"
    except Halt as halt:
        outcome, message = halt.outcome, str(halt)
    except Failure as error:
        outcome, message, cause = type(error).__name__, error.text, error.cause
    except Exception as error:
        plain = [str(arg) for arg in error.args if isinstance(arg, str | int | float | bytes)]
        outcome, message = type(error).__name__, ", ".join(plain)
    finally:
        CURRENT.reset(token)
    world.chance.finish()
    line = None if outcome == "ok" else max(interpreter.line, 1)
    return Run(
        output.getvalue(),
        outcome,
        line,
        message,
        world.chance.schedule,
        cause,
        depends_on(runtime),
        recorder.finish(outcome, line) if recorder else None,
    )


def _parse(source: str) -> ast.Module:
    if len(source) > MAX_SOURCE:
        raise Limit(f"the program is longer than {MAX_SOURCE:,} characters")
    tree = ast.parse(source)
    # Only the compiler sees some errors, such as `break` outside a loop. Its code is never run.
    compile(tree, "<program>", "exec")
    return tree


def _printer(output: io.StringIO, runtime: Runtime) -> Callable[..., None]:
    def write(
        *values: Any, sep: Any = " ", end: Any = "\n", file: Any = None, flush: Any = False
    ) -> None:
        if file is not None:
            raise Unsupported("printing to a file")
        print(*values, sep=sep, end=end, file=output)
        runtime.world.observer.printed()
        if output.tell() > MAX_OUTPUT:
            raise Limit(f"the program printed more than {MAX_OUTPUT:,} characters")

    return write
