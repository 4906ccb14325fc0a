"""Reading and writing names, as closures made once for each place in the text."""

import ast
import builtins
from collections.abc import Callable
from typing import Any, NoReturn

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.execution import Execution
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.library import BUILTINS
from pipeline_core.interpreter.program_errors import as_program_error
from pipeline_core.interpreter.scope import Frame, Getter, Scope, Setter
from pipeline_core.interpreter.typos import CONSTANTS, suggest

_MODULE_NAMES = ("__file__", "__builtins__", "__annotations__", "__cached__", "__class__")


def undefined(name: str, frame: Frame) -> NoReturn:
    error = as_program_error(NameError(f"name '{name}' is not defined"))
    raise suggest(error, name, [*frame.names(), *CONSTANTS, *BUILTINS])


class Bindings:
    def __init__(self, execution: Execution) -> None:
        self.execution = execution
        self.module = Frame({"__name__": "__main__"}, None)

    def undefined_global(self, name: str, frame: Frame) -> Any:
        """Give the value of a global that the program has not defined, or raise NameError."""
        undefined(name, frame)

    def on_assignment(self, value: Exposed, name: str) -> None:
        """The picture calls an object by the first variable that held it."""
        if value.built is not None:
            self.execution.world.names.setdefault(value.built.site.number, name)

    def load(self, node: ast.Name, scope: Scope) -> Getter:
        name, line, levels = node.id, node.lineno, scope.find(node.id)
        values = self.module.values

        def load_global(frame: Frame) -> Any:
            if name in values:
                return values[name]
            if name in BUILTINS:
                return BUILTINS[name]
            frame.line = line
            if hasattr(builtins, name) or name in _MODULE_NAMES:
                raise Unsupported(f"the built-in {name}")
            return self.undefined_global(name, frame)

        def load_local(frame: Frame) -> Any:
            home = frame.up(levels) if levels else frame
            if name in home.values:
                return home.values[name]
            if scope.kind == "class" and not levels:
                return load_global(frame)
            raise _unbound(name, home, home is frame)

        return load_global if levels is None else load_local

    def store(self, name: str, scope: Scope) -> Setter:
        levels, module = scope.find(name), self.module

        def store(frame: Frame, value: Any) -> None:
            home = module if levels is None else frame.up(levels) if levels else frame
            home.values[name] = value
            if isinstance(value, Exposed):
                self.on_assignment(value, name)

        return store

    def deleter(self, name: str, scope: Scope) -> Callable[[Frame], None]:
        levels = scope.find(name)

        def delete(frame: Frame) -> None:
            home = self.module if levels is None else frame.up(levels)
            if name not in home.values:
                if levels is None or scope.kind == "class":
                    undefined(name, frame)
                raise _unbound(name, home, home is frame)
            del home.values[name]

        return delete


def _unbound(name: str, home: Frame, local: bool) -> BaseException:
    if home.unreadable and name in home.unreadable:
        return home.unreadable[name]
    text = f"variable '{name}' where it is not associated with a value"
    if local:
        return as_program_error(UnboundLocalError(f"cannot access local {text}"))
    return as_program_error(NameError(f"cannot access free {text} in enclosing scope"))
