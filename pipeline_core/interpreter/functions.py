"""The functions and generators that a program defines."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Generator as Steps
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from pipeline_core.engine.errors import Limit, Unsupported
from pipeline_core.engine.limits import MAX_DEPTH
from pipeline_core.interpreter import effects
from pipeline_core.interpreter.faults import Opaque, Stopped, adopt, caught, own
from pipeline_core.interpreter.iteration import Lazy
from pipeline_core.interpreter.machine import machine
from pipeline_core.interpreter.scope import Converter, Frame, Getter, parameters


def _arguments() -> dict[str, Any]:
    return locals()


def binder(name: str, args: ast.arguments) -> FunctionType:
    """A function with these parameters, which only returns its arguments by name.

    So Python itself matches arguments to parameters, and words the errors.
    """
    names, template = tuple(parameters(args)), _arguments.__code__
    stars = inspect.CO_VARARGS * bool(args.vararg) | inspect.CO_VARKEYWORDS * bool(args.kwarg)
    code = template.replace(
        co_argcount=len(args.posonlyargs) + len(args.args),
        co_posonlyargcount=len(args.posonlyargs),
        co_kwonlyargcount=len(args.kwonlyargs),
        co_nlocals=len(names),
        co_varnames=names,
        co_flags=template.co_flags | stars,
        co_qualname=name,
    )
    return FunctionType(code, {})


@dataclass(frozen=True)
class Definition:
    name: str
    body: Getter
    doc: str | None
    converter: Converter | None  # What converts it when it is traced.
    code: ast.AST


class Function(Opaque):
    """A `def` or a `lambda`. It is callable, so `sorted` and `Dataset.map` take it as it is."""

    def __init__(self, definition: Definition, bind: FunctionType, closure: Frame) -> None:
        self.__name__, self.__doc__ = definition.name, definition.doc
        self.definition = definition
        self.bind = bind
        self._closure = closure
        self._machine = machine()

    def meddles(self, seen: set[ast.AST]) -> bool:
        return effects.meddles(self.definition.code, self._closure, seen)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else Method(self, instance)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        run, state = self._machine, self._machine.state
        run.spend(3)
        if run.depth == MAX_DEPTH:
            raise Limit(f"calls were nested more than {MAX_DEPTH} deep")
        in_traced, outer, line, converter = run.traced, run.converter, state.line, None
        if state.tracing:
            # A traced function that was not converted does not convert the functions it calls.
            convertible = outer or not in_traced
            converter = self._closure.converter or (
                self.definition.converter if convertible else None
            )
        run.depth += 1
        run.traced, run.converter = state.tracing, converter
        try:
            try:
                values = self.bind(*args, **kwargs)
            except TypeError as error:
                adopt(error)
                raise
            return self.definition.body(Frame(values, self._closure, converter))
        except Exception as raised:
            seen = caught(raised)
            raise converter.rewrite_error(seen) if converter and not in_traced else seen  # noqa: B904
        finally:
            run.depth -= 1
            run.traced, run.converter, state.line = in_traced, outer, line


@dataclass(frozen=True, repr=False)
class Method(Opaque):
    function: Function
    instance: object

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(self.instance, *args, **kwargs)


class Generator(Lazy):
    """A paused run of a generator function or expression. It cannot be copied."""

    def __init__(self, steps: Steps[Any, Any, Any]) -> None:
        super().__init__(steps)
        self._steps = steps

    def __next__(self) -> Any:
        return self.send(None)

    def send(self, value: Any) -> Any:
        run, steps = self._machine, self._steps
        run.spend()
        if steps.gi_running:  # type: ignore[attr-defined]
            raise own(ValueError("generator already executing"))
        line = run.state.line
        try:
            return steps.send(value)
        except StopIteration as end:
            own(end)
            raise
        except Stopped:
            raise own(RuntimeError("generator raised StopIteration")) from None
        finally:
            run.state.line = line

    def close(self) -> None:
        if self._machine.cleanups:
            raise Unsupported("closing a generator that is inside `try` or `with`")
        self._steps.close()


def finish(steps: Steps[Any, Any, Any]) -> Any:
    """Run statements that hold no `yield`."""
    try:
        next(steps)
    except StopIteration as end:
        return end.value
    raise Unsupported("`yield` in this place")


# Python's errors name the classes of their operands.
Function.__name__, Method.__name__, Generator.__name__ = "function", "method", "generator"
