"""Every iterator that a program holds pays for each item, so no loop inside Python is endless."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Self

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.long_len import long_len
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.measurement import (
    COLLECTIONS,
    SCALAR_TYPES,
    SETS,
    measure,
)
from pipeline_core.interpreter.program_errors import (
    Unprintable,
    as_program_error,
    call_real,
    classify_error,
)
from pipeline_core.interpreter.set_order import has_fixed_order


class MeteredIterator(Unprintable):
    """Wraps one of Python's iterators. `metered` gives the wrapper that iterator's class name."""

    def __init__(self, inner: Iterator[Any]) -> None:
        self._inner = inner
        self._execution = execution()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        try:
            item = next(self._inner)
        except StopIteration:
            raise
        except Exception as error:
            classify_error(error)
            raise
        self._execution.pay_for_moves()
        return item if type(item) in SCALAR_TYPES else self._execution.track(item)

    def send(self, value: Any) -> Any:
        """`yield from` passes on what its own generator is sent."""
        raise Unsupported("sending a value to an iterator that is not a generator")


MeteredIterator.__name__ = "iterator"


@cache
def _metered_class(name: str) -> type[MeteredIterator]:
    return type(name, (MeteredIterator,), {})


def metered(inner: Iterator[Any]) -> MeteredIterator:
    return (
        inner if isinstance(inner, MeteredIterator) else _metered_class(type(inner).__name__)(inner)
    )


def iterate_unmetered(value: Any) -> Iterator[Any]:
    """As `iter`, for a caller that pays for each item itself."""
    if isinstance(value, SETS):
        measure(value)
        if not has_fixed_order(value):
            return iter(_in_random_order(value))
    found: Iterator[Any] = call_real(iter, value)
    return found


def iterate(value: Any) -> MeteredIterator:
    return metered(iterate_unmetered(value))


def is_iterable(value: Any) -> bool:
    indexed = hasattr(type(value), "__getitem__") and not isinstance(value, np.generic)
    return indexed or hasattr(type(value), "__iter__")


def checked_iterable(value: Any) -> Any:
    """Pay for an iterable that real Python will loop over, comparing or hashing its items."""
    if isinstance(value, range | str | bytes) or (isinstance(value, np.ndarray) and value.ndim):
        measure(value)
        execution().spend(long_len(value))
        return value
    if isinstance(value, COLLECTIONS):
        measure(value)
        return (
            _in_random_order(value)
            if isinstance(value, SETS) and not has_fixed_order(value)
            else value
        )
    if not is_iterable(value):
        return value  # The function that receives it raises its own error.
    return map(measured, iterate(value))


def measured(value: Any) -> Any:
    if type(value) not in SCALAR_TYPES and not (type(value) is str and len(value) < 512):
        measure(value)
    return value


def collect(value: Any) -> list[Any]:
    if type(value) in (list, tuple):
        execution().spend(len(value) // 8)
        return list(value)
    return list(iterate(value))


def unpack(value: Any, count: int, star: int | None) -> list[Any]:
    """Items for `count` targets, of which the one at `star` takes the rest."""
    if star is None and type(value) in (tuple, list) and len(value) == count:
        return list(value)
    if not isinstance(value, Exposed) and not is_iterable(value):
        kind = type(value)
        name = f"numpy.{kind.__name__}" if kind.__module__ == "numpy" else kind.__name__
        raise as_program_error(TypeError(f"cannot unpack non-iterable {name} object"))
    if star is not None:
        items = collect(value)
        end = len(items) - (count - 1 - star)
        if end >= star:
            return [*items[:star], items[star:end], *items[end:]]
        wanted = f"at least {count - 1}"
    else:
        # One more than fits is enough to fail on, even if the supply is endless.
        items = [item for _, item in zip(range(count + 1), iterate(value), strict=False)]
        if len(items) == count:
            return items
        if len(items) > count:
            raise as_program_error(ValueError(f"too many values to unpack (expected {count})"))
        wanted = str(count)
    raise as_program_error(
        ValueError(f"not enough values to unpack (expected {wanted}, got {len(items)})")
    )


def _in_random_order(items: set[Any] | frozenset[Any]) -> list[Any]:
    """The order of a set of strings differs between processes, but not between two loops."""
    if measure(*items).others:
        raise Unsupported("the order of a set of objects")
    run, start = execution(), sorted(items, key=repr)
    if run.order_ignored:
        return start
    orders, key = run.per_run(_orders), repr(start)
    if key not in orders:
        orders[run.track(key)] = run.shuffled(start)
    return list(orders[key])


def _orders() -> dict[str, list[Any]]:
    return {}
