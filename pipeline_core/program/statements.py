"""Executes statements, one branch per form."""

import ast
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline_core.engine.errors import Limit, Unsupported
from pipeline_core.program.expressions import OPERATORS, Expressions, call, refusal
from pipeline_core.program.library import attribute, import_module
from pipeline_core.program.scope import Scope
from pipeline_core.tf.base import Exposed

MAX_DEPTH = 40

_IN_PLACE: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    kind: getattr(operator, f"i{function.__name__}")
    for kind, function in OPERATORS.items()
    if issubclass(kind, ast.operator)
}


@dataclass
class Jump:
    """How a block ended early."""

    by: ast.Break | ast.Continue | ast.Return
    value: Any = None


class Interpreter(Expressions):
    def block(self, body: Sequence[ast.stmt], scope: Scope) -> Jump | None:
        for statement in body:
            self.at(statement.lineno)
            if jump := self._statement(statement, scope):
                return jump
        return None

    def run_function(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Any:
        if self.depth == MAX_DEPTH:
            raise Limit(f"functions were nested more than {MAX_DEPTH} deep")
        caller = self.runtime.line
        self.depth += 1
        try:
            if isinstance(node, ast.Lambda):
                self.at(node.lineno)
                return self.value(node.body, scope)
            jump = self.block(node.body, scope)
            return jump.value if jump else None
        finally:
            self.depth -= 1
            self.runtime.line = caller

    def _statement(self, node: ast.stmt, scope: Scope) -> Jump | None:
        match node:
            case ast.Expr():
                self.value(node.value, scope)
            case ast.Assign():
                value = self.value(node.value, scope)
                for target in node.targets:
                    self.assign(target, value, scope)
            case ast.AugAssign() if type(node.op) in _IN_PLACE:
                self._update(node, scope)
            case ast.If():
                return self.block(node.body if self.value(node.test, scope) else node.orelse, scope)
            case ast.For() | ast.While():
                return self._loop(node, scope)
            case ast.With():
                return self._with(node, node.items, scope)
            case ast.Try():
                return self._try(node, scope)
            case ast.FunctionDef() if not node.decorator_list:
                scope.values[node.name] = self.function(node, scope)
            case ast.Return():
                return Jump(node, self.value(node.value, scope))
            case ast.Break() | ast.Continue():
                return Jump(node)
            case ast.Raise() if node.exc and not node.cause:
                raise self.value(node.exc, scope)
            case ast.Import():
                for alias in node.names:
                    module, root = import_module(alias.name), alias.name.partition(".")[0]
                    scope.values[alias.asname or root] = (
                        module if alias.asname else import_module(root)
                    )
            case ast.ImportFrom() if node.module and not node.level:
                for alias in node.names:
                    member = attribute(import_module(node.module), alias.name)
                    scope.values[alias.asname or alias.name] = member
            case ast.Pass():
                pass
            case _:
                raise refusal(node)
        return None

    def _update(self, node: ast.AugAssign, scope: Scope) -> None:
        update = _IN_PLACE[type(node.op)]
        if isinstance(node.target, ast.Subscript):
            owner, key = self.value(node.target.value, scope), self.value(node.target.slice, scope)
            result = call(update, call(operator.getitem, owner, key), self.value(node.value, scope))
            call(operator.setitem, owner, key, result)
        else:
            result = call(update, self.value(node.target, scope), self.value(node.value, scope))
            self.assign(node.target, result, scope)

    def _loop(self, node: ast.For | ast.While, scope: Scope) -> Jump | None:
        items = call(iter, self.value(node.iter, scope)) if isinstance(node, ast.For) else None
        end = object()
        while True:
            self.at(node.lineno)
            if isinstance(node, ast.While):
                if not self.value(node.test, scope):
                    break
            elif (item := call(next, items, end)) is end:
                break
            else:
                self.assign(node.target, item, scope)
            jump = self.block(node.body, scope)
            if jump and not isinstance(jump.by, ast.Continue):
                return jump if isinstance(jump.by, ast.Return) else None
        return self.block(node.orelse, scope)

    def _with(self, node: ast.With, items: Sequence[ast.withitem], scope: Scope) -> Jump | None:
        if not items:
            return self.block(node.body, scope)
        manager: Any = self.value(items[0].context_expr, scope)
        if not (isinstance(manager, Exposed) and hasattr(manager, "__enter__")):
            raise Unsupported(f"a {type(manager).__name__} in a with statement")
        with manager as entered:  # type: ignore[attr-defined]
            if items[0].optional_vars:
                self.assign(items[0].optional_vars, entered, scope)
            return self._with(node, items[1:], scope)

    def _try(self, node: ast.Try, scope: Scope) -> Jump | None:
        # A hang or a limit is no Exception: it passes by `except` and `finally` alike.
        try:
            jump = self._guarded(node, scope)
        except Exception:
            line = self.line
            if jump := self.block(node.finalbody, scope):
                return jump
            self.line = line
            raise
        return self.block(node.finalbody, scope) or jump

    def _guarded(self, node: ast.Try, scope: Scope) -> Jump | None:
        try:
            jump = self.block(node.body, scope)
        except (RecursionError, MemoryError):  # Ours, not the program's.
            raise Limit("the program is nested too deeply or needs too much memory") from None
        except Exception as error:
            for handler in node.handlers:
                if isinstance(error, self.value(handler.type, scope) or Exception):
                    if handler.name:
                        scope.values[handler.name] = error
                    try:
                        return self.block(handler.body, scope)
                    finally:
                        scope.values.pop(handler.name or "", None)
            raise
        return jump or self.block(node.orelse, scope)
