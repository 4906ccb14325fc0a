"""Statements that never fail. Conditions are assumed, and long loops are cut short."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from pipeline_core.engine.long_len import long_len
from pipeline_core.interpreter.classes import is_program_class, make_class
from pipeline_core.interpreter.functions import Generator, run_to_end
from pipeline_core.interpreter.iteration import iterate
from pipeline_core.interpreter.operators import IN_PLACE
from pipeline_core.interpreter.scope import Frame, Getter, Scope, bound_names, walk_scope
from pipeline_core.interpreter.statements import BREAK, CONTINUE, Action, Block, Pausable
from pipeline_core.reading import containers
from pipeline_core.reading.expressions import GAPS, LenientExpressions, operate
from pipeline_core.reading.opaque import Opaque, derived
from pipeline_core.reading.structure import Loop, ProgramClass
from pipeline_core.reading.vocabulary import concerns_pipelines

_MOST_TURNS = 8  # A longer loop that does anything opaque stops after its second turn.
_LOOP_STEPS = 20_000  # Any loop stops once it has taken so many steps.
_LONGEST_CODE = 60  # Characters of a condition, as it is quoted.
_GROWING = ("append", "extend", "add", "insert", "update")
_EXITS = (ast.Raise, ast.Return, ast.Continue, ast.Break)


class LenientStatements(LenientExpressions):
    def statement(self, node: ast.stmt, scope: Scope) -> Action:
        match node:
            case ast.Raise() | ast.Assert() | ast.Delete():
                return lambda frame: None
            case ast.AugAssign(target, op, value):
                load = ast.parse(ast.unparse(target), mode="eval").body
                for part in ast.walk(load):
                    ast.copy_location(part, target)
                both, store = self.value_list([load, value], scope), self.target(target, scope)
                return lambda frame: store(frame, operate(type(op), *both(frame), table=IN_PLACE))
            case ast.ClassDef(keywords=[_, *_]):
                plain = ast.ClassDef(node.name, node.bases, [], node.body, node.decorator_list)
                return self.statement(ast.copy_location(plain, node), scope)
            case ast.AsyncFunctionDef() | ast.Match() | ast.TryStar():
                return lambda frame: None
        return super().statement(node, scope)

    def _if(self, node: ast.If, scope: Scope, rest: Callable[[], Sequence[ast.stmt]]) -> Block:
        test = self._condition(node.test, scope, node)
        yes, no = self.block(node.body, scope), self.block(node.orelse, scope)

        def decide(frame: Frame) -> Pausable:
            return (yield from (yes if test(frame) else no)(frame))

        return decide

    def _lenient(self, node: ast.expr | None, scope: Scope) -> Getter | None:
        if not isinstance(node, ast.IfExp):
            return super()._lenient(node, scope)
        test = self._condition(node.test, scope, node)
        yes, no = self.value(node.body, scope), self.value(node.orelse, scope)
        return lambda frame: yes(frame) if test(frame) else no(frame)

    def _condition(self, test: ast.expr, scope: Scope, whole: ast.If | ast.IfExp) -> Getter:
        """Decides a test. A guess is listed if the branches differ in what they build."""
        if isinstance(test, ast.BoolOp):
            parts = [self._condition(part, scope, whole) for part in test.values]
            combine = all if isinstance(test.op, ast.And) else any
            return lambda frame: combine(part(frame) for part in parts)
        source, now = self.value(test, scope), self.state

        def decide(frame: Frame) -> bool:
            value = source(frame)
            if not isinstance(value, Opaque):
                return _is_true(value)
            if (known := now.stand_ins.known(value)) is not None:
                return known
            default = _preferred(whole)
            default = now.stand_ins.likely(value) if default is None else default
            if not now.traced and concerns_pipelines(whole):
                code = ast.unparse(test)[:_LONGEST_CODE]
                name = code if re.fullmatch(r"[\w.]+", code) else f"if@{test.lineno}"
                default = now.stand_ins.chosen(name, default)
                now.stand_ins.list_condition("condition", name, default, test.lineno, code)
            now.stand_ins.note_decision(value, default)
            return bool(default)

        return decide

    def _for(self, node: ast.For, scope: Scope) -> Block:
        source, store = self.value(node.iter, scope), self.target(node.target, scope)
        body, now = self._loop(node, scope), self.state

        def loop(frame: Frame) -> Pausable:
            items, now.line = source(frame), node.lineno
            if not containers.is_unknown(items) and items != []:
                return (yield from body(frame, *_counted(items), store))
            reads = len(now.reading.reads)
            item = containers.item_of(items, node)
            for read in now.reading.reads[reads:]:
                read.targets = list(bound_names(ast.walk(node.target)))
            return (yield from body(frame, iter([item]), -containers.turns(items), store))

        return loop

    def _while(self, node: ast.While, scope: Scope) -> Block:
        test, body = self.value(node.test, scope), self._loop(node, scope)

        def turns(frame: Frame) -> Iterator[None]:
            while isinstance(value := test(frame), Opaque) or _is_true(value):
                self.state.opaque_calls += isinstance(value, Opaque)
                yield None

        def loop(frame: Frame) -> Pausable:
            return (yield from body(frame, turns(frame), None, lambda frame, item: None))

        return loop

    def _loop(self, node: ast.For | ast.While, scope: Scope) -> Callable[..., Pausable]:
        """A negative `size` is that of a loop whose one item stands for so many."""
        body, after = self.block(node.body, scope), self.block(node.orelse, scope)
        grown = [(self.value(n, scope), self.target(n, scope)) for n in _grown(node)]
        execution, now = self.execution, self.state

        def run(frame: Frame, items: Iterator[Any], size: int | None, store: Any) -> Pausable:
            outer, last_step = now.loops, execution.steps - _LOOP_STEPS
            stages = len(now.reading.stages)
            short, calls = size is not None and size <= _MOST_TURNS, now.opaque_calls
            whole, now.loops = (size or 0) >= 0, (*outer, Loop(node, abs(size or 2)))
            try:
                for turn, item in enumerate(items):
                    is_opaque = turn >= 2 and not short and now.opaque_calls > calls
                    if is_opaque or execution.steps < last_step:
                        whole = False
                        if any(not s.is_inner for s in now.reading.stages[stages:] if s.variables):
                            now.line = node.lineno
                            now.assume("cut_loop", count=turn)
                        break
                    store(frame, item)
                    if (jump := (yield from body(frame))) not in (None, CONTINUE):
                        if jump is not BREAK:
                            return jump
                        break
            finally:
                now.loops = outer
            for load, put in () if whole else grown:
                if not isinstance(value := load(frame), dict):
                    put(frame, containers.widened(value))
            return (yield from after(frame))

        return run

    def _with(self, node: ast.With, items: Sequence[ast.withitem], scope: Scope) -> Block:
        sources = [self.value(item.context_expr, scope) for item in items]
        stores = [self.target(i.optional_vars, scope) if i.optional_vars else None for i in items]
        body = self.block(node.body, scope)

        def manage(frame: Frame) -> Pausable:
            for source, store in zip(sources, stores, strict=True):
                manager = source(frame)
                if store:
                    store(frame, manager)
            return (yield from body(frame))

        return manage

    def _yield(
        self, node: ast.Yield | ast.YieldFrom, targets: list[ast.expr], scope: Scope
    ) -> Block:
        value = self.value(node.value, scope)

        def pause(frame: Frame) -> Pausable:
            given = value(frame)
            yield containers.item_of(given) if isinstance(node, ast.YieldFrom) else given
            return None

        return pause

    def _class(self, node: ast.ClassDef, scope: Scope) -> Getter:
        inner = scope.child("class", node.name, node.body, [])
        bases, body = self.value_list(node.bases, scope), self.block(node.body, inner)
        targets = [part.target for part in node.body if isinstance(part, ast.AnnAssign)]
        annotated = tuple(dict.fromkeys(t.id for t in targets if isinstance(t, ast.Name)))

        def define(frame: Frame) -> Any:
            given = bases(frame)
            own = [base for base in given if isinstance(base, type) and is_program_class(base)]
            namespace = Frame({}, frame)
            run_to_end(body(namespace))
            members = {
                name: value
                for name, value in namespace.values.items()
                if not name.startswith("__") or name in ("__init__", "__call__")
            }
            try:
                made = namespace.values["__class__"] = make_class(
                    node.name, own, members, annotated
                )
            except GAPS:
                return derived(members)
            others = (
                n for n, base in zip(node.bases, given, strict=False) if isinstance(base, Opaque)
            )
            names = tuple(ast.unparse(n).partition("[")[0].rpartition(".")[2] for n in others)
            self.state.reading.classes[made] = ProgramClass(node, names, namespace.values)
            return made

        return define

    def _decorated(
        self, node: ast.FunctionDef | ast.ClassDef, make: Getter, scope: Scope
    ) -> Action:
        decorators = self.value_list(node.decorator_list, scope)
        store = self.store(node.name, scope)

        def define(frame: Frame) -> None:
            wrappers, value = decorators(frame), make(frame)
            for wrapper in reversed(wrappers):
                # A decorator such as `tf.function` leaves what the function does as it is.
                wrapped = wrapper if isinstance(wrapper, Opaque) else self.call(wrapper, value)
                value = value if isinstance(wrapped, Opaque) else wrapped
            store(frame, value)

        return define

    def _annotation_names(self, node: ast.FunctionDef | ast.Lambda) -> list[ast.expr]:
        return []


def _counted(items: Any) -> tuple[Iterator[Any], int | None]:
    """The items, and their number if it can be told without running the program's own code."""
    iterator = _until_failure(items)
    if isinstance(items, Generator):
        return iterator, None
    if isinstance(items, list | tuple | dict | range):
        return iterator, long_len(items)
    first = list(islice(iterator, _MOST_TURNS + 1))
    return chain(first, iterator), len(first) if len(first) <= _MOST_TURNS else None


def _until_failure(items: Any) -> Iterator[Any]:
    with suppress(*GAPS):
        yield from iterate(items)


def _is_true(value: Any) -> bool:
    try:
        return bool(value)
    except GAPS:
        return True


def _preferred(node: ast.If | ast.IfExp) -> bool | None:
    """The branch in which the program goes on, or else the only one that builds something."""
    if isinstance(node, ast.IfExp):
        return None
    yes, no = (any(map(concerns_pipelines, side)) for side in (node.body, node.orelse))
    if not yes and _exits(node.body):
        return False
    last = node
    while len(last.orelse) == 1 and isinstance(last.orelse[0], ast.If):
        last = last.orelse[0]
    if last.orelse and isinstance(last.orelse[-1], ast.Raise):
        return True
    return yes if yes != no and node.orelse else None


def _exits(body: Sequence[ast.stmt]) -> bool:
    last = body[-1]
    return isinstance(last, _EXITS) or (isinstance(last, ast.Expr) and "exit(" in ast.unparse(last))


def _grown(loop: ast.For | ast.While) -> list[ast.expr]:
    """The lists and counts that a loop adds to."""
    found: dict[str, ast.expr] = {}
    for node in walk_scope(loop.body):
        match node:
            case ast.Call(ast.Attribute(ast.Name() | ast.Attribute() as owner, name)):
                found |= {ast.unparse(owner): owner} if name in _GROWING else {}
            case ast.AugAssign(ast.Name() as owner):
                found[owner.id] = owner
            case ast.Assign([ast.Name() as owner], ast.Call() as call):
                uses = chain.from_iterable(map(ast.walk, call.args))
                joins = re.search("concat|append|stack", ast.unparse(call.func))
                if joins and any(getattr(n, "id", "") == owner.id for n in uses):
                    found[owner.id] = owner
    return list(found.values())
