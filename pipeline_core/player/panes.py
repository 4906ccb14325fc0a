"""The program and its output, as HTML."""

import ast
import re
from collections.abc import Collection
from functools import lru_cache
from html import escape

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from pipeline_core.interpreter.outline import outline
from pipeline_core.lessons.lesson import Link
from pipeline_core.picture.scene import Printed

# A lesson's statement that makes the data or builds the pipeline.
_BUILDS = re.compile(
    r"(data|rows?|records|dataset|ds|x|[ab](_\w+)?|inputs|batch|names|queue|\[record]) ="
    r"|(numbers|sampler|loader|gpu\d) =|class |torch\.manual_seed"
)
_BLOCK = ast.With | ast.For | ast.While | ast.Try | ast.FunctionDef


def code(link: Link) -> list[str]:
    if link.untrusted:
        return coloured(link.program)
    # A lesson's program has no string that spans lines, and a control changes few of them.
    return [_coloured_cached(f"{line}\n")[0] for line in link.program.splitlines()]


def lines_that_matter(link: Link, lit: Collection[int]) -> list[int]:
    """The statements that build a lesson's pipeline or ever light up; all of a pasted program."""
    lines = link.program.splitlines()
    if link.pasted:
        return list(range(1, len(lines) + 1))
    kept = {*lit, *(n for n, line in enumerate(lines, 1) if line.lstrip().startswith("#"))}
    parsed = outline(link.program)
    for statement in parsed.tree.body:
        span = _span(statement)
        is_lit = isinstance(statement, ast.Assign | ast.For) and not kept.isdisjoint(span)
        if is_lit or _BUILDS.match(lines[span.start - 1]):
            kept.update(span)
    # An indented line makes no sense without the line that opens its block.
    for block in parsed.nodes:
        if isinstance(block, _BLOCK) and not kept.isdisjoint(_span(block)):
            kept.add(block.lineno)
    return sorted(kept)


def _span(statement: ast.stmt) -> range:
    return range(statement.lineno, (statement.end_lineno or 0) + 1)


def coloured(program: str) -> list[str]:
    # Blank lines at the top count, or the wrong line would light up.
    html = highlight(program, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return html.split("\n")[:-1]


_coloured_cached = lru_cache(maxsize=2048)(coloured)


def output(stdout: str, printed: list[Printed], ends: list[int]) -> list[tuple[int, str]]:
    """The output as HTML, in pieces: each with the printed length at which it appears."""
    pieces, position, spans = [], 0, list(reversed(printed))
    for end in ends:
        html = ""
        while spans and spans[-1].start < end:
            span = spans.pop()
            html += escape(stdout[position : span.start])
            html += f'<mark class="{span.classes}" data-follows="{span.follows}">'
            html += f"{escape(stdout[span.start : span.end])}</mark>"
            position = span.end
        pieces.append((end, html + escape(stdout[position:end])))
        position = end
    return pieces
