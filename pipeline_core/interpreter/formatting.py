"""Values as text: `str`, `repr` and the three kinds of formatting."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Explained, Failure, Unsupported
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.measurement import LONG_INT, SETS, measure
from pipeline_core.interpreter.program_errors import Unprintable, as_program_error, call_real
from pipeline_core.interpreter.set_order import has_fixed_order

CONVERSIONS: dict[str, Callable[[Any], str]] = {"s": str, "r": repr, "a": ascii}
_REAL_MODULES = ("builtins", "numpy", "collections", "__main__")
_PERCENT_SPEC = re.compile(r"%(?:\([^)]*\))?([-+ #0-9.*]*)")


def class_path(kind: type) -> str:
    """A class's module and name, as the real program would print them."""
    if path := execution().front_end.class_path(kind):
        return path
    if kind.__module__.partition(".")[0] not in _REAL_MODULES:
        raise Unsupported(f"the full name of the class {kind.__name__}")
    return f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")


def check_showable(value: Any, copies: int = 1) -> None:
    """Pay for printing the value, and refuse it if its real text is not certain."""
    if type(value) is float or (type(value) is int and -LONG_INT < value < LONG_INT):
        return
    found = measure(value)
    execution().reserve(copies * (4 * found.size + 24 * found.items + found.shown * found.widest))
    arrays = bool(found.kinds & {np.ndarray, execution().front_end.eager_tensor})
    execution().spend(found.items + found.size // 64 + 4 * found.shown + 30 * arrays)
    for other in found.others:
        if isinstance(other, SETS):
            if not has_fixed_order(other):
                raise Unsupported("printing a set whose order varies; print sorted(...) of it")
        elif isinstance(other, type):
            if other.__module__.startswith("pipeline_core") or not class_path(other):
                raise Unsupported(f"printing the class {other.__name__} in this way")
        elif not (
            isinstance(other, Exposed | Unprintable | Exception | range | complex | np.dtype)
            or other is ...
        ):
            raise Unsupported(f"printing a {type(other).__name__}")


def show(value: Any, convert: Callable[[Any], str] = str) -> str:
    if type(value) is str and convert is str:
        return value
    if isinstance(value, type):
        return f"<class '{class_path(value)}'>"
    check_showable(value)
    text: str = execution().track(call_real(convert, value))
    return text


def formatted(value: Any, spec: Any = "", /) -> str:
    execution().spend(3)
    if isinstance(spec, str) and not spec and (type(value) is str or isinstance(value, type)):
        return show(value)
    check_showable(value)
    if isinstance(spec, str) and spec:
        _check_widths(spec)
    text: str = execution().track(call_real(format, value, spec))
    return text


def percent(template: str | bytes, values: Any) -> Any:
    text = template if isinstance(template, str) else template.decode("latin-1")
    execution().spend(5 + text.count("%") + len(text) // 64)
    specs = " ".join(_PERCENT_SPEC.findall(text))
    _check_widths(specs)
    if "*" in specs and isinstance(values, tuple):
        execution().reserve(sum(abs(int(v)) for v in values if isinstance(v, int | np.integer)))
    if isinstance(template, str) and text.count("%") == text.count("%s"):
        parts = values if type(values) is tuple else (values,)
        if any(isinstance(part, type) for part in parts):
            values = tuple(show(part) if isinstance(part, type) else part for part in parts)
    check_showable(values, text.count("%") if isinstance(values, dict) else 1)
    return execution().track(call_real(type(template).__mod__, template, values))


def joined(parts: Sequence[str], separator: str = "") -> str:
    run = execution()
    run.spend(2)
    run.reserve(sum(map(len, parts)) + len(separator) * len(parts))
    return run.track(separator.join(parts))


def describe(error: Exception) -> tuple[str, str]:
    """The error's text for the learner, and as much of the real text as is known."""
    if isinstance(error, Failure) and not isinstance(error, Explained):
        text, quote = error.text, f"… {error.phrase} …" if error.phrase else "…"
    else:
        try:
            text = quote = show(error)
        except (Exception, Unsupported):
            text, quote = "", "…"
    return ". ".join([text, *getattr(error, "__notes__", ())]), quote


def _check_widths(spec: str) -> None:
    execution().reserve(sum(float(digits) for digits in re.findall(r"\d+", spec)))


class FieldFormatter(Formatter):
    """`str.format`, whose fields reach only the attributes that the program itself may."""

    def __init__(self, attribute: Callable[[Any, str], Any]) -> None:
        self._attribute = attribute
        self._size = 0

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        first, *steps = re.split(r"(\.[^.[]+|\[[^]]+\])", field_name)
        if not first or any(steps[1::2]) or set(first) & set(".["):
            raise Unsupported(f"the format field {{{field_name}}}; number it, as in {{0.shape}}")
        if first.isdecimal() and int(first) >= len(args):
            text = f"Replacement index {int(first)} out of range for positional args tuple"
            raise as_program_error(IndexError(text))
        value = args[int(first)] if first.isdecimal() else call_real(kwargs.__getitem__, first)
        for step in steps[::2]:
            if step[0] == ".":
                value = self._attribute(value, step[1:])
            else:
                key = step[1:-1]
                value = call_real(operator.getitem, value, int(key) if key.isdecimal() else key)
        return value, first

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return value if conversion is None else show(value, CONVERSIONS[conversion])

    def format_field(self, value: Any, format_spec: str) -> str:
        text = formatted(value, format_spec)
        self._size += len(text)
        execution().spend(8)
        execution().reserve(self._size)
        return text
