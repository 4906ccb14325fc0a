"""Changes to calls and statements that keep the comments, layout and prompts around them."""

import ast
import re

from pipeline_core.checking.source import (
    Edit,
    NoFix,
    Source,
    argument,
    arguments,
    names_bound,
    names_in,
)


def replace(source: Source, node: ast.expr | ast.stmt | None, text: str) -> list[Edit]:
    if node is None:
        raise NoFix
    return [Edit(source.start(node), source.end(node), text)]


def set_argument(
    source: Source, call: ast.Call | None, name: str, value: str, position: int | None = None
) -> list[Edit]:
    if call is None or any(isinstance(arg, ast.Starred) for arg in call.args):
        raise NoFix
    if given := argument(call, name, position):
        return replace(source, given, value)
    closing = source.end(call) - 1
    last = max(map(source.end, arguments(call)), default=None)
    if last is None:
        return [Edit(closing, closing, f"{name}={value}")]
    # The last argument may stand in parentheses of its own.
    last += len(re.split(r"[^)]", source.text[last:closing])[0])
    return [Edit(last, last, f", {name}={value}")]


# Statements


def insert_statement(source: Source, before: ast.stmt, text: str) -> list[Edit]:
    start, line = source.start(before), source.line(before.lineno)
    if not _begins_line(source, before):
        return [Edit(start, start, f"{text}; ")]
    margin = source.text[line.start : start].lstrip("\ufeff")
    return [Edit(start, start, text + source.newline + margin)]


def insert_lines(source: Source, before: ast.stmt, text: str) -> list[Edit]:
    """Each line gets the statement's margin."""
    if not _begins_line(source, before):
        raise NoFix
    decorators = getattr(before, "decorator_list", ())
    start = source.start(decorators[0]) - len("@") if decorators else source.start(before)
    first = source.line(decorators[0].lineno if decorators else before.lineno)
    margin = source.text[first.start : start].lstrip("\ufeff")
    lines = [line and margin + line for line in text.split("\n")]
    return [Edit(start, start, source.newline.join([*lines, margin]).removeprefix(margin))]


def append_statement(source: Source, after: ast.stmt, text: str) -> list[Edit]:
    if not (_begins_line(source, after) and _ends_line(source, after)):
        return [Edit(source.end(after), source.end(after), f"; {text}")]
    line = source.line(after.end_lineno or after.lineno)
    end = line.start + len(line.text.rstrip("\r\n"))
    margin = source.text[source.line(after.lineno).start : source.start(after)].lstrip("\ufeff")
    return [Edit(end, end, source.newline + margin + text)]


def remove_statement(source: Source, statement: ast.stmt, moves: bool = False) -> list[Edit]:
    """If it `moves`, its comment goes with it."""
    start, end, block = source.start(statement), source.end(statement), source.block(statement)
    if len(block) == 1:
        return [Edit(start, end, "pass")]
    if not _ends_line(source, statement):
        return [Edit(start, source.start(block[block.index(statement) + 1]))]
    if not _begins_line(source, statement):
        return [Edit(source.end(block[block.index(statement) - 1]), end)]
    first, last = source.line(statement.lineno), source.line(statement.end_lineno or 0)
    if (comment := _comment(source, statement)) and not moves:
        return [Edit(start, source.text.index(comment.strip(), end))]
    if re.search(r"In\s?\[", source.text[first.start : start]):
        return [Edit(start, end + len(comment))]
    return [Edit(first.start, last.end)]


def move_statement(source: Source, statement: ast.stmt, to: ast.stmt, after: bool) -> list[Edit]:
    """Both are in one block. No name that the statement needs may change on its way."""
    block = source.block(statement)
    here, there = block.index(statement), block.index(to)
    passed = block[here + 1 : there + 1] if after else block[there:here]
    if not passed or names_bound(*passed) & (names_in(statement) - names_bound(statement)):
        raise NoFix
    is_alone = _begins_line(source, to) and _ends_line(source, to)
    text = source.of(statement) + _comment(source, statement) * is_alone
    place = append_statement if after else insert_statement
    return remove_statement(source, statement, is_alone) + place(source, to, text)


def _comment(source: Source, statement: ast.stmt) -> str:
    rest = source.text[source.end(statement) : source.line(statement.end_lineno or 0).end]
    return rest.rstrip() if rest.lstrip().startswith("#") else ""


def _begins_line(source: Source, statement: ast.stmt) -> bool:
    block, parent = source.block(statement), source.parents[statement]
    if index := block.index(statement):
        return block[index - 1].end_lineno != statement.lineno
    return getattr(parent, "lineno", 0) != statement.lineno


def _ends_line(source: Source, statement: ast.stmt) -> bool:
    block = source.block(statement)
    return statement is block[-1] or _begins_line(source, block[block.index(statement) + 1])


# Links of a chain of method calls


def link_text(source: Source, call: ast.Call | None) -> str:
    """Such as `.shuffle(100)`."""
    if call is None or not isinstance(call.func, ast.Attribute):
        raise NoFix
    return f".{call.func.attr}({', '.join(map(source.of, arguments(call)))})"


def append_link(source: Source, call: ast.Call | None, text: str) -> list[Edit]:
    if call is None:
        raise NoFix
    following = source.parents.get(source.parents.get(call, call))
    if isinstance(following, ast.Call) and getattr(following.func, "value", None) is call:
        return insert_link(source, following, text)
    return [Edit(source.end(call), source.end(call), text)]


def insert_link(source: Source, before: ast.Call | None, text: str) -> list[Edit]:
    dot, margin = _dot(source, before)
    if margin is None:
        return [Edit(dot, dot, text)]
    continued = source.text[: dot - len(margin)].rstrip().endswith("\\")
    return [Edit(dot, dot, text + " \\" * continued + source.newline + margin)]


def remove_link(source: Source, call: ast.Call | None) -> list[Edit]:
    dot, margin = _dot(source, call)
    assert call
    if statement := reassignment(source, call):
        return remove_statement(source, statement)
    end, last = source.end(call), source.line(call.end_lineno or 0)
    rest = source.text[end : last.end].strip()
    if margin is None or rest.startswith(("#", ".")):
        return [Edit(dot, end)]
    before = source.text[: dot - len(margin)].rstrip()
    if rest == "\\" or not (rest or before.endswith("\\")):
        return [Edit(dot - len(margin), last.end)]
    if "#" in before.rpartition("\n")[2]:
        return [Edit(dot, end)]
    return [Edit(len(before.removesuffix("\\").rstrip()), end)]


def move_link(
    source: Source, call: ast.Call | None, to: ast.Call | None, after: bool
) -> list[Edit]:
    """The call stays under the conditions that it had."""
    own = source.statement(call)
    other = source.beside(own, to)
    assert call and to
    if other is not own and reassignment(source, call):
        variable = source.of(own.targets[0])  # type: ignore[attr-defined]
        if _passes_on(source, to, variable, after):
            return move_statement(source, own, other, after)
    block = source.block(own)
    first, last = sorted([block.index(own), block.index(other)])
    needed = names_in(*call.args, *call.keywords)
    if other is not source.statement(to) or needed & names_bound(*block[first:last]):
        raise NoFix
    place = append_link if after else insert_link
    return remove_link(source, call) + place(source, to, link_text(source, call))


def _passes_on(source: Source, call: ast.Call, variable: str, after: bool) -> bool:
    """Does the variable hold what the call gives, or else what it is given?"""
    if not after:
        return isinstance(call.func, ast.Attribute) and source.of(call.func.value) == variable
    holder = source.parents[call]
    return isinstance(holder, ast.Assign) and source.of(holder.targets[0]) == variable


def reassignment(source: Source, call: ast.Call) -> ast.Assign | None:
    """The statement `name = name.method(...)`, if the call is all that it does."""
    match source.parents.get(call), call.func:
        case ast.Assign([target]) as statement, ast.Attribute(owner):
            return statement if ast.unparse(target) == ast.unparse(owner) else None
    return None


def _dot(source: Source, call: ast.Call | None) -> tuple[int, str | None]:
    """Where the link begins, and the margin before it if it begins a line."""
    if call is None or not isinstance(call.func, ast.Attribute):
        raise NoFix
    dot = source.text.rfind(".", 0, source.end(call.func))
    line = source.line(call.func.end_lineno or 0)
    margin = source.text[line.start : dot]
    is_first = call.func.value.end_lineno != call.func.end_lineno and dot >= line.start
    return dot, margin if is_first and ")" not in margin else None
