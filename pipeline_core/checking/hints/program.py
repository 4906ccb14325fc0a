"""A program as the hints see it: what was read, and where each call stands in the text."""

import ast
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from pipeline_core.checking.remark import Remark
from pipeline_core.reading.structure import Pipeline, Reading, StageCall
from pipeline_core.reading.vocabulary import called_names

_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp)
PYTHON_CALLS = ("py_function", "numpy_function", "py_func")


def called(node: ast.AST | None) -> str:
    """The last word of the function's name, if the node is a call."""
    return last_word(node.func) if isinstance(node, ast.Call) else ""


def last_word(node: ast.AST | None) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")


def argument(call: ast.Call, position: int, name: str) -> ast.expr | None:
    named = [keyword.value for keyword in call.keywords if keyword.arg == name]
    return next(iter([*call.args[position : position + 1], *named]), None)


def position(node: ast.AST | None) -> tuple[object, ...]:
    """It tells nodes apart across two parses of one text, which a cached reading may rest on."""
    fields = "lineno", "col_offset", "end_lineno", "end_col_offset"
    return type(node), *(getattr(node, field, None) for field in fields)


class Program:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.nodes = reading, reading.outline.nodes
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self._calls = {position(call): call for call in self.calls}
        self.parents = {child: n for n in self.nodes for child in ast.iter_child_nodes(n)}

    def hint(self, key: str, line: int, about: StageCall, lesson: str = "", **facts: Any) -> Remark:
        """The code is the key's first word. A second word names a variant of its sentences."""
        names = tuple(p.name for p in self.reading.pipelines if about in p.stage.walk())
        return Remark(key.partition(".")[0], line, f"hint.{key}", facts, lesson, names)

    def stages(self, op: str, *roles: str) -> Iterator[tuple[Pipeline, StageCall]]:
        """The dataset stages of one kind in the pipelines that have one of these roles."""
        for pipeline in self.reading.pipelines:
            for stage in pipeline.stage.walk() if pipeline.role in roles else ():
                if stage.op == op and not stage.is_queue:
                    yield pipeline, stage

    def call(self, node: ast.AST | None) -> ast.Call | None:
        """The call in this program's tree that a node of the reading stands for."""
        return self._calls.get(position(node))

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """Innermost first, up to and including the node's function or the module."""
        while node in self.parents:
            yield (node := self.parents[node])
            if isinstance(node, _FUNCTIONS):
                return

    def scope(self, node: ast.AST) -> ast.AST:
        return [node, *self.ancestors(node)][-1]

    def loop(self, node: ast.AST) -> ast.AST | None:
        """The innermost loop of its own function that runs the node in each turn."""
        inside = {node, *self.ancestors(node)}
        for above in self.ancestors(node):
            first = getattr(above, "generators", [above])[0]
            if isinstance(above, _LOOPS) and getattr(first, "iter", None) not in inside:
                return above
        return None

    def branches(self, node: ast.AST) -> set[tuple[ast.AST, bool]]:
        """The conditions, handlers and `with` blocks that the node is under, each with its side."""
        path = [node, *self.ancestors(node)]
        return {
            (above, any(part is below for part in _else_of(above)))
            for below, above in pairwise(path)
            if isinstance(above, ast.If | ast.IfExp | ast.ExceptHandler | ast.With)
        }

    def uses(self, value: ast.AST) -> list[ast.Name]:
        """Where the variable that a value is assigned to is read, until it is assigned again."""
        statement = self.parents.get(value)
        if not isinstance(statement, ast.Assign) or not isinstance(statement.targets[0], ast.Name):
            return []
        name, scope, end = statement.targets[0].id, self.scope(value), statement.end_lineno or 0
        later = [
            node
            for node in self.nodes
            if isinstance(node, ast.Name) and node.id == name and node.lineno > end
            if self.scope(node) is scope
        ]
        stores = [self.parents[node] for node in later if isinstance(node.ctx, ast.Store)]
        last = min((getattr(store, "end_lineno", end) for store in stores), default=None)
        loads = [node for node in later if isinstance(node.ctx, ast.Load)]
        return [node for node in loads if last is None or node.lineno <= last]

    def runs_as_python(self, node: ast.AST) -> bool:
        """Whether it is in a function that a py_function calls for each element."""
        scope = self.scope(node)
        is_given = called(self.parents.get(scope)) in PYTHON_CALLS
        return is_given or getattr(scope, "name", None) in self._python_functions

    @cached_property
    def _python_functions(self) -> set[str]:
        given = [argument(call, 0, "func") for call in self.calls if called(call) in PYTHON_CALLS]
        names = {last_word(part) for node in given if node for part in ast.walk(node)}
        functions = [node for node in self.nodes if isinstance(node, ast.FunctionDef)]
        for function in functions:
            words = {last_word(part) for top in function.decorator_list for part in ast.walk(top)}
            names |= {function.name} if words & set(PYTHON_CALLS) else set()
        while more := {n for f in functions if f.name in names for n in called_names(f)} - names:
            names |= more
        return names

    def trains_on(self, pipeline: Pipeline) -> bool:
        """A dataset that nothing reads may get more stages in code that is not shown."""
        lines = {read.line for read in pipeline.reads if read.by == "loop"}
        loops = [node for node in self.nodes if isinstance(node, ast.For) and node.lineno in lines]
        if any("apply_gradients" in called_names(loop) for loop in loops):
            return True
        is_read = any(read.by == "fit" or read.passes > 1 for read in pipeline.reads)
        return is_read and pipeline.role == "training"

    @cached_property
    def has_guessed_length(self) -> bool:
        """A condition that was assumed decides how many elements some dataset gives."""
        lines = {a.facts["line"] for a in self.reading.assumptions if a.key == "condition"}
        return any(
            node.test.lineno in lines and called_names(node) & {"repeat", "take", "skip", "batch"}
            for node in self.nodes
            if isinstance(node, ast.If | ast.IfExp)
        )

    @cached_property
    def shuffles_elsewhere(self) -> bool:
        """It shuffles arrays, or has a shuffle in a branch or function that was not read."""
        read = {self.call(stage.node) for stage in self.reading.stages}
        names = "shuffle", "permutation", "sample", "shuffle_and_repeat"
        return any(called(call) in names and call not in read for call in self.calls)


def _else_of(node: ast.AST) -> list[ast.AST]:
    side = getattr(node, "orelse", [])
    return side if isinstance(side, list) else [side]
