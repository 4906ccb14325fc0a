"""From text as people paste it to a syntax tree. Every line keeps its number."""

import ast
import re
from dataclasses import dataclass

from pipeline_core.engine.errors import Limit
from pipeline_core.engine.limits import MAX_NESTING, MAX_SOURCE

_FENCE = re.compile(r"\s*(```|~~~)[\w+-]*\s*")
_PROMPT = re.compile(r"\s*(>>>|\.\.\.)(?:\s|$)")
_STRING_OR_COMMENT = re.compile(
    r"""(\#.*|'''(?:\\[\s\S]|[^\\])*?'''|\"\"\"(?:\\[\s\S]|[^\\])*?\"\"\""""
    r"""|'(?:\\[\s\S]|[^\\'\n])*+'|"(?:\\[\s\S]|[^\\"\n])*+")"""
)
# Web pages and Chinese input methods leave these, and each stands for the room that it takes.
_SPACES = str.maketrans(
    {"\u3000": "  "}
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f", " ")
    | dict.fromkeys("\u200b\u2060\ufeff", "")
)


@dataclass(frozen=True)
class Pasted:
    tree: ast.Module
    prompts: bool  # It was typed at `>>>`, which shows the value of each expression.


def parse(source: str) -> Pasted:
    """Raises SyntaxError. Text that is already Python is never altered."""
    if len(source) > MAX_SOURCE or len(source.encode(errors="replace")) > MAX_SOURCE:
        raise Limit(f"the program is longer than {MAX_SOURCE:,} bytes")
    text = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    if unreadable := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, unreadable.start()) + 1
        raise SyntaxError("the text holds a character that Python cannot read", ("", line, 1, ""))
    try:
        return Pasted(_tree(text), False)
    except SyntaxError:
        lines = _unfenced(text.split("\n"))
    first = next((line for line in lines if _is_code(line)), "")
    if prompts := first.lstrip().startswith(">>>"):
        lines = _typed(lines)
    parts = _STRING_OR_COMMENT.split("\n".join(lines))
    parts[::2] = [code.translate(_SPACES) for code in parts[::2]]
    return Pasted(_tree(_dedented("".join(parts).split("\n"))), prompts)


def _tree(text: str) -> ast.Module:
    tree = ast.parse(text)
    level: list[ast.AST] = [tree]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise Limit(f"the program is nested more than {MAX_NESTING} deep")
    # Only the compiler sees some errors, such as `break` outside a loop. Its code is never run.
    compile(tree, "<program>", "exec", dont_inherit=True)
    return tree


def _is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _unfenced(lines: list[str]) -> list[str]:
    """Blank the fences, the prose around them, and blocks that hold output or shell commands."""
    fences = [number for number, line in enumerate(lines) if _FENCE.fullmatch(line)]
    if len(fences) < 2:
        return ["" if number in fences else line for number, line in enumerate(lines)]
    blocks = list(zip(fences[::2], [*fences[1::2], len(lines)], strict=False))
    blocks = [block for block in blocks if "py" in lines[block[0]].lower()] or blocks
    kept = {number for start, end in blocks for number in range(start + 1, end)}
    return [line if number in kept else "" for number, line in enumerate(lines)]


def _typed(lines: list[str]) -> list[str]:
    """Keep what follows the prompts. The other lines are output, which may begin with dots."""
    kept, typing = [], False
    for line in lines:
        prompt = _PROMPT.match(line)
        typing = prompt is not None and (typing or prompt[1] == ">>>")
        kept.append(line[prompt.end() :] if prompt and typing else "")
    return kept


def _dedented(lines: list[str]) -> str:
    """Remove the first statement's indentation from every line that shares it."""
    first = next((line for line in lines if _is_code(line)), "")
    margin = first[: len(first) - len(first.lstrip(" \t"))]
    outside = _STRING_OR_COMMENT.sub("''", "\n".join(filter(_is_code, lines))).split("\n")
    if not all(line.startswith(margin) for line in outside):
        margin = ""  # Not uniform, so it is a real error.
    return "\n".join(line.removeprefix(margin) for line in lines)
