"""The batches that several runs deliver, one row for each run."""

from collections.abc import Sequence
from itertools import accumulate, groupby, zip_longest
from typing import NamedTuple

from pipeline_core.picture import svg
from pipeline_core.picture.svg import ZERO, Point, Size
from pipeline_core.picture.tokens import Drawings
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.text import Text
from pipeline_core.trace.trace import Trace

_MOST_PAIRS = 48  # Of one output.
_MOST_EXAMPLES = 32  # Of one line.
_FLAT_WIDTH = 500
_GAP, _OUTLINE, _LINE = 14, 4, 24


class Row(NamedTuple):
    name: str
    trace: Trace
    failure: str  # This says how the run ended, and is empty if it ended well.


class _Batch(NamedTuple):
    shape: str
    size: Size
    content: object
    starts_epoch: bool


_Column = Sequence[_Batch | None]  # The batch that each row has at one position.


class Line(NamedTuple):
    """What one output delivered in one epoch."""

    name: str  # It is empty if there is only one output.
    shapes: list[tuple[str, Size]]
    shortened: bool


def lines_of_batches(trace: Trace, text: Text, prefix: str = "") -> list[Line]:
    """For the outputs whose names begin with `prefix`."""
    index, tokens, found = TraceIndex(trace), trace.tokens, []
    outputs = [key for key in index.places("output") if trace.places[key].name.startswith(prefix)]
    is_alone = len(index.places("output")) == 1

    def is_drawn(item: int) -> bool:
        # Where there are two outputs, the error that ends one of them is the point.
        return tokens[item].kind != "end" or bool(tokens[item].label and not is_alone)

    items = [item for output in outputs for item in index.end.members(output) if is_drawn(item)]
    # Examples that are rows lie side by side if they fit, so that more runs can be in view.
    drawings = Drawings(index, text, flat=True)
    if sum(drawings.size(item).w for item in items) > _FLAT_WIDTH:
        drawings = Drawings(index, text)
    for output in outputs:
        name = trace.places[output].name if len(outputs) > 1 else ""
        groups = groupby(index.end.members(output), is_drawn)
        epochs = [list(group) for drawn, group in groups if drawn]
        for number, epoch in enumerate(epochs, 1):
            totals = accumulate(len(index.examples(item)) for item in epoch)
            shown = epoch[: max(1, sum(total <= _MOST_EXAMPLES for total in totals))]
            shapes = [(_delivered(drawings, item), drawings.size(item)) for item in shown]
            title = text("what_if.epoch", name=name, number=number) if name and epochs[1:] else name
            found.append(Line(title, shapes, len(shown) < len(epoch)))
    return found


def _delivered(drawings: Drawings, item: int) -> str:
    return svg.group(ZERO, drawings.draw_with_members(item), "done")


def draw_differences(pinned: Row, current: Row, text: Text, room: int) -> tuple[str, Size, str]:
    """Pairs the batches of two runs, and marks those that differ. The last result is a summary."""
    rows = pinned, current
    first, second = (_outputs(row, text) for row in rows)
    outputs = {n: list(zip_longest(first.get(n, []), second.get(n, []))) for n in first | second}
    differs = [_differs(pair) for pairs in outputs.values() for pair in pairs]
    key = "compare.differ" if any(differs) else "compare.same"
    table, summary = _Table(rows, room), text(key, count=sum(differs), total=len(differs))
    table.add_text(summary, "heading")
    for name, pairs in outputs.items():
        if name:
            table.add_text(name, "heading code")
        table.add_batches(rows, pairs[:_MOST_PAIRS])
    if any(len(pairs) > _MOST_PAIRS for pairs in outputs.values()):
        table.add_text(text("compare.more", count=_MOST_PAIRS), "caption")
    if any(row.trace.truncated for row in rows):
        table.add_text(text("compare.cut"), "caption")
    for row in (row for row in rows if row.failure):
        table.add_text(f"{row.name}: {row.failure}", "caption")
    return *table.drawing(), summary


class _Table:
    def __init__(self, rows: Sequence[Row], room: int) -> None:
        self.left = max(svg.text_width(row.name, "heading") for row in rows) + _GAP
        self.room, self.right, self.y = room, self.left, 0
        self.shapes: list[str] = []

    def drawing(self) -> tuple[str, Size]:
        return "".join(self.shapes), Size(self.right, self.y)

    def add_text(self, words: str, style: str) -> None:
        self.shapes.append(svg.text(Point(0, self.y + 10), words, style))
        self.right = max(self.right, min(self.room, svg.text_width(words, style)))
        self.y += _LINE

    def add_batches(self, rows: Sequence[Row], columns: Sequence[_Column]) -> None:
        """The rows wrap together, so that each column stays in one piece."""
        heights = [
            max((batch.size.h for column in columns if (batch := column[row])), default=_LINE)
            for row in range(len(rows))
        ]
        tops = [sum(heights[:row]) + 6 * row for row in range(len(rows))]
        height, x, y = tops[-1] + heights[-1], self.left, self.y + 8
        for number, column in enumerate(columns or [[None] * len(rows)]):
            width = max((batch.size.w for batch in column if batch), default=0)
            wraps = x + width + _OUTLINE > self.room or all(b and b.starts_epoch for b in column)
            if number and wraps:
                x, y = self.left, y + height + _LINE + 2
            if _differs(column):
                self.shapes.append(_difference_mark(Point(x, y), Size(width, height)))
            for row, batch, top, own in zip(rows, column, tops, heights, strict=True):
                if x == self.left:
                    self.shapes.append(svg.text(Point(0, y + top + own // 2), row.name, "name"))
                if batch:
                    self.shapes.append(svg.group(Point(x, y + top), batch.shape, "done"))
            x += width + _GAP
            self.right = max(self.right, x)
        self.y = y + height + 10


def _outputs(row: Row, text: Text) -> dict[str, list[_Batch]]:
    """By the output's name, which is empty if there is only one."""
    index, tokens = TraceIndex(row.trace), row.trace.tokens
    drawings, outputs = Drawings(index, text), index.places("output")

    def content(token: int) -> object:
        inside = [*map(content, index.end.members(token))]
        return tokens[token].label, [part.rows for part in tokens[token].parts], inside

    found: dict[str, list[_Batch]] = {}
    for output in outputs:
        batches = found.setdefault(row.trace.places[output].name if len(outputs) > 1 else "", [])
        after_end = False
        for token in index.end.members(output):
            if tokens[token].kind != "end":
                shape = drawings.draw_with_members(token)
                batches.append(_Batch(shape, drawings.size(token), content(token), after_end))
            after_end = tokens[token].kind == "end"
    return found


def _differs(column: _Column) -> bool:
    contents = [batch and batch.content for batch in column]
    return any(content != contents[0] for content in contents)


def _difference_mark(at: Point, size: Size) -> str:
    corner = at.plus(Point(size.w + _OUTLINE - 1, 1 - _OUTLINE))
    outline = Size(size.w + 2 * _OUTLINE, size.h + 2 * _OUTLINE)
    return (
        svg.rect(at.plus(Point(-_OUTLINE, -_OUTLINE)), outline, "differs", 10)
        + svg.circle(corner, 8, "badge")
        + svg.text(corner.plus(Point(0, -1)), "≠", "sign", "middle")
    )
