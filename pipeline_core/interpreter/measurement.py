"""Measures values before real Python works on them, since nothing can interrupt that work.

A list that holds itself twice, fifty levels deep, is tiny, but takes for ever to print or compare.
"""

from collections import deque
from collections.abc import ItemsView, KeysView, ValuesView
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Limit
from pipeline_core.engine.limits import MAX_NESTING, check_size
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import ExposedSequence

SCALAR_TYPES = frozenset({int, float, bool, type(None)})
SETS = (set, frozenset)
COLLECTIONS = (list, tuple, dict, deque, *SETS, KeysView, ValuesView, ItemsView)
LONG_INT = 2**64  # From this size on, the cost of an integer grows with its length.


@dataclass(eq=False, repr=False)
class Measurement:
    kinds: set[type] = field(default_factory=set)
    items: int = 0  # The items of containers, at any depth.
    cells: int = 0  # The cells of arrays.
    nbytes: int = 0  # The bytes of arrays.
    shown: int = 0  # The cells that printing would show.
    size: int = 0  # Bytes of text and of long numbers.
    widest: int = 1  # Bytes of the widest array cell that any one value would need.
    objects: bool = False  # Would NumPy compute with Python's own, unbounded, arithmetic?
    others: list[Any] = field(default_factory=list)  # Sets, and all that is not plain data.


def measure(*values: Any) -> Measurement:
    """Measure the values, and pay for one pass over them."""
    found, level, run = Measurement(), list(values), execution()
    spend, tensor = run.spend, run.front_end.eager_tensor
    for _ in range(MAX_NESTING):
        kinds = set(map(type, level))
        found.kinds |= kinds
        if (
            kinds <= {int, bool}
            and -LONG_INT < min(level, default=0) <= max(level, default=0) < LONG_INT
        ):
            level = []
        elif kinds in ({str}, {bytes}):
            found.size += sum(map(len, level))
            found.widest = max(found.widest, 4 * max(map(len, level)))
            level = []
        elif kinds == {float}:
            level = []
        spend(1 + len(level))
        inner: list[Any] = []
        for value in level:
            _visit(value.array if isinstance(value, tensor) else value, found, inner)
        if not inner:
            spend(found.items // 8 + found.cells // 512 + found.size // 512)
            return found
        level = inner
    raise Limit(f"a value is nested more than {MAX_NESTING} deep")


def _visit(value: Any, found: Measurement, inner: list[Any]) -> None:
    parts: Any = ()
    if isinstance(value, str | bytes):
        found.size += len(value)
        found.widest = max(found.widest, 4 * len(value))
    elif isinstance(value, int):
        if not -LONG_INT < value < LONG_INT:
            found.size += value.bit_length()
            found.objects = True
    elif isinstance(value, np.ndarray | np.generic):
        shape: tuple[int, ...] = value.shape
        found.cells += prod(size or 1 for size in shape)
        found.nbytes += value.nbytes
        found.shown += value.size if value.size <= 1000 else prod(min(size, 6) for size in shape)
        found.widest = max(found.widest, value.itemsize)
        if value.dtype.hasobject:
            found.objects, parts = True, value.ravel()
    elif isinstance(value, COLLECTIONS):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        if isinstance(value, SETS):
            found.others.append(value)
    elif isinstance(value, slice):
        parts = value.start, value.stop, value.step
    elif value is not None and not isinstance(value, float):
        found.others.append(value)
        parts = value.args if isinstance(value, Exception) else ()
        parts = list(value) if isinstance(value, ExposedSequence) and value else parts
    found.items += len(parts)
    check_size(32 * found.items)
    inner.extend(parts)
