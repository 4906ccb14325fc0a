"""Arranges a pipeline of any shape and length, with room for a label on each wire.

A panel sits level with what feeds it. A wire that skips a column gets a track of its own through
it, and columns that do not fit side by side go on in a band below.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from pipeline_core.picture.panels import GAUGE, LINE, PAD, ROW, Panel, Panels, entrance
from pipeline_core.picture.svg import Point, Size, text_width

Column = list[list[str]]  # Panels, each a list of places.
Band = list[list[Panel]]
Wire = tuple[str, str]

SPEC_LINE = 15
_BEND = 34  # The width that a wire takes to change its level.
_APART = 12
_ANYWHERE = -10_000  # A level above all others.
_TRACK = 8  # Between wires that run side by side.
_LEAST_OUTPUT = 420
_WIDTHS = (400, 300, 230, 170)


@dataclass
class Tracks:
    panels: list[Panel] = field(default_factory=list)
    routes: dict[Wire, list[Point]] = field(default_factory=dict)
    wire_labels: dict[Wire, Point] = field(default_factory=dict)  # The start of the last line.
    right: int = 0
    bottom: int = 0


def _cost(bands: list[Band]) -> int:
    """Its height, and something for the tokens that are not drawn in full."""
    heights = [max(sum(panel.size.h for panel in column) for column in band) for band in bands]
    cramped = [min(panel.cramped, 20) for band in bands for column in band for panel in column]
    return sum(heights) + 60 * len(bands) + 12 * sum(cramped)


class Router:
    def __init__(self, panels: Panels, lane: list[Column], left: int, width: int) -> None:
        self.panels, self.places, self.lane = panels, panels.places, lane
        self.left, self.width = left, width
        self.column = {n: i for i, column in enumerate(lane) for names in column for n in names}
        self.targets: dict[str, list[str]] = defaultdict(list)
        for name, index in self.column.items():
            for source in self.places[name].inputs:
                if self.column[source] < index:
                    self.targets[source].append(name)
        self.found = Tracks()
        self._edge = 0  # The right one, of the band that was placed last.
        self._ends: dict[str, list[Point]] = {}  # Each source's wire, as far as it has come.

    def arrange(self, top: int, roomy: bool) -> Tracks:
        sizes = [
            (width, height)
            for height in (190, 300)[: 1 + roomy]
            for width in _WIDTHS
            if width < self.width - 2 * _BEND
        ]
        for band in min((self._bands(*size) for size in sizes), key=_cost):
            top = self._place(band, top)
        return self.found

    def _label(self, panel: Panel) -> list[str]:
        """Its threads all carry the same, so only the first wire of a panel has one."""
        targets = self.targets.get(panel.first)
        return self.panels.place_text.wire(panel.first, targets[0]) if targets else []

    def _span(self, column: list[Panel]) -> int:
        """Its width, with that of the labels beside it."""
        lines = [line for panel in column for line in self._label(panel)]
        label = max((text_width(line, "spec") + 4 for line in lines), default=0)
        return max(panel.size.w for panel in column) + label

    def _build(self, column: Column, limit: Size) -> list[Panel]:
        """Each panel gets at least the height of its threads, or of one of its tokens."""
        built = []
        for names in column:
            row = max(ROW, *(self.panels.drawings.largest(name).h + 2 * PAD for name in names))
            height = max(limit.h // len(column), 150, (row + 6) * len(names) + 2 * LINE + GAUGE)
            built.append(self.panels.build(names, Size(limit.w, height), False))
        return built

    def _bands(self, width: int, height: int) -> list[Band]:
        """With columns of at most this size. The last column gets the rest of its band."""
        *body, last = self.lane
        bands: list[Band] = [[]]
        rest = self.width - 2 * _APART
        for column in (self._build(column, Size(width, height)) for column in body):
            if bands[-1] and self._span(column) + _TRACK * (self._wires(column) - 2) > rest:
                bands, rest = [*bands, []], self._room(bands[-1]) - _APART
            bands[-1].append(column)
            rest -= self._span(column) + _BEND
        final = self._build(last, Size(rest, height + 45))
        cramped = rest < _LEAST_OUTPUT and any(panel.cramped for panel in final)
        if bands[-1] and (cramped or self._span(final) > rest):
            return [*bands, [self._build(last, Size(self._room(bands[-1]), height + 45))]]
        return [*bands[:-1], [*bands[-1], final]]

    def _wires(self, column: list[Panel]) -> int:
        return sum(bool(self.targets.get(name)) for panel in column for name in panel.boxes)

    def _room(self, above: Band) -> int:
        """In the band below, beside the wires that come round into it."""
        return self.width - _BEND - _TRACK * self._wires(above[-1])

    def _place(self, band: Band, top: int) -> int:
        """Levels are found from 0 on, and the band is then moved below `top`."""
        top, x = self._wrap(top) if self._ends else (top, self.left)
        settled = {source: len(points) - 2 for source, points in self._ends.items()}
        earlier, extents = len(self.found.routes), []
        for column in band:
            extents += self._stack(column, x)
            self._edge = x + self._span(column)
            self.found.right = max(self.found.right, self._edge)
            x += self._span(column) + _BEND
        shift = Point(0, top - min(extents))
        for panel in (panel for column in band for panel in column):
            panel.move_by(shift)
            self.found.panels.append(panel)
            if self._label(panel):
                start = panel.boxes[panel.first].at.y + ROW // 2
                wire = panel.first, self.targets[panel.first][0]
                self.found.wire_labels[wire] = Point(panel.at.x + panel.size.w + 6, start - 11)
        arrived = [(source, points) for (source, _), points in self.found.routes.items()][earlier:]
        for source, points in (*arrived, *self._ends.items()):
            kept = settled.get(source, 0)
            points[kept:] = [point.plus(shift) for point in points[kept:]]
        self.found.bottom = max(extents) + shift.y
        return self.found.bottom + _APART

    def _wrap(self, top: int) -> tuple[int, int]:
        """Lead the open wires round to the left edge. Returns where the next band may begin."""
        wires = sorted(self._ends.values(), key=lambda points: points[-1].y)
        right, count = self._edge + _APART, len(wires)
        for number, points in enumerate(wires):
            outer = (count - 1 - number) * _TRACK
            turn, level, back = right + outer, top + outer, self.left + outer
            points += [Point(turn, points[-1].y), Point(turn, level), Point(back, level)]
            points += [
                Point(back, number * _TRACK),
                Point(self.left + count * _TRACK, number * _TRACK),
            ]
        self.found.right = max(self.found.right, right + (count - 1) * _TRACK)
        return top + count * _TRACK + _APART // 2, self.left + count * _TRACK + _BEND

    def _level(self, panel: Panel) -> int | None:
        """That of the highest wire into it."""
        inputs = [source for name in panel.boxes for source in self.places[name].inputs]
        return min((self._ends[s][-1].y for s in inputs if s in self._ends), default=None)

    def _stack(self, column: list[Panel], x: int) -> list[int]:
        """Place one column, and return its top and bottom."""
        index, end = self.column[column[0].first], x + self._span(column)
        passing = [s for s in self._ends if any(self.column[t] > index for t in self.targets[s])]
        # A panel that no wire enters stays below the one before it.
        groups: list[tuple[int, list[Panel] | str]] = [(self._ends[s][-1].y, s) for s in passing]
        group: list[Panel] = []
        last: list[Panel] = []
        for panel in column:
            level, feeder = self._level(panel), self.places[panel.first].role
            if self.places[panel.first].kind == "bin" and not feeder:
                last.append(panel)
            elif group and (level is None or feeder == "producer"):
                group.append(panel)
            else:
                group = [panel]
                groups.append((level or 0, group))
        extents: list[int] = []
        onward: dict[str, list[Point]] = {}
        groups.sort(key=lambda pair: (pair[0], isinstance(pair[1], list)))
        for level, members in (*groups, (_ANYWHERE, last)):
            free = extents[-1] + _APART if extents else _ANYWHERE
            if isinstance(members, str):
                y = max(level, free)
                onward[members] = [*self._ends[members], Point(x, y), Point(end, y)]
                extents += [y - _TRACK, y]
                continue
            for panel in members:
                box = panel.boxes[panel.first]
                above = max(0, SPEC_LINE * len(self._label(panel)) + 6 - box.at.y - ROW // 2)
                y = max(level - entrance(box).y, free + above)
                panel.move_by(Point(x, y))
                extents += [y - above, y + panel.size.h]
                level, free = _ANYWHERE, extents[-1] + _APART
                self._connect(panel, end, onward)
        self._ends = onward
        return extents

    def _connect(self, panel: Panel, end: int, onward: dict[str, list[Point]]) -> None:
        for name, box in panel.boxes.items():
            for source in self.places[name].inputs:
                if source in self._ends:
                    self.found.routes[source, name] = [*self._ends[source], entrance(box)]
            if self.targets.get(name):
                start = box.at.plus(Point(box.size.w, ROW // 2))
                onward[name] = [start, Point(max(end, start.x), start.y)]
