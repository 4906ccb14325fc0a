"""How each token is drawn. An outline is one example; a frame is a batch or a file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from typing import Literal

from pipeline_core.picture import svg
from pipeline_core.picture.grid import CELL, DOT, Grid, grid
from pipeline_core.picture.scene import Room
from pipeline_core.picture.svg import ZERO, Point, Size
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.text import Text
from pipeline_core.trace.events import Holder
from pipeline_core.trace.trace import Token

MARKS = Size(28, 20)  # Room for [0] [1] ... beside or below a batch.
_LINE_HEIGHT = 19
_CELL_WIDTH = 22
_INSET = 4
_RADIUS, NAME_RADIUS = 6, 14  # A file's name is a pill, which tells it from an example.
_BATCH_LIMIT = Size(560, 260)
_LARGE = 16  # A batch of more examples is drawn compactly.
_PHONE_BATCH = Size(378, 480)
_FLAT_BATCH = Size(1200, 260)
_FILE_LIMIT = Size(200, 200)
_MOST_DOTS = 5  # From the second epoch on, dots on an example count the passes.


@dataclass(frozen=True)
class Cell:
    text: str
    padding: bool
    starts_part: bool


@lru_cache(maxsize=4096)
def lines(token: Token) -> list[list[Cell]]:
    """Components go side by side, unless they are the rows of a table."""
    parts = [
        [
            [Cell(text, (r, c) in part.padding, c == 0) for c, text in enumerate(row)]
            for r, row in enumerate(part.rows)
        ]
        for part in token.parts
    ]
    if _one_part_per_line(token) or any(len(part) > 1 for part in parts):
        return [row for part in parts for row in part]
    return [[cell for part in parts for cell in part[0]]]


def _one_part_per_line(token: Token) -> bool:
    """This keeps the shape of a table, and of the columns that were cut from it."""
    return len(token.parts) > 1 and (token.cut or not any(part.scalar for part in token.parts))


@lru_cache(maxsize=4096)
def words(token: Token) -> str:
    """The token as text, for use in a sentence or on a button."""
    rows = [" ".join(cell.text for cell in row) for row in lines(token)]
    if all(part.scalar for part in token.parts):
        return " ".join(rows)
    if len(rows) == 1:
        return " | ".join(" ".join(part.rows[0]) for part in token.parts)
    return f"{rows[0]} …"


class Drawings:
    """With `flat`, a batch's examples lie side by side even if each is a row."""

    def __init__(
        self, index: TraceIndex, text: Text, room: Room = "desk", flat: bool = False
    ) -> None:
        self.index, self.text, self.flat = index, text, flat
        self._batch_limit = (
            _FLAT_BATCH if flat else _PHONE_BATCH if room == "phone" else _BATCH_LIMIT
        )
        self.tokens = index.trace.tokens
        # One width for all numbers keeps the columns of a batch in line.
        numbers = [c.text for t in self.tokens for row in lines(t) for c in row if c.text.isdigit()]
        self._cell_width = max(
            [_CELL_WIDTH, *(svg.text_width(text, "cell") + 8 for text in numbers)]
        )
        self._holder = {
            t: holder for holder, ever_held in index.ever_held.items() for t in ever_held
        }
        self._batch = {
            member: holder
            for holder, members in index.ever_held.items()
            for member in members
            if isinstance(holder, int) and self.tokens[holder].kind == "batch"
        }
        self._batch_columns = cache(self._columns_of_batch)
        self.size = cache(self._size)
        self.frame = cache(self._frame)
        self.arrays = cache(self._arrays)
        self.largest = cache(self._largest)

    def _largest(self, holder: Holder) -> Size:
        return Size.covering([*map(self.size, self.index.ever_held[holder])] or [CELL])

    def _width(self, texts: Iterable[str]) -> int:
        """The width of these cells, side by side."""
        return sum(max(self._cell_width, svg.text_width(text, "cell") + 8) for text in texts)

    def _columns_of_batch(self, batch: int) -> list[int]:
        """The width of each cell, if all its examples are one row of the same several scalars."""
        members = [self.tokens[member] for member in self.index.ever_held[batch]]
        counts = {len(member.parts) for member in members}
        scalars = all(part.scalar and not m.cut for m in members for part in m.parts)
        if not scalars or len(counts) > 1 or min(counts) < 2:
            return []
        columns = zip(*(member.parts for member in members), strict=True)
        return [max(self._width(part.rows[0]) for part in column) for column in columns]

    def _widths(self, number: int, row: list[Cell]) -> list[int]:
        """The examples of a batch share their widths, so that its columns are in line."""
        shared = self._batch_columns(self._batch[number]) if number in self._batch else []
        return shared or [self._width([cell.text]) for cell in row]

    def _size(self, number: int) -> Size:
        token = self.tokens[number]
        if token.kind in ("batch", "file"):
            at, slots = self.frame(number)
            return Size(at.x + slots.size.w + _INSET, slots.size.h + 2 * _INSET)
        if token.kind == "end":
            return Size(svg.text_width(self._end(token), "caption") + 12, CELL.h)
        rows = lines(token)
        width = max(sum(self._widths(number, row)) for row in rows) + 2
        return Size(max(CELL.w, width), CELL.h + _LINE_HEIGHT * (len(rows) - 1))

    def _end(self, token: Token) -> str:
        return token.label or self.text("stage.end")

    def _filled_sibling(self, batch: int) -> int:
        """A batch that stays empty takes its slots from a sibling."""
        siblings = [batch, *self.index.ever_held[self._holder.get(batch, batch)]]
        return next((other for other in siblings if self.index.ever_held[other]), batch)

    def _frame(self, number: int) -> tuple[Point, Grid]:
        """Where the slots of a batch or file begin, and their grid."""
        token = self.tokens[number]
        if token.kind == "file":
            label = svg.text_width(token.label, "caption code") + 14
            slots = grid(token.slots, self.largest(number), _FILE_LIMIT, token.slots)
            return Point(label, _INSET), slots
        slot = self.largest(self._filled_sibling(number))
        # Examples that are rows stack up, as they do in the printed array.
        columns = 1 if self._is_row(number) and not self.flat else token.slots
        limit = self._batch_limit if token.slots <= _LARGE else Size(260, max(130, slot.h))
        return Point(_INSET, _INSET), grid(token.slots, slot, limit, columns)

    def _is_row(self, batch: int) -> bool:
        members = [
            self.tokens[member] for member in self.index.ever_held[self._filled_sibling(batch)]
        ]
        return any(
            member.kind == "example"
            and len(lines(member)) == 1
            and (len(member.parts) > 1 or not member.parts[0].scalar)
            for member in members
        )

    def _arrays(self, batch: int) -> tuple[Literal["columns", "rows", ""], list[int]]:
        """Whether a batch's columns or rows become the printed arrays, and the middle of each."""
        members = [self.tokens[member] for member in self.index.end.members(batch)]
        slots = self.frame(batch)[1]
        if (
            self.flat
            or not members
            or len(members[0].parts) < 2
            or slots.abridged
            or self.tokens[batch].window
        ):
            return "", []
        rows = lines(members[0])
        if (
            _one_part_per_line(members[0])
            and len(rows) == len(members[0].parts)
            and not slots.slots[-1][0].y
        ):
            return "rows", [
                _INSET + CELL.h // 2 + _LINE_HEIGHT * index for index in range(len(rows))
            ]
        if _one_part_per_line(members[0]) or len(rows) > 1 or slots.slots[-1][0].x:
            return "", []
        widths = self._batch_columns(batch) or [self._width(p.rows[0]) for p in members[0].parts]
        return "columns", [
            _INSET + 1 + sum(widths[:i]) + width // 2 for i, width in enumerate(widths)
        ]

    def draw(self, number: int, dot: bool = False) -> str:
        token, size = self.tokens[number], self.size(number)
        colour = self.index.colour_class(number)
        if token.kind in ("batch", "file"):
            at, slots = self.frame(number)
            label = svg.text(Point(7, size.h // 2), token.label, "caption code")
            empty = svg.group(at, empty_slots(slots)) if token.kind == "batch" else ""
            full = svg.rect(ZERO, size, token.kind, 8) + label + empty
        elif token.kind == "end":
            full = svg.rect(ZERO, size, "end", 3)
            full += svg.text(Point(size.w // 2, size.h // 2), self._end(token), "caption", "middle")
        else:
            full = self._example(number, size, colour)
        small = svg.circle(Point(DOT // 2, DOT // 2), 5.5, f"small body {colour}") if dot else ""
        return f'<g class="full">{full}</g>{small}'

    def draw_with_members(self, token: int) -> str:
        """The token as the run leaves it, with everything that is inside it."""
        shape = self.draw(token)
        for slot, member in enumerate(self.index.end.members(token)):
            inset, slots = self.frame(token)
            spot, classes = slots.slot(slot)
            inner = self.draw(member, dot=True) if classes else self.draw_with_members(member)
            shape += svg.group(inset.plus(spot), inner, classes or self._ring(member))
        return shape

    def _ring(self, token: int) -> str:
        return "twice" * (self.index.end.state(token).name == "twice")

    def array_marks(self, batch: int) -> str:
        """Numbers the columns or rows that become printed arrays, and shades the first."""
        (way, middles), size = self.arrays(batch), self.size(batch)
        if way == "columns":
            spots = [Point(x, size.h + 11) for x in middles]
            half = middles[0] - self.frame(batch)[0].x - 1
            first = svg.rect(Point(middles[0] - half, -2), Size(2 * half, size.h + 23), "first", 4)
        elif way == "rows":
            spots = [Point(size.w + 13, y) for y in middles]
            first = svg.rect(Point(-2, middles[0] - 10), Size(size.w + 28, 20), "first", 4)
        else:
            return ""
        return first + "".join(
            svg.text(spot, f"[{i}]", "caption", "middle") for i, spot in enumerate(spots)
        )

    def _example(self, number: int, size: Size, colour: str) -> str:
        token = self.tokens[number]
        shapes = [
            svg.rect(ZERO, size, f"body {colour}", NAME_RADIUS if token.kind == "name" else _RADIUS)
        ]
        rows = lines(token)
        divided = len(rows) == 1 and (token.zipped or not all(part.scalar for part in token.parts))
        if token.zipped and len(rows) == 1 and len(token.origins) == len(token.parts):
            shapes += self._tints(number, size)
        for index, row in enumerate(rows):
            x = 1 if len(row) > 1 else (size.w - self._width(c.text for c in row)) // 2
            y = CELL.h // 2 + _LINE_HEIGHT * index
            for cell, width in zip(row, self._widths(number, row), strict=True):
                if cell.padding:
                    shapes.append(svg.rect(Point(x + 2, y - 9), Size(width - 4, 18), "padding", 4))
                if divided and cell.starts_part and cell is not row[0]:
                    shapes.append(svg.line(Point(x, 1), Point(x, size.h - 1), "divider"))
                shapes.append(svg.text(Point(x + width // 2, y), cell.text, "cell", "middle"))
                x += width
        dots = min(token.epoch + 1, _MOST_DOTS) if token.epoch and token.kind == "example" else 0
        left = size.w // 2 - 5 * (dots - 1) // 2
        shapes += [
            svg.circle(Point(left + 5 * dot, size.h - 4), 1.7, "epoch-dot") for dot in range(dots)
        ]
        return "".join(shapes)

    def _tints(self, number: int, size: Size) -> Iterator[str]:
        """Each part of a zipped example keeps the colour of its own origin."""
        token, x = self.tokens[number], 1
        widths = iter(self._widths(number, lines(token)[0]))
        for part, origin in zip(token.parts, token.origins, strict=True):
            width = sum(islice(widths, len(part.rows[0])))
            if x > 1 and (colour := self.index.origin_class(origin)):
                yield svg.rect(Point(x, 1), Size(width, size.h - 2), f"tint {colour}", 4)
            x += width


def empty_slots(slots: Grid, radius: int = _RADIUS) -> str:
    return "".join(
        [svg.rect(spot, size, "empty-slot", radius) for spot, size in slots.slots]
        + [svg.circle(spot.plus(Point(DOT // 2, DOT // 2)), 5, "empty-slot") for spot in slots.dots]
    )
