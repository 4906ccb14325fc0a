"""A value that is not computed. It knows where it came from, and sometimes its shape."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipeline_core.engine.long_len import long_len
from pipeline_core.engine.values import Shape
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.reading.structure import Origin, RandomCall, Read, StageCall

_MOST_ORIGINS = 64
_MOST_SEARCHED = 200  # Items of one container.
_DESCRIBING = "label has_variable origins random_calls selection shape dtype all_equal rows stage"


class Formula(NamedTuple):
    """How to compute a value, should a pipeline need it as a size or a flag."""

    function: Callable[..., Any]
    operands: tuple[Any, ...]


@dataclass(eq=False, repr=False)
class Opaque(Exposed):
    path: str = ""  # How the program reached it, such as `tf.image.resize` or `FLAGS.epochs`.
    label: str = ""  # A word for it: its variable, or else that of what it was computed from.
    has_variable: bool = False
    owner: Any = None  # The object whose attribute it is.
    in_library: bool = False  # It is a well-known library, or a name in one.
    made_by: str = ""  # The path of the function that returned it.
    origins: tuple[Origin, ...] = ()  # The examples' components that it was computed from.
    random_calls: tuple[RandomCall, ...] = ()
    selection: int | slice | None = None  # It has only these rows of its origin.
    shape: Shape | None = None
    dtype: str = ""
    all_equal: bool = False  # It is an array that holds one value throughout.
    formula: Formula | None = None
    rows: Any = None  # Its length, as a number or an opaque one, where its shape does not tell.
    stage: StageCall | None = None  # It is a dataset or a queue, with this last stage.
    given: StageCall | None = None  # The dataset that was given to the call that returned it.
    read: Read | None = None  # It is an iterator.
    next_item: Callable[[], Any] | None = None  # What a loop over it gets.
    item_maker: Callable[[Any], Any] | None = None  # It makes the item for a key.
    parts: dict[Any, Any] = field(default_factory=dict)  # Its attributes and items so far.

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    def __bool__(self) -> bool:
        return bool(execution().state.decide(self))  # type: ignore[attr-defined]


def inside(value: Any, depth: int = 4) -> Iterator[Opaque]:
    """The opaque values in a value, which may be a container."""
    if isinstance(value, Opaque):
        yield value
    elif depth and isinstance(value, list | tuple | dict):
        items = list(value.values()) if isinstance(value, dict) else value
        for item in items[:_MOST_SEARCHED]:
            yield from inside(item, depth - 1)


def _distinct(items: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(items))[:_MOST_ORIGINS]


def derived(*operands: Any, **fields: Any) -> Opaque:
    """The result of an operation on these operands."""
    sources = list(inside(operands))
    origins = _distinct(origin for source in sources for origin in source.origins)
    random_calls = _distinct(call for source in sources for call in source.random_calls)
    labelled = [s for s in sources if s.origins] or [s for s in sources if not s.in_library]
    label = next((source.label for source in labelled if source.label), "")
    known: dict[str, Any] = {"label": label, "origins": origins, "random_calls": random_calls}
    known["selection"] = labelled[0].selection if len(labelled) == 1 else None
    return Opaque(**known | fields)


def leaves(element: Any) -> list[Opaque]:
    """The components of an element, in the order in which the program wrote them."""
    if isinstance(element, Opaque):
        return [element]
    parts = element.values() if isinstance(element, dict) else element
    return [leaf for part in parts for leaf in leaves(part)]


def transformed(element: Any, function: Callable[[Opaque], Opaque]) -> Any:
    """An element of the same structure, whose components `function` has made."""
    if isinstance(element, Opaque):
        return function(element)
    if isinstance(element, dict):
        return {key: transformed(part, function) for key, part in element.items()}
    parts = [transformed(part, function) for part in element]
    return tuple.__new__(type(element), parts)  # A named tuple keeps its class.


def as_element(value: Any, key: object = None) -> Any:
    """To a dataset, tuples and dicts are structure, and a list is one tensor."""
    if isinstance(value, dict) and value:
        return {name: as_element(part, name) for name, part in value.items()}
    if isinstance(value, tuple) and value:
        return tuple.__new__(type(value), [as_element(part) for part in value])
    leaf = as_tensor(value)
    return copied(leaf, label=key, has_variable=True) if isinstance(key, str) else leaf


def as_tensor(value: Any) -> Opaque:
    if isinstance(value, Opaque):
        return value
    if not isinstance(value, list | tuple | range):
        return derived(value, shape=(), dtype="string" if isinstance(value, str | bytes) else "")
    if not value:
        return Opaque()  # A list that stays empty was to be filled from files that are missing.
    first = as_tensor(value[0])
    plain = isinstance(value, list | tuple) and not first.origins and first.shape == ()
    regular = first.shape == () or long_len(value) == 1
    return derived(
        value,
        shape=(long_len(value), *first.shape) if first.shape is not None and regular else None,
        rows=long_len(value),
        dtype=first.dtype,
        all_equal=plain and all(item is value[0] or _equal(item, value[0]) for item in value),
    )


def _equal(a: Any, b: Any) -> bool:
    return isinstance(a, int | float | str) and isinstance(b, int | float | str) and a == b


def copied(value: Opaque, **changes: Any) -> Opaque:
    """The same tensor or dataset, without what the program has taken from it."""
    return Opaque(**{name: getattr(value, name) for name in _DESCRIBING.split()} | changes)


def element_of(stage: StageCall, read: Read | None = None) -> Any:
    """An element as the program or a function receives it."""
    positions = iter(range(len(leaves(stage.element))))

    def received(leaf: Opaque) -> Opaque:
        origins = (Origin(stage, next(positions), read),)
        return copied(leaf, origins=origins, random_calls=(), selection=None, has_variable=False)

    return transformed(stage.element, received)
