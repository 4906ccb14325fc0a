"""The attributes that a program can reach, each from an allow-list."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Failure, Unsupported
from pipeline_core.interpreter.calls import Guard, Native, call
from pipeline_core.interpreter.classes import Super, check_name, defines, is_programs
from pipeline_core.interpreter.exposed import Exposed, Module, failure
from pipeline_core.interpreter.faults import Opaque, adopt, real
from pipeline_core.interpreter.formatting import class_path
from pipeline_core.interpreter.functions import Function
from pipeline_core.interpreter.machine import machine
from pipeline_core.interpreter.typos import meant, suggest

_ALLOWED: dict[type, dict[str, Guard | None]] = {}


@dataclass(frozen=True)
class Private:
    """A member of a module, of which each run has its own."""

    make: Callable[[], Any]


def allow(kinds: Iterable[type], table: dict[str, Guard | None]) -> None:
    """Each key lists names. A method has a guard; a plain value has None."""
    for kind in kinds:
        guards = {name: guard for names, guard in table.items() for name in names.split()}
        _ALLOWED.setdefault(kind, {}).update(guards)
    _allowed.cache_clear()


@cache
def _allowed(kind: type) -> dict[str, Guard | None]:
    return {k: v for base in reversed(kind.__mro__) for k, v in _ALLOWED.get(base, {}).items()}


def attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Module):
        return _member(owner, name)
    if isinstance(owner, type):
        return _of_class(owner, name)
    if isinstance(owner, Super):
        return _inherited(owner, name)
    kind: type = type(owner)
    if name == "__class__":
        return class_of(owner)
    if isinstance(owner, Exposed | Failure):
        names = getattr(owner, "NAMES", ())
        if isinstance(owner, Exposed) and owner.lacks(name):
            raise _absent(kind.__name__, name, names)
        if name not in names:
            raise _lacking(kind.__name__, name, names)
        return _read(owner, name)
    if is_programs(kind):
        mine = not name.startswith("__") and name in getattr(owner, "__dict__", ())
        if mine or defines(kind.__mro__, name):
            return real(getattr, owner, name)
        kind = next(base for base in kind.__mro__ if not is_programs(base))
    guards = _allowed(kind)
    if name in guards and hasattr(owner, name):
        value, guard = getattr(owner, name), guards[name]
        return value if guard is None else Native(name, partial(guard, value))
    faithful = kind.__module__.partition(".")[0] in ("builtins", "numpy", "collections")
    if (faithful or is_programs(type(owner))) and not name.startswith("_"):
        try:
            real(getattr, owner, name)  # Python's own error, if it lacks the attribute too.
        except AttributeError as error:
            raise suggest(error, name, [*guards, *getattr(owner, "__dict__", ())]) from None
    raise _lacking(type(owner).__name__, name, guards)


def assign_attribute(owner: Any, name: str, value: Any) -> None:
    if isinstance(owner, Exposed) and name in owner.SETTABLE:
        call(partial(setattr, owner, name), value)
    elif is_programs(owner if isinstance(owner, type) else type(owner)):
        check_name(name)
        if isinstance(owner, type) and issubclass(owner, tuple):
            raise Unsupported("changing a namedtuple's class")
        if isinstance(owner, tuple):
            raise failure(AttributeError, "can't set attribute")
        real(setattr, owner, name, value)
    else:
        raise Unsupported(f"assigning to the attribute {name} of a {type(owner).__name__}")


def class_of(value: Any) -> type:
    """As `type`, but a Failure that stands for a built-in error gives that error's class."""
    kind = type(value)
    if isinstance(value, Failure) and kind.__bases__[-1].__name__ == kind.__name__:
        return kind.__bases__[-1]
    return kind


def _read(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except Exception as error:
        adopt(error, [owner])
        raise


def _member(module: Module, name: str) -> Any:
    if name in module.members:
        member = module.members[name]
        return machine().private(member.make) if isinstance(member, Private) else member
    front_end = machine().front_end
    if (member := front_end.missing_member(module, name)) is not None:
        return member
    if (kind := front_end.class_behind(module)) and kind.lacks(name):
        raise _absent(kind.__name__, name, module.members)
    raise _lacking(module.name, name, module.members)


def _of_class(kind: type, name: str) -> Any:
    if name == "__name__":
        if not issubclass(kind, Failure | Opaque):
            class_path(kind)
        elif kind.__name__[0].isupper() and not (issubclass(kind, Failure) or is_programs(kind)):
            raise _lacking(kind.__name__, name, ())
        return kind.__name__
    if defines(kind.__mro__, name) and not (issubclass(kind, tuple) and name.startswith("__")):
        return real(getattr, kind, name)
    if kind in (dict, int, bytes) and name in ("fromkeys", "from_bytes", "fromhex"):
        return attribute(kind(), name)
    if kind in (str, bytes, list, dict, set, np.ndarray) and _allowed(kind).get(name):
        return Native(name, partial(_unbound, kind, name))
    raise _lacking(kind.__name__, name, ())


def _unbound(kind: type, name: str, owner: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not isinstance(owner, kind):
        raise Unsupported(f"{kind.__name__}.{name} on a {type(owner).__name__}")
    return attribute(owner, name)(*args, **kwargs)


def _inherited(proxy: Super, name: str) -> Any:
    order = type(proxy.instance).__mro__
    if proxy.after not in order:
        raise Unsupported("super() outside an ordinary method")
    parent = super(proxy.after, proxy.instance)
    if defines(order[order.index(proxy.after) + 1 :], name):
        return real(getattr, parent, name)
    if name != "__init__":
        raise _lacking("super()", name, ())
    return Native(name, partial(real, getattr(parent, name)))


def _absent(title: str, name: str, names: Iterable[str]) -> Failure:
    phrase = f"has no attribute '{name}'"
    text = f"{machine().front_end.title}'s {title} {phrase}"
    return suggest(failure(AttributeError, text, phrase=phrase), name, names)


def _lacking(title: str, name: str, allowed: Iterable[str]) -> Unsupported:
    other = meant(name, allowed)
    return Unsupported(f"{title}.{name}" + (f" (did you mean {other}?)" if other else ""))


allow([Function], {"__name__ __doc__": None})
