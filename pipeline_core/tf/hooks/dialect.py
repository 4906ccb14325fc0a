"""Which TensorFlow a program means by a plain `import tensorflow as tf`."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.outline import Outline
from pipeline_core.tf import names

_ITERATORS = ("make_one_shot_iterator", "make_initializable_iterator")
_EAGER = ("numpy", "as_numpy_iterator")


@lru_cache(maxsize=16)
def first_tf1_name(outline: Outline) -> tuple[str, int] | None:
    """The name that shows a program to be for TensorFlow 1, and its line.

    None if there is also a sign of TensorFlow 2, where that name is a mistake.
    """
    nodes = outline.nodes
    paths = list(_paths(nodes))
    if any(path[:2] == ["compat", "v1"] for _, path in paths):
        return None
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    used = {node.attr for node in attributes}
    old = [(line, f"tf.{'.'.join(path)}") for line, path in paths if _only_in_tf1(path)]
    old += [(node.end_lineno or 1, node.attr) for node in attributes if node.attr in _ITERATORS]
    if not old:
        return None
    if "enable_eager_execution" not in used:
        runs_graph = any(name.endswith("Session") or name in _ITERATORS for name in used)
        loops = any(isinstance(node, ast.For | ast.comprehension) for node in nodes)
        if (
            used.intersection(_EAGER)
            or any(_only_in_tf2(path) for _, path in paths if path[0] != "compat")
            or (not runs_graph and loops and "data" in used)
        ):
            return None
    line, name = min(old)
    return name, line


def _paths(nodes: list[ast.AST]) -> Iterator[tuple[int, list[str]]]:
    """Each dotted name below the module `tensorflow`, with its line."""
    roots: dict[str, list[str]] = {"tf": ["tensorflow"]}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = (node.module or "").split(".") if isinstance(node, ast.ImportFrom) else []
            for alias in node.names:
                path = [*start, *alias.name.split(".")]
                roots[alias.asname or (alias.name if start else path[0])] = (
                    path if alias.asname or start else path[:1]
                )
                if path[0] == "tensorflow" and path[1:]:
                    yield node.lineno, path[1:]
    for node in nodes:
        path, part = [], node
        while isinstance(part, ast.Attribute):
            path, part = [part.attr, *path], part.value
        if path and isinstance(part, ast.Name) and roots.get(part.id, [])[:1] == ["tensorflow"]:
            yield part.lineno, [*roots[part.id][1:], *path]


def _only_in_tf1(path: list[str]) -> bool:
    return not _has(names.TENSORFLOW, path) and _has(names.TENSORFLOW_1, path)


def _only_in_tf2(path: list[str]) -> bool:
    return _has(names.TENSORFLOW, path) and not _has(names.TENSORFLOW_1, path)


def _has(module: object, path: list[str]) -> bool:
    for name in path:
        if not isinstance(module, Module) or name not in module.members:
            return False
        module = module.members[name]
    return not isinstance(module, Module)
