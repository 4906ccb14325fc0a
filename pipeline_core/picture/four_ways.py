"""A still of what one example is: a run's constant inputs beside its first batch."""

from pipeline_core.picture import svg
from pipeline_core.picture.grid import GAP
from pipeline_core.picture.svg import Point, Size
from pipeline_core.picture.tokens import MARKS, Drawings
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.text import Text
from pipeline_core.trace.trace import Trace

_ARROW = 56


def inputs_and_batch(trace: Trace, text: Text) -> tuple[str, Size]:
    index = TraceIndex(trace)
    drawings = Drawings(index, text)
    [output] = index.places("output")
    batch = index.end.members(output)[0]
    shapes, right, y = [], 0, 0
    for place in index.places("constant"):
        x = 0
        for token in index.end.members(place):
            shapes.append(svg.group(Point(x, y), drawings.draw(token)))
            x += drawings.size(token).w + GAP
        right, y = max(right, x), y + drawings.largest(place).h + GAP
    size = drawings.size(batch)
    height = max(y - GAP, size.h)
    at = Point(right + _ARROW, (height - size.h) // 2)
    picture = (
        svg.group(Point(0, (height - y + GAP) // 2), "".join(shapes))
        + svg.arrow(Point(right + 6, height // 2), Point(at.x - 10, height // 2))
        + svg.group(at, drawings.draw_with_members(batch) + drawings.array_marks(batch), "done")
    )
    below = MARKS.h if drawings.arrays(batch)[0] == "columns" else 0
    bounds = Size(at.x + size.w + MARKS.w + 4, max(height, at.y + size.h + below) + 4)
    return svg.group(Point(2, 2), picture), bounds


def batch_shape(trace: Trace) -> tuple[int, tuple[int, ...]]:
    """How many arrays the first batch is printed as, and the shape of each."""
    index = TraceIndex(trace)
    members = index.examples(index.end.members(index.places("output")[0])[0])
    parts = trace.tokens[members[0]].parts
    return len(parts), (len(members),) if parts[0].scalar else (len(members), len(parts[0].rows[0]))
