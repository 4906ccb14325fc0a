"""Calls out of the program. Each library function has a guard, which pays for it beforehand."""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import signature
from typing import Any

from pipeline_core.engine.errors import Failure, Unsupported
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.iteration import checked_iterable, iterate, measured, metered
from pipeline_core.interpreter.measurement import measure
from pipeline_core.interpreter.operators import check_data
from pipeline_core.interpreter.program_errors import (
    Unprintable,
    as_program_error,
    call_real,
    halt_for,
    is_program_error,
)
from pipeline_core.interpreter.signatures import check_arguments

Guard = Callable[..., Any]  # Takes the function, then its arguments, and makes the call.


class Native(Unprintable):
    """A library function or method, as the program holds it."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name
        self.function = function

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        run = execution()
        run.spend(2)
        try:
            return run.track(self.function(*args, **kwargs))
        except Exception as error:
            _halt_unless_program_error(error, self.name, self.function, args, kwargs)
            raise


Native.__name__ = "builtin_function_or_method"

# The guarded call of each class. Programs hold the real classes, for `isinstance` and `dtype=`.
CONSTRUCTORS: dict[type, Native] = {}


def guarded(function: Any, guard: Guard, name: str = "") -> Any:
    native = Native(name or function.__name__, partial(guard, function))
    if isinstance(function, type):
        CONSTRUCTORS[function] = native
        return function
    return native


def guarded_members(owner: Any, table: dict[str, Guard]) -> dict[str, Any]:
    """Guard the attributes of a real module. Each key lists names, separated by spaces."""
    return {
        name: guarded(getattr(owner, name), guard, name)
        for names, guard in table.items()
        for name in names.split()
    }


def natives(**functions: Callable[..., Any]) -> dict[str, Any]:
    """Wrap functions of the simulator's, which need no guard because they pay for themselves."""
    return {name: Native(name, function) for name, function in functions.items()}


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    if isinstance(function, type):
        if function in CONSTRUCTORS:
            return CONSTRUCTORS[function](*args, **kwargs)
        if function.__module__ == "__main__" or (
            issubclass(function, Exception) and not issubclass(function, Failure)
        ):
            execution().spend(4)
            return call_real(function, *args, **kwargs)
        if not execution().front_end.can_construct(function):
            raise Unsupported(f"calling the class {function.__name__}")
    elif isinstance(function, Unprintable) and callable(function):
        return function(*args, **kwargs)
    elif not callable(function):
        if isinstance(function, Exposed):
            raise Unsupported(f"calling a {type(function).__name__}")
        return call_real(function)  # Python raises its own error.
    return _call_framework(function, args, kwargs)


def _call_framework(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Call a simulated function, without passing off its gaps as the framework's errors."""
    run = execution()
    run.spend(25 if args or kwargs else 2)
    if args or kwargs:
        check_data(*args, *kwargs.values(), promoted=False)
        run.spend(measure(*args, *kwargs.values()).items)
    elif isinstance(getattr(function, "__self__", None), run.front_end.dataset):
        # A dataset's methods have the real required parameters, so Python's error is true.
        call_real(signature(function).bind)
    try:
        result = function(*args, **kwargs)
    except StopIteration as error:
        as_program_error(error)
        raise
    except Exception as error:
        _halt_unless_program_error(
            error, getattr(function, "__name__", "it"), function, args, kwargs
        )
        raise
    run.pay_for_moves()
    return run.track(result)


def _halt_unless_program_error(
    error: Exception, name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> None:
    if not is_program_error(error):
        check_arguments(function, args, kwargs, name)
        raise halt_for(error) from error


def self_guarded(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Guard a function of the simulator's, and refuse arguments that its signature lacks."""
    try:
        return function(*args, **kwargs)
    except (TypeError, AttributeError) as error:
        _halt_unless_program_error(error, function.__name__.lstrip("_"), function, args, kwargs)
        raise


def unguarded(method: Any, /, *args: Any) -> Any:
    """Call a method of the simulator's, which pays for itself."""
    return method(*args)


def callback(function: Any) -> Any:
    """Wrap a function that real Python will call, and whose results it may compare."""
    return function and (lambda *args: measured(call(function, *args)))


def constant_cost(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Guard a function whose cost does not depend on its arguments."""
    return call_real(function, *args, **kwargs)


def measuring(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Guard a function that reads, compares or hashes its arguments, and makes nothing larger."""
    measure(getattr(function, "__self__", None), *args, *kwargs.values())
    return call_real(function, *args, **kwargs)


def hashing(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Guard a function that hashes its first argument."""
    return call_real(function, *map(measured, args[:1]), *args[1:], **kwargs)


def consuming(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Guard a function that loops over its first argument."""
    if "key" in kwargs and function is not dict:
        kwargs["key"] = callback(kwargs["key"])
    if "iterable" in kwargs:
        raise Unsupported("the keyword iterable")
    result = call_real(function, *map(checked_iterable, args[:1]), *args[1:], **kwargs)
    execution().track(getattr(function, "__self__", None))
    return result


def making_iterator(iterables: slice, called: int | None = None) -> Guard:
    """A guard that is told the positions of the iterables, and of a function that is called."""

    def guard(function: Any, /, *args: Any, **kwargs: Any) -> Iterator[Any]:
        if "iterable" in kwargs:
            raise Unsupported("the keyword iterable")
        given = list(args)
        given[iterables] = map(iterate, given[iterables])
        if called is not None and called < len(given):
            given[called] = callback(given[called])
        if "key" in kwargs:
            kwargs["key"] = callback(kwargs["key"])
        return metered(call_real(function, *given, **kwargs))

    return guard


def reserving(estimate: Callable[..., int | float]) -> Guard:
    """A guard whose `estimate` takes the function's arguments and gives the result's bytes."""

    def guard(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        execution().reserve(estimated(estimate, function, *args, **kwargs))
        return measuring(function, *args, **kwargs)

    return guard


def estimated(estimate: Callable[..., Any], function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A call is refused unless its arguments tell how much memory it needs."""
    try:
        return estimate(*args, **kwargs)
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        if is_program_error(error):
            raise
        raise Unsupported(f"{function.__name__} with these arguments") from None
