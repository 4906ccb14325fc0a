"""Slots for tokens. Tokens that do not fit become dots, and beyond those only a count."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline_core.picture.svg import Point, Size

GAP = 4
CELL = Size(28, 28)
DOT = 14


@dataclass
class Grid:
    size: Size
    slots: list[tuple[Point, Size]] = field(default_factory=list)  # For tokens drawn in full.
    dots: list[Point] = field(default_factory=list)
    stack: Point | None = None  # The centre of the count of all the rest.
    abridged: int = 0  # How many slots are not drawn in full.

    @property
    def room(self) -> int:
        return len(self.slots) + len(self.dots)

    def slot(self, index: int) -> tuple[Point, str]:
        """Where the token in this slot is, and its CSS class."""
        if index < len(self.slots):
            return self.slots[index][0], ""
        if index < self.room:
            return self.dots[index - len(self.slots)], "dot"
        return self.stack or Point(0, 0), "hidden"


def grid(count: int, slot: Size, limit: Size, columns: int = 1, fifo: bool = False) -> Grid:
    """The narrowest grid within `limit` that has at least so many `columns`, if they fit.

    The front of a `fifo` grid is at the top right, where elements leave.
    """
    count = max(count, 1)
    all_dots = slot.h > limit.h and slot.h > CELL.h + 2 * GAP
    slot = CELL if all_dots else slot
    pitch = Size(slot.w + GAP, slot.h + GAP)
    most_columns = max(1, (limit.w + GAP) // pitch.w)
    most_rows = max(1, (limit.h + GAP) // pitch.h)
    if most_columns * most_rows == 1 and count > 1:
        most_columns = 2
    per_cell = (slot.w // DOT) * (slot.h // DOT)
    cells = -(-count // per_cell) if all_dots else count
    columns = min(most_columns, cells, max(columns, -(-cells // most_rows)))
    rows = min(most_rows, -(-cells // columns))
    if fifo:
        spots = [
            Point(c * pitch.w, r * pitch.h) for c in reversed(range(columns)) for r in range(rows)
        ]
    else:
        spots = [Point(c * pitch.w, r * pitch.h) for r in range(rows) for c in range(columns)]

    full = 0 if all_dots else min(count, len(spots))
    while full > len(spots) // 2 and full + (len(spots) - full) * per_cell < count:
        full -= 1
    found = Grid(Size(columns * pitch.w - GAP, rows * pitch.h - GAP), abridged=count - full)
    found.slots, rest = [(spot, slot) for spot in spots[:full]], spots[full:]
    if full + len(rest) * per_cell < count:
        found.stack = rest.pop().plus(Point(slot.w // 2, slot.h // 2))
    across = slot.w // DOT
    inside = [Point(i % across * DOT, i // across * DOT) for i in range(per_cell)]
    found.dots = [spot.plus(offset) for spot in rest for offset in inside][: count - full]
    return found


class FlowItem(NamedTuple):
    """Something in a flow, with the room that its labels take."""

    size: Size
    before: Size = Size(0, 0)  # To its left, and above it.
    beyond: Size = Size(0, 0)  # To its right, and below it.
    ends_row: bool = False
    clings: bool = False  # It stays in the row of the item before it.
    drop: int = 0  # This lowers it to the level of the tokens inside its framed neighbours.

    @property
    def width(self) -> int:
        return self.before.w + self.size.w + self.beyond.w


def flow(items: list[FlowItem], limit: Size, gap: int) -> Grid:
    """Items of any size from left to right, wrapping like words."""
    found = Grid(Size(0, 0))
    x = y = right = bottom = above = 0
    row_ended = False
    for item in items:
        if x and (row_ended or (x + item.width > limit.w and not item.clings)):
            x, y, above = 0, bottom + gap, 0
        above = max(above, item.before.h)
        height = above + item.drop + item.size.h + item.beyond.h
        if y and y + height > limit.h:
            break
        found.slots.append((Point(x + item.before.w, y + above + item.drop), item.size))
        right, bottom = max(right, x + item.width), max(bottom, y + height)
        x, row_ended = x + item.width + gap, item.ends_row
    if len(found.slots) < len(items):
        # The count takes the place of the last items, so that it needs no room of its own.
        spot, size = found.slots.pop()
        while size.w < CELL.w and len(found.slots) > 1:
            spot, size = found.slots.pop()
        found.stack = spot.plus(Point(size.w // 2, size.h // 2))
    found.size, found.abridged = Size(right, bottom), len(items) - len(found.slots)
    return found
