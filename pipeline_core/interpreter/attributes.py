"""The attributes that a program can reach, each from an allow-list."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from pipeline_core.engine.errors import Failure, Unsupported, explained, failure
from pipeline_core.interpreter.calls import Guard, Native, call
from pipeline_core.interpreter.classes import Super, check_name, defines, is_program_class
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed, Module
from pipeline_core.interpreter.extensible import Extensible
from pipeline_core.interpreter.formatting import class_path
from pipeline_core.interpreter.functions import Function
from pipeline_core.interpreter.program_errors import Unprintable, call_real, classify_error
from pipeline_core.interpreter.typos import near_name, suggest

_ALLOWED: dict[type, dict[str, Guard | None]] = {}


class PerRun(NamedTuple):
    """A member of a module, of which each run has its own."""

    make: Callable[[], Any]


def allow(kinds: Iterable[type], table: dict[str, Guard | None]) -> None:
    """Let programs reach the names in each key. A method has a guard, and a value has None."""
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
        return _class_attribute(owner, name)
    if isinstance(owner, Super):
        return _inherited(owner, name)
    kind: type = type(owner)
    if name == "__class__":
        return class_of(owner)
    if isinstance(owner, Exposed | Failure):
        names = getattr(owner, "NAMES", ())
        if isinstance(owner, Exposed) and owner.lacks(name):
            raise _with_cause(_no_such_attribute(kind.__name__, name, names), owner, name)
        if name not in names:
            raise _not_simulated(kind.__name__, name, names)
        return _exposed_attribute(owner, name)
    if is_program_class(kind):
        on_instance = not name.startswith("__") and name in getattr(owner, "__dict__", ())
        if on_instance or defines(kind.__mro__, name):
            return call_real(getattr, owner, name)
        kind = next(base for base in kind.__mro__ if not is_program_class(base))
    guards = _allowed(kind)
    if name in guards and hasattr(owner, name):
        value, guard = getattr(owner, name), guards[name]
        return value if guard is None else Native(name, partial(guard, value))
    is_real = kind.__module__.partition(".")[0] in ("builtins", "numpy", "collections")
    if (is_real or is_program_class(type(owner))) and not name.startswith("_"):
        try:
            call_real(getattr, owner, name)  # Python may lack the attribute too.
        except AttributeError as error:
            suggest(error, name, [*guards, *getattr(owner, "__dict__", ())])
            raise _with_cause(error, owner, name) from None
    raise _not_simulated(type(owner).__name__, name, guards)


def assign_attribute(owner: Any, name: str, value: Any) -> None:
    if isinstance(owner, Exposed) and name in owner.SETTABLE:
        call(partial(setattr, owner, name), value)
    elif is_program_class(owner if isinstance(owner, type) else type(owner)):
        check_name(name)
        if isinstance(owner, type) and issubclass(owner, tuple):
            raise Unsupported("changing a namedtuple's class")
        if isinstance(owner, tuple):
            raise failure(AttributeError, "can't set attribute")
        call_real(setattr, owner, name, value)
    else:
        raise Unsupported(f"assigning to the attribute {name} of a {type(owner).__name__}")


def class_of(value: Any) -> type:
    """As `type`, but a Failure that stands for a built-in error gives that error's class."""
    kind = type(value)
    if isinstance(value, Failure) and kind.__bases__[-1].__name__ == kind.__name__:
        return kind.__bases__[-1]
    return kind


def _exposed_attribute(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except Exception as error:
        classify_error(error, [owner])
        raise


def _member(module: Module, name: str) -> Any:
    if name in module.members:
        member = module.members[name]
        return execution().per_run(member.make) if isinstance(member, PerRun) else member
    front_end = execution().front_end
    if (member := front_end.missing_member(module, name)) is not None:
        return member
    if (kind := front_end.class_behind(module)) and kind.lacks(name):
        raise _no_such_attribute(kind.__name__, name, module.members)
    raise _not_simulated(module.name, name, module.members)


def _class_attribute(kind: type, name: str) -> Any:
    if name == "__name__":
        if issubclass(kind, Extensible) or not issubclass(kind, Failure | Unprintable):
            class_path(kind)
        elif kind.__name__[0].isupper() and not (
            issubclass(kind, Failure) or is_program_class(kind)
        ):
            raise _not_simulated(kind.__name__, name, ())
        return kind.__name__
    if defines(kind.__mro__, name) and not (issubclass(kind, tuple) and name.startswith("__")):
        return call_real(getattr, kind, name)
    if kind in (dict, int, bytes) and name in ("fromkeys", "from_bytes", "fromhex"):
        return attribute(kind(), name)
    if kind in (str, bytes, list, dict, set, np.ndarray) and _allowed(kind).get(name):
        return Native(name, partial(_unbound, kind, name))
    if issubclass(kind, Extensible) and name == "__init__":
        return Native(name, partial(call_real, kind.__init__))
    raise _not_simulated(kind.__name__, name, ())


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
        return call_real(getattr, parent, name)
    if name != "__init__":
        base = next(kind for kind in order if not is_program_class(kind))
        if not (_allowed(base).get(name) and issubclass(base, Extensible)):
            raise _not_simulated("super()", name, ())
    return Native(name, partial(call_real, getattr(parent, name)))


def _no_such_attribute(title: str, name: str, names: Iterable[str]) -> Failure:
    phrase = f"has no attribute '{name}'"
    text = f"{execution().front_end.title}'s {title} {phrase}"
    return suggest(failure(AttributeError, text, phrase=phrase), name, names)


def _with_cause(error: Exception, owner: Any, name: str) -> Exception:
    return explained(error, execution().front_end.cause_of_lack(owner, name))


def _not_simulated(title: str, name: str, allowed: Iterable[str]) -> Unsupported:
    other = near_name(name, allowed)
    return Unsupported(f"{title}.{name}" + (f" (did you mean {other}?)" if other else ""))


allow([Function], {"__name__ __doc__": None})
