"""All that a program can reach: built-ins, modules and attributes, each from an allow-list."""

import builtins
from difflib import get_close_matches
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.tf.base import Exposed, Module
from pipeline_core.tf.names import TENSORFLOW

_BUILTINS = (
    "abs all any bool bytes dict enumerate float int iter len list map max min next range "
    "repr reversed sorted str sum tuple zip Exception IndexError KeyError RuntimeError "
    "StopIteration TypeError ValueError ZeroDivisionError"
)
BUILTINS: dict[str, Any] = {name: getattr(builtins, name) for name in _BUILTINS.split()}

_NUMPY = (
    "arange array array_equal concatenate float32 float64 int32 int64 linspace ones uint8 zeros"
)
_MODULES = {
    "tensorflow": TENSORFLOW,
    "numpy": Module("numpy", {name: getattr(np, name) for name in _NUMPY.split()}),
}

_ARRAY = "astype dtype item max min ndim ravel reshape shape size sum tolist"
_ATTRIBUTES: dict[type, list[str]] = {
    kind: names.split()
    for kind, names in {
        str: "encode endswith join ljust lower replace rjust split startswith strip upper",
        bytes: "decode",
        list: "append count extend index pop reverse sort",
        tuple: "count index",
        dict: "get items keys values",
        np.ndarray: _ARRAY,
        np.generic: _ARRAY,
    }.items()
}


class TypeOf(Exposed):
    """What `type(error)` gives: a name, and no way to the class behind it."""

    NAMES = ("__name__",)

    def __init__(self, value: object) -> None:
        if not isinstance(value, Exception):
            raise Unsupported("type() of anything but an error")
        self.__name__ = type(value).__name__


BUILTINS["type"] = TypeOf


def import_module(name: str) -> Any:
    root, *path = name.split(".")
    if root not in _MODULES:
        raise Unsupported(f"the module {name}")
    module = _MODULES[root]
    for part in path:
        module = attribute(module, part)
    return module


def attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Module):
        if name in owner.members:
            return owner.members[name]
        title, allowed = owner.name, list(owner.members)
    else:
        listed = [names for kind, names in _ATTRIBUTES.items() if isinstance(owner, kind)]
        allowed = list(owner.NAMES) if isinstance(owner, Exposed) else listed[0] if listed else []
        if name in allowed:
            return getattr(owner, name)
        title = type(owner).__name__
    nearest = "".join(f" (the nearest is {near})" for near in get_close_matches(name, allowed, 1))
    raise Unsupported(f"{title}.{name}{nearest}")
