"""Arranges panels: one lane per pipeline, and in it one column per stage, left to right.

The arrangement follows from the pipeline's shape alone, and nothing in it shifts between steps.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from pipeline_core.picture.labels import Labels
from pipeline_core.picture.panels import Box, Panel, Panels
from pipeline_core.picture.svg import Point, Size

WIDTH = 1280  # With the heights, what a 1366x768 window leaves.
_HEIGHT = {1: 345, 2: 365}
_MARGIN = 4
_GAP, _MOST_GAP = 34, 110
_STACKED = 12  # Between panels in one column.
_LANES = 14
_COLUMN_WIDTHS = (400, 300, 230, 170, 110)

Column = list[list[str]]  # Panels, each a list of places.


@dataclass
class Layout:
    size: Size = Size(WIDTH, 0)  # noqa: RUF009
    panels: list[Panel] = field(default_factory=list)
    rules: list[int] = field(default_factory=list)  # The lines between lanes.

    @property
    def boxes(self) -> dict[str, Box]:
        return {name: box for panel in self.panels for name, box in panel.boxes.items()}


def arrange(labels: Labels) -> Layout:
    panels, layout = Panels(labels), Layout()
    lanes = [_columns(labels, lane) for lane in labels.story.lanes]
    # Lanes with panels above one another need more of the height.
    weights = [max(map(len, lane)) + 1 for lane in lanes]
    height = _HEIGHT.get(len(lanes), 180 * len(lanes))
    y = _MARGIN
    for lane, weight in zip(lanes, weights, strict=True):
        if layout.panels:
            layout.rules.append(y - _LANES // 2)
        columns = _fit(panels, lane, height * weight // sum(weights))
        right, bottom = _place(columns, y)
        layout.panels += [panel for column in columns for panel in column]
        layout.size = Size(max(layout.size.w, right + _MARGIN), bottom + _MARGIN)
        y = bottom + _LANES
    return layout


def _columns(labels: Labels, lane: list[str]) -> list[Column]:
    places = labels.places

    def is_producer(name: str) -> bool:
        return places[name].facts.get("role") == "producer"

    @cache
    def depth(name: str) -> int:
        # A producer's thread sits on top of its queue.
        return max((depth(n) + (not is_producer(n)) for n in places[name].inputs), default=0)

    last = max((depth(name) for name in lane if places[name].kind != "output"), default=0)
    columns: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in sorted(
        lane, key=lambda name: (not is_producer(name), places[name].kind == "files")
    ):
        column = {"output": last + 1, "bin": last + 2}.get(places[name].kind, depth(name))
        columns[column][places[name].panel].append(name)
    return [list(columns[index].values()) for index in sorted(columns)]


def _fit(panels: Panels, lane: list[Column], height: int) -> list[list[Panel]]:
    """Narrow the other columns until the output, which gets the rest, is shown in full."""
    is_output = [panels.places[column[0][0]].kind == "output" for column in lane]
    best: tuple[int, list[list[Panel]]] | None = None
    for width in _COLUMN_WIDTHS:
        columns = [
            [] if output else _stack(panels, column, Size(width, height))
            for column, output in zip(lane, is_output, strict=True)
        ]
        rest = WIDTH - 2 * _MARGIN - _GAP * (len(lane) - 1) - sum(map(_width, columns))
        cost = sum(panel.cramped for column in columns for panel in column)
        if any(is_output):
            index = is_output.index(True)
            columns[index] = _stack(panels, lane[index], Size(rest, height))
            cost += sum(6 * panel.cramped for panel in columns[index])
            rest -= _width(columns[index])
        cost += 100 * max(0, -rest)
        if best is None or cost < best[0]:
            best = cost, columns
        if not cost:
            break
    assert best is not None
    return best[1]


def _stack(panels: Panels, column: Column, limit: Size) -> list[Panel]:
    """Panels of a fixed height take theirs first, and the others share what is left."""
    built: dict[int, Panel] = {}
    room = limit.h - _STACKED * (len(column) - 1)
    rigid = [panels.places[names[0]].kind in ("thread", "files", "stage") for names in column]
    for index in sorted(range(len(column)), key=lambda index: not rigid[index]):
        share = Size(limit.w, room // (len(column) - len(built)))
        built[index] = panels.build(column[index], share, tall_header=len(column) == 1)
        room -= built[index].size.h
    return [built[index] for index in range(len(column))]


def _width(column: list[Panel]) -> int:
    return max((panel.size.w for panel in column), default=0)


def _place(columns: list[list[Panel]], top: int) -> tuple[int, int]:
    spare = WIDTH - 2 * _MARGIN - sum(map(_width, columns))
    gap = min(_MOST_GAP, max(_GAP, spare // max(1, len(columns) - 1)))
    x, bottom = _MARGIN, top
    for column in columns:
        y = top
        for panel in column:
            panel.move_to(Point(x, y))
            bottom = max(bottom, y + panel.size.h)
            y += panel.size.h + _STACKED
        x += _width(column) + gap
    return x - gap, bottom
