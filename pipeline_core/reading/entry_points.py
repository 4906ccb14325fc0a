"""Calls the functions and methods that build a pipeline, if the program itself does not."""

import ast
import re
from typing import Any

from pipeline_core.interpreter.functions import Function, Method
from pipeline_core.reading.interpreter import LenientInterpreter
from pipeline_core.reading.opaque import Opaque, inside
from pipeline_core.reading.stand_ins import mode_named
from pipeline_core.reading.vocabulary import builds_pipeline, called_names, concerns_pipelines

_MOST_CALLS = 30
_MODE_PARAMETER = re.compile(r"mode|split|subset|phase|stage|(set|data|dataset)_?type", re.I)
# With a default of None, these would leave nothing to draw.
_NEEDED = re.compile(r"batch.?size|file|path|dir|data|^[xy]$|label|param|config", re.I)


def call_the_uncalled(interpreter: LenientInterpreter) -> None:
    caller = _Caller(interpreter)
    for _ in range(_MOST_CALLS):
        if (function := caller.next_function()) is None:
            return
        caller.call(function)


def _code(function: Function) -> ast.FunctionDef | ast.Lambda:
    code = function.definition.code
    assert isinstance(code, ast.FunctionDef | ast.Lambda)
    return code


class _Caller:
    def __init__(self, interpreter: LenientInterpreter) -> None:
        self._interpreter, self._state = interpreter, interpreter.state
        self._instances: dict[type | None, Any] = {}

    def next_function(self) -> Function | None:
        """Callers come before what they call, since they know its arguments."""
        functions, builders = self._interpreter.functions, set[str]()
        wanted: list[Function] = []
        while more := [f for f in functions if f not in wanted and self._builds(f, builders)]:
            wanted += more
            builders |= {self._name(function) for function in more}
        if not self._state.reading.stages:
            wanted = wanted or [f for f in functions if concerns_pipelines(_code(f))]
        waiting = [f for f in functions if f in wanted and _code(f) not in self._interpreter.called]
        first = [
            f
            for f in waiting
            if not any(self._name(f) in called_names(_code(g)) for g in waiting if g is not f)
        ]
        return next(iter(first or waiting), None)

    def _builds(self, function: Function, builders: set[str]) -> bool:
        return builds_pipeline(_code(function)) or bool(builders & called_names(_code(function)))

    def _name(self, function: Function) -> str:
        """The name by which other code calls it."""
        kind = self._class_of(function)
        return kind.__name__ if kind and function.__name__ == "__init__" else function.__name__

    def _class_of(self, function: Function) -> type | None:
        for kind in self._state.reading.classes:
            member = vars(kind).get(function.__name__)
            if function in (member, getattr(member, "__func__", 0), getattr(member, "fget", 0)):
                return kind
        return None

    def call(self, function: Function) -> None:
        code, now = _code(function), self._state
        now.line, stages = code.lineno, len(now.reading.stages)
        first = [arg.arg for arg in code.args.args[:1]]
        given: dict[str, Any] = {}
        if first in (["self"], ["cls"]):
            kind = self._class_of(function)
            instance = kind if kind and first == ["cls"] else self._instance(kind)
            given[first[0]] = instance
        result = None
        if code not in self._interpreter.called:  # Making the instance may have called it.
            result = self._interpreter.call(function, **self._arguments(code) | given)
        self._interpreter.called.add(code)
        for value in inside(result):
            for stage in [value.stage] if value.stage else [o.stage for o in value.origins]:
                stage.returned_by = stage.returned_by or function.__name__
        if len(now.reading.stages) > stages:
            now.line = code.lineno
            now.assume("called", name=self._name(function))

    def _instance(self, kind: type | None) -> Any:
        """Methods that were pasted without their class share a stand-in for `self`."""
        if kind not in self._instances:
            functions = self._interpreter.functions
            if kind:
                instance: Any = object.__new__(kind)
                start = getattr(kind, "__init__", None)
            else:
                instance = Opaque("self", "self", has_variable=True)
                methods = [
                    f for f in functions if [a.arg for a in _code(f).args.args[:1]] == ["self"]
                ]
                instance.parts |= {f.__name__: Method(f, instance) for f in methods}
                start = next((f for f in methods if f.__name__ == "__init__"), None)
            self._instances[kind] = instance
            if isinstance(start, Function):
                code = _code(start)
                given = self._arguments(code) | {code.args.args[0].arg: instance}
                self._interpreter.call(start, **given)
        return self._instances[kind]

    def _arguments(self, code: ast.FunctionDef | ast.Lambda) -> dict[str, Any]:
        """A stand-in for each parameter that has no default, or whose default picks a mode."""
        args, found = code.args, {}
        defaults = [*[None] * (len(args.args) - len(args.defaults)), *args.defaults]
        pairs = zip([*args.args, *args.kwonlyargs], [*defaults, *args.kw_defaults], strict=False)
        for parameter, default in pairs:
            name = parameter.arg
            value = default.value if isinstance(default, ast.Constant) else default
            picks_mode = (isinstance(value, bool) and mode_named(name)) or (
                _MODE_PARAMETER.fullmatch(name) and default and mode_named(ast.unparse(default))
            )
            if default is None or picks_mode or (value is None and _NEEDED.search(name)):
                found[name] = Opaque(name, name, has_variable=True)
        return found
