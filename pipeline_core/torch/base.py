"""What every simulated PyTorch function shares: the table of names, and the run's state."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.graph import Site
from pipeline_core.engine.loader.loader import Order
from pipeline_core.interpreter.calls import CONSTRUCTORS, Native
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.front_end import SharedState

T = TypeVar("T")

EXPORTS: dict[str, Any] = {}  # The keys are dotted paths below `torch`.
CLASS_PATHS: dict[type, str] = {}


@dataclass
class State(SharedState):
    # What each process has of its own: its default generator, and in a worker its WorkerInfo.
    process: dict[str, Any] = field(default_factory=dict)
    lengths: dict[int, tuple[Any, int]] = field(default_factory=dict)  # Last told, by `id`.
    watched: tuple[Any, list[Order]] | None = None

    @contextmanager
    def watching(self, sampler: Any, orders: list[Order]) -> Iterator[None]:
        """The orders that this sampler decides on meanwhile are added to the list."""
        outer, self.watched = self.watched, (sampler, orders)
        try:
            yield
        finally:
            self.watched = outer

    def site(self) -> Site:
        self.built += 1
        return Site(self.built, self.line)


def state() -> State:
    found = execution().state
    assert isinstance(found, State)
    return found


def export(paths: str) -> Callable[[T], T]:
    """Give programs a function, class or value. A class's first path is where it is defined."""

    def register(member: T) -> T:
        given: Any = member
        name = paths.split()[0].rpartition(".")[2]
        if isinstance(member, type):
            CONSTRUCTORS.setdefault(member, Native(name, member))
            CLASS_PATHS[member] = f"torch.{paths.split()[0]}"
        elif callable(member):
            given = Native(name, member)
        EXPORTS.update(dict.fromkeys(paths.split(), given))
        return member

    return register


def export_data(module: str) -> Callable[[T], T]:
    """Export a member of this module of `torch.utils.data`, which also has it by itself."""

    def register(member: T) -> T:
        name = member.__name__  # type: ignore[attr-defined]
        return export(f"utils.data.{module}.{name} utils.data.{name}")(member)

    return register


def integer(name: str, value: Any) -> int:
    if isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
        raise Unsupported(f"a {type(value).__name__} as {name}")
    if (number := operator.index(value)).bit_length() > 63:
        raise Unsupported(f"a number of more than 64 bits as {name}")
    return number


def sizes(given: tuple[Any, ...]) -> tuple[int, ...]:
    """A shape is given as several numbers, or as one list or tuple."""
    if not given:
        raise Unsupported("leaving out the size")
    is_one = len(given) == 1 and isinstance(given[0], list | tuple)
    return tuple(integer("a size", size) for size in (given[0] if is_one else given))
