"""A panel: a heading with the boxes of one place, or of all the threads of one runner."""

from dataclasses import dataclass, field

from pipeline_core.picture.grid import CELL, FlowItem, Grid, flow, grid
from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.svg import ZERO, Point, Size, text_width
from pipeline_core.picture.trace_index import stretch
from pipeline_core.trace.trace import State

PAD = 7
ROW = CELL.h + 2 * PAD
LINE = 19
GAUGE = 30
BATCH_TITLE = 18
MARKS = Size(34, 20)  # Room for [0] [1] ... beside or below a batch.
_BETWEEN = 6
_FILES_HEIGHT = 400
_LOW = 160  # In a lane lower than this, two rows of slots are enough.


@dataclass
class Box:
    size: Size
    grid: Grid | None = None
    inset: Point = Point(PAD, PAD)  # noqa: RUF009
    at: Point = ZERO  # Within its panel at first; on the stage once that is placed.
    titled: bool = False  # Are its batches numbered?


@dataclass
class Panel:
    header: int
    size: Size
    boxes: dict[str, Box] = field(default_factory=dict)
    at: Point = ZERO

    @property
    def first(self) -> str:
        return next(iter(self.boxes))

    @property
    def cramped(self) -> int:
        return sum(box.grid.cramped for box in self.boxes.values() if box.grid)

    def move_by(self, offset: Point) -> None:
        self.at = self.at.plus(offset)
        for box in self.boxes.values():
            box.at = box.at.plus(offset)


def entrance(box: Box, middle: bool = False) -> Point:
    """Where wires end: level with its first row, or in its middle."""
    titles = BATCH_TITLE if box.titled else 0
    return Point(box.at.x, box.at.y + titles + (box.size.h if middle else ROW) // 2)


class Panels:
    def __init__(self, place_text: PlaceText) -> None:
        self.place_text, self.index, self.drawings = (
            place_text,
            place_text.index,
            place_text.drawings,
        )
        self.places = place_text.places

    def captions(self, name: str) -> set[str]:
        """A sample of the place's captions that includes the widest."""
        states, counts = {State(""), *self.index.states[name]}, (1, self.index.peak[name])
        return {self.place_text.caption(name, n, state) for state in states for n in counts} - {""}

    def build(self, names: list[str], limit: Size, tall_header: bool) -> Panel:
        """`tall_header` leaves a caption's line free, so that boxes line up across the stage."""
        captions, heading = self.captions(names[0]), self.place_text.heading(names[0])
        feeder = self.places[names[0]].role == "producer"
        header = 4 + LINE * (2 if tall_header or captions else 0 if feeder else 1)
        width = max([text_width(*heading), *(text_width(c, "caption") for c in captions)])
        floor = self.places[names[0]].min_after_dequeue
        if floor is not None:
            width = max(width, text_width(f"min_after_dequeue={floor}", "caption"))
        footer = 0 if floor is None else GAUGE
        height = (limit.h - header - footer + _BETWEEN) // len(names) - _BETWEEN
        panel = Panel(header, Size(0, 0))
        y = header
        for name in names:
            box = panel.boxes[name] = self._box(name, Size(max(limit.w, width), height), width)
            if box.titled and tall_header and not captions:
                y -= BATCH_TITLE  # The batches' numbers can use the caption's line.
            box.at = Point(0, y)
            y += box.size.h + _BETWEEN
        width = max(width, *(box.size.w for box in panel.boxes.values()))
        for name, box in panel.boxes.items():
            kind = self.places[name].kind
            if kind in ("constant", "source", "files"):
                continue  # Its wire should start right at its examples.
            if kind not in ("thread", "output") and box.grid:
                box.inset = Point((width - box.grid.size.w) // 2, box.inset.y)
            box.size = Size(width, box.size.h)
        panel.size = Size(width, y - _BETWEEN + footer)
        return panel

    def _box(self, name: str, limit: Size, heading: int) -> Box:
        place, inner = self.places[name], Size(limit.w - 2 * PAD, limit.h - 2 * PAD)
        slot, count = self.drawings.largest(name), self.index.peak[name]
        if place.kind == "output":
            return self._output(name, inner)
        if place.kind in ("thread", "stage"):
            return self._card(name, inner)
        if place.kind == "files":
            files = [
                FlowItem(self.drawings.size(t), ends_row=True) for t in self.index.ever_held[name]
            ]
            return _around(flow(files or [FlowItem(CELL)], Size(inner.w, _FILES_HEIGHT), 4), 3)
        count = max(count + self.index.unshown(name), place.capacity or 0)
        columns = 1 if self.index.flows(name) else max(1, (heading - 2 * PAD + 4) // (slot.w + 4))
        if place.kind == "constant" or place.storage == "sliding":
            columns = count
        elif place.kind == "source":
            columns = stretch(count) if count > 10 else 2
        elif count <= 4 and not self.index.flows(name):
            columns = min(columns, 2)
        if limit.h < _LOW and place.kind != "constant" and not self.index.flows(name):
            columns = count if count <= 3 else -(-count // 2)
        box = _around(grid(count, slot, inner, columns, self.index.flows(name)))
        if place.kind == "constant":  # It has no frame, so it lines up with its heading.
            box.inset = Point(1, PAD)
        return box

    def _card(self, name: str, inner: Size) -> Box:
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
        sizes = [self.drawings.largest(n) for n in team]
        slot = Size(max(size.w for size in sizes), max(size.h for size in sizes))
        room = Size(max(inner.w - width, slot.w), min(inner.h, max(slot.h, CELL.h)))
        slots = grid(count, slot, room, count)
        size = Size(width + slots.size.w + PAD, slots.size.h + 2 * PAD)
        return Box(size, slots, Point(width, PAD))

    def _output(self, name: str, inner: Size) -> Box:
        tokens = self.index.trace.tokens
        # A batch that never filled up left again; it had the slot of whatever came next.
        final = self.index.end.members(name)
        gone = [
            t for t in self.index.ever_held[name] if t not in final and tokens[t].kind == "batch"
        ]
        spare = (
            [Size(*map(max, zip(CELL, *map(self.drawings.size, gone), strict=True)))]
            if gone
            else []
        )
        framed = any(tokens[t].kind == "batch" for t in self.index.ever_held[name])
        for titled, breaks in (framed, True), (False, True), (False, False):
            items = [self._item(token, framed, titled, breaks) for token in final]
            for index, item in enumerate(items):
                if tokens[final[index]].kind == "end" and spare:
                    size = Size(max(item.size.w, spare[0].w), max(item.size.h, spare[0].h))
                    items[index] = FlowItem(size, ends_row=item.ends_row)
            if spare and not any(tokens[t].kind == "end" for t in final):
                items.append(FlowItem(spare[0]))
            slots = flow(items or [FlowItem(CELL)], inner, 10 if titled else 6 if framed else 4)
            if not slots.cramped:
                break
        box = _around(slots)
        box.titled = titled
        return box

    def _item(self, token: int, framed: bool, titled: bool, breaks: bool) -> FlowItem:
        kind, size = self.index.trace.tokens[token], self.drawings.size(token)
        if kind.kind != "batch":
            ends_row = breaks and kind.kind == "end" and not kind.label
            return FlowItem(size, ends_row=ends_row, drop=4 if framed else 0)
        way = self.drawings.arrays(token)[0]
        beyond = Size(MARKS.w if way == "rows" else 0, MARKS.h if way == "columns" else 0)
        if titled:
            title = text_width(self.place_text.text("stage.batch", number=10), "caption")
            beyond = Size(max(beyond.w, title - size.w), beyond.h)
        return FlowItem(size, BATCH_TITLE if titled else 0, beyond)


def _around(slots: Grid, pad: int = PAD) -> Box:
    return Box(Size(slots.size.w + 2 * pad, slots.size.h + 2 * pad), slots, Point(pad, pad))
