"""Nested structures of tensors. To a dataset a list is one tensor; to a session, a structure."""

from collections.abc import Callable, Iterable
from typing import Any

from pipeline_core.engine.errors import Unsupported, failure


def _sorted(structure: dict[Any, Any]) -> list[Any]:
    try:
        return sorted(structure)
    except TypeError:
        raise Unsupported("a dictionary whose keys cannot be sorted") from None


def flatten(structure: Any, lists: bool = False) -> list[Any]:
    if isinstance(structure, dict):
        return [leaf for key in _sorted(structure) for leaf in flatten(structure[key], lists)]
    if isinstance(structure, tuple) or (lists and isinstance(structure, list)):
        return [leaf for item in structure for leaf in flatten(item, lists)]
    return [structure]


def pack(structure: Any, leaves: Iterable[Any], lists: bool = False) -> Any:
    """`structure` with new leaves, given in the order of `flatten`."""
    supply = iter(leaves)
    if isinstance(structure, dict):
        packed = {key: pack(structure[key], supply, lists) for key in _sorted(structure)}
        result = structure.copy()  # It keeps the class, and the order of the keys.
        result.update(packed)
        return result
    if isinstance(structure, tuple) or (lists and isinstance(structure, list)):
        items = [pack(item, supply, lists) for item in structure]
        return getattr(structure, "_make", type(structure))(items)
    return next(supply)


def transform(function: Callable[[Any], Any], structure: Any) -> Any:
    return pack(structure, map(function, flatten(structure)))


def keys(structure: Any, key: object = "") -> list[str]:
    """For each leaf, the innermost dictionary key or field name above it."""
    if isinstance(structure, dict):
        return [found for name in _sorted(structure) for found in keys(structure[name], name)]
    if isinstance(structure, tuple):
        pairs = zip(structure, getattr(structure, "_fields", [key] * len(structure)), strict=True)
        return [found for item, name in pairs for found in keys(item, name)]
    return [str(key)]


def flatten_like(structure: Any, values: Any) -> list[Any]:
    """One entry of `values` per leaf of `structure`, even where the entry is itself a tuple."""
    if not isinstance(structure, dict | tuple):
        return [values]
    if not isinstance(values, dict | tuple):
        raise failure(TypeError, "expected a tuple or a dict, as in the structure of an element")
    if isinstance(values, dict) != isinstance(structure, dict):
        raise Unsupported("a dict for a tuple, or a tuple for a dict")
    if len(values) != len(structure):
        raise failure(ValueError, "this differs in length from the structure of an element")
    if not isinstance(values, type(structure)):
        raise failure(TypeError, "this differs in type from the structure of an element")
    if isinstance(structure, tuple):
        pairs = list(zip(structure, values, strict=True))
    elif set(structure) == set(values):
        pairs = [(structure[key], values[key]) for key in _sorted(structure)]
    else:
        raise failure(ValueError, "this differs in its keys from the structure of an element")
    return [leaf for part, value in pairs for leaf in flatten_like(part, value)]
