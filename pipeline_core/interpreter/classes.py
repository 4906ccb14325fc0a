"""The classes that a program defines. They are real ones, with only harmless special methods."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from keyword import iskeyword
from operator import itemgetter
from typing import Any

from pipeline_core.engine.errors import Failure, Unsupported
from pipeline_core.interpreter.calls import Native
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.extensible import Extensible
from pipeline_core.interpreter.functions import positional_binder
from pipeline_core.interpreter.iteration import collect
from pipeline_core.interpreter.program_errors import Unprintable, call_real

_SPECIAL_METHODS = (
    "init call len iter next getitem setitem contains repr str bool enter exit doc "
    "eq ne lt le gt ge hash add sub mul truediv neg"
)
_SPECIAL_NAMES = frozenset(f"__{name}__" for name in _SPECIAL_METHODS.split())
_CLASS_PRICE = 200  # In steps.


class Instance(Unprintable):
    """The base of a program's classes, except those that are errors."""


@dataclass(frozen=True, repr=False)
class Super(Unprintable):
    after: type
    instance: Any


def is_program_class(kind: type) -> bool:
    return kind.__module__ == "__main__"


def check_name(name: str) -> None:
    if name.startswith("__") and name not in _SPECIAL_NAMES:
        raise Unsupported(f"the name {name} in a class")


def make_class(
    qualified: str, bases: list[Any], body: dict[str, Any], annotated: tuple[str, ...]
) -> type:
    execution().spend(_CLASS_PRICE)
    bases = [base for base in bases if base is not object]
    for base in bases:
        error = isinstance(base, type) and issubclass(base, Exception)
        if not isinstance(base, type) or issubclass(base, Failure | tuple):
            raise Unsupported("a class with this base")
        if not (error or is_program_class(base) or issubclass(base, Extensible)):
            raise Unsupported(f"a class that extends {base.__name__}")
    for name in body:
        check_name(name)
    body = {**body, "__module__": "__main__", "__qualname__": qualified, "__annotated__": annotated}
    made: type = call_real(type, qualified.rpartition(".")[2], tuple(bases) or (Instance,), body)
    return made


def defines(kinds: Iterable[type], name: str) -> bool:
    """Did the program itself give one of the classes this attribute?"""
    private = name.startswith("__") and name not in _SPECIAL_NAMES
    return not private and any(is_program_class(kind) and name in vars(kind) for kind in kinds)


def namedtuple(typename: str, field_names: Any, *, defaults: Any = None) -> type:
    """Replaces `collections.namedtuple`, which would hand the program's text to `eval`."""
    execution().spend(_CLASS_PRICE)
    if isinstance(field_names, str):
        field_names = field_names.replace(",", " ").split()
    fields = tuple(collect(field_names))
    execution().spend(10 * len(fields))
    if len(set(fields)) < len(fields) or not all(
        name.isidentifier() and not iskeyword(name) and name[0] != "_"
        for name in (typename, *fields)
    ):
        raise Unsupported("these names for a namedtuple")
    bind = positional_binder(f"{typename}.__new__", ("_cls", *fields))
    bind.__defaults__ = None if defaults is None else tuple(collect(defaults))

    def new(kind: Any, /, *args: Any, **kwargs: Any) -> Any:
        values = call_real(bind, kind, *args, **kwargs)
        return tuple.__new__(kind, [values[name] for name in fields])

    def pairs(row: Any) -> Iterator[tuple[str, Any]]:
        return zip(fields, row, strict=True)

    def method(name: str, function: Any) -> property:
        return property(lambda row: Native(name, lambda **changes: function(row, **changes)))

    def replace(row: Any, /, **changes: Any) -> Any:
        if changes.keys() - set(fields):
            raise Unsupported("replacing a field that the namedtuple lacks")
        return type(row)(**dict(pairs(row)) | changes)

    body = {
        **{name: property(itemgetter(place)) for place, name in enumerate(fields)},
        "__new__": new,
        "__repr__": lambda row: f"{typename}({', '.join(f'{k}={v!r}' for k, v in pairs(row))})",
        "__slots__": (),
        "__module__": "__main__",
        "_fields": fields,
        "_make": Native("_make", lambda items: made(*collect(items))),
        "_asdict": method("_asdict", lambda row: dict(pairs(row))),
        "_replace": method("_replace", replace),
    }
    made: type = type(typename, (tuple,), body)
    return made
