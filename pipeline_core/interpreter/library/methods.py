"""The methods of text, numbers and containers."""

from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import allow, attribute
from pipeline_core.interpreter.calls import (
    callback,
    constant_cost,
    consuming,
    hashing,
    measuring,
    reserving,
)
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.formatting import FieldFormatter
from pipeline_core.interpreter.iteration import checked_iterable, is_iterable, measured
from pipeline_core.interpreter.measurement import SETS
from pipeline_core.interpreter.operators import contains
from pipeline_core.interpreter.program_errors import call_real
from pipeline_core.interpreter.set_order import has_fixed_order

_CODECS = "utf-8 utf8 utf-8-sig utf-16 ascii latin-1 latin1 iso-8859-1 gbk gb2312 gb18030 cp1252"
_HANDLERS = ("strict", "ignore", "replace")


def check_codec(encoding: Any = None, errors: Any = None) -> None:
    """Only common codecs are allowed, since naming another would import its module."""
    if (
        encoding is not None
        and call_real(str.lower, encoding).replace("_", "-") not in _CODECS.split()
    ):
        raise Unsupported(f"the encoding {encoding}")
    if errors is not None and errors not in _HANDLERS:
        raise Unsupported("this way of handling encoding errors")


def _coding(method: Any, /, *args: Any, **kwargs: Any) -> Any:
    check_codec(*args, **kwargs)
    execution().reserve(2 * len(method.__self__))
    return measuring(method, *args, **kwargs)


def _join(method: Any, items: Any, /) -> Any:
    parts = items
    if is_iterable(items) and getattr(items, "ndim", None) != 0:
        parts = call_real(list, checked_iterable(items))
        texts = [part for part in parts if isinstance(part, str | bytes)]
        execution().reserve(sum(map(len, texts)) + len(method.__self__) * len(parts))
    return call_real(method, parts)


def _replace(method: Any, old: Any, new: Any, count: int = -1, /) -> Any:
    text = method.__self__
    if isinstance(old, type(text)) and isinstance(new, type(text)):
        found = text.count(old)
        execution().reserve(len(text) + len(new) * (found if count < 0 else min(found, count)))
    return measuring(method, old, new, count)


def _splitting(method: Any, /, *args: Any, **kwargs: Any) -> Any:
    execution().spend(len(method.__self__) // 8)
    return call_real(method, *args, **kwargs)


def _stripping(method: Any, characters: Any = None, /) -> Any:
    execution().spend(len(method.__self__) * (1 + len(characters or "") // 64) // 256)
    return call_real(method, characters)


def _translate(method: Any, table: dict[int, Any], /) -> Any:
    longest = max((len(text) for text in table.values() if isinstance(text, str)), default=1)
    execution().reserve(longest * len(method.__self__))
    return _splitting(method, measured(table))


def _format(method: Any, /, *args: Any, **kwargs: Any) -> str:
    execution().spend(len(method.__self__) // 16)
    return FieldFormatter(attribute).vformat(method.__self__, args, kwargs)


def _sort(method: Any, /, **options: Any) -> None:
    execution().spend(len(method.__self__) // 2)
    if "key" in options:
        options["key"] = callback(options["key"])
    measured(method.__self__)
    call_real(method, **options)


def searching(method: Any, /, *args: Any) -> Any:
    if args:
        contains(args[0], method.__self__)
    return call_real(method, *args)


def shifting(method: Any, /, *args: Any) -> Any:
    execution().spend(len(method.__self__) // 4096 if args else 0)
    return call_real(method, *args)


def copying(method: Any, /) -> Any:
    execution().spend(len(method.__self__) // 64)
    return call_real(method)


def _combining(method: Any, /, *others: Any) -> Any:
    result = measuring(
        method, *(other if isinstance(other, SETS) else checked_iterable(other) for other in others)
    )
    execution().track(method.__self__)
    return result


def _pop_any(method: Any, /) -> Any:
    if not has_fixed_order(measured(method.__self__)):
        raise Unsupported("pop from a set whose order varies")
    return call_real(method)


allow(
    [str, bytes],
    {
        "capitalize count endswith find index isalnum isalpha isascii isdigit islower isspace "
        "istitle isupper lower partition removeprefix removesuffix rfind rindex rpartition "
        "startswith swapcase title upper": measuring,
        "strip lstrip rstrip": _stripping,
        "split rsplit splitlines": _splitting,
        "center ljust rjust zfill": reserving(lambda width, fill=" ": int(width)),
        "join": _join,
        "replace": _replace,
    },
)
allow([str], {"casefold isdecimal isnumeric maketrans": measuring, "translate": _translate})
allow([str], {"encode": _coding, "format": _format})
allow([bytes], {"decode": _coding, "hex fromhex": measuring})
allow([int], {"bit_length": constant_cost, "from_bytes": consuming})
allow([int], {"to_bytes": reserving(lambda length=1, byteorder="", signed=False: int(length))})
allow([float], {"is_integer": constant_cost})
allow([int, float, complex], {"real imag": None})
allow([range, slice], {"start stop step": None})
allow([list, tuple], {"count index": searching})
allow([list], {"append clear": constant_cost, "insert pop": shifting, "extend": consuming})
allow([list], {"remove": searching, "copy reverse": copying, "sort": _sort})
allow([dict], {"keys values items clear popitem": constant_cost, "get pop setdefault": hashing})
allow([dict], {"copy": copying, "update fromkeys": consuming})
allow(SETS, {"copy": copying, "union intersection difference symmetric_difference": _combining})
allow([*SETS, type({}.keys())], {"isdisjoint": _combining})
allow(SETS, {"issubset issuperset": _combining})
allow([set], {"add remove discard": hashing, "clear": constant_cost, "pop": _pop_any})
allow([set], {"update intersection_update difference_update": _combining})
