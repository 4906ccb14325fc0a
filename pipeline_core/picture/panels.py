"""A panel: a heading with the boxes of one place, or of all the threads of one runner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from pipeline_core.picture.grid import CELL, FlowItem, Grid, flow, grid
from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.svg import ZERO, Point, Size, text_width
from pipeline_core.picture.trace_index import examples_per_colour
from pipeline_core.trace.trace import State

PAD = 7
ROW = CELL.h + 2 * PAD
LINE = 19
_GAUGE = 30
BATCH_TITLE = 18
MARKS = Size(34, 20)  # Room for [0] [1] ... beside or below a batch.
WIRE_LABEL_LINE = 15
_BETWEEN = 6
_FILES_HEIGHT = 400
_LOW = 160  # In a lane lower than this, two rows of slots are enough.


@dataclass
class Box:
    size: Size
    grid: Grid | None = None
    inset: Point = Point(PAD, PAD)  # noqa: RUF009
    at: Point = ZERO  # This is relative to its panel until the panel is placed.
    titled: bool = False  # Each of its batches has its number above it.

    @property
    def exit(self) -> Point:
        return self.at.plus(Point(self.size.w, ROW // 2))

    def entrance(self, middle: bool) -> Point:
        """One wire ends level with the first row. Several meet in the middle."""
        titles = BATCH_TITLE if self.titled else 0
        return self.at.plus(Point(0, titles + (self.size.h if middle else ROW) // 2))


@dataclass
class Panel:
    size: Size
    boxes: dict[str, Box]
    wire_level: int  # This height within the panel is put level with the wire that feeds it.
    at: Point = ZERO
    wire_label: Sequence[str] = ()  # Its threads all carry the same, so one label serves them all.

    @property
    def wire_label_width(self) -> int:
        return max((text_width(line, "spec") + 4 for line in self.wire_label), default=0)

    @property
    def first(self) -> str:
        return next(iter(self.boxes))

    @property
    def abridged(self) -> int:
        return sum(box.grid.abridged for box in self.boxes.values() if box.grid)

    def move_by(self, offset: Point) -> None:
        self.at = self.at.plus(offset)
        for box in self.boxes.values():
            box.at = box.at.plus(offset)


class PanelBuilder:
    def __init__(self, place_text: PlaceText) -> None:
        self.place_text, self.places = place_text, place_text.places
        self.index, self.drawings = place_text.index, place_text.drawings
        # The layout tries many widths, and most boxes come out the same in all of them.
        self.captions, self._item = cache(self._captions), cache(self._flow_item)

    def comfortable_height(self, names: list[str]) -> int:
        """A panel of this height shows at least one row of tokens in full in each of its boxes."""
        row = max(ROW, *(self.drawings.largest(name).h + 2 * PAD for name in names))
        return max(150, (row + _BETWEEN) * len(names) + 2 * LINE + _GAUGE)

    def _captions(self, name: str) -> set[str]:
        """A sample of the place's captions that includes the widest."""
        states, counts = {State(""), *self.index.states[name]}, (1, self.index.peak[name])
        return {self.place_text.caption(name, n, state) for state in states for n in counts} - {""}

    def build(self, names: list[str], limit: Size, tall_header: bool) -> Panel:
        """`tall_header` leaves a caption's line free, so that boxes line up across a lane."""
        captions, heading = self.captions(names[0]), self.place_text.heading(names[0])
        is_producer = self.places[names[0]].role == "producer"
        header = 4 + LINE * (2 if tall_header or captions else 0 if is_producer else 1)
        width = max([text_width(*heading), *(text_width(c, "caption") for c in captions)])
        floor = self.places[names[0]].min_after_dequeue
        if floor is not None:
            width = max(width, text_width(f"min_after_dequeue={floor}", "caption"))
        footer = 0 if floor is None else _GAUGE
        height = (limit.h - header - footer + _BETWEEN) // len(names) - _BETWEEN
        boxes, y = {}, header
        for name in names:
            box = boxes[name] = self._box(name, Size(max(limit.w, width), height), width)
            if box.titled and tall_header and not captions:
                y -= BATCH_TITLE  # The batches' numbers can use the caption's line.
            box.at = Point(0, y)
            y += box.size.h + _BETWEEN
        width = max(width, *(box.size.w for box in boxes.values()))
        for name, box in boxes.items():
            kind = self.places[name].kind
            if kind in ("constant", "source", "files"):
                continue  # Its wire should start right at its examples.
            if kind not in ("thread", "output") and box.grid:
                box.inset = Point((width - box.grid.size.w) // 2, box.inset.y)
            box.size = Size(width, box.size.h)
        level = header + ROW // 2 if tall_header else boxes[names[0]].entrance(middle=False).y
        return Panel(Size(width, y - _BETWEEN + footer), boxes, level)

    def _box(self, name: str, limit: Size, text_room: int) -> Box:
        place, inner = self.places[name], Size(limit.w - 2 * PAD, limit.h - 2 * PAD)
        slot, count = self.drawings.largest(name), self.index.peak[name]
        if place.kind == "output":
            return self._output(name, inner)
        if place.kind in ("thread", "stage"):
            return self._card(name, inner)
        if place.kind == "files":
            sizes = [*map(self.drawings.size, self.index.ever_held[name])] or [CELL]
            files = [FlowItem(size, ends_row=True) for size in sizes]
            return _around(flow(files, Size(inner.w, _FILES_HEIGHT), 4), 3)
        count = max(count + self.index.unshown(name), place.capacity or 0)
        columns = (
            1 if self.index.is_fifo(name) else max(1, (text_room - 2 * PAD + 4) // (slot.w + 4))
        )
        if place.kind == "constant" or place.storage == "sliding":
            columns = count
        elif place.kind == "source":
            columns = examples_per_colour(count) if count > 10 else 2
        elif count <= 4 and not self.index.is_fifo(name):
            columns = min(columns, 2)
        if limit.h < _LOW and place.kind != "constant" and not self.index.is_fifo(name):
            columns = count if count <= 3 else -(-count // 2)
        box = _around(grid(count, slot, inner, columns, self.index.is_fifo(name)))
        if place.kind == "constant":  # It has no frame, so it lines up with its heading.
            box.inset = Point(1, PAD)
        return box

    def _card(self, name: str, inner: Size) -> Box:
        """The box of a thread or a stage, which has its name and its status inside."""
        states = {State(""), *self.index.states[name]}
        width = max(text_width(self.place_text.status(name, state), "caption") for state in states)
        if self.places[name].kind == "stage":
            title = text_width(self.places[name].op, "name code")
            return Box(Size(max(width, title) + 20, ROW))
        width = max(width, text_width(self.place_text.thread(name), "name")) + 20
        # The threads of one runner get cards of one size.
        team = [n for n, p in self.places.items() if p.panel == self.places[name].panel]
        count = max(self.index.peak[n] for n in team)
        if not count:
            return Box(Size(max(width, 110), ROW))
        slot = Size.covering([self.drawings.largest(n) for n in team])
        room = Size(max(inner.w - width, slot.w), min(inner.h, max(slot.h, CELL.h)))
        slots = grid(count, slot, room, count)
        size = Size(width + slots.size.w + PAD, slots.size.h + 2 * PAD)
        return Box(size, slots, Point(width, PAD))

    def _output(self, name: str, inner: Size) -> Box:
        """Titles, and then the line break after each epoch, are given up if tokens do not fit."""
        tokens, final = self.index.trace.tokens, self.index.end.members(name)
        batches = [t for t in self.index.ever_held[name] if tokens[t].kind == "batch"]
        # A batch that never fills up leaves again. It needs the slot of whatever comes next.
        dropped = [self.drawings.size(batch) for batch in batches if batch not in final]
        ends = [position for position, token in enumerate(final) if tokens[token].kind == "end"]
        framed = bool(batches)
        for titled, breaks in (framed, True), (False, True), (False, False):
            items = [self._item(token, framed, titled, breaks) for token in final]
            for end in ends if dropped else ():
                size = Size.covering([items[end].size, CELL, *dropped])
                items[end] = FlowItem(size, ends_row=items[end].ends_row)
            if dropped and not ends:
                items.append(FlowItem(Size.covering([CELL, *dropped])))
            slots = flow(items or [FlowItem(CELL)], inner, 10 if titled else 6 if framed else 4)
            if not slots.abridged:
                break
        return replace(_around(slots), titled=titled)

    def _flow_item(self, number: int, framed: bool, titled: bool, breaks: bool) -> FlowItem:
        token, size = self.index.trace.tokens[number], self.drawings.size(number)
        if token.kind != "batch":
            ends_row = breaks and token.kind == "end" and not token.label
            return FlowItem(size, ends_row=ends_row, drop=4 if framed else 0)
        way = self.drawings.arrays(number)[0]
        beyond = Size(MARKS.w if way == "rows" else 0, MARKS.h if way == "columns" else 0)
        if titled:
            title = text_width(self.place_text.text("stage.batch", number=10), "caption")
            beyond = Size(max(beyond.w, title - size.w), beyond.h)
        return FlowItem(size, BATCH_TITLE if titled else 0, beyond)


def _around(slots: Grid, pad: int = PAD) -> Box:
    return Box(Size(slots.size.w + 2 * pad, slots.size.h + 2 * pad), slots, Point(pad, pad))
