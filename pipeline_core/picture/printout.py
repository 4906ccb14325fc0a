"""Finds delivered examples in the text that the program printed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_core.picture.trace_index import TraceIndex

# Shapes, dtypes and labels such as "epoch 2:" are matched only to be passed over.
_WORD = re.compile(r"shape=\(.*?\)|dtype=\w+|\w+:|(-?\w[\w.]*)")


class Span(NamedTuple):
    start: int
    end: int
    token: int


def spans(index: TraceIndex, stdout: str) -> list[Span]:
    """Where the values delivered since the previous print stand in each print, if all do."""
    found: list[Span] = []
    outputs = index.places("output")
    delivered = {token for output in outputs for token in index.end.members(output)}
    pending: dict[int, None] = {}
    position = 0
    for step in index.trace.steps:
        pending |= {move.token: None for move in step.moves if move.to in outputs}
        if step.printed > position:
            cells = [
                cell for token in pending if token in delivered for cell in _cells(index, token)
            ]
            matches = located([text for text, _ in cells], stdout, position, step.printed)
            found += [Span(*at, token) for at, (_, token) in zip(matches, cells, strict=False)]
            position, pending = step.printed, {}
    return found


def located(wanted: list[str], stdout: str, start: int, end: int) -> list[tuple[int, int]]:
    """Where these words stand in a row in this part of the output. Empty if they do not."""
    matches = _WORD.finditer(stdout, start, end)
    words = [m for m in matches if m[1] and (m[1] in wanted or not m[1].isalpha())]
    texts = [match[1] for match in words]
    for first in range(len(words) - len(wanted) + 1):
        if texts[first : first + len(wanted)] == wanted:
            return [match.span() for match in words[first : first + len(wanted)]]
    return []


def _cells(index: TraceIndex, token: int) -> Iterator[tuple[str, int]]:
    """In printed order: component by component, and within each, example by example."""
    tokens, examples = index.trace.tokens, index.examples(token)
    if tokens[token].label:
        yield tokens[token].label, token
    for component in range(len(tokens[examples[0]].parts) if examples else 0):
        for example in examples:
            for row in tokens[example].parts[component].rows:
                yield from ((text, example) for text in row)
