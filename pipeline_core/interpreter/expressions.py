"""Turns each expression into a closure, once. Program text never reaches `eval`."""

import ast
from collections.abc import Callable
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import assign_attribute, attribute
from pipeline_core.interpreter.calls import Native, call
from pipeline_core.interpreter.classes import Super
from pipeline_core.interpreter.displays import Displays, double_starred, refusal
from pipeline_core.interpreter.formatting import CONVERSIONS, formatted, joined, show
from pipeline_core.interpreter.functions import Function
from pipeline_core.interpreter.iteration import unpack
from pipeline_core.interpreter.operators import BINARY, UNARY, get_item, set_item, unary
from pipeline_core.interpreter.outline import Outline
from pipeline_core.interpreter.program_errors import (
    WrappedStopIteration,
    as_program_error,
    call_real,
)
from pipeline_core.interpreter.scope import Converter, Frame, Getter, Scope, Setter


class Expressions(Displays):
    outline: Outline

    def function(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Getter:
        raise NotImplementedError

    def value(self, node: ast.expr | None, scope: Scope) -> Getter:
        self.node_count += 1
        match node:
            case None:
                return lambda frame: None
            case ast.Constant(constant):
                return lambda frame: constant
            case ast.Name():
                return self.load(node, scope)
            case ast.Attribute(owner, name):
                return self._apply(attribute, node.end_lineno, owner, ast.Constant(name), scope)
            case ast.Subscript(owner, key):
                return self._apply(get_item, node.lineno, owner, key, scope)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return self._apply(BINARY[type(op)], node.lineno, left, right, scope)
            case ast.Compare():
                return self._chain(node, scope)
            case ast.UnaryOp(op, operand):
                return self._unary(op, self.value(operand, scope))
            case ast.BoolOp(op, operands):
                return _and_or(isinstance(op, ast.Or), [self.value(n, scope) for n in operands])
            case ast.IfExp():
                return _conditional(
                    *(self.value(n, scope) for n in (node.test, node.body, node.orelse))
                )
            case ast.Call():
                return self._call(node, scope)
            case ast.Slice():
                parts = [self.value(n, scope) for n in (node.lower, node.upper, node.step)]
                return lambda frame: slice(*[part(frame) for part in parts])
            case ast.List() | ast.Tuple() | ast.Set():
                return self._display(node, scope)
            case ast.Dict(keys, values):
                return self._dict(keys, values, scope)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._comprehension(node, scope)
            case ast.JoinedStr(values):
                pieces = self.value_list(values, scope)
                return lambda frame: joined(pieces(frame))
            case ast.FormattedValue():
                return self._field(node, scope)
            case ast.Lambda():
                return self.function(node, scope)
            case ast.NamedExpr():
                return self._named(node, scope)
            case ast.Yield() | ast.YieldFrom():
                return refusal("`yield` inside an expression; give it a statement of its own")
        return refusal(f"Python's {type(node).__name__} syntax")

    def target(self, node: ast.expr, scope: Scope) -> Setter:
        self.node_count += 1
        if isinstance(node, ast.Name):
            return self.store(node.id, scope)
        if isinstance(node, ast.Starred):
            return self.target(node.value, scope)
        if isinstance(node, ast.Attribute):
            owner, name = self.value(node.value, scope), node.attr
            return lambda frame, value: assign_attribute(owner(frame), name, value)
        if isinstance(node, ast.Subscript):
            owner, key = self.value(node.value, scope), self.value(node.slice, scope)
            return lambda frame, value: set_item(owner(frame), key(frame), value)
        assert isinstance(node, ast.Tuple | ast.List)
        parts = [self.target(part, scope) for part in node.elts]
        star = next((i for i, n in enumerate(node.elts) if isinstance(n, ast.Starred)), None)

        def assign(frame: Frame, value: Any) -> None:
            for part, item in zip(parts, unpack(value, len(parts), star), strict=True):
                part(frame, item)

        return assign

    def _apply(
        self, operate: Any, line: int | None, first: ast.expr, second: ast.expr, scope: Scope
    ) -> Getter:
        left, right = self.value(first, scope), self.value(second, scope)
        state, number = self.execution.state, line or 0

        def apply(frame: Frame) -> Any:
            a, b = left(frame), right(frame)
            frame.line = state.line = number
            return operate(a, b)

        return apply

    def _unary(self, op: ast.unaryop, operand: Getter) -> Getter:
        if not isinstance(op, ast.Not):
            return lambda frame: unary(UNARY[type(op)], operand(frame))

        def negate(frame: Frame) -> Any:
            value = operand(frame)
            if converter := converter_of(value, frame):
                return converter.negate(value)
            return not truth(value, frame)

        return negate

    def _chain(self, node: ast.Compare, scope: Scope) -> Getter:
        operands = [self.value(n, scope) for n in (node.left, *node.comparators)]

        def compare(frame: Frame, left: Any, place: int) -> Any:
            right = operands[place + 1](frame)
            result = BINARY[type(node.ops[place])](left, right)
            if place + 1 == len(node.ops):
                return result
            if converter := converter_of(result, frame):
                return converter.choose(
                    result, lambda: compare(frame, right, place + 1), lambda: result
                )
            return compare(frame, right, place + 1) if truth(result, frame) else result

        return lambda frame: compare(frame, operands[0](frame), 0)

    def _call(self, node: ast.Call, scope: Scope, order_ignored: bool = False) -> Getter:
        callee, args = self.value(node.func, scope), self._arguments(node, scope)
        keywords = [(keyword.arg, self.value(keyword.value, scope)) for keyword in node.keywords]
        # In a chain over several lines, each method call belongs to the line of its name.
        line = (isinstance(node.func, ast.Attribute) and node.func.end_lineno) or node.lineno
        execution, state = self.execution, self.execution.state
        if isinstance(node.func, ast.Name) and node.func.id == "super" and not node.args:
            return self._super(scope)

        def invoke(frame: Frame) -> Any:
            function, given = callee(frame), args(frame)
            named = _keywords(keywords, frame) if keywords else {}
            frame.line = state.line = line
            try:
                if type(function) in (Function, Native) and not order_ignored:
                    return function(*given, **named)
                execution.order_ignored = order_ignored and _is_ordered_by_chance(function, given)
                return call(function, *given, **named)
            except StopIteration as error:
                raise WrappedStopIteration(error) from None
            finally:
                execution.order_ignored = False

        return invoke

    def _arguments(self, node: ast.Call, scope: Scope) -> Callable[[Frame], list[Any]]:
        """`sorted(os.listdir(path))` is certain, although the listing alone is not."""
        match node:
            case ast.Call(ast.Name("sorted" | "len" as name), [ast.Call() as inner], []):
                if scope.find(name) is None and name not in self.outline.assigned:
                    argument = self._call(inner, scope, order_ignored=True)
                    return lambda frame: [argument(frame)]
        return self.value_list(node.args, scope)

    def _super(self, scope: Scope) -> Getter:
        if scope.parent is None or scope.parent.kind != "class" or not scope.first_parameter:
            return refusal("super() outside a method")
        return lambda frame: Super(
            frame.up(1).values["__class__"], frame.values[scope.first_parameter]
        )

    def _field(self, node: ast.FormattedValue, scope: Scope) -> Getter:
        value = self.value(node.value, scope)
        spec = self.value(node.format_spec or ast.Constant(""), scope)
        if node.conversion < 0:
            return lambda frame: formatted(value(frame), spec(frame))
        convert = CONVERSIONS[chr(node.conversion)]
        return lambda frame: formatted(show(value(frame), convert), spec(frame))

    def _named(self, node: ast.NamedExpr, scope: Scope) -> Getter:
        value, store = self.value(node.value, scope), self.target(node.target, scope)

        def assign(frame: Frame) -> Any:
            store(frame, result := value(frame))
            return result

        return assign


def converter_of(condition: Any, frame: Frame) -> Converter | None:
    """The converter that puts this condition into a graph, or None if Python decides it."""
    return frame.converter if frame.converter and frame.converter.converts(condition) else None


def truth(value: Any, frame: Frame) -> bool:
    """Decide a condition in a place where it cannot go into a graph."""
    if value is True or value is False:
        return value
    if converter_of(value, frame):
        raise Unsupported("a loop or an assertion that depends on a symbolic tensor")
    return bool(call_real(bool, value))


def _and_or(is_or: bool, operands: list[Getter]) -> Getter:
    def evaluate(frame: Frame, start: int = 0) -> Any:
        for place in range(start, len(operands) - 1):
            value = operands[place](frame)
            if converter := converter_of(value, frame):
                return branch(converter, value, frame, place + 1)
            if truth(value, frame) is is_or:
                return value
        return operands[-1](frame)

    def branch(converter: Converter, value: Any, frame: Frame, rest: int) -> Any:
        sides = [lambda: value, lambda: evaluate(frame, rest)]
        return converter.choose(value, *(sides if is_or else reversed(sides)))

    return evaluate


def _conditional(test: Getter, yes: Getter, no: Getter) -> Getter:
    def evaluate(frame: Frame) -> Any:
        value = test(frame)
        if converter := converter_of(value, frame):
            return converter.choose(value, lambda: yes(frame), lambda: no(frame))
        return yes(frame) if truth(value, frame) else no(frame)

    return evaluate


def _is_ordered_by_chance(function: Any, given: list[Any]) -> bool:
    """Does the call list a folder, or the items of a set?"""
    plain = all(isinstance(arg, str | set | frozenset) for arg in given)
    listing = isinstance(function, Native) and function.name in ("glob", "iterdir", "listdir")
    return plain and (listing or function is list or function is tuple)


def _keywords(keywords: list[tuple[str | None, Getter]], frame: Frame) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for name, value in keywords:
        more = {name: value(frame)} if name else double_starred(value(frame))
        if named.keys() & more.keys():
            raise Unsupported("giving one keyword argument twice")
        if not name and not all(isinstance(key, str) for key in more):
            raise as_program_error(TypeError("keywords must be strings"))
        named |= more
    return named
