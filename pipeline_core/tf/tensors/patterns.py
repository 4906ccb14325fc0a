"""Regular expressions. Nothing can interrupt a match, so its worst case is paid for first."""

import re
from importlib import import_module
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.tf.base import export, flag
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors.dtypes import BOOL
from pipeline_core.tf.tensors.strings import characters, each, one_string
from pipeline_core.tf.tensors.tensor import Tensor

_parse = import_module("re._parser").parse
_LONGEST, _MOST_TRIES = 300, 20_000_000
_SINGLE = ("LITERAL", "NOT_LITERAL", "IN", "ANY", "AT")
# What TensorFlow's RE2 and Python read alike.
_COMMON = re.compile(
    r"(?:\\[dwsDWSbntr]|\\[ -/:-@\[-`{-~]|\(\?:|(?!\(\?|\[:|\[\[|\{,|[*+?}]\+)[^\\])*+"
)


def _ways(parts: Any, length: int) -> int:
    total = 1
    for kind, detail in parts:
        if kind.name == "BRANCH":
            total *= sum(_ways(branch, length) for branch in detail[1])
        elif kind.name in ("SUBPATTERN", "ASSERT", "ASSERT_NOT"):
            total *= _ways(detail[-1], length)
        elif kind.name in ("MAX_REPEAT", "MIN_REPEAT"):
            turns = max(detail[0], min(detail[1], length))
            total *= (turns + 1) * _ways(detail[2], length) ** min(turns, 32)
        elif kind.name not in _SINGLE:
            raise Unsupported("this feature of regular expressions")
        if total > _MOST_TRIES:
            break
    return min(total, _MOST_TRIES + 1)


def price(pattern: str | bytes, length: int, flags: int = 0) -> int:
    """The steps that a search through so many characters may take."""
    if len(pattern) > _LONGEST:
        raise Unsupported("a regular expression of this length")
    try:
        parsed = _parse(pattern, flags)
    except re.error:
        raise Unsupported("an invalid regular expression") from None
    if (tries := (length + 1) * _ways(parsed, length)) > _MOST_TRIES:
        raise Unsupported("a regular expression that may backtrack for so long")
    # Compiling visits each character of a range.
    ranges = re.findall(r"RANGE, \((\d+), (\d+)", repr(parsed))
    return (
        len(pattern)
        + sum(int(b) - int(a) for a, b in ranges) // 64
        + tries * (1 + len(pattern) // 16) // 256
    )


def _compiled(pattern: Any) -> re.Pattern[str]:
    source = characters(one_string("pattern", pattern))
    if not _COMMON.fullmatch(source) or re.search(r"\d{4},?\d*\}|\[[^]]*\\b", source):
        raise Unsupported("this feature of regular expressions")
    current().world.spend(price(source, 0) // 8)
    return re.compile(source, re.ASCII)


def _subject(pattern: re.Pattern[str], data: bytes) -> str:
    text = characters(data)
    if "\v" in text or (text.endswith("\n") and "$" in pattern.pattern):
        raise Unsupported("this regular expression on text with a line break")
    current().world.spend(price(pattern.pattern, len(text)) // 8)
    return text


@export("strings.regex_full_match")
def regex_full_match(input: Any, pattern: Any, name: Any = None) -> Tensor:
    compiled = _compiled(pattern)
    return each(lambda data: bool(compiled.fullmatch(_subject(compiled, data))), input, BOOL)


@export("strings.regex_replace", v1="regex_replace")
def regex_replace(
    input: Any, pattern: Any, rewrite: str | bytes, replace_global: Any = True, name: Any = None
) -> Tensor:
    compiled, count = _compiled(pattern), int(not flag("replace_global", replace_global))
    template = characters(one_string("rewrite", rewrite))
    groups = re.findall(r"\\(.?)", template, re.DOTALL)
    if len(template) > 30 or not set(groups) <= set("0123456789"[: compiled.groups + 1]):
        raise Unsupported("this replacement for a regular expression")
    template = re.sub(r"\\(\d)", r"\\g<\1>", template)

    def replacement(match: re.Match[str]) -> str:
        if not match[0]:
            raise Unsupported("replacing an empty match")
        return match.expand(template)

    return each(
        lambda data: compiled.sub(replacement, _subject(compiled, data), count).encode(), input
    )
