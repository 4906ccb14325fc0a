"""Where variables live. A Scope is known from the text, and a Frame holds one call's values."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, Protocol

ScopeKind = Literal["module", "class", "function", "comprehension"]
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Frame:
    __slots__ = ("converter", "handling", "line", "parent", "unreadable", "values")

    def __init__(
        self, values: dict[str, Any], parent: Frame | None, converter: Converter | None = None
    ) -> None:
        self.values = values
        self.parent = parent
        self.converter = converter
        self.line = 0
        self.handling: tuple[Exception, int] | None = None  # For a bare `raise`, with its line.
        # Variables that a branch on a tensor left without a value, with what reading them raises.
        self.unreadable: dict[str, BaseException] | None = None

    def up(self, levels: int) -> Frame:
        frame = self
        for _ in range(levels):
            assert frame.parent is not None
            frame = frame.parent
        return frame

    def names(self) -> list[str]:
        """The variables that have a value here or in an enclosing frame."""
        here = [name for name in self.values if not name.startswith("__")]
        return [*here, *(self.parent.names() if self.parent else ())]


Getter = Callable[[Frame], Any]
Setter = Callable[[Frame, Any], None]
Branch = Callable[[], Any]


class Converter(Hashable, Protocol):
    """Turns a traced function's conditions on tensors into graph operations, as AutoGraph does."""

    def converts(self, condition: Any) -> bool:
        """Does a condition on this value go into the graph? Otherwise Python decides it."""

    def negate(self, condition: Any) -> Any:
        """`not condition`."""

    def choose(self, condition: Any, if_true: Branch, if_false: Branch) -> Any:
        """`if_true() if condition else if_false()`."""

    def split_if(self, node: ast.If, rest: Sequence[ast.stmt]) -> Sequence[list[ast.stmt]]:
        """The statements of the two branches. `rest` is what follows the `if` in its block."""

    def trace_if(
        self,
        condition: Any,
        statements: Sequence[ast.stmt],
        branches: Sequence[Branch],
        frame: Frame,
        scope: Scope,
    ) -> tuple[Any] | None:
        """Run both branches of an `if`. If they return, gives the result in a tuple of one."""

    def check_loop(self, items: Any) -> None:
        """Refuse a `for` loop that would go into the graph."""

    def call_builtin(self, function: Any, argument: Any) -> Any:
        """The result of `int`, `float` or `len`, or None if Python's own is to be called."""

    def rewrite_error(self, error: Exception) -> Exception:
        """The error as it leaves the outermost converted function."""


class Scope(NamedTuple):
    kind: ScopeKind
    parent: Scope | None = None
    name: str = ""  # The qualified name.
    locals: frozenset[str] = frozenset()
    globals: frozenset[str] = frozenset()
    first_parameter: str = ""  # `super()` reads it.

    def child(self, kind: ScopeKind, name: str, body: Iterable[ast.AST], given: list[str]) -> Scope:
        nodes = list(walk_scope(body))
        declared = {
            form: {name for node in nodes if isinstance(node, form) for name in node.names}
            for form in (ast.Global, ast.Nonlocal)
        }
        local = {*given, *bound_names(nodes)} - declared[ast.Global] - declared[ast.Nonlocal]
        shared, first = frozenset(declared[ast.Global]), "".join(given[:1])
        return Scope(kind, self, self.qualify(name), frozenset(local), shared, first)

    def qualify(self, name: str) -> str:
        joint = ".<locals>." if self.kind == "function" else "."
        return f"{self.name}{joint}{name}" if self.name else name

    def find(self, name: str, levels: int = 0) -> int | None:
        """How many frames up the name lives. None means among the globals."""
        if self.parent is None:
            return None
        if self.kind != "class" or not levels:  # Functions do not see their class's variables.
            if name in self.globals:
                return None
            if name in self.locals:
                return levels
        return self.parent.find(name, levels + 1)


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of one scope. Within a comprehension, only the targets of `:=` belong to it."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, _COMPREHENSIONS):
            pending += [n.target for n in ast.walk(node) if isinstance(n, ast.NamedExpr)]
        elif not isinstance(node, ast.FunctionDef | ast.Lambda | ast.ClassDef):
            pending += ast.iter_child_nodes(node)


def bound_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]


def parameters(args: ast.arguments) -> list[str]:
    """The parameters' names, in the order in which a code object lists them."""
    given = [*args.posonlyargs, *args.args, *args.kwonlyargs, args.vararg, args.kwarg]
    return [arg.arg for arg in given if arg]
