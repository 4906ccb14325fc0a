"""Every iterator that a program holds pays for each item, so no loop inside Python is endless."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Self

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.faults import Opaque, adopt, own, real
from pipeline_core.interpreter.machine import machine
from pipeline_core.interpreter.survey import (
    ATOMS,
    COLLECTIONS,
    SETS,
    has_fixed_order,
    length,
    survey,
)


class Lazy(Opaque):
    """Wraps one of Python's iterators, and goes by its name."""

    def __init__(self, inner: Iterator[Any]) -> None:
        self._inner = inner
        self._machine = machine()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        try:
            item = next(self._inner)
        except StopIteration:
            raise
        except Exception as error:
            adopt(error)
            raise
        self._machine.pay_for_moves()
        return item if type(item) in ATOMS else self._machine.admit(item)


@cache
def lazy_class(name: str) -> type[Lazy]:
    return type(name, (Lazy,), {})


def lazy(inner: Iterator[Any]) -> Lazy:
    return inner if isinstance(inner, Lazy) else lazy_class(type(inner).__name__)(inner)


def begin(value: Any) -> Iterator[Any]:
    """`iter`, for a caller that pays for each item itself."""
    if isinstance(value, SETS):
        survey(value)
        if not has_fixed_order(value):
            return iter(_arranged(value))
    found: Iterator[Any] = real(iter, value)
    return found


def iterate(value: Any) -> Lazy:
    return lazy(begin(value))


def is_iterable(value: Any) -> bool:
    indexed = hasattr(type(value), "__getitem__") and not isinstance(value, np.generic)
    return indexed or hasattr(type(value), "__iter__")


def feed(value: Any) -> Any:
    """An iterable that Python may run through, comparing or hashing its items."""
    if isinstance(value, range | str | bytes) or (isinstance(value, np.ndarray) and value.ndim):
        survey(value)
        machine().spend(length(value) if isinstance(value, range) else len(value))
        return value
    if isinstance(value, COLLECTIONS):
        survey(value)
        return _arranged(value) if isinstance(value, SETS) and not has_fixed_order(value) else value
    if not is_iterable(value):
        return value  # The caller has its own words for this error.
    return map(surveyed, iterate(value))


def surveyed(value: Any) -> Any:
    if type(value) not in ATOMS and not (type(value) is str and len(value) < 512):
        survey(value)
    return value


def collect(value: Any) -> list[Any]:
    if type(value) in (list, tuple):
        machine().spend(len(value) // 8)
        return list(value)
    return list(iterate(value))


def unpack(value: Any, count: int, star: int | None) -> list[Any]:
    """Items for `count` targets, of which the one at `star` takes the rest."""
    if star is None and type(value) in (tuple, list) and len(value) == count:
        return list(value)
    if not isinstance(value, Exposed) and not is_iterable(value):
        kind = type(value)
        name = f"numpy.{kind.__name__}" if kind.__module__ == "numpy" else kind.__name__
        raise own(TypeError(f"cannot unpack non-iterable {name} object"))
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
            raise own(ValueError(f"too many values to unpack (expected {count})"))
        wanted = str(count)
    raise own(ValueError(f"not enough values to unpack (expected {wanted}, got {len(items)})"))


def _arranged(items: set[Any] | frozenset[Any]) -> list[Any]:
    """The order of a set of strings differs between processes, but not between two loops."""
    if survey(*items).others:
        raise Unsupported("the order of a set of objects")
    run, start = machine(), sorted(items, key=repr)
    if run.order_ignored:
        return start
    orders, key = run.private(_orders), repr(start)
    if key not in orders:
        orders[run.admit(key)] = run.arrange(start)
    return list(orders[key])


def _orders() -> dict[str, list[Any]]:
    return {}
