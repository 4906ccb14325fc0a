"""A program's text as the user gave it, and where each node of its tree lies in that text."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from pipeline_core.interpreter.outline import Outline

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
Placed = ast.expr | ast.stmt | ast.keyword


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


class NoFix(Exception):
    """The code does not have the form that this way of mending it needs."""


class Source:
    def __init__(self, text: str, outline: Outline) -> None:
        self.text, self.tree, self.nodes = text, outline.tree, outline.nodes
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self._starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text)), len(text)]

    def edited(self, edits: Iterable[Edit]) -> str:
        """Insertions at one place keep their order. An edit that is given twice counts once."""
        parts, done = [], 0
        for edit in sorted(dict.fromkeys(edits), key=lambda edit: edit[:2]):
            if edit.start < done:
                raise NoFix
            parts += [self.text[done : edit.start], edit.text]
            done = edit.end
        return "".join(parts) + self.text[done:]

    # Places

    def line(self, number: int) -> Edit:
        """The line with its ending."""
        start, end = self._starts[number - 1 : number + 1]
        return Edit(start, end, self.text[start:end])

    def start(self, node: Placed) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Placed) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def of(self, node: Placed) -> str:
        """Its code on one line, so that it can stand anywhere."""
        is_short = node.lineno == node.end_lineno
        return self.text[self.start(node) : self.end(node)] if is_short else ast.unparse(node)

    def _offset(self, number: int, column: int) -> int:
        """Prompts and margins were cut off before parsing, so known words tell the shift."""
        line = self.line(number)
        data, words = line.text.encode(), self._words[number]

        def fitting(shift: int) -> int:
            return sum(data.startswith(word, at + shift) for at, word in words if at + shift >= 0)

        shift = 0 if fitting(0) == len(words) else max([*range(len(data)), -1, -2], key=fitting)
        return line.start + len(data[: column + shift].decode(errors="ignore"))

    @cached_property
    def _words(self) -> dict[int, list[tuple[int, bytes]]]:
        words = defaultdict(list)
        for node in self.nodes:
            match node:
                case ast.Name(word) | ast.keyword(str(word)):
                    words[node.lineno].append((node.col_offset, word.encode()))
                case ast.Attribute() | ast.Call() | ast.Constant(int() | None):
                    word = ")" if isinstance(node, ast.Call) else getattr(node, "attr", "")
                    data = (word or ast.unparse(node)).encode()
                    at = (node.end_col_offset or 0) - len(data)
                    words[node.end_lineno or 0].append((at, data))
        return words

    # The tree

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    def around(self, node: ast.AST | None) -> Iterator[ast.AST]:
        """The node, and then all that hold it."""
        while node is not None:
            yield node
            node = self.parents.get(node)

    def statement(self, node: ast.AST | None) -> ast.stmt:
        if found := next((n for n in self.around(node) if isinstance(n, ast.stmt)), None):
            return found
        raise NoFix

    def scope(self, node: ast.AST | None) -> ast.AST:
        return next((n for n in self.around(node) if isinstance(n, _FUNCTIONS)), self.tree)

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        fields = (value for _, value in ast.iter_fields(self.parents[statement]))
        return next(value for value in fields if isinstance(value, list) and statement in value)

    def beside(self, statement: ast.stmt, node: ast.AST | None) -> ast.stmt:
        """The statement of the same block that holds the node."""
        holders = set(self.around(node))
        found = next((other for other in self.block(statement) if other in holders), None)
        if found is None or self.scope(statement) is not self.scope(node):
            raise NoFix
        return found

    def assigned(self, name: str) -> list[ast.expr]:
        """Every value that a plain assignment gives to the name."""
        return [
            node.value
            for node in self.nodes
            if isinstance(node, ast.Assign)
            and any(getattr(target, "id", "") == name for target in node.targets)
        ]

    def function(self, node: ast.expr | None) -> ast.FunctionDef | ast.Lambda | None:
        """The definition of the function that the expression names."""
        name = getattr(node, "id", None) or getattr(node, "attr", "")
        defined = [n for n in self.nodes if isinstance(n, ast.FunctionDef) and n.name == name]
        found = [node, *defined, *self.assigned(name)]
        return next((n for n in found if isinstance(n, ast.FunctionDef | ast.Lambda)), None)


def argument(call: ast.AST | None, name: str, position: int | None = None) -> ast.expr | None:
    if not isinstance(call, ast.Call):
        return None
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def arguments(call: ast.Call) -> list[Placed]:
    return [*call.args, *call.keywords]


def names_in(*nodes: ast.AST | None) -> set[str]:
    return {n.id for node in nodes if node for n in ast.walk(node) if isinstance(n, ast.Name)}


def names_bound(*nodes: ast.AST) -> set[str]:
    found = set()
    for node in (part for whole in nodes for part in ast.walk(whole)):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.arg(name):
                found.add(name)
            case ast.alias(name, other):
                found.add(other or name.partition(".")[0])
    return found
