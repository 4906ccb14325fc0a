"""`re`."""

import re
from functools import partial
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import allow
from pipeline_core.interpreter.calls import (
    Native,
    call,
    constant_cost,
    guarded_members,
    natives,
    reserving,
)
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.iteration import metered
from pipeline_core.interpreter.measurement import measure
from pipeline_core.interpreter.program_errors import call_real
from pipeline_core.interpreter.regex_price import price

_FLAGS = {
    name: getattr(re, name)
    for name in ("A", "ASCII", "I", "IGNORECASE", "M", "MULTILINE", "S", "DOTALL", "U", "UNICODE")
}
_SEARCHES = ("findall", "finditer", "fullmatch", "match", "search", "split", "sub")


def _compile(pattern: Any, flags: Any = 0) -> Any:
    if isinstance(pattern, str | bytes) and isinstance(flags, int):
        if flags & (re.DEBUG | re.LOCALE):
            raise Unsupported("this flag of a regular expression")
        execution().spend(10 + price(pattern, 0, int(flags)))
    return call_real(re.compile, pattern, flags)


def _searching(method: Any, /, *args: Any, **limits: Any) -> Any:
    pattern, substitutes = method.__self__, method.__name__ == "sub"
    if len(args) <= substitutes:
        raise Unsupported(f"{method.__name__} without its text as a positional argument")
    text = args[1 if substitutes else 0]
    size = len(text) if isinstance(text, str | bytes) else 0
    execution().spend(
        price(pattern.pattern, size, pattern.flags) + size * (1 + pattern.groups) // 8
    )
    given, *rest = args
    if substitutes and callable(given):

        def replacement(match: Any) -> Any:
            execution().spend(measure(made := call(given, match)).size // 8)
            return made

        args = replacement, *rest
    elif substitutes and isinstance(given, str | bytes):
        execution().reserve(4 * (size + 1) * len(given))
    result = call_real(method, *args, **limits)
    return metered(result) if method.__name__ == "finditer" else result


def _search(name: str, pattern: Any, /, *args: Any, flags: Any = 0, **limits: Any) -> Any:
    given = list(args)
    if name not in ("sub", "split") and len(given) == 2:
        flags = given.pop()
    return _searching(getattr(_compile(pattern, flags), name), *given, **limits)


allow([re.Pattern], {" ".join(_SEARCHES): _searching, "pattern": None})
allow([re.Match], {"group groups groupdict start end span": constant_cost})
RE = Module(
    "re",
    {name: Native(name, partial(_search, name)) for name in _SEARCHES}
    | natives(compile=_compile)
    | guarded_members(re, {"escape": reserving(lambda pattern: 8 * len(pattern))})
    | _FLAGS,
)
