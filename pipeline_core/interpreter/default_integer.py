"""Gives programs the NumPy of a 64-bit machine, where NumPy's default integer has 32 bits.

That is so in Pyodide. checks/pyodide compares every call that a program can make there.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from pipeline_core.interpreter.program_errors import call_real

IS_NARROW = np.dtype(int).itemsize < 8

_DTYPES: dict[object, type] = {int: np.int64, "int": np.int64, "long": np.int64, "l": np.int64}
_DTYPES |= {"uint": np.uint64, "ulong": np.uint64, "L": np.uint64}
# The arguments that NumPy turns into arrays, if that is not just the first.
_DATA = {
    **dict.fromkeys(("ones", "zeros", "eye", "linspace", "frombuffer"), ()),
    **dict.fromkeys(("binomial", "poisson", "randint", "integers"), ()),
    **dict.fromkeys(("append", "dot", "outer", "intersect1d"), (0, 1)),
    **dict.fromkeys(("arange", "atleast_1d"), (0, 1, 2)),
    "full": (1,),
}
_DATA_KEYWORDS = {"fill_value", "start", "stop", "a", "x", "A", "array", "ary", "value"}
# In these, a Python number takes the dtype of the arrays beside it.
_OPERANDS = {"where": slice(1, None), "clip": slice(None), "union1d": slice(None)}
_GIVE_INDICES = {"argmax", "argmin", "argsort", "argwhere", "bincount", "count_nonzero"}
_GIVE_INDICES |= {"flatnonzero", "nonzero", "searchsorted", "binomial", "poisson"}
_ACCUMULATE = {"sum", "prod", "cumsum", "cumprod"}
# NumPy refuses to narrow an array of counts or indices by itself.
_TAKE_INDICES = {"bincount": (0, "x"), "repeat": (1, "repeats"), "take": (1, "indices")}

if IS_NARROW:
    # These are the dtypes that the repr of an array leaves out.
    import_module("numpy._core.arrayprint")._typelessdata[0] = np.int64


def wide_dtype(dtype: Any) -> Any:
    return _DTYPES.get(dtype, dtype) if IS_NARROW and isinstance(dtype, str | type) else dtype


def wide_data(value: Any) -> Any:
    """With each of Python's integers in it as an int64."""
    if not IS_NARROW:
        return value
    if type(value) is int and -(2**63) <= value < 2**63:
        return np.int64(value)
    if isinstance(value, range):
        return np.array(list(map(wide_data, value)))
    return list(map(wide_data, value)) if isinstance(value, list | tuple) else value


def wide_operands(*operands: Any) -> list[Any]:
    """A Python integer stays as it is if an array of numbers decides the result's dtype."""
    if any(isinstance(x, np.dtype) for x in operands):
        return list(map(wide_dtype, operands))
    arrays = [x if type(x) is int else wide_data(x) for x in operands]
    if all(type(x) is int or x is None or _dtype(x) in (bool, np.int64) for x in arrays):
        return list(map(wide_data, arrays))
    return arrays


def call_numpy(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """`call_real` for a function of NumPy, or a method of an array or a generator."""
    if not IS_NARROW:
        return call_real(function, *args, **kwargs)
    name, owner = function.__name__, getattr(function, "__self__", None)
    receiver = [owner] if isinstance(owner, np.ndarray | np.generic) else []
    given = [*receiver, *map(wide_dtype, args)]
    named = {key: wide_dtype(value) for key, value in kwargs.items()}
    types = [x for x in given[1:] if isinstance(x, str | type | np.dtype)]
    has_dtype = bool(types) or named.get("dtype") is not None
    if name == "randint" and (not has_dtype or kwargs.get("dtype") is int):
        drawn = call_real(function, *args, **kwargs | {"dtype": np.int64})
        return drawn if isinstance(drawn, np.ndarray) else int(drawn)
    if not (has_dtype or isinstance(function, type)):
        _widen_arguments(name, isinstance(function, np.ufunc), given, named)
    if name in _TAKE_INDICES:
        _narrow_indices(*_TAKE_INDICES[name], given, named)
    result = call_real(function, *given[len(receiver) :], **named)
    if name == "unique" and isinstance(result, tuple):
        return result[0], *_wide_indices(result[1:])
    counts_up = name in ("choice", "permutation") and args and isinstance(args[0], int | np.integer)
    if name in _GIVE_INDICES or counts_up or (name == "where" and len(args) == 1):
        return _wide_indices(result)
    return result


def _widen_arguments(name: str, is_ufunc: bool, given: list[Any], named: dict[str, Any]) -> None:
    if operands := _OPERANDS.get(name, slice(None) if is_ufunc else None):
        given[operands] = wide_operands(*given[operands])
        return
    if name in ("squeeze", "transpose") and given and type(given[0]) is int:
        given[0] = np.asarray(wide_data(given[0]))  # These would hand an int64 back as a scalar.
    for position in _DATA.get(name, (0,)):
        given[position : position + 1] = map(wide_data, given[position : position + 1])
    named |= {key: wide_data(named[key]) for key in _DATA_KEYWORDS & named.keys()}
    if name in _ACCUMULATE and given and (kind := _dtype(given[0]).kind) in "biu":
        named["dtype"] = np.uint64 if kind == "u" else np.int64
    elif name == "arange" and all(_dtype(x).kind in "biu" for x in (*given, *named.values())):
        named["dtype"] = np.int64


def _narrow_indices(position: int, keyword: str, given: list[Any], named: dict[str, Any]) -> None:
    arguments: Any = given if position < len(given) else named
    key = position if arguments is given else keyword
    if (arguments is given or key in named) and _dtype(arguments[key]).kind in "iu":
        arguments[key] = native_indices(arguments[key])


def native_indices(numbers: Any) -> Any:
    """In the dtype of NumPy's own indices. One that does not fit stays out of every range."""
    if not IS_NARROW:
        return numbers
    limits = np.iinfo(np.intp)
    return np.asarray(numbers, np.int64).clip(limits.min, limits.max).astype(np.intp)


def _wide_indices(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_wide_indices, result))
    return result.astype(np.int64) if isinstance(result, np.ndarray | np.integer) else result


def _dtype(value: Any) -> np.dtype[Any]:
    """If the value makes no array, the call itself will say why."""
    try:
        return np.asarray(value).dtype
    except ValueError:
        return np.dtype(object)
