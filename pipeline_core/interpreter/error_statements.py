"""The statements that raise and handle errors."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import class_of
from pipeline_core.interpreter.calls import call
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.expressions import truth
from pipeline_core.interpreter.program_errors import (
    Unprintable,
    WrappedStopIteration,
    as_program_error,
    catchable,
)
from pipeline_core.interpreter.scope import Frame, Scope, walk_scope
from pipeline_core.interpreter.statements import Action, Block, Pausable, Statements


class ErrorStatements(Statements):
    def statement(self, node: ast.stmt, scope: Scope) -> Action:
        match node:
            case ast.With():
                return self._with(node, node.items, scope)
            case ast.Try():
                return self._finally(node, scope) if node.finalbody else self._try(node, scope)
            case ast.Raise():
                return self._raise(node, scope)
            case ast.Assert():
                return self._assert(node, scope)
        return super().statement(node, scope)

    def _with(self, node: ast.With, items: Sequence[ast.withitem], scope: Scope) -> Block:
        if not items:
            return self.block(node.body, scope)
        source, body = self.value(items[0].context_expr, scope), self._with(node, items[1:], scope)
        store = items[0].optional_vars and self.target(items[0].optional_vars, scope)
        cleanups = self.execution.pending_cleanups if _contains_yield(node) else []

        def manage(frame: Frame) -> Pausable:
            manager: Any = source(frame)
            frame.line = node.lineno
            if not (isinstance(manager, Exposed | Unprintable) and hasattr(manager, "__exit__")):
                raise Unsupported(f"a {type(manager).__name__} in a with statement")
            entered = call(manager.__enter__)  # type: ignore[union-attr]
            leave = manager.__exit__
            pending = [] if getattr(manager, "exit_is_optional", False) else cleanups
            pending.append(node.lineno)
            try:
                if store:
                    store(frame, entered)
                jump = yield from body(frame)
            except Exception as raised:
                error, line, frame.line = catchable(raised), frame.line, node.lineno
                pending.remove(node.lineno)
                if call(leave, class_of(error), error, None):
                    return None
                frame.line = line
                raise
            pending.remove(node.lineno)
            frame.line = self.execution.state.line = node.lineno
            call(leave, None, None, None)
            return jump

        return manage

    def _finally(self, node: ast.Try, scope: Scope) -> Block:
        body, last = self._try(node, scope), self.block(node.finalbody, scope)
        cleanups = self.execution.pending_cleanups if _contains_yield(node) else []

        def protect(frame: Frame) -> Pausable:
            # A hang or a limit is not an Exception, so it skips both `except` and `finally`.
            cleanups.append(node.lineno)
            try:
                jump = yield from body(frame)
            except Exception as raised:
                catchable(raised)
                cleanups.remove(node.lineno)
                line = frame.line
                if jump := (yield from last(frame)):
                    return jump
                frame.line = line
                raise
            cleanups.remove(node.lineno)
            return (yield from last(frame)) or jump

        return protect

    def _try(self, node: ast.Try, scope: Scope) -> Block:
        body, after = self.block(node.body, scope), self.block(node.orelse, scope)
        handlers = [
            (self.value(h.type or ast.Constant(Exception), scope), self._handler(h, scope))  # type: ignore[arg-type]
            for h in node.handlers
        ]

        def attempt(frame: Frame) -> Pausable:
            try:
                jump = yield from body(frame)
            except Exception as raised:
                error, line = catchable(raised), frame.line
                self.execution.spend(10)
                for kinds, handle in handlers:
                    matches, frame.line = _matches(error, kinds(frame)), line
                    if matches:
                        return (yield from handle(frame, error))
                raise
            return jump or (yield from after(frame))

        return attempt

    def _handler(
        self, node: ast.ExceptHandler, scope: Scope
    ) -> Callable[[Frame, Exception], Pausable]:
        body = self.block(node.body, scope)
        store = node.name and self.store(node.name, scope)
        delete = node.name and self.deleter(node.name, scope)

        def handle(frame: Frame, error: Exception) -> Pausable:
            outer, frame.handling = frame.handling, (error, frame.line)
            self.execution.state.handled = error
            if store:
                store(frame, error)
            try:
                return (yield from body(frame))
            finally:
                frame.handling = outer
                if store and delete:
                    store(frame, None)
                    delete(frame)

        return handle

    def _raise(self, node: ast.Raise, scope: Scope) -> Action:
        value, cause = self.value(node.exc, scope), self.value(node.cause, scope)

        def throw(frame: Frame) -> None:
            thrown = (_instance(value(frame)), node.lineno) if node.exc else frame.handling
            if thrown is None:
                raise Unsupported("a bare `raise` outside an except block")
            error, line = thrown
            if node.cause:
                reason = cause(frame)
                error.__cause__ = reason if reason is None else _instance(reason)
            frame.line = line
            error.__traceback__ = None
            raise (
                WrappedStopIteration(error)
                if isinstance(error, StopIteration)
                else as_program_error(error)
            )

        return throw

    def _assert(self, node: ast.Assert, scope: Scope) -> Action:
        test = self.value(node.test, scope)
        message = self.value_list([node.msg] if node.msg else [], scope)

        def check(frame: Frame) -> None:
            if not truth(test(frame), frame):
                error = AssertionError(*message(frame))
                frame.line = node.lineno
                raise as_program_error(error)

        return check


def _contains_yield(node: ast.AST) -> bool:
    return any(isinstance(n, ast.Yield | ast.YieldFrom) for n in walk_scope([node]))


def _instance(value: Any) -> Exception:
    error = call(value) if isinstance(value, type) and issubclass(value, Exception) else value
    if not isinstance(error, Exception) or isinstance(error, RecursionError | MemoryError):
        raise Unsupported(f"raising a {type(error).__name__}")
    return error


def _matches(error: Exception, kinds: Any) -> bool:
    given = kinds if isinstance(kinds, tuple) else (kinds,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in given):
        raise as_program_error(
            TypeError("catching classes that do not inherit from BaseException is not allowed")
        )
    return isinstance(error, given)
