"""Calls out of the program. Each library function has a guard, which pays for it beforehand."""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import signature
from typing import Any

from pipeline_core.engine.errors import Failure, Unsupported
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.faults import Opaque, crash, is_own, own, real
from pipeline_core.interpreter.iteration import feed, iterate, lazy, surveyed
from pipeline_core.interpreter.machine import machine
from pipeline_core.interpreter.operators import check_data
from pipeline_core.interpreter.signatures import check_arguments
from pipeline_core.interpreter.survey import survey

Guard = Callable[..., Any]  # Takes the function, then its arguments, and makes the call.


class Native(Opaque):
    """A library function or method, as the program holds it."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name
        self.function = function

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        run = machine()
        run.spend(2)
        try:
            return run.admit(self.function(*args, **kwargs))
        except Exception as error:
            _halt_unless_own(error, self.name, self.function, args, kwargs)
            raise


Native.__name__ = "builtin_function_or_method"

# The classes that a program may call. It holds the real ones, for `isinstance` and `dtype=`.
CONSTRUCTORS: dict[type, Native] = {}


def guarded(function: Any, guard: Guard, name: str = "") -> Any:
    native = Native(name or function.__name__, partial(guard, function))
    if isinstance(function, type):
        CONSTRUCTORS[function] = native
        return function
    return native


def members(owner: Any, table: dict[str, Guard]) -> dict[str, Any]:
    """Guard the attributes of a real module. Each key lists names, separated by spaces."""
    return {
        name: guarded(getattr(owner, name), guard, name)
        for names, guard in table.items()
        for name in names.split()
    }


def natives(**functions: Callable[..., Any]) -> dict[str, Any]:
    """Functions written here, which guard themselves."""
    return {name: Native(name, function) for name, function in functions.items()}


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    if isinstance(function, type):
        if function in CONSTRUCTORS:
            return CONSTRUCTORS[function](*args, **kwargs)
        if function.__module__ == "__main__" or (
            issubclass(function, Exception) and not issubclass(function, Failure)
        ):
            machine().spend(4)
            return real(function, *args, **kwargs)
        if not machine().front_end.can_construct(function):
            raise Unsupported(f"calling the class {function.__name__}")
    elif isinstance(function, Opaque) and callable(function):
        return function(*args, **kwargs)
    elif not callable(function):
        if isinstance(function, Exposed):
            raise Unsupported(f"calling a {type(function).__name__}")
        return real(function)  # Python raises its own error.
    return _call_framework(function, args, kwargs)


def _call_framework(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Never passes off a gap in the simulation as an error that the framework would raise."""
    run = machine()
    run.spend(25 if args or kwargs else 2)
    if args or kwargs:
        check_data(*args, *kwargs.values(), promoted=False)
        run.spend(survey(*args, *kwargs.values()).items)
    elif isinstance(getattr(function, "__self__", None), run.front_end.dataset):
        real(signature(function).bind)  # A dataset's methods require what the real ones do.
    try:
        result = function(*args, **kwargs)
    except StopIteration as error:
        own(error)
        raise
    except Exception as error:
        _halt_unless_own(error, getattr(function, "__name__", "it"), function, args, kwargs)
        raise
    run.pay_for_moves()
    return run.admit(result)


def _halt_unless_own(
    error: Exception, name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> None:
    if not is_own(error):
        check_arguments(function, args, kwargs, name)
        raise crash(error) from error


def ours(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """It is written here, and guards itself."""
    try:
        return function(*args, **kwargs)
    except (TypeError, AttributeError) as error:
        _halt_unless_own(error, function.__name__.lstrip("_"), function, args, kwargs)
        raise


def callback(function: Any) -> Any:
    """A function that real Python will call, and whose results it may compare."""
    return function and (lambda *args: surveyed(call(function, *args)))


def cheap(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Its cost does not depend on the arguments."""
    return real(function, *args, **kwargs)


def deep(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """It reads, compares or hashes its arguments, and makes nothing much larger."""
    survey(getattr(function, "__self__", None), *args, *kwargs.values())
    return real(function, *args, **kwargs)


def hashing(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """It looks up its first argument."""
    return real(function, *map(surveyed, args[:1]), *args[1:], **kwargs)


def consuming(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """It runs through its first argument."""
    if "key" in kwargs and function is not dict:
        kwargs["key"] = callback(kwargs["key"])
    if "iterable" in kwargs:
        raise Unsupported("the keyword iterable")
    result = real(function, *map(feed, args[:1]), *args[1:], **kwargs)
    machine().admit(getattr(function, "__self__", None))
    return result


def lazily(iterables: slice, called: int | None = None) -> Guard:
    """It makes an iterator. The positions of its iterables, and of a function that it calls."""

    def guard(function: Any, /, *args: Any, **kwargs: Any) -> Iterator[Any]:
        if "iterable" in kwargs:
            raise Unsupported("the keyword iterable")
        given = list(args)
        given[iterables] = map(iterate, given[iterables])
        if called is not None and called < len(given):
            given[called] = callback(given[called])
        if "key" in kwargs:
            kwargs["key"] = callback(kwargs["key"])
        return lazy(real(function, *given, **kwargs))

    return guard


def sized(estimate: Callable[..., int | float]) -> Guard:
    """`estimate` takes the same arguments, and gives the bytes of the result."""

    def guard(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        machine().reserve(estimated(estimate, function, *args, **kwargs))
        return deep(function, *args, **kwargs)

    return guard


def estimated(estimate: Callable[..., Any], function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A call is refused unless its arguments tell how much memory it needs."""
    try:
        return estimate(*args, **kwargs)
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        if is_own(error):
            raise
        raise Unsupported(f"{function.__name__} with these arguments") from None
