"""The batches of two runs, one above the other, with those that differ marked."""

from itertools import zip_longest
from typing import NamedTuple

from pipeline_core.picture import svg
from pipeline_core.picture.svg import ZERO, Point, Size
from pipeline_core.picture.tokens import Drawings
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.text import Text
from pipeline_core.trace.trace import Trace

_MOST = 48  # Batches drawn of one output.
_GAP, _RING, _LINE = 14, 4, 24


class Side(NamedTuple):
    name: str
    trace: Trace
    failure: str  # How it ended, unless that was well.


class _Item(NamedTuple):
    shape: str
    size: Size
    content: object


def whole(drawings: Drawings, token: int) -> str:
    """A token as the run leaves it, with all that is inside."""
    shape = drawings.draw(token)
    for index, member in enumerate(drawings.index.end.members(token)):
        inset, slots = drawings.frame(token)
        spot, classes = slots.slot(index)
        inner = drawings.draw(member, dot=True) if classes else whole(drawings, member)
        shape += svg.group(inset.plus(spot), inner, classes)
    return shape


def _content(index: TraceIndex, token: int) -> object:
    own = index.trace.tokens[token]
    inside = [_content(index, member) for member in index.end.members(token)]
    return own.label, [part.rows for part in own.parts], inside


def _outputs(side: Side, text: Text) -> dict[str, list[_Item]]:
    index = TraceIndex(side.trace)
    drawings, outputs = Drawings(index, text), index.places("output")
    found: dict[str, list[_Item]] = {}
    for place in outputs:
        name = side.trace.places[place].name if len(outputs) > 1 else ""
        found.setdefault(name, []).extend(
            _Item(whole(drawings, token), drawings.size(token), _content(index, token))
            for token in index.end.members(place)
            if side.trace.tokens[token].kind != "end"
        )
    return found


def compare(pinned: Side, current: Side, text: Text, room: int) -> tuple[str, Size, str]:
    """The picture, its size, and its gist in a sentence."""
    sides = [_outputs(side, text) for side in (pinned, current)]
    shapes, y, total, different = [], _LINE, 0, 0
    right = 0
    left = max(svg.text_width(side.name, "name") for side in (pinned, current)) + _GAP
    for name in sides[0] | sides[1]:
        pairs = list(zip_longest(*(side.get(name, []) for side in sides)))
        total += len(pairs)
        different += sum(map(_differs, pairs))
        if name:
            shapes.append(svg.text(Point(0, y + 12), name, "heading code"))
            y += _LINE
        for band in _bands(pairs[:_MOST], room - left - 2 * _RING):
            heights = [
                max((i.size.h for i in row if i), default=_LINE) for row in zip(*band, strict=True)
            ]
            for side, top, height in zip(
                (pinned, current), (0, heights[0] + 6), heights, strict=True
            ):
                shapes.append(svg.text(Point(0, y + 8 + top + height // 2), side.name, "name"))
            x = left + _RING
            for pair in band:
                shapes.append(svg.group(Point(x, y + 8), _column(pair, heights)))
                x += _width(pair) + _GAP
            right = max(right, x)
            y += sum(heights) + 32
    notes = [text("compare.more", count=_MOST)] * any(
        len(o) > _MOST for s in sides for o in s.values()
    )
    notes += [text("compare.cut")] * (pinned.trace.truncated or current.trace.truncated)
    notes += [f"{side.name}: {side.failure}" for side in (pinned, current) if side.failure]
    for note in notes:
        shapes.append(svg.text(Point(0, y + 10), note, "caption"))
        y += _LINE
    gist = text("compare.differ" if different else "compare.same", count=different, total=total)
    right = max(
        right, svg.text_width(gist, "heading"), *(svg.text_width(n, "caption") for n in notes)
    )
    return (
        svg.text(Point(0, 10), gist, "heading") + "".join(shapes),
        Size(min(room, right), y),
        gist,
    )


_Pair = tuple[_Item | None, ...]


def _differs(pair: _Pair) -> bool:
    first, second = pair
    return first is None or second is None or first.content != second.content


def _width(pair: _Pair) -> int:
    return max(item.size.w for item in pair if item)


def _bands(pairs: list[_Pair], room: int) -> list[list[_Pair]]:
    bands: list[list[_Pair]] = []
    for pair in pairs:
        if not bands or sum(_width(other) + _GAP for other in bands[-1]) + _width(pair) > room:
            bands.append([])
        bands[-1].append(pair)
    return bands


def _column(pair: _Pair, heights: list[int]) -> str:
    shapes = [
        svg.group(Point(0, (heights[0] + 6) * row), item.shape, "done")
        for row, item in enumerate(pair)
        if item
    ]
    if _differs(pair):
        size = Size(_width(pair) + 2 * _RING, sum(heights) + 6 + 2 * _RING)
        shapes.insert(0, svg.rect(ZERO.plus(Point(-_RING, -_RING)), size, "differs", 10))
        shapes.append(svg.circle(Point(size.w - _RING - 1, -_RING + 1), 8, "badge"))
        shapes.append(svg.text(Point(size.w - _RING - 1, -_RING), "≠", "sign", "middle"))
    return "".join(shapes)
