"""The functions and generators that a program defines."""

from __future__ import annotations

import ast
import inspect
from collections import abc
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NamedTuple

from pipeline_core.engine.errors import Limit, Unsupported
from pipeline_core.engine.limits import MAX_DEPTH
from pipeline_core.interpreter import side_effects
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.iteration import MeteredIterator
from pipeline_core.interpreter.program_errors import (
    Unprintable,
    WrappedStopIteration,
    as_program_error,
    catchable,
    classify_error,
)
from pipeline_core.interpreter.scope import Converter, Frame, Getter, parameters


def _arguments() -> dict[str, Any]:
    return locals()


def binder(name: str, args: ast.arguments) -> FunctionType:
    """A function with these parameters, which only returns its arguments by name.

    With it, Python itself matches arguments to parameters and words the errors.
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


def positional_binder(name: str, names: abc.Iterable[str]) -> FunctionType:
    return binder(name, ast.arguments([], [*map(ast.arg, names)], None, [], [], None, []))


class Definition(NamedTuple):
    name: str
    body: Getter
    doc: str | None
    converter: Converter | None  # It takes effect only while the function is traced.
    code: ast.AST


class Function(Unprintable):
    """A `def` or a `lambda`. It is callable, so real Python and the framework can call it."""

    def __init__(self, definition: Definition, bind: FunctionType, closure: Frame) -> None:
        self.__name__, self.__doc__ = definition.name, definition.doc
        self.definition = definition
        self.bind = bind
        self.closure = closure
        self._execution = execution()

    def has_side_effects(self, seen: set[ast.AST]) -> bool:
        return side_effects.has_side_effects(self.definition.code, self.closure, seen)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else Method(self, instance)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        run, state = self._execution, self._execution.state
        run.spend(3)
        if run.depth == MAX_DEPTH:
            raise Limit(f"calls were nested more than {MAX_DEPTH} deep")
        in_traced, outer, line, converter = run.traced, run.converter, state.line, None
        if state.tracing:
            # A traced function that was not converted does not convert the functions it calls.
            converter = self.definition.converter if outer or not in_traced else None
            converter = self.closure.converter or converter
        run.depth += 1
        run.traced, run.converter = state.tracing, converter
        try:
            try:
                values = self.bind(*args, **kwargs)
            except TypeError as error:
                classify_error(error)
                raise
            return self.definition.body(Frame(values, self.closure, converter))
        except Exception as raised:
            seen = catchable(raised)
            raise converter.rewrite_error(seen) if converter and not in_traced else seen  # noqa: B904
        finally:
            run.depth -= 1
            run.traced, run.converter, state.line = in_traced, outer, line


@dataclass(frozen=True, repr=False)
class Method(Unprintable):
    function: Function
    instance: object

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(self.instance, *args, **kwargs)


class Generator(MeteredIterator):
    """A paused run of a generator function or expression. It cannot be copied."""

    def __init__(self, generator: abc.Generator[Any, Any, Any]) -> None:
        super().__init__(generator)
        self._generator = generator

    def __next__(self) -> Any:
        return self.send(None)

    def send(self, value: Any) -> Any:
        run, inner = self._execution, self._generator
        run.spend()
        if inner.gi_running:  # type: ignore[attr-defined]
            raise as_program_error(ValueError("generator already executing"))
        line = run.state.line
        try:
            return inner.send(value)
        except StopIteration as end:
            as_program_error(end)
            raise
        except WrappedStopIteration:
            raise as_program_error(RuntimeError("generator raised StopIteration")) from None
        finally:
            run.state.line = line

    def close(self) -> None:
        if self._execution.pending_cleanups:
            raise Unsupported("closing a generator that is inside `try` or `with`")
        self._generator.close()


def run_to_end(generator: abc.Generator[Any, Any, Any]) -> Any:
    """Run statements that hold no `yield`."""
    try:
        next(generator)
    except StopIteration as end:
        return end.value
    raise Unsupported("`yield` in this place")


# Python's errors name the classes of their operands, so these take the real names.
Function.__name__, Method.__name__, Generator.__name__ = "function", "method", "generator"
