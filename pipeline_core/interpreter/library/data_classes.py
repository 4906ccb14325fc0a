"""Replaces `dataclasses`, which would hand the program's text to `exec`."""

import ast
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.calls import natives
from pipeline_core.interpreter.classes import Instance
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.formatting import joined, show
from pipeline_core.interpreter.functions import positional_binder
from pipeline_core.interpreter.operators import BINARY
from pipeline_core.interpreter.program_errors import call_real

_GENERATED_METHODS = {"__init__", "__repr__", "__eq__", "__hash__"}


def _dataclass(kind: Any = None, /) -> Any:
    if kind is None:
        return DATACLASSES.members["dataclass"]
    body = vars(kind)
    fields = body["__annotated__"]
    execution().spend(200 + 10 * len(fields))
    defaults = tuple(body[name] for name in fields if name in body)
    if kind.__bases__ != (Instance,) or _GENERATED_METHODS & body.keys() or "self" in fields:
        raise Unsupported("a dataclass with a base, or with its own special methods")
    if any(name in body for name in fields[: len(fields) - len(defaults)]) or not all(
        isinstance(value, int | float | str | bytes | tuple | None) for value in defaults
    ):
        raise Unsupported("these defaults for a dataclass")
    bind = positional_binder(f"{kind.__qualname__}.__init__", ("self", *fields))
    bind.__defaults__ = defaults

    def initialize(self: Any, /, *args: Any, **kwargs: Any) -> None:
        given = call_real(bind, self, *args, **kwargs)
        vars(self).update({name: given[name] for name in fields})

    def values(self: Any) -> list[Any]:
        execution().spend(1 + len(fields))
        return [getattr(self, name) for name in fields]

    def text(self: Any) -> str:
        pairs = zip(fields, values(self), strict=True)
        return f"{kind.__qualname__}({joined([f'{k}={show(v, repr)}' for k, v in pairs], ', ')})"

    def equal(self: Any, other: Any) -> Any:
        if type(other) is not type(self):
            return NotImplemented
        return BINARY[ast.Eq](values(self), values(other))

    kind.__init__, kind.__repr__, kind.__eq__, kind.__hash__ = initialize, text, equal, None
    return kind


DATACLASSES: Module = Module("dataclasses", natives(dataclass=_dataclass))
