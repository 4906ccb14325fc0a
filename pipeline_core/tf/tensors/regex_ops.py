"""Regular expressions. A match cannot be interrupted, so its worst case is charged first."""

import re
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.regex_price import price
from pipeline_core.tf.base import export, flag
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors.dtypes import BOOL
from pipeline_core.tf.tensors.strings import decode_utf8, map_strings, one_string
from pipeline_core.tf.tensors.tensor import Tensor

# The patterns that mean the same to TensorFlow's RE2 and to Python.
_COMMON = re.compile(
    r"(?:\\[dwsDWSbntr]|\\[ -/:-@\[-`{-~]|\(\?:|(?!\(\?|\[:|\[\[|\{,|[*+?}]\+)[^\\])*+"
)


def _compiled(pattern: Any) -> re.Pattern[str]:
    source = decode_utf8(one_string("pattern", pattern))
    if not _COMMON.fullmatch(source) or re.search(r"\d{4},?\d*\}|\[[^]]*\\b", source):
        raise Unsupported("this feature of regular expressions")
    current().world.spend(price(source, 0) // 8)
    return re.compile(source, re.ASCII)


def _text_for(pattern: re.Pattern[str], data: bytes) -> str:
    """Decode the data, and charge the run for matching the pattern against it."""
    text = decode_utf8(data)
    if "\v" in text or (text.endswith("\n") and "$" in pattern.pattern):
        raise Unsupported("this regular expression on text with a line break")
    current().world.spend(price(pattern.pattern, len(text)) // 8)
    return text


@export("strings.regex_full_match")
def regex_full_match(input: Any, pattern: Any, name: Any = None) -> Tensor:
    compiled = _compiled(pattern)
    return map_strings(
        lambda data: bool(compiled.fullmatch(_text_for(compiled, data))), input, BOOL
    )


@export("strings.regex_replace", v1="regex_replace")
def regex_replace(
    input: Any, pattern: Any, rewrite: str | bytes, replace_global: Any = True, name: Any = None
) -> Tensor:
    compiled, count = _compiled(pattern), int(not flag("replace_global", replace_global))
    template = decode_utf8(one_string("rewrite", rewrite))
    groups = re.findall(r"\\(.?)", template, re.DOTALL)
    if len(template) > 30 or not set(groups) <= set("0123456789"[: compiled.groups + 1]):
        raise Unsupported("this replacement for a regular expression")
    template = re.sub(r"\\(\d)", r"\\g<\1>", template)

    def replacement(match: re.Match[str]) -> str:
        if not match[0]:
            raise Unsupported("replacing an empty match")
        return match.expand(template)

    return map_strings(
        lambda data: compiled.sub(replacement, _text_for(compiled, data), count).encode(), input
    )
