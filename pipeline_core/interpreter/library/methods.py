"""The methods of text, numbers and containers."""

from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import allow, attribute
from pipeline_core.interpreter.calls import callback, cheap, consuming, deep, hashing, sized
from pipeline_core.interpreter.faults import real
from pipeline_core.interpreter.formatting import Fields
from pipeline_core.interpreter.iteration import feed, is_iterable, surveyed
from pipeline_core.interpreter.machine import machine
from pipeline_core.interpreter.operators import contains
from pipeline_core.interpreter.survey import SETS, has_fixed_order

_CODECS = "utf-8 utf8 utf-8-sig utf-16 ascii latin-1 latin1 iso-8859-1 gbk gb2312 gb18030 cp1252"
_HANDLERS = ("strict", "ignore", "replace")


def check_codec(encoding: Any = None, errors: Any = None) -> None:
    """Naming any other codec would import a module."""
    if encoding is not None and real(str.lower, encoding).replace("_", "-") not in _CODECS.split():
        raise Unsupported(f"the encoding {encoding}")
    if errors is not None and errors not in _HANDLERS:
        raise Unsupported("this way of handling encoding errors")


def _coding(method: Any, /, *args: Any, **kwargs: Any) -> Any:
    check_codec(*args, **kwargs)
    machine().reserve(2 * len(method.__self__))
    return deep(method, *args, **kwargs)


def _join(method: Any, items: Any, /) -> Any:
    parts = items
    if is_iterable(items) and getattr(items, "ndim", None) != 0:
        parts = real(list, feed(items))
        texts = [part for part in parts if isinstance(part, str | bytes)]
        machine().reserve(sum(map(len, texts)) + len(method.__self__) * len(parts))
    return real(method, parts)


def _replace(method: Any, old: Any, new: Any, count: int = -1, /) -> Any:
    text = method.__self__
    if isinstance(old, type(text)) and isinstance(new, type(text)):
        found = text.count(old)
        machine().reserve(len(text) + len(new) * (found if count < 0 else min(found, count)))
    return deep(method, old, new, count)


def _splitting(method: Any, /, *args: Any, **kwargs: Any) -> Any:
    machine().spend(len(method.__self__) // 8)
    return real(method, *args, **kwargs)


def _stripping(method: Any, characters: Any = None, /) -> Any:
    machine().spend(len(method.__self__) * (1 + len(characters or "") // 64) // 256)
    return real(method, characters)


def _translate(method: Any, table: dict[int, Any], /) -> Any:
    longest = max((len(text) for text in table.values() if isinstance(text, str)), default=1)
    machine().reserve(longest * len(method.__self__))
    return _splitting(method, surveyed(table))


def _format(method: Any, /, *args: Any, **kwargs: Any) -> str:
    machine().spend(len(method.__self__) // 16)
    return Fields(attribute).vformat(method.__self__, args, kwargs)


def _sort(method: Any, /, **options: Any) -> None:
    machine().spend(len(method.__self__) // 2)
    if "key" in options:
        options["key"] = callback(options["key"])
    surveyed(method.__self__)
    real(method, **options)


def searching(method: Any, /, *args: Any) -> Any:
    if args:
        contains(args[0], method.__self__)
    return real(method, *args)


def shifting(method: Any, /, *args: Any) -> Any:
    machine().spend(len(method.__self__) // 4096 if args else 0)
    return real(method, *args)


def copying(method: Any, /) -> Any:
    machine().spend(len(method.__self__) // 64)
    return real(method)


def _combining(method: Any, /, *others: Any) -> Any:
    result = deep(method, *(other if isinstance(other, SETS) else feed(other) for other in others))
    machine().admit(method.__self__)
    return result


def _pop_any(method: Any, /) -> Any:
    if not has_fixed_order(surveyed(method.__self__)):
        raise Unsupported("pop from a set whose order varies")
    return real(method)


allow(
    [str, bytes],
    {
        "capitalize count endswith find index isalnum isalpha isascii isdigit islower isspace "
        "istitle isupper lower partition removeprefix removesuffix rfind rindex rpartition "
        "startswith swapcase title upper": deep,
        "strip lstrip rstrip": _stripping,
        "split rsplit splitlines": _splitting,
        "center ljust rjust zfill": sized(lambda width, fill=" ": int(width)),
        "join": _join,
        "replace": _replace,
    },
)
allow([str], {"casefold isdecimal isnumeric maketrans": deep, "translate": _translate})
allow([str], {"encode": _coding, "format": _format})
allow([bytes], {"decode": _coding, "hex fromhex": deep})
allow([int], {"bit_length": cheap, "from_bytes": consuming})
allow([int], {"to_bytes": sized(lambda length=1, byteorder="", signed=False: int(length))})
allow([float], {"is_integer": cheap})
allow([int, float, complex], {"real imag": None})
allow([range, slice], {"start stop step": None})
allow([list, tuple], {"count index": searching})
allow([list], {"append clear": cheap, "insert pop": shifting, "extend": consuming})
allow([list], {"remove": searching, "copy reverse": copying, "sort": _sort})
allow([dict], {"keys values items clear popitem": cheap, "get pop setdefault": hashing})
allow([dict], {"copy": copying, "update fromkeys": consuming})
allow(SETS, {"copy": copying, "union intersection difference symmetric_difference": _combining})
allow([*SETS, type({}.keys())], {"isdisjoint": _combining})
allow(SETS, {"issubset issuperset": _combining})
allow([set], {"add remove discard": hashing, "clear": cheap, "pop": _pop_any})
allow([set], {"update intersection_update difference_update": _combining})
