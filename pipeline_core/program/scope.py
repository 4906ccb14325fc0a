"""Variables and functions of an interpreted program."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Iterator
from inspect import Parameter, Signature
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.program.library import BUILTINS


class Scope:
    def __init__(self, parent: Scope | None = None, own: frozenset[str] = frozenset()) -> None:
        self.parent = parent
        self.own = own  # Names that are local here even before they are assigned.
        self.values: dict[str, Any] = {}

    def get(self, name: str) -> Any:
        if name in self.values:
            return self.values[name]
        if name in self.own:
            raise UnboundLocalError(f"local variable '{name}' has no value yet")
        if self.parent is not None:
            return self.parent.get(name)
        if name in BUILTINS:
            return BUILTINS[name]
        if hasattr(builtins, name):
            raise Unsupported(f"the built-in {name}")
        raise NameError(f"name '{name}' is not defined")


class Function:
    """A `def` or a `lambda`. It is callable, so `sorted` and `Dataset.map` take it as it is."""

    def __init__(
        self,
        node: ast.FunctionDef | ast.Lambda,
        defaults: list[Any],
        closure: Scope,
        run: Callable[[ast.FunctionDef | ast.Lambda, Scope], Any],
    ) -> None:
        args = node.args
        if args.posonlyargs or args.kwonlyargs or args.vararg or args.kwarg:
            raise Unsupported("parameters with *, ** or /")
        padded = [Parameter.empty] * (len(args.args) - len(defaults)) + defaults
        self._signature = Signature(
            [
                Parameter(arg.arg, Parameter.POSITIONAL_OR_KEYWORD, default=default)
                for arg, default in zip(args.args, padded, strict=True)
            ]
        )
        self._node, self._closure, self._run = node, closure, run
        self._own = frozenset(_assigned(node))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            bound = self._signature.bind(*args, **kwargs)
            bound.apply_defaults()
            scope = Scope(self._closure, self._own)
            scope.values.update(bound.arguments)
            return self._run(self._node, scope)
        except Exception as error:
            error.add_note(FROM_PROGRAM)
            raise

    def __repr__(self) -> str:
        raise Unsupported("printing a function")


# Tells the program's own errors from those of simulated TensorFlow functions that called it.
FROM_PROGRAM = "raised by the program"

_INNER_SCOPES = ast.Lambda | ast.ListComp | ast.DictComp | ast.GeneratorExp


def _assigned(node: ast.AST) -> Iterator[str]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef):
            yield child.name
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif not isinstance(child, _INNER_SCOPES):
            yield from _assigned(child)
