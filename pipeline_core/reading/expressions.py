"""Expressions that never fail: what cannot be computed gives an opaque value."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from pipeline_core.engine.errors import InternalError, Limit, Unsupported
from pipeline_core.interpreter.attributes import assign_attribute, attribute
from pipeline_core.interpreter.calls import call
from pipeline_core.interpreter.classes import Super, defines, is_program_class
from pipeline_core.interpreter.displays import Comprehension
from pipeline_core.interpreter.functions import Function, Method
from pipeline_core.interpreter.interpreter import Interpreter
from pipeline_core.interpreter.iteration import unpack
from pipeline_core.interpreter.operators import BINARY, UNARY, get_item, set_item, unary
from pipeline_core.interpreter.scope import Frame, Getter, Scope, Setter
from pipeline_core.reading import containers
from pipeline_core.reading.builtins import call_builtin
from pipeline_core.reading.classes import is_loader_class
from pipeline_core.reading.library import call_opaque
from pipeline_core.reading.opaque import Formula, Opaque, derived, inside
from pipeline_core.reading.state import State

# An error of the program may be the work of a stand-in, so it counts no more than a refusal.
GAPS = (Exception, Unsupported, Limit, InternalError)

_FORMULAS: dict[type, Callable[..., Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge},
    ast.USub: operator.neg,
    ast.Not: operator.not_,
}
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_MOST_RECURSION = 3


class LenientExpressions(Interpreter):
    state: State

    def undefined(self, node: ast.Name, frame: Frame) -> Any:
        raise NotImplementedError

    def value(self, node: ast.expr | None, scope: Scope) -> Getter:
        compute = self._lenient(node, scope) or super().value(node, scope)
        if node is None or isinstance(node, ast.Constant | ast.Lambda):
            return compute

        def evaluate(frame: Frame) -> Any:
            try:
                return compute(frame)
            except GAPS:
                return self.undefined(node, frame) if isinstance(node, ast.Name) else Opaque()

        return evaluate

    def _lenient(self, node: ast.expr | None, scope: Scope) -> Getter | None:
        match node:
            case ast.Attribute(owner, name):
                source = self.value(owner, scope)
                return lambda frame: self.attribute(source(frame), name, owner)
            case ast.Subscript(owner, key):
                both = self.value_list([owner, key], scope)
                return lambda frame: _item(*both(frame))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                both = self.value_list([left, right], scope)
                return lambda frame: operate(type(op), *both(frame))
            case ast.UnaryOp(op, operand):
                source = self.value(operand, scope)
                return lambda frame: _unary(type(op), source(frame))
            case ast.Call(func) if not (isinstance(func, ast.Name) and func.id == "super"):
                return self._lenient_call(node, scope)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._lenient_comprehension(node, scope)
        return None

    def attribute(self, owner: Any, name: str, node: ast.expr | None = None) -> Any:
        if isinstance(owner, Opaque):
            return containers.attribute_of(owner, name)
        if isinstance(owner, Super) and name == "__init__" and self._reaches_loader(owner.after):
            return Opaque("DataLoader")
        try:
            return attribute(owner, name)
        except GAPS:
            prefix = node.id if isinstance(node, ast.Name) else ""
            found = Opaque(f"{prefix}.{name}".lstrip("."), name, owner=owner)
        if is_program_class(type(owner)) and not name.startswith("__"):
            _assign_attribute(owner, name, found)  # Each use must meet the same stand-in.
        return found

    def _reaches_loader(self, kind: type) -> bool:
        """Is PyTorch's DataLoader the next class in line that has an `__init__`?"""
        return is_loader_class(self.state.reading, kind) and not defines(
            kind.__mro__[1:], "__init__"
        )

    def _own_loader(self, kind: type, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """An instance of a subclass of DataLoader is the loader that its `__init__` builds."""
        stages = self.state.reading.stages
        if not defines(kind.__mro__, "__init__"):
            return call_opaque(Opaque("DataLoader"), args, kwargs)
        before, instance = len(stages), call(kind, *args, **kwargs)
        built = next((stage for stage in stages[before:] if stage.op == "DataLoader"), None)
        if not built:
            return instance
        return Opaque(
            stage=built, parts={"sampler": Opaque(stage=built.inputs[0])} | vars(instance)
        )

    def _lenient_call(self, node: ast.Call, scope: Scope) -> Getter:
        callee, now = self.value(node.func, scope), self.state
        args = [
            (True, self.value(n.value, scope))
            if isinstance(n, ast.Starred)
            else (False, self.value(n, scope))
            for n in node.args
        ]
        keywords = [(keyword.arg, self.value(keyword.value, scope)) for keyword in node.keywords]
        line = (isinstance(node.func, ast.Attribute) and node.func.end_lineno) or node.lineno

        def invoke(frame: Frame) -> Any:
            function, given, named = callee(frame), list[Any](), dict[str, Any]()
            for starred, getter in args:
                value = getter(frame)
                given += value if starred and isinstance(value, list | tuple) else [value]
            for name, getter in keywords:
                value = getter(frame)
                named |= {name: value} if name else value if isinstance(value, dict) else {}
            outer, now.call, now.line = now.call, node, line
            try:
                return self.call(function, *given, **named)
            finally:
                now.call = outer

        return invoke

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self.execution.spend(5)
        own = function.function if isinstance(function, Method) else function
        if isinstance(own, Function):
            return self._call_own(function, own, args, kwargs)
        try:
            if isinstance(function, Opaque):
                return call_opaque(function, args, kwargs)
            if is_loader_class(self.state.reading, function):
                return self._own_loader(function, args, kwargs)
            return call_builtin(function, args, kwargs)
        except GAPS:
            result = derived(args, kwargs)
        if isinstance(function, Opaque):
            self.state.assume("unread_call", name=function.name)
        return result

    def _call_own(
        self, function: Any, own: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        running, code = self.state.running, own.definition.code
        if running.count(code) == _MOST_RECURSION:
            return derived(args, kwargs)
        running.append(code)
        try:
            return call(function, *args, **kwargs)
        except GAPS:
            return derived(args, kwargs)
        finally:
            running.pop()

    def iterable(self, node: ast.expr, scope: Scope) -> Getter:
        """A comprehension over an opaque value sees one item."""
        if isinstance(node, ast.Set):
            return super().iterable(node, scope)
        source, now = self.value(node, scope), self.state

        def items(frame: Frame) -> Any:
            value, now.line = source(frame), node.lineno
            if not containers.is_unknown(value):
                return value
            now.unknown_loops += 1
            return [containers.item_of(value, node)]

        return items

    def _lenient_comprehension(self, node: Comprehension, scope: Scope) -> Getter:
        # A generator expression is run at once, so that it is known whether it met an unknown.
        if isinstance(node, ast.GeneratorExp):
            node = ast.copy_location(ast.ListComp(node.elt, node.generators), node)
        build = self._comprehension(node, scope)

        def evaluate(frame: Frame) -> Any:
            before = self.state.unknown_loops
            result = build(frame)
            return result if self.state.unknown_loops == before else containers.widened(result)

        return evaluate

    def target(self, node: ast.expr, scope: Scope) -> Setter:
        if isinstance(node, ast.Attribute):
            owner, name = self.value(node.value, scope), node.attr
            return lambda frame, value: _assign_attribute(owner(frame), name, value)
        if isinstance(node, ast.Subscript):
            both = self.value_list([node.value, node.slice], scope)
            return lambda frame, value: _assign_item(value, *both(frame))
        if not isinstance(node, ast.Tuple | ast.List):
            return super().target(node, scope)
        parts = [self.target(part, scope) for part in node.elts]
        star = next((i for i, n in enumerate(node.elts) if isinstance(n, ast.Starred)), None)

        def assign(frame: Frame, value: Any) -> None:
            try:
                items = unpack(value, len(parts), star)
            except GAPS:
                items = containers.unpacked(value, len(parts))
            for part, item in zip(parts, items, strict=True):
                part(frame, item)

        return assign

    def on_assignment(self, value: Any, name: str) -> None:
        _name(value, name)


def _name(value: Any, name: str) -> None:
    if not isinstance(value, Opaque) or name == "_":
        return
    if value.stage and name not in value.stage.variables:
        value.stage.variables.append(name)
    for stage, *_ in value.origins[:1]:
        stage.variables += [name] * (stage.is_queue and not stage.variables)
    if not value.has_variable:
        value.label, value.has_variable = name, True


def _assign_attribute(owner: Any, name: str, value: Any) -> None:
    _name(value, name)
    if isinstance(owner, Opaque):
        owner.parts[name] = value
        return
    try:
        assign_attribute(owner, name, value)
    except GAPS:
        return


def _assign_item(value: Any, owner: Any, key: Any) -> None:
    if isinstance(key, str) and isinstance(value, Opaque) and value.stage:
        _name(value, key)
    if isinstance(owner, Opaque):
        owner.parts[containers.key_of(key)] = value
        changed = derived(owner, value)
        owner.origins, owner.random_calls = changed.origins, changed.random_calls
        return
    try:
        set_item(owner, key, value)
    except GAPS:
        return


def _item(owner: Any, key: Any) -> Any:
    if isinstance(owner, Opaque):
        return containers.subscript(owner, key)
    try:
        return get_item(owner, key)
    except GAPS:
        return containers.any_item(owner, key)


def operate(kind: type, a: Any, b: Any, *, table: dict[type, Any] = BINARY) -> Any:
    if kind in (ast.Is, ast.IsNot):
        return (a is b) == (kind is ast.Is)
    if kind in (ast.In, ast.NotIn) and (isinstance(a, Opaque) or isinstance(b, Opaque)):
        found = derived(a, b, formula=Formula(operator.contains, (b, a)))
        return found if kind is ast.In else _unary(ast.Not, found)
    if not (isinstance(a, Opaque) or isinstance(b, Opaque)):
        try:
            return table[kind](a, b)
        except GAPS:
            return derived(a, b)
    result = (
        derived(a, b, label="") if not any(x.origins for x in inside((a, b))) else derived(a, b)
    )
    if kind in _FORMULAS:
        result.formula = Formula(_FORMULAS[kind], (a, b))
    for array, other in (a, b), (b, a):
        if isinstance(other, int | float):
            result.shape, result.rows, result.label = array.shape, array.rows, array.label
            result.all_equal = array.all_equal
            result.dtype = array.dtype if "float" in array.dtype and kind in _ARITHMETIC else ""
    return result


def _unary(kind: type, value: Any) -> Any:
    if isinstance(value, Opaque):
        formula = Formula(_FORMULAS[kind], (value,)) if kind in _FORMULAS else None
        return derived(value, formula=formula)
    return not value if kind is ast.Not else unary(UNARY[kind], value)
