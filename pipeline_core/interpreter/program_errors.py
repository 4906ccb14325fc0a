"""Separates the errors that real Python would raise from the simulation's gaps and bugs.

An error is the program's own only if it was marked so where it arose. Any other is a refusal
if Python raised it about an object of the simulation, and otherwise an internal error.
"""

import traceback
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from pipeline_core.engine.errors import Failure, Halt, InternalError, Limit, Unsupported
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed

E = TypeVar("E", bound=BaseException)

_PROGRAM_ERROR = "__of_program__"


class Unprintable:
    """Stands for an object of Python's whose printed form holds a memory address."""

    def __repr__(self) -> str:
        raise Unsupported(f"printing a {type(self).__name__}")


class WrappedStopIteration(Exception):
    """Carries a StopIteration through the interpreter's generators, which would replace it."""

    def __init__(self, error: StopIteration) -> None:
        self.error = as_program_error(error)


def as_program_error(error: E) -> E:
    vars(error)[_PROGRAM_ERROR] = True
    return error


def is_program_error(error: BaseException) -> bool:
    return isinstance(error, Failure | WrappedStopIteration) or _PROGRAM_ERROR in vars(error)


def classify_error(error: Exception, operands: Iterable[object] = ()) -> None:
    """Mark an error of real Python or NumPy as the program's. Halts if the simulator caused it."""
    if is_program_error(error) or isinstance(error, RecursionError | MemoryError):
        return
    execution().spend(30)
    if _simulator_lines(error)[1:]:
        raise halt_for(error) from error
    text = _text(error)
    if any(isinstance(operand, Exposed) for operand in operands) or (
        isinstance(error, TypeError | AttributeError)
        and any(name in text for name in execution().front_end.class_names())
    ):
        raise Unsupported(f"this operation ({text or type(error).__name__})") from error
    as_program_error(error)


def call_real(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a function of Python or NumPy, whose errors are therefore the true ones."""
    try:
        return function(*args, **kwargs)
    except StopIteration as error:
        as_program_error(error)
        raise
    except Exception as error:
        classify_error(error, args)
        raise


def halt_for(error: BaseException) -> Halt:
    """The limit or internal error that ends the run after an error that is not the program's."""
    if isinstance(error, RecursionError | MemoryError):
        return Limit("the program is nested too deeply or needs too much memory")
    return InternalError(f"{type(error).__name__} in {_simulator_lines(error)[-1]}: {_text(error)}")


def _text(error: BaseException) -> str:
    return ", ".join(arg[:200] for arg in error.args if isinstance(arg, str))


def _simulator_lines(error: BaseException) -> list[str]:
    """The simulator's own part of the traceback, from where the error was caught."""
    return [
        f"{module}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (module := frame.f_globals.get("__name__", "")).startswith("pipeline_core")
    ]


def catchable(error: Exception) -> Exception:
    """The error as the program sees it. Halts if it is not the program's."""
    if not is_program_error(error):
        raise halt_for(error) from error
    return error.error if isinstance(error, WrappedStopIteration) else error
