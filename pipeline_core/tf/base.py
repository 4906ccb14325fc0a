"""What every simulated TensorFlow object and function shares."""

import operator
from collections import namedtuple
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.exposed import Exposed

T = TypeVar("T")

EXPORTS: dict[str, Any] = {}  # The keys are dotted paths below `tf`.


def export(names: str = "", *, v1: str = "", v2: str = "") -> Callable[[T], T]:
    """Give programs a function, class or value, under paths that are separated by spaces.

    `names` go below both `tf` and `tf.compat.v1`; `v2` only below the first, `v1` only below the
    second.
    """
    paths = f"{names} {v2}".split() + [f"compat.v1.{name}" for name in f"{names} {v1}".split()]

    def register(member: T) -> T:
        for path in paths:
            if EXPORTS.setdefault(path, member) is not member:
                raise ValueError(f"tf.{path} is exported twice")
        return member

    return register


@cache
def record(name: str, fields: str) -> Any:
    """The class of a named tuple that TensorFlow returns."""
    return type(name, (namedtuple(name, fields), Exposed), {"NAMES": tuple(fields.split())})


def refuse(**arguments: object) -> None:
    """Refuse these arguments if they are given. TensorFlow has them, but they are not simulated."""
    for name, value in arguments.items():
        if value is not None:
            raise Unsupported(f"the argument {name}")


def integer(name: str, value: Any, bits: int = 32) -> int:
    """Refuse what does not fit in `bits`, since TensorFlow's kernels fail on it in many ways."""
    if not isinstance(value, bool | np.uint8 | np.int8 | np.uint16 | np.int16):
        with suppress(TypeError):
            if -(2 ** (bits - 1)) <= (number := operator.index(value)) < 2 ** (bits - 1):
                return number
            raise Unsupported(f"a number of more than {bits} bits as {name}")
    raise Unsupported(f"a {type(value).__name__} as {name}")


def text(name: str, value: object) -> bytes:
    if not isinstance(value, str | bytes):
        raise Unsupported(f"a {type(value).__name__} as {name}")
    return value.encode(errors="surrogateescape") if isinstance(value, str) else value


def truth(name: str, value: object) -> bool:
    """Read an argument that TensorFlow only tests with `if`."""
    if isinstance(value, Exposed | np.ndarray):
        raise Unsupported(f"a {type(value).__name__} as {name}")
    return bool(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise Unsupported(f"a {type(value).__name__} as {name}")
    return value
