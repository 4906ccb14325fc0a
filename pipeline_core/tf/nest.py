"""Nested structures of tensors. To a dataset a list is one tensor; to a session, a structure."""

from collections.abc import Callable, Iterable
from typing import Any


def flatten(structure: Any, lists: bool = False) -> list[Any]:
    if isinstance(structure, dict):
        return [leaf for key in sorted(structure) for leaf in flatten(structure[key], lists)]
    if isinstance(structure, tuple) or (lists and isinstance(structure, list)):
        return [leaf for item in structure for leaf in flatten(item, lists)]
    return [structure]


def pack(structure: Any, leaves: Iterable[Any], lists: bool = False) -> Any:
    """`structure` with new leaves, given in the order of `flatten`."""
    supply = iter(leaves)
    if isinstance(structure, dict):
        packed = {key: pack(structure[key], supply, lists) for key in sorted(structure)}
        return {key: packed[key] for key in structure}
    if isinstance(structure, tuple) or (lists and isinstance(structure, list)):
        return type(structure)([pack(item, supply, lists) for item in structure])
    return next(supply)


def transform(function: Callable[[Any], Any], structure: Any) -> Any:
    return pack(structure, map(function, flatten(structure)))


def flatten_like(structure: Any, values: Any) -> list[Any]:
    """One entry of `values` per leaf of `structure`, even where the entry is itself a tuple."""
    if isinstance(structure, dict):
        pairs = [(structure[key], values[key]) for key in sorted(structure)]
    elif isinstance(structure, tuple) and isinstance(values, tuple):
        pairs = list(zip(structure, values, strict=True))
    else:
        return [values]
    return [leaf for part, value in pairs for leaf in flatten_like(part, value)]
