"""Turns each statement into a closure, once.

A statement with a body becomes a Python generator, so that a `yield` inside it can pause it.
"""

import ast
from collections.abc import Callable, Generator, Sequence
from functools import cache, partial
from inspect import isgeneratorfunction
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.program import autograph
from pipeline_core.program.attributes import assign_attribute, attribute, class_of
from pipeline_core.program.autograph import staged, truth
from pipeline_core.program.calls import call
from pipeline_core.program.expressions import Expressions, refused
from pipeline_core.program.faults import Opaque, Stopped, caught, own
from pipeline_core.program.functions import finish
from pipeline_core.program.iteration import begin, iterate
from pipeline_core.program.operators import IN_PLACE, delete_item, get_item, set_item
from pipeline_core.program.scope import Frame, Scope, walk
from pipeline_core.tf.base import Exposed

# How a block ended early: BREAK, CONTINUE, or a returned value in a tuple of one.
Jump = str | tuple[Any] | None
BREAK, CONTINUE = "break", "continue"
Steps = Generator[Any, Any, Jump]
Block = Callable[[Frame], Steps]
Action = Callable[[Frame], Any]  # Gives a Jump, or is a Block.


class Statements(Expressions):
    def declaration(self, node: ast.stmt, scope: Scope) -> Action:
        raise NotImplementedError

    def block(self, body: Sequence[ast.stmt], scope: Scope) -> Block:
        machine, runtime, actions = self.machine, self.machine.runtime, []
        outside = self.nodes
        for place, node in enumerate(body):
            self.nodes = 0
            if isinstance(node, ast.If):
                action: Action = self._if(node, scope, partial(_after, body, place))
            else:
                action = self._statement(node, scope)
            actions.append((node.lineno, 1 + self.nodes // 6, isgeneratorfunction(action), action))
        self.nodes = outside

        def run(frame: Frame) -> Steps:
            for line, price, pauses, action in actions:
                frame.line = runtime.line = line
                machine.steps -= price
                if machine.steps < 0:
                    machine.spend()
                jump: Jump = (yield from action(frame)) if pauses else action(frame)
                if jump is not None:
                    return jump
            return None

        return run

    def _statement(self, node: ast.stmt, scope: Scope) -> Action:
        match node:
            case ast.Expr(ast.Yield() | ast.YieldFrom() as pause):
                return self._yield(pause, [], scope)
            case ast.Assign(targets, ast.Yield() | ast.YieldFrom() as pause):
                return self._yield(pause, targets, scope)
            case ast.Assign(targets, value):
                return self._assign(targets, value, scope)
            case ast.AnnAssign(target, _, value):
                return self._assign([target] if value else [], value, scope)
            case ast.AugAssign():
                return self._update(node, scope)
            case ast.Return(value):
                result = self.value(value, scope)
                return lambda frame: (result(frame),)
            case ast.Break() | ast.Continue():
                jump = BREAK if isinstance(node, ast.Break) else CONTINUE
                return lambda frame: jump
            case ast.Pass() | ast.Global() | ast.Nonlocal():
                return lambda frame: None
            case ast.For():
                return self._for(node, scope)
            case ast.While():
                return self._while(node, scope)
            case ast.With():
                return self._with(node, node.items, scope)
            case ast.Try():
                return self._finally(node, scope) if node.finalbody else self._try(node, scope)
            case ast.Raise():
                return self._raise(node, scope)
            case ast.Assert():
                return self._assert(node, scope)
            case ast.Delete(targets):
                return self._delete(targets, scope)
        return self.declaration(node, scope)

    def _assign(self, targets: list[ast.expr], source: ast.expr | None, scope: Scope) -> Action:
        value, stores = self.value(source, scope), [self.target(t, scope) for t in targets]
        line = targets[0].lineno if targets else 0

        def assign(frame: Frame) -> None:
            result = value(frame)
            frame.line = line
            for store in stores:
                store(frame, result)

        return assign

    def _update(self, node: ast.AugAssign, scope: Scope) -> Action:
        update, value, target = IN_PLACE[type(node.op)], self.value(node.value, scope), node.target
        if isinstance(target, ast.Name):
            load, store = self.load(target, scope), self.store(target.id, scope)
            return lambda frame: store(frame, update(load(frame), value(frame)))
        indexed = isinstance(target, ast.Subscript)
        part = target.slice if isinstance(target, ast.Subscript) else ast.Constant(target.attr)
        both = self.spread([target.value, part], scope)
        get, put = (get_item, set_item) if indexed else (attribute, assign_attribute)

        def change(frame: Frame) -> None:
            owner, key = both(frame)
            put(owner, key, update(get(owner, key), value(frame)))

        return change

    def _yield(
        self, node: ast.Yield | ast.YieldFrom, targets: list[ast.expr], scope: Scope
    ) -> Block:
        value, stores = self.value(node.value, scope), [self.target(t, scope) for t in targets]
        delegates = isinstance(node, ast.YieldFrom)

        def pause(frame: Frame) -> Steps:
            result = (yield from iterate(value(frame))) if delegates else (yield value(frame))
            for store in stores:
                store(frame, result)
            return None

        return pause

    def _if(self, node: ast.If, scope: Scope, rest: Callable[[], Sequence[ast.stmt]]) -> Block:
        test = self.value(node.test, scope)
        yes, no = self.block(node.body, scope), self.block(node.orelse, scope)

        @cache
        def traced() -> tuple[list[ast.stmt], list[Block]]:
            first, second = autograph.branches(node, rest())
            return [*first, *second], [self.block(side, scope) for side in (first, second)]

        def decide(frame: Frame) -> Steps:
            value = test(frame)
            if value is True or value is False or not staged(value, frame):
                if truth(value, frame):
                    return (yield from yes(frame))
                return (yield from no(frame)) if node.orelse else None
            statements, blocks = traced()
            sides = [partial(returned, block, frame) for block in blocks]
            result = autograph.fork(value, frame, statements, sides, scope.own)
            return (result,) if autograph.always_returns(statements) else None

        return decide

    def _for(self, node: ast.For, scope: Scope) -> Block:
        source, store = self.iterable(node.iter, scope), self.target(node.target, scope)
        body, after = self.block(node.body, scope), self.block(node.orelse, scope)
        machine, line, end = self.machine, node.lineno, object()

        def loop(frame: Frame) -> Steps:
            given = source(frame)
            frame.line = machine.runtime.line = line
            autograph.check_loop(given, frame)
            items = begin(given) if type(given) in (range, list) else iterate(given)
            while (item := next(items, end)) is not end:
                store(frame, item)
                jump = yield from body(frame)
                if jump is not None and jump is not CONTINUE:
                    return None if jump is BREAK else jump
                frame.line = machine.runtime.line = line
            return (yield from after(frame))

        return loop

    def _while(self, node: ast.While, scope: Scope) -> Block:
        test, price = self.value(node.test, scope), 1 + self.nodes // 6
        body, after = self.block(node.body, scope), self.block(node.orelse, scope)

        def loop(frame: Frame) -> Steps:
            while truth(test(frame), frame):
                jump = yield from body(frame)
                if jump is not None and jump is not CONTINUE:
                    return None if jump is BREAK else jump
                frame.line = node.lineno
                self.machine.spend(price)
            return (yield from after(frame))

        return loop

    def _with(self, node: ast.With, items: Sequence[ast.withitem], scope: Scope) -> Block:
        if not items:
            return self.block(node.body, scope)
        source, body = self.value(items[0].context_expr, scope), self._with(node, items[1:], scope)
        store = items[0].optional_vars and self.target(items[0].optional_vars, scope)
        cleanups = self.machine.cleanups if _pauses(node) else []

        def manage(frame: Frame) -> Steps:
            manager: Any = source(frame)
            frame.line = node.lineno
            if not (isinstance(manager, Exposed | Opaque) and hasattr(manager, "__exit__")):
                raise Unsupported(f"a {type(manager).__name__} in a with statement")
            entered = call(manager.__enter__)  # type: ignore[union-attr]
            leave = manager.__exit__
            pending = [] if getattr(manager, "leaves_no_trace", False) else cleanups
            pending.append(node.lineno)
            try:
                if store:
                    store(frame, entered)
                jump = yield from body(frame)
            except Exception as raised:
                error, line, frame.line = caught(raised), frame.line, node.lineno
                pending.remove(node.lineno)
                if call(leave, class_of(error), error, None):
                    return None
                frame.line = line
                raise
            pending.remove(node.lineno)
            frame.line = self.machine.runtime.line = node.lineno
            call(leave, None, None, None)
            return jump

        return manage

    def _finally(self, node: ast.Try, scope: Scope) -> Block:
        body, last = self._try(node, scope), self.block(node.finalbody, scope)
        cleanups = self.machine.cleanups if _pauses(node) else []

        def protect(frame: Frame) -> Steps:
            # A hang or a limit is no Exception: it passes by `except` and `finally` alike.
            cleanups.append(node.lineno)
            try:
                jump = yield from body(frame)
            except Exception as raised:
                caught(raised)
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

        def attempt(frame: Frame) -> Steps:
            try:
                jump = yield from body(frame)
            except Exception as raised:
                error, line = caught(raised), frame.line
                self.machine.spend(10)
                for kinds, handle in handlers:
                    matches, frame.line = _matches(error, kinds(frame)), line
                    if matches:
                        return (yield from handle(frame, error))
                raise
            return jump or (yield from after(frame))

        return attempt

    def _handler(
        self, node: ast.ExceptHandler, scope: Scope
    ) -> Callable[[Frame, Exception], Steps]:
        body = self.block(node.body, scope)
        store = node.name and self.store(node.name, scope)
        forget = node.name and self.forget(node.name, scope)

        def handle(frame: Frame, error: Exception) -> Steps:
            outer, frame.handling = frame.handling, (error, frame.line)
            if store:
                store(frame, error)
            try:
                return (yield from body(frame))
            finally:
                frame.handling = outer
                if store and forget:
                    store(frame, None)
                    forget(frame)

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
            raise Stopped(error) if isinstance(error, StopIteration) else own(error)

        return throw

    def _assert(self, node: ast.Assert, scope: Scope) -> Action:
        test = self.value(node.test, scope)
        message = self.spread([node.msg] if node.msg else [], scope)

        def check(frame: Frame) -> None:
            if not truth(test(frame), frame):
                error = AssertionError(*message(frame))
                frame.line = node.lineno
                raise own(error)

        return check

    def _delete(self, targets: list[ast.expr], scope: Scope) -> Action:
        def one(node: ast.expr) -> Action:
            if isinstance(node, ast.Name):
                return self.forget(node.id, scope)
            if isinstance(node, ast.Subscript):
                both = self.spread([node.value, node.slice], scope)
                return lambda frame: delete_item(*both(frame))
            return refused("`del` of anything but a name or an item")

        actions = [one(node) for node in targets]

        def delete(frame: Frame) -> None:
            for action in actions:
                action(frame)

        return delete


def returned(block: Block, frame: Frame) -> Any:
    jump = finish(block(frame))
    return jump and jump[0]


def _after(body: Sequence[ast.stmt], place: int) -> Sequence[ast.stmt]:
    return body[place + 1 :]


def _pauses(node: ast.AST) -> bool:
    return any(isinstance(n, ast.Yield | ast.YieldFrom) for n in walk([node]))


def _instance(value: Any) -> Exception:
    error = call(value) if isinstance(value, type) and issubclass(value, Exception) else value
    if not isinstance(error, Exception) or isinstance(error, RecursionError | MemoryError):
        raise Unsupported(f"raising a {type(error).__name__}")
    return error


def _matches(error: Exception, kinds: Any) -> bool:
    given = kinds if isinstance(kinds, tuple) else (kinds,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in given):
        raise own(
            TypeError("catching classes that do not inherit from BaseException is not allowed")
        )
    return isinstance(error, given)
