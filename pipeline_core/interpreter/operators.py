"""Operators and subscripts. Python computes them, once the size of the result is known to fit."""

import ast
import operator
from collections import deque
from collections.abc import Callable, ItemsView, KeysView, Sequence
from math import log2, prod
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, explained
from pipeline_core.engine.limits import check_size
from pipeline_core.engine.long_len import long_len
from pipeline_core.interpreter.default_integer import IS_NARROW, wide_operands
from pipeline_core.interpreter.execution import check_bits, check_use, execution
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.extensible import Extensible
from pipeline_core.interpreter.formatting import percent
from pipeline_core.interpreter.iteration import checked_iterable, collect, measured
from pipeline_core.interpreter.measurement import LONG_INT, SCALAR_TYPES, SETS, measure
from pipeline_core.interpreter.program_errors import call_real, classify_error

Binary = Callable[[Any, Any], Any]

_ARITHMETIC = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitXor: "xor"},
    **{ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and", ast.BitOr: "or"},
}
_COMPARISONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le"}
_COMPARISONS |= {ast.Gt: "gt", ast.GtE: "ge"}
_SEQUENCES = (str, bytes, list, tuple, deque)
_NUMPY = (np.ndarray, np.generic)


def _binary(name: str, in_place: bool = False) -> Binary:
    function = getattr(operator, f"__{'i' * in_place}{name}__")
    bounded = name not in ("pow", "lshift")

    def operate(a: Any, b: Any) -> Any:
        if (
            bounded
            and (type(a) is float or (type(a) is int and -LONG_INT < a < LONG_INT))
            and (type(b) is float or (type(b) is int and -LONG_INT < b < LONG_INT))
        ):
            try:
                return function(a, b)
            except Exception as error:
                classify_error(error)
                raise
        if name == "mod" and isinstance(a, str | bytes):
            return percent(a, b)
        if in_place and name == "add" and isinstance(a, list | deque):
            b = b if isinstance(b, _NUMPY) and not b.ndim else collect(b)
        check_operands(name, a, b, in_place)
        if IS_NARROW and _is_for_numpy(name, a, b, in_place):
            a, b = wide_operands(a, b)
        try:
            return execution().track(call_real(function, a, b))
        except TypeError as error:
            cause_of = execution().front_end.cause_of_lack
            raise explained(error, cause_of(a, "") or cause_of(b, "")) from None

    return operate


def _is_for_numpy(name: str, a: Any, b: Any, in_place: bool) -> bool:
    """A list repeats or extends itself, whatever the other operand is."""
    if name == "mul" and (_repetition(a, b) or _repetition(b, a)):
        return False
    has_numpy = isinstance(a, (*_NUMPY, np.dtype)) or isinstance(b, (*_NUMPY, np.dtype))
    return has_numpy and not (in_place and isinstance(a, list))


def check_operands(name: str, a: Any, b: Any, in_place: bool = False) -> None:
    run = execution()
    run.spend(2)
    if isinstance(a, int) and isinstance(b, int):
        run.spend((a.bit_length() // 512 + 1) * (b.bit_length() // 512 + 1))
        if name == "pow" and b > 0 and abs(a) > 1:
            check_bits(bits := log2(abs(a)) * min(b, LONG_INT))
            run.spend(int(bits / 1024) ** 2)
        elif name == "lshift" and a:
            check_bits(b)
    elif name == "mul" and (repeated := _repetition(a, b) or _repetition(b, a)):
        run.reserve(repeated)
    elif isinstance(a, Exposed) or isinstance(b, Exposed):
        check_data(a, b, promoted=False)
        run.spend(25)
        if (
            all(isinstance(x, (run.front_end.eager_tensor, *_NUMPY)) for x in (a, b))
            and name != "matmul"
        ):
            check_broadcast([getattr(x, "array", x) for x in (a, b)], 1)
    elif isinstance(a, _NUMPY) or isinstance(b, _NUMPY):
        _check_numpy(name, a, b, in_place)
    elif name == "add" and isinstance(a, _SEQUENCES) and isinstance(b, _SEQUENCES):
        run.reserve((len(b) + len(a) * (not in_place)) * (1 if isinstance(a, str | bytes) else 8))
    else:
        measure(a, b)
        if isinstance(a, KeysView | ItemsView | dict) or isinstance(b, KeysView | ItemsView):
            run.spend(sum(long_len(x) for x in (a, b) if isinstance(x, range)))


def _repetition(items: Any, count: Any) -> int:
    if isinstance(items, _SEQUENCES) and isinstance(count, int | np.integer):
        return len(items) * int(count) * (1 if isinstance(items, str | bytes) else 8)
    return 0


def _check_numpy(name: str, a: Any, b: Any, in_place: bool) -> None:
    if all(isinstance(x, np.number | float | int) for x in (a, b)):
        return
    if measure(a, b).objects and name not in _COMPARISONS.values():
        raise Unsupported("arithmetic on an array of Python objects")
    widest = check_data(a, b)
    if name == "matmul":
        check_product(a, b)
    elif not in_place or not isinstance(a, np.ndarray):
        floats = name == "truediv" or float in (type(a), type(b))
        narrow = all(np.asarray(x).dtype.kind != "f" for x in (a, b) if isinstance(x, _NUMPY))
        check_broadcast([a, b], max(widest, 8) if floats and narrow else widest)


def check_data(*values: Any, promoted: bool = True) -> int:
    """Pay before NumPy or the framework makes arrays of the values. Gives a cell's bytes.

    NumPy promotes all cells to the widest dtype; the framework does not.
    """
    found = measure(*values)
    for other in found.others:
        if isinstance(other, range):
            found.items += long_len(other)
            execution().spend(long_len(other) // 8)
        elif isinstance(other, SETS) or (
            type(other).__module__ == "__main__" and not callable(other)
        ):
            raise Unsupported(f"a {type(other).__name__} as an array; make a list of it")
    if found.items > len(values):
        execution().reserve(found.items * (max(found.widest, 8) if promoted else 8))
        check_size(found.cells * found.widest if promoted else found.nbytes)
    return max(found.widest, 8) if found.items else found.widest


def check_broadcast(values: Sequence[Any], itemsize: int) -> None:
    try:
        cells = prod(size or 1 for size in np.broadcast_shapes(*map(np.shape, values)))
    except ValueError:
        return  # The operation itself says what is wrong.
    execution().reserve(cells * itemsize)
    execution().spend(12 + cells // 256)


def check_product(a: Any, b: Any) -> None:
    inner = max(np.shape(a)[-1:] or (1,)) or 1
    rows, columns = (prod(size or 1 for size in np.shape(x)) // inner + 1 for x in (a, b))
    execution().reserve(8 * rows * columns)
    execution().spend(rows * columns * inner // 1024)


def contains(item: Any, container: Any) -> bool:
    if isinstance(container, (dict, KeysView, *SETS)):
        measured(item)
    elif isinstance(container, str | bytes):
        execution().spend(len(container) // 256)
    elif isinstance(container, list | tuple) and (type(item) in SCALAR_TYPES or type(item) is str):
        execution().spend(len(container) // 32 * (1 + (type(item) is str and len(item) // 512)))
    elif isinstance(container, np.ndarray):
        _check_numpy("eq", container, item, False)
    elif not (isinstance(container, range) and type(item) is int):
        measured(item)
        if not hasattr(container, "__contains__") or type(container).__module__ != "__main__":
            container = checked_iterable(container)
    return bool(call_real(operator.contains, container, item))


def _identical(a: Any, b: Any) -> bool:
    alike = a is not b and type(a) is type(b)
    if alike and (type(a) is tuple or (type(a) in (int, float, str, bytes) and a == b)):
        raise Unsupported("`is` between numbers, strings or tuples; use ==")
    return a is b


def unary(function: Callable[[Any], Any], value: Any) -> Any:
    return execution().track(call_real(function, measured(value)))


def get_item(owner: Any, key: Any) -> Any:
    if type(owner) in (list, tuple, dict, str) and type(key) in (int, str):
        try:
            return owner[key]
        except Exception as error:
            classify_error(error)
            raise
    if isinstance(owner, type) and issubclass(owner, Extensible):
        return owner
    _check_key(owner, key)
    return execution().track(call_real(operator.getitem, owner, key))


def set_item(owner: Any, key: Any, value: Any) -> None:
    _check_key(owner, key)
    check_use("assign_item", owner)
    if isinstance(owner, np.ndarray):
        check_data(value)
        execution().spend(np.size(call_real(operator.getitem, owner, key)) // 512)
    elif isinstance(owner, list) and isinstance(key, slice):
        value = checked_iterable(value)
        execution().spend(len(owner) // 256)
    call_real(operator.setitem, owner, key, value)
    execution().track(owner)


def delete_item(owner: Any, key: Any) -> None:
    _check_key(owner, key)
    execution().spend(len(owner) // 256 if isinstance(owner, list) else 0)
    call_real(operator.delitem, owner, key)


def _check_key(owner: Any, key: Any) -> None:
    execution().spend(25 if isinstance(owner, Exposed) else 3)
    if isinstance(owner, type):
        raise Unsupported(f"the type {owner.__name__}[...] outside an annotation")
    if not isinstance(owner, np.ndarray):
        if not isinstance(key, slice) or isinstance(owner, dict):
            measured(key)
        return
    parts = key if isinstance(key, tuple) else (key,)
    lists = [part for part in parts if not isinstance(part, int | np.integer | slice | None)]
    if lists := [part for part in lists if part is not ...]:
        check_data(*lists)
        arrays = [call_real(np.asarray, part) for part in lists]
        if picks := [array for array in arrays if array.dtype != bool]:
            axes = [n for n, part in enumerate(parts) if any(part is x for x in lists)]
            plain = len(picks) == len(arrays) and not any(p is None or p is ... for p in parts)
            rest = [n for axis, n in enumerate(owner.shape) if not plain or axis not in axes]
            check_broadcast(picks, owner.itemsize * prod(rest))


BINARY: dict[type, Binary] = {
    **{kind: _binary(name) for kind, name in (*_ARITHMETIC.items(), *_COMPARISONS.items())},
    ast.Is: _identical,
    ast.IsNot: lambda a, b: not _identical(a, b),
    ast.In: contains,
    ast.NotIn: lambda item, container: not contains(item, container),
}
IN_PLACE: dict[type, Binary] = {kind: _binary(name, True) for kind, name in _ARITHMETIC.items()}
UNARY: dict[type, Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
