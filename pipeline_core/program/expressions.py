"""Evaluates expressions, one branch per form. Program text never reaches `eval`."""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pipeline_core.engine.errors import Failure, Limit, Unsupported
from pipeline_core.program.library import attribute
from pipeline_core.program.scope import FROM_PROGRAM, Function, Scope
from pipeline_core.tf.base import Exposed
from pipeline_core.tf.runtime import Runtime

MAX_STEPS = 1_000_000

OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, container: item in container,
    ast.NotIn: lambda item, container: item not in container,
}
_CONVERSIONS: dict[int, Callable[[Any], Any]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call, but never pass off a gap in the simulation as an error that TensorFlow would raise."""
    try:
        return function(*args, **kwargs)
    except (Failure, StopIteration):
        raise
    except Exception as error:
        ours = str(getattr(function, "__module__", "")).startswith("pipeline_core.tf")
        if FROM_PROGRAM in getattr(error, "__notes__", ()):
            raise
        if ours or any(isinstance(value, Exposed) for value in (function, *args)):
            raise Unsupported(f"this use of TensorFlow ({error})") from error
        raise


def refusal(node: ast.AST) -> Unsupported:
    return Unsupported(f"Python's {type(node).__name__} syntax")


class Expressions:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.depth = 0
        self.line = 0  # In the module's own frame; `runtime.line` follows into functions.
        self._steps = 0

    def at(self, line: int) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise Limit(f"the program took more than {MAX_STEPS:,} steps")
        self.runtime.line = line
        if not self.depth:
            self.line = line

    def run_function(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Any:
        raise NotImplementedError

    def function(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Function:
        return Function(node, self._spread(node.args.defaults, scope), scope, self.run_function)

    def operate(self, op: ast.AST, *operands: Any) -> Any:
        if type(op) not in OPERATORS:
            raise refusal(op)
        return call(OPERATORS[type(op)], *operands)

    def value(self, node: ast.expr | None, scope: Scope) -> Any:
        match node:
            case None:
                return None
            case ast.Constant():
                return node.value
            case ast.Name():
                return scope.get(node.id)
            case ast.Attribute():
                owner = self.value(node.value, scope)
                self.at(node.end_lineno or node.lineno)
                return attribute(owner, node.attr)
            case ast.Call():
                return self._call(node, scope)
            case ast.Subscript():
                owner, key = self.value(node.value, scope), self.value(node.slice, scope)
                return call(operator.getitem, owner, key)
            case ast.Slice():
                return slice(*(self.value(n, scope) for n in (node.lower, node.upper, node.step)))
            case ast.BinOp():
                return self.operate(node.op, *self._spread([node.left, node.right], scope))
            case ast.UnaryOp():
                return self.operate(node.op, self.value(node.operand, scope))
            case ast.BoolOp():
                for operand in node.values[:-1]:
                    result = self.value(operand, scope)
                    if bool(result) == isinstance(node.op, ast.Or):
                        return result
                return self.value(node.values[-1], scope)
            case ast.Compare():
                return self._compare(node, scope)
            case ast.IfExp():
                return self.value(node.body if self.value(node.test, scope) else node.orelse, scope)
            case ast.List():
                return self._spread(node.elts, scope)
            case ast.Tuple():
                return tuple(self._spread(node.elts, scope))
            case ast.Dict() if None not in node.keys:
                pairs = zip(node.keys, node.values, strict=True)
                return {self.value(key, scope): self.value(item, scope) for key, item in pairs}
            case ast.ListComp():
                return [self.value(node.elt, inner) for inner in self._loops(node, scope)]
            case ast.GeneratorExp():
                return (self.value(node.elt, inner) for inner in self._loops(node, scope))
            case ast.DictComp():
                loops = self._loops(node, scope)
                return {self.value(node.key, s): self.value(node.value, s) for s in loops}
            case ast.JoinedStr():
                return "".join(self._spread(node.values, scope))
            case ast.FormattedValue():
                result = self.value(node.value, scope)
                if node.conversion in _CONVERSIONS:
                    result = _CONVERSIONS[node.conversion](result)
                return call(format, result, self.value(node.format_spec, scope) or "")
            case ast.Lambda():
                return self.function(node, scope)
        raise refusal(node)

    def assign(self, target: ast.expr, value: Any, scope: Scope) -> None:
        match target:
            case ast.Name():
                scope.values[target.id] = value
                if isinstance(value, Exposed) and value.built is not None:
                    self.runtime.world.observer.named(value.built, target.id)
            case ast.Subscript():
                owner, key = self.value(target.value, scope), self.value(target.slice, scope)
                call(operator.setitem, owner, key, value)
            case ast.Tuple() | ast.List():
                if any(isinstance(part, ast.Starred) for part in target.elts):
                    raise Unsupported("unpacking with *")
                wanted = len(target.elts)
                # One more than fits is enough to fail on, even if the supply is endless.
                items = [item for _, item in zip(range(wanted + 1), value, strict=False)]
                if len(items) > wanted:
                    raise ValueError(f"too many values to unpack (expected {wanted})")
                if len(items) < wanted:
                    counts = f"expected {wanted}, got {len(items)}"
                    raise ValueError(f"not enough values to unpack ({counts})")
                for part, item in zip(target.elts, items, strict=True):
                    self.assign(part, item, scope)
            case _:
                raise Unsupported("assigning to an attribute")

    def _spread(self, nodes: Iterable[ast.expr], scope: Scope) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += call(list, self.value(node.value, scope))
            else:
                values.append(self.value(node, scope))
        return values

    def _call(self, node: ast.Call, scope: Scope) -> Any:
        function = self.value(node.func, scope)
        args = self._spread(node.args, scope)
        kwargs = {}
        for keyword in node.keywords:
            if keyword.arg is None:
                raise Unsupported("passing arguments with **")
            kwargs[keyword.arg] = self.value(keyword.value, scope)
        # In a chain over several lines, each method call belongs to the line of its name.
        self.at(node.func.end_lineno or node.lineno)
        return call(function, *args, **kwargs)

    def _compare(self, node: ast.Compare, scope: Scope) -> Any:
        left = self.value(node.left, scope)
        for op, comparator in zip(node.ops, node.comparators, strict=True):
            right = self.value(comparator, scope)
            result = self.operate(op, left, right)
            if comparator is not node.comparators[-1] and not result:
                break
            left = right
        return result

    def _loops(
        self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp, scope: Scope
    ) -> Iterator[Scope]:
        inner = Scope(scope)

        def walk(level: int, items: Iterable[Any]) -> Iterator[Scope]:
            clause = node.generators[level]
            for item in items:
                self.at(node.lineno)
                self.assign(clause.target, item, inner)
                if not all(self.value(test, inner) for test in clause.ifs):
                    continue
                if level + 1 == len(node.generators):
                    yield inner
                else:
                    yield from walk(level + 1, self.value(node.generators[level + 1].iter, inner))

        # Python opens the outermost iterable at once, and opening a dataset has effects.
        return walk(0, call(iter, self.value(node.generators[0].iter, scope)))
