"""Turns each statement into a closure, once.

A statement with a body becomes a Python generator, so that a `yield` inside it can pause it.
"""

import ast
from collections.abc import Callable, Generator, Sequence
from functools import cache, partial
from inspect import isgeneratorfunction
from typing import Any

from pipeline_core.interpreter.attributes import assign_attribute, attribute
from pipeline_core.interpreter.displays import refusal
from pipeline_core.interpreter.expressions import Expressions, converter_of, truth
from pipeline_core.interpreter.functions import run_to_end
from pipeline_core.interpreter.iteration import iterate, iterate_unmetered
from pipeline_core.interpreter.operators import IN_PLACE, delete_item, get_item, set_item
from pipeline_core.interpreter.scope import Converter, Frame, Scope

# How a block ended early: BREAK, CONTINUE, or a returned value in a tuple of one.
Jump = str | tuple[Any] | None
BREAK, CONTINUE = "break", "continue"
Pausable = Generator[Any, Any, Jump]
Block = Callable[[Frame], Pausable]
Action = Callable[[Frame], Any]  # One statement. It gives a Jump, or is itself a Block.


class Statements(Expressions):
    def block(self, body: Sequence[ast.stmt], scope: Scope) -> Block:
        execution, state, actions = self.execution, self.execution.state, []
        outside = self.node_count
        for place, node in enumerate(body):
            self.node_count = 0
            if isinstance(node, ast.If):
                action: Action = self._if(node, scope, partial(_after, body, place))
            else:
                action = self.statement(node, scope)
            actions.append(
                (node.lineno, 1 + self.node_count // 6, isgeneratorfunction(action), action)
            )
        self.node_count = outside

        def run(frame: Frame) -> Pausable:
            for line, price, pauses, action in actions:
                frame.line = state.line = line
                execution.steps -= price
                if execution.steps < 0:
                    execution.spend()  # This ends the run. Above, `spend` is inlined for speed.
                jump: Jump = (yield from action(frame)) if pauses else action(frame)
                if jump is not None:
                    return jump
            return None

        return run

    def statement(self, node: ast.stmt, scope: Scope) -> Action:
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
            case ast.Delete(targets):
                return self._delete(targets, scope)
        return refusal(f"Python's {type(node).__name__} syntax")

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
        both = self.value_list([target.value, part], scope)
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

        def pause(frame: Frame) -> Pausable:
            result = (yield from iterate(value(frame))) if delegates else (yield value(frame))
            for store in stores:
                store(frame, result)
            return None

        return pause

    def _if(self, node: ast.If, scope: Scope, rest: Callable[[], Sequence[ast.stmt]]) -> Block:
        test = self.value(node.test, scope)
        yes, no = self.block(node.body, scope), self.block(node.orelse, scope)

        @cache
        def traced(converter: Converter) -> tuple[list[ast.stmt], list[Block]]:
            first, second = converter.split_if(node, rest())
            return [*first, *second], [self.block(side, scope) for side in (first, second)]

        def decide(frame: Frame) -> Pausable:
            value = test(frame)
            if value is True or value is False or not (converter := converter_of(value, frame)):
                if truth(value, frame):
                    return (yield from yes(frame))
                return (yield from no(frame)) if node.orelse else None
            statements, blocks = traced(converter)
            branches = [partial(returned, block, frame) for block in blocks]
            return converter.trace_if(value, statements, branches, frame, scope)

        return decide

    def _for(self, node: ast.For, scope: Scope) -> Block:
        source, store = self.iterable(node.iter, scope), self.target(node.target, scope)
        body, after = self.block(node.body, scope), self.block(node.orelse, scope)
        execution, line, end = self.execution, node.lineno, object()

        def loop(frame: Frame) -> Pausable:
            given = source(frame)
            frame.line = execution.state.line = line
            if frame.converter:
                frame.converter.check_loop(given)
            items = iterate_unmetered(given) if type(given) in (range, list) else iterate(given)
            while (item := next(items, end)) is not end:
                store(frame, item)
                jump = yield from body(frame)
                if jump is not None and jump is not CONTINUE:
                    return None if jump is BREAK else jump
                frame.line = execution.state.line = line
            return (yield from after(frame))

        return loop

    def _while(self, node: ast.While, scope: Scope) -> Block:
        test, price = self.value(node.test, scope), 1 + self.node_count // 6
        body, after = self.block(node.body, scope), self.block(node.orelse, scope)

        def loop(frame: Frame) -> Pausable:
            while truth(test(frame), frame):
                jump = yield from body(frame)
                if jump is not None and jump is not CONTINUE:
                    return None if jump is BREAK else jump
                frame.line = node.lineno
                self.execution.spend(price)
            return (yield from after(frame))

        return loop

    def _delete(self, targets: list[ast.expr], scope: Scope) -> Action:
        def one(node: ast.expr) -> Action:
            if isinstance(node, ast.Name):
                return self.deleter(node.id, scope)
            if isinstance(node, ast.Subscript):
                both = self.value_list([node.value, node.slice], scope)
                return lambda frame: delete_item(*both(frame))
            return refusal("`del` of anything but a name or an item")

        actions = [one(node) for node in targets]

        def delete(frame: Frame) -> None:
            for action in actions:
                action(frame)

        return delete


def returned(block: Block, frame: Frame) -> Any:
    jump = run_to_end(block(frame))
    return jump and jump[0]


def _after(body: Sequence[ast.stmt], place: int) -> Sequence[ast.stmt]:
    return body[place + 1 :]
