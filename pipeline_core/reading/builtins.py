"""Python's own functions, where an argument is opaque."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from pipeline_core.engine.long_len import long_len
from pipeline_core.interpreter.calls import Native, call
from pipeline_core.reading import containers
from pipeline_core.reading.classes import method_of
from pipeline_core.reading.opaque import Formula, Opaque, copied, derived, element_of, inside
from pipeline_core.reading.state import state

_ARITHMETIC: dict[str, Any] = {
    function.__name__: function
    for function in (int, float, round, abs, max, min, math.ceil, math.floor)
}


def call_builtin(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    name = function.name if isinstance(function, Native) else getattr(function, "__name__", "")
    if name == "partial" and args:
        return Partial(state().call_any, *args, **kwargs)
    if isinstance(function, Partial):
        return function(*args, **kwargs)
    if name in ("print", "open"):
        return None if name == "print" else derived(args, made_by="open")
    if name == "len" and args in (([],), ({},)):
        return containers.length(args[0])
    reading = state().reading
    if name == "len" and reading.is_pytorch and len(args) == 1 and type(args[0]) in reading.classes:
        count = method_of(reading.classes, type(args[0]), "__len__")
        return state().call_any(count, args[0]) if count else containers.length(Opaque())
    if any(isinstance(arg, Opaque) for arg in args):
        if name in _ARITHMETIC:
            return computed(name, *args)
        if name in _HANDLERS:
            return _HANDLERS[name](*args)
    return call(function, *args, **kwargs)


class Partial(partial[Any]):
    """`functools.partial`, whose function may be opaque. Its first argument is that function."""


def computed(name: str, *args: Any) -> Any:
    if not any(isinstance(arg, Opaque) for arg in args):
        return _ARITHMETIC[name](*args)
    return derived(args, formula=Formula(_ARITHMETIC[name], args))


def counting(*bounds: Any) -> Opaque:
    """`range` with an opaque bound."""
    size = Opaque(formula=Formula(lambda *n: long_len(range(*map(int, n))), bounds))
    return Opaque(rows=bounds[0] if len(bounds) == 1 else size, made_by="range")


def iterator(items: Opaque, **fields: Any) -> Opaque:
    if not (stage := containers.dataset_in(items)):
        return items
    read = state().add_read(stage, "session" if fields.get("in_graph") else "next", **fields)
    return Opaque(read=read, next_item=lambda: element_of(stage, read))


def _next(items: Opaque, *default: Any) -> Any:
    return items.next_item() if items.next_item else derived(items)


def _enumerate(items: Any, *start: Any) -> Opaque:
    return Opaque(next_item=lambda: (Opaque(), containers.item_of(items)))


def _zip(*iterables: Any) -> Opaque:
    return derived(iterables, next_item=lambda: tuple(map(containers.item_of, iterables)))


def _list(items: Opaque) -> Any:
    if items.stage or items.read:
        return containers.widened([containers.item_of(items)])
    return copied(items, next_item=items.next_item, has_variable=False)


def _isinstance(value: Any, kinds: Any) -> Any:
    names = [kind.name for kind in inside(kinds)]
    if isinstance(value, Opaque) and value.stage:
        if value.stage.op.endswith(("Sampler", "DataLoader")):
            return value.stage.op in names
        return any("Dataset" in name for name in names)
    return isinstance(value, Opaque) and Opaque(formula=Formula(lambda: False, ()))


def _getattr(owner: Any, name: Any, *default: Any) -> Any:
    if not (isinstance(owner, Opaque) and isinstance(name, str)):
        return derived(owner)
    return default[0] if default else containers.attribute_of(owner, name)


_HANDLERS: dict[str, Callable[..., Any]] = {
    **{"len": containers.length, "range": counting, "iter": iterator, "next": _next},
    **{"enumerate": _enumerate, "zip": _zip, "isinstance": _isinstance, "getattr": _getattr},
    **dict.fromkeys(("list", "tuple", "set", "sorted", "dict", "reversed"), _list),
    "bool": lambda value: value,
    "str": derived,
    "hasattr": lambda owner, name: True,
}
