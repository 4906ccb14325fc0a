"""TensorFlow may share an array's memory with the program, depending on its alignment.

The simulator copies such arrays, so it refuses a program that changes one.
"""

from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.values import Array


class SharedArrays:
    """The latest arrays that were handed over. Watching all of them would take quadratic time."""

    def __init__(self, most: int) -> None:
        self._watched: deque[tuple[Array, bytes]] = deque(maxlen=most)

    def watch(self, values: Iterable[Any], copies: Iterable[Array]) -> None:
        """The program holds the `values`, and the pipeline their `copies`."""
        for value, copy in zip(values, copies, strict=True):
            if isinstance(value, np.ndarray) and value.dtype == copy.dtype != object:
                self._watched.append((value, value.tobytes()))

    def clear(self) -> None:
        self._watched.clear()

    def check(self) -> None:
        if any(value.tobytes() != before for value, before in self._watched):
            raise Unsupported("changing an array that TensorFlow gave or was given; change a copy")
