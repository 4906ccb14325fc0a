"""What a class of the program's inherits, and which code it can reach."""

import ast
from collections.abc import Iterator, Mapping

from pipeline_core.interpreter.functions import Function
from pipeline_core.reading.structure import ProgramClass, Reading

Classes = Mapping[type, ProgramClass]


def lineage(classes: Classes, kind: type) -> list[ProgramClass]:
    """The class and those of its ancestors that the program defines, nearest first."""
    return [classes[each] for each in kind.__mro__ if each in classes]


def base_names(classes: Classes, kind: type) -> set[str]:
    """Of its ancestors that the program does not define."""
    return {name for each in lineage(classes, kind) for name in each.opaque_bases}


def is_loader_class(reading: Reading, kind: object) -> bool:
    if not (reading.is_pytorch and isinstance(kind, type) and kind in reading.classes):
        return False
    return "DataLoader" in base_names(reading.classes, kind)


def method_of(classes: Classes, kind: type, name: str) -> Function | None:
    found = (each.members.get(name) for each in lineage(classes, kind))
    return next((member for member in found if isinstance(member, Function)), None)


def reachable(reading: Reading, *roots: ast.AST) -> Iterator[ast.AST]:
    """Their nodes, and those of each function and class of the program that they name."""
    nodes = reading.outline.nodes
    defined = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    pending, seen = list(roots), set(roots)
    while pending:
        for node in ast.walk(pending.pop()):
            yield node
            word = _word(node)
            named = [d for d in defined if d.name == word and d not in seen and word[:2] != "__"]
            seen.update(named)
            pending += named


def reachable_names(reading: Reading, kind: type) -> set[str]:
    roots = (each.node for each in lineage(reading.classes, kind))
    return set(map(_word, reachable(reading, *roots)))


def _word(node: ast.AST) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")
