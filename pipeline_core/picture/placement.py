"""Gives each panel its position, and each wire its route.

A panel is level with the wire that feeds it. A wire that skips a column runs through it on a track
of its own, and a wire to the next band runs round to the left edge.
"""

from dataclasses import dataclass, field

from pipeline_core.picture.panels import WIRE_LABEL_LINE, Panel
from pipeline_core.picture.svg import Point, Size
from pipeline_core.trace.places import Place

Wire = tuple[str, str]  # The places at its start and its end.

GAP = 34  # Columns are at least this far apart, so that a wire can change its level.
APART = 12  # Between panels in a column, between bands and between lanes.
TRACK = 8  # Between wires that run side by side.
_ABOVE_ALL = -10_000


@dataclass
class Layout:
    size: Size = Size(0, 0)  # noqa: RUF009
    panels: list[Panel] = field(default_factory=list)
    rules: list[int] = field(default_factory=list)  # The y of each line between lanes.
    routes: dict[Wire, list[Point]] = field(default_factory=dict)  # Of wires that lead onward.


@dataclass
class Band:
    """Columns of panels, side by side."""

    columns: list[list[Panel]]
    gap: int = GAP
    indents: dict[int, int] = field(default_factory=dict)  # Extra room before a column.

    def x_of(self, number: int) -> int:
        indent = sum(indent for column, indent in self.indents.items() if column <= number)
        return indent + sum(width_of(column) + self.gap for column in self.columns[:number])

    @property
    def width(self) -> int:
        return self.x_of(len(self.columns)) - self.gap


def width_of(column: list[Panel]) -> int:
    """The width includes the labels on the wires that leave the column."""
    return max(p.size.w for p in column) + max(p.wire_label_width for p in column)


class Placer:
    """Adds the bands of one lane to a layout, from the top down."""

    def __init__(
        self, layout: Layout, places: dict[str, Place], targets: dict[str, list[str]], margin: int
    ) -> None:
        self.layout, self.places, self.targets, self.margin = layout, places, targets, margin
        self._placed: set[str] = set()
        self._right = 0  # The right edge of the last band.
        self._open: dict[str, list[Point]] = {}  # Each source's wire, as far as it has come.

    def place(self, band: Band, top: int) -> int:
        """Returns the bottom. The band is laid out around y = 0, and then moved below `top`."""
        top, left = self._lead_round(top) if self._open else (top, self.margin)
        fixed_points = {source: len(points) - 2 for source, points in self._open.items()}
        earlier, ys = len(self.layout.routes), []
        for number, column in enumerate(band.columns):
            ys += self._place_column(column, left + band.x_of(number))
        shift = Point(0, top - min(ys))
        for panel in (panel for column in band.columns for panel in column):
            panel.move_by(shift)
            self.layout.panels.append(panel)
        routed = [(source, points) for (source, _), points in self.layout.routes.items()][earlier:]
        for source, points in (*routed, *self._open.items()):
            fixed = fixed_points.get(source, 0)
            points[fixed:] = [point.plus(shift) for point in points[fixed:]]
        self._right, bottom = left + band.width, max(ys) + shift.y
        self._extend_to(self._right, bottom)
        return bottom

    def _extend_to(self, x: int, y: int) -> None:
        self.layout.size = Size.covering([self.layout.size, Size(x + self.margin, y + self.margin)])

    def _lead_round(self, top: int) -> tuple[int, int]:
        """Leads the open wires to the left edge, and returns the next band's top and left."""
        wires = sorted(self._open.values(), key=lambda points: points[-1].y)
        right, tracks = self._right + APART, len(wires) * TRACK
        for number, points in enumerate(wires):
            outer, y = tracks - (number + 1) * TRACK, number * TRACK
            turn, level, back = right + outer, top + outer, self.margin + outer
            points += [Point(turn, points[-1].y), Point(turn, level), Point(back, level)]
            points += [Point(back, y), Point(self.margin + tracks, y)]
        self._extend_to(right + tracks - TRACK, top)
        return top + tracks + APART // 2, self.margin + tracks + GAP

    def _place_column(self, column: list[Panel], x: int) -> list[int]:
        """Returns the y of every top and bottom edge in the column."""
        end, ys = x + width_of(column), list[int]()
        self._placed.update(name for panel in column for name in panel.boxes)
        onward: dict[str, list[Point]] = {}
        for level, item in self._from_the_top(column):
            free = ys[-1] + APART if ys else _ABOVE_ALL
            if isinstance(item, str):
                y = max(level, free)
                onward[item] = [*self._open[item], Point(x, y), Point(end, y)]
                ys += [y - TRACK, y]
                continue
            above = max(0, WIRE_LABEL_LINE * len(item.wire_label) + 6 - item.wire_level)
            y = max(level - item.wire_level, free + above)
            item.move_by(Point(x, y))
            ys += [y - above, y + item.size.h]
            for name, box in item.boxes.items():
                inputs = self.places[name].inputs
                for source in (source for source in inputs if source in self._open):
                    entrance = box.entrance(middle=len(inputs) > 1)
                    self.layout.routes[source, name] = [*self._open[source], entrance]
                if self.targets[name]:
                    onward[name] = [box.exit, Point(end, box.exit.y)]
        self._open = onward
        return ys

    def _from_the_top(self, column: list[Panel]) -> list[tuple[int, Panel | str]]:
        """The panels and the sources of passing wires, each with the level that it should have."""
        passing = [s for s in self._open if not self._placed.issuperset(self.targets[s])]
        items: list[tuple[int, Panel | str]] = [(self._open[s][-1].y, s) for s in passing]
        level, bins = 0, list[tuple[int, Panel | str]]()
        for panel in column:
            place = self.places[panel.first]
            inputs = [source for name in panel.boxes for source in self.places[name].inputs]
            levels = [self._open[source][-1].y for source in inputs if source in self._open]
            # A producer, or a panel that no wire enters, stays below the panel before it.
            if levels and (place.role != "producer" or panel is column[0]):
                level = min(levels)
            if place.kind == "bin" and place.role != "rejected":
                bins.append((0, panel))
            else:
                items.append((level, panel))
        return sorted(items, key=lambda item: item[0]) + bins
