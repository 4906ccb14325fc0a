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
            wanted = [text for text, _ in cells]
            matches = _WORD.finditer(stdout, position, step.printed)
            words = [m for m in matches if m[1] and (m[1] in wanted or not m[1].isalpha())]
            texts = [match[1] for match in words]
            for first in range(len(words) - len(cells) + 1) if cells else ():
                if texts[first : first + len(cells)] == wanted:
                    pairs = zip(words[first:], cells, strict=False)
                    found += [Span(*match.span(), token) for match, (_, token) in pairs]
                    break
            position, pending = step.printed, {}
    return found


def _cells(index: TraceIndex, token: int) -> Iterator[tuple[str, int]]:
    """In printed order: component by component, and within each, example by example."""
    tokens, examples = index.trace.tokens, index.examples(token)
    if tokens[token].label:
        yield tokens[token].label, token
    for component in range(len(tokens[examples[0]].parts) if examples else 0):
        for example in examples:
            for row in tokens[example].parts[component].rows:
                yield from ((text, example) for text in row)
