"""Lists, tuples, sets and dicts, written out or as comprehensions."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.bindings import Bindings
from pipeline_core.interpreter.functions import Generator
from pipeline_core.interpreter.iteration import collect, is_iterable, iterate, measured
from pipeline_core.interpreter.program_errors import call_real
from pipeline_core.interpreter.scope import Frame, Getter, Scope, Setter

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def refusal(what: str) -> Callable[..., Any]:
    """A closure that refuses when it is run, so that code which is never reached may stay."""

    def refuse(*_: object) -> Any:
        raise Unsupported(what)

    return refuse


class Displays(Bindings):
    node_count = 0  # A statement's price in steps grows with the nodes compiled for it.

    def value(self, node: ast.expr | None, scope: Scope) -> Getter:
        raise NotImplementedError

    def target(self, node: ast.expr, scope: Scope) -> Setter:
        raise NotImplementedError

    def value_list(self, nodes: Sequence[ast.expr], scope: Scope) -> Callable[[Frame], list[Any]]:
        stars = [isinstance(node, ast.Starred) for node in nodes]
        parts = [self.value(n.value if isinstance(n, ast.Starred) else n, scope) for n in nodes]

        def with_stars(frame: Frame) -> list[Any]:
            items = []
            for star, part in zip(stars, parts, strict=True):
                items += _starred(part(frame)) if star else [part(frame)]
            return items

        return with_stars if any(stars) else lambda frame: [part(frame) for part in parts]

    def iterable(self, node: ast.expr, scope: Scope) -> Getter:
        """What a loop runs over. CPython freezes a set of constants twice, which sets its order."""
        if not (isinstance(node, ast.Set) and _is_constant(node)):
            return self.value(node, scope)
        items = self.value_list(node.elts, scope)
        return lambda frame: frozenset([*frozenset(measured(items(frame)))])

    def _display(self, node: ast.List | ast.Tuple | ast.Set, scope: Scope) -> Getter:
        items, track = self.value_list(node.elts, scope), self.execution.track
        if isinstance(node, ast.Set):
            items = (
                self.iterable(node, scope) if len(node.elts) > 2 and _is_constant(node) else items
            )
            return lambda frame: track(call_real(set, measured(items(frame))))
        if len(node.elts) > 8 or any(isinstance(n, ast.Starred) for n in node.elts):
            kind = list if isinstance(node, ast.List) else tuple
            return lambda frame: track(kind(items(frame)))
        return items if isinstance(node, ast.List) else lambda frame: tuple(items(frame))

    def _dict(self, keys: list[ast.expr | None], values: list[ast.expr], scope: Scope) -> Getter:
        pairs = [
            (key and self.value(key, scope), self.value(value, scope))
            for key, value in zip(keys, values, strict=True)
        ]

        def build(frame: Frame) -> Any:
            made: dict[Any, Any] = {}
            for key, value in pairs:
                if key:
                    call_real(made.__setitem__, measured(key(frame)), value(frame))
                else:
                    made.update(double_starred(value(frame)))
            return self.execution.track(made)

        return build

    def _comprehension(self, node: Comprehension, scope: Scope) -> Getter:
        clauses, execution = node.generators, self.execution
        if any(clause.is_async for clause in clauses):
            return refusal("async for")
        outermost, before = self.iterable(clauses[0].iter, scope), self.node_count
        name = f"<{type(node).__name__.lower().replace('generatorexp', 'genexpr')}>"
        inner = scope.child("comprehension", name, [clause.target for clause in clauses], [])
        sources = [self.iterable(clause.iter, inner) for clause in clauses[1:]]
        targets = [self.target(clause.target, inner) for clause in clauses]
        tests = [[self.value(test, inner) for test in clause.ifs] for clause in clauses]
        pair = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
        element, price = self.value(pair, inner), (self.node_count - before) // 4

        def loop(frame: Frame, level: int, items: Iterable[Any]) -> Iterator[Any]:
            for item in items:
                execution.spend(price)
                targets[level](frame, item)
                for test in tests[level]:
                    if not call_real(bool, test(frame)):
                        break
                else:
                    if level == len(sources):
                        yield element(frame)
                    else:
                        yield from loop(frame, level + 1, iterate(sources[level](frame)))

        def build(frame: Frame) -> Any:
            source = outermost(frame)
            frame.line = execution.state.line = node.lineno
            # Python opens the outermost iterable at once, and opening a dataset has effects.
            items: Any = loop(Frame({}, frame, frame.converter), 0, iterate(source))
            if isinstance(node, ast.GeneratorExp):
                return Generator(items)
            if isinstance(node, ast.ListComp):
                return execution.track(list(items))
            if isinstance(node, ast.SetComp):
                return execution.track(call_real(set, map(measured, items)))
            return execution.track(
                call_real(dict, ((measured(key), value) for key, value in items))
            )

        return build


def _is_constant(node: ast.Set) -> bool:
    forms = ast.Constant | ast.UnaryOp | ast.BinOp | ast.Tuple
    parts = [part for item in node.elts for part in ast.walk(item) if isinstance(part, ast.expr)]
    return all(isinstance(part, forms) for part in parts)


def _starred(value: Any) -> list[Any]:
    if not is_iterable(value):
        raise Unsupported(f"* before a {type(value).__name__}")
    return collect(value)


def double_starred(value: Any) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise Unsupported(f"** before a {type(value).__name__}")
    measured(list(value))
    return value
