"""Nothing can interrupt a regular expression's match, so its worst case is paid for first."""

import re
from importlib import import_module
from typing import Any

from pipeline_core.engine.errors import Unsupported

_parse = import_module("re._parser").parse
_MAX_PATTERN, _MAX_TRIES = 300, 20_000_000
_SINGLE = ("LITERAL", "NOT_LITERAL", "IN", "ANY", "AT")


def _match_count(parts: Any, length: int) -> int:
    """In how many ways, at most, the parsed pattern can match text of this length."""
    total = 1
    for kind, detail in parts:
        if kind.name == "BRANCH":
            total *= sum(_match_count(branch, length) for branch in detail[1])
        elif kind.name in ("SUBPATTERN", "ASSERT", "ASSERT_NOT"):
            total *= _match_count(detail[-1], length)
        elif kind.name in ("MAX_REPEAT", "MIN_REPEAT"):
            turns = max(detail[0], min(detail[1], length))
            total *= (turns + 1) * _match_count(detail[2], length) ** min(turns, 32)
        elif kind.name not in _SINGLE:
            raise Unsupported("this feature of regular expressions")
        if total > _MAX_TRIES:
            break
    return min(total, _MAX_TRIES + 1)


def price(pattern: str | bytes, length: int, flags: int = 0) -> int:
    """The steps that a search through so many characters may take."""
    if len(pattern) > _MAX_PATTERN:
        raise Unsupported("a regular expression of this length")
    try:
        parsed = _parse(pattern, flags)
    except re.error:
        raise Unsupported("an invalid regular expression") from None
    if (tries := (length + 1) * _match_count(parsed, length)) > _MAX_TRIES:
        raise Unsupported("a regular expression that may backtrack for so long")
    # Compiling visits each character of a range.
    ranges = re.findall(r"RANGE, \((\d+), (\d+)", repr(parsed))
    return (
        len(pattern)
        + sum(int(b) - int(a) for a, b in ranges) // 64
        + tries * (1 + len(pattern) // 16) // 256
    )
