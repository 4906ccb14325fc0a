"""Tells the errors that real Python would raise from the gaps and faults of the simulation.

An error is the program's own only if it was marked so where it arose. Any other is a refusal
if Python raised it about an object of the simulation, and otherwise an internal error.
"""

import traceback
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from pipeline_core.engine.errors import Failure, Halt, InternalError, Limit, Unsupported
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.machine import machine

E = TypeVar("E", bound=BaseException)

_MARK = "__of_program__"


class Opaque:
    """Stands for an object of Python's whose printed form holds a memory address."""

    def __repr__(self) -> str:
        raise Unsupported(f"printing a {type(self).__name__}")


class Stopped(Exception):
    """Carries a StopIteration through the interpreter's generators, which would mangle it."""

    def __init__(self, error: StopIteration) -> None:
        self.error = own(error)


def own(error: E) -> E:
    vars(error)[_MARK] = True
    return error


def is_own(error: BaseException) -> bool:
    return isinstance(error, Failure | Stopped) or _MARK in vars(error)


def adopt(error: Exception, operands: Iterable[object] = ()) -> None:
    """Mark an error just caught around real Python or NumPy, unless our code had a part in it."""
    if is_own(error) or isinstance(error, RecursionError | MemoryError):
        return
    machine().spend(30)
    if _our_lines(error)[1:]:
        raise crash(error) from error
    text = _text(error)
    if any(isinstance(operand, Exposed) for operand in operands) or (
        isinstance(error, TypeError | AttributeError) and any(name in text for name in _names())
    ):
        raise Unsupported(f"this operation ({text or type(error).__name__})") from error
    own(error)


def real(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a function of Python or NumPy, whose errors are therefore the true ones."""
    try:
        return function(*args, **kwargs)
    except StopIteration as error:
        own(error)
        raise
    except Exception as error:
        adopt(error, args)
        raise


def crash(error: BaseException) -> Halt:
    """How the run ends after an error that is not the program's."""
    if isinstance(error, RecursionError | MemoryError):
        return Limit("the program is nested too deeply or needs too much memory")
    return InternalError(f"{type(error).__name__} in {_our_lines(error)[-1]}: {_text(error)}")


def _text(error: BaseException) -> str:
    return ", ".join(arg[:200] for arg in error.args if isinstance(arg, str))


def _our_lines(error: BaseException) -> list[str]:
    """The simulator's own part of the traceback, from where the error was caught."""
    return [
        f"{module}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (module := frame.f_globals.get("__name__", "")).startswith("pipeline_core")
    ]


def caught(error: Exception) -> Exception:
    """The error as the program sees it. Halts if it is not the program's."""
    if not is_own(error):
        raise crash(error) from error
    return error.error if isinstance(error, Stopped) else error


def _names(kind: type[Exposed] = Exposed) -> Iterator[str]:
    for child in kind.__subclasses__():
        yield child.__name__
        yield from _names(child)
