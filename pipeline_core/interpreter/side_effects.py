"""Might a function change something outside itself? The answer errs towards yes."""

import ast
from collections.abc import Iterator
from typing import Any

from pipeline_core.interpreter.scope import Frame, bound_names

_MUTATING_METHODS = {
    *("append", "appendleft", "extend", "insert", "add", "update", "setdefault", "clear"),
    *("pop", "popleft", "popitem", "remove", "discard", "sort", "reverse", "fill", "shuffle"),
    *("write", "writelines", "read", "readline", "readlines", "send"),
}


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _look_up(name: str, frame: Frame | None) -> Any:
    while frame is not None and name not in frame.values:
        frame = frame.parent
    return frame and frame.values[name]


def has_side_effects(code: ast.AST, closure: Frame, seen: set[ast.AST]) -> bool:
    if code in seen:
        return False
    seen.add(code)
    nodes = list(ast.walk(code))
    # Parameters do not count as local, since they hold the caller's objects.
    local = {"", *bound_names(nodes)}
    for node in nodes:
        match node:
            case ast.Global() | ast.Nonlocal() | ast.Attribute(attr="random"):
                return True
            case ast.Attribute() | ast.Subscript() if _root(node) not in local:
                if (
                    not isinstance(node.ctx, ast.Load)
                    or getattr(node, "attr", "") in _MUTATING_METHODS
                ):
                    return True
            case ast.Name(name) if name not in local:
                if _has_state(name, _look_up(name, closure), seen):
                    return True
    return False


def _has_state(name: str, value: Any, seen: set[ast.AST]) -> bool:
    if hasattr(type(value), "has_side_effects"):
        return bool(value.has_side_effects(seen))
    home = (value if isinstance(value, type) else type(value)).__module__
    return "random" in (name + home) or isinstance(value, Iterator) or home == "__main__"
