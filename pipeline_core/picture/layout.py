"""Arranges panels: one lane per pipeline, and in it one column per stage, left to right.

The arrangement follows from the pipeline's shape alone, and nothing in it shifts between steps.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from pipeline_core.picture.panels import Box, Panel, Panels
from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.svg import Point, Size
from pipeline_core.picture.tracks import Column, Router, Wire

WIDTH = 1280  # With the heights, what a 1366x768 window leaves.
_PHONE = 384  # Text is then 12 px or more in a window of 390.
_HEIGHT = {1: 345, 2: 365}
_MOST_ZOOM = 1.4
_MARGIN = 4
_GAP, _MOST_GAP = 34, 90
_STACKED = 12  # Between panels in one column.
_LANES = 14
_COLUMN_WIDTHS = (400, 300, 230, 170, 110)
_WIDEST = 1500  # Beyond this, scrolling sideways is worse than a second band.


@dataclass
class Layout:
    size: Size = Size(0, 0)  # noqa: RUF009
    panels: list[Panel] = field(default_factory=list)
    rules: list[int] = field(default_factory=list)  # The lines between lanes.
    routes: dict[Wire, list[Point]] = field(default_factory=dict)  # Of wires that have a track.
    wire_labels: dict[Wire, Point] = field(default_factory=dict)

    @property
    def share(self) -> float:
        """How much of the page's width to take. A small pipeline is shown larger."""
        zoom = max(1.0, min(_MOST_ZOOM, _HEIGHT[1] / max(1, self.size.h)))
        return min(1.0, zoom * self.size.w / WIDTH)

    @property
    def boxes(self) -> dict[str, Box]:
        return {name: box for panel in self.panels for name, box in panel.boxes.items()}


def arrange(place_text: PlaceText, narrow: bool = False) -> Layout:
    """A plain pipeline is fitted to the window. Any other takes the room that it needs."""
    panels = Panels(place_text)
    lanes = [_columns(place_text, lane) for lane in place_text.index.lanes]
    if narrow:
        return _routed(panels, lanes, _PHONE)
    if place_text.specs or any(_tangled(place_text, lane) for lane in lanes):
        return _routed(panels, lanes)
    layout = _fitted(panels, lanes)
    return layout if layout.size.w <= _WIDEST else _routed(panels, lanes)


def _tangled(place_text: PlaceText, lane: list[Column]) -> bool:
    """Has a dataset pipeline branches that merge, wires that skip a column, or many outputs?"""
    places = place_text.places
    column = {name: i for i, panels in enumerate(lane) for names in panels for name in names}
    if not any(places[name].line is not None for name in column):
        return False
    return max(map(len, lane)) > 2 or any(
        [column[source] for source in places[name].inputs] not in ([], [index - 1])
        or places[name].role == "rejected"
        for name, index in column.items()
    )


def _routed(panels: Panels, lanes: list[list[Column]], width: int = WIDTH) -> Layout:
    layout, y = Layout(), _MARGIN
    for lane in lanes:
        if layout.panels:
            layout.rules.append(y - _LANES // 2)
        if len(lane) > 1 and panels.places[lane[-1][0][0]].kind == "bin":
            lane = [*lane[:-2], lane[-2] + lane[-1]]  # What is left over goes below the outputs.
        tracks = Router(panels, lane, _MARGIN, width - 2 * _MARGIN).arrange(y, len(lanes) == 1)
        layout.panels += tracks.panels
        layout.routes |= tracks.routes
        layout.wire_labels |= tracks.wire_labels
        layout.size = Size(max(layout.size.w, tracks.right + _MARGIN), tracks.bottom + _MARGIN)
        y = tracks.bottom + _LANES + _MARGIN
    return layout


def _fitted(panels: Panels, lanes: list[list[Column]]) -> Layout:
    layout = Layout()
    # Lanes with panels above one another need more of the height.
    weights = [max(map(len, lane)) + 1 for lane in lanes]
    height = _HEIGHT.get(len(lanes), 180 * len(lanes))
    heights = [height * weight // sum(weights) for weight in weights]
    fitted = [_fit(panels, lane, room) for lane, room in zip(lanes, heights, strict=True)]
    # Outputs begin at one x where they can, so that they are easy to compare.
    shared = max((_output_x(panels, columns) for columns in fitted), default=0)
    y = _MARGIN
    for lane, room, columns in zip(lanes, heights, fitted, strict=True):
        if layout.panels:
            layout.rules.append(y - _LANES // 2)
        narrower = (
            _fit(panels, lane, room, shared) if _output_x(panels, columns) < shared else columns
        )
        aligned = _cost(panels, narrower, shared) <= _cost(panels, columns)
        columns = narrower if aligned else columns
        right, bottom = _place(panels, columns, y, shared if aligned else 0)
        layout.panels += [panel for column in columns for panel in column]
        layout.size = Size(max(layout.size.w, right + _MARGIN), bottom + _MARGIN)
        y = bottom + _LANES
    return layout


def _columns(place_text: PlaceText, lane: list[str]) -> list[Column]:
    places = place_text.places

    def is_producer(name: str) -> bool:
        return places[name].role == "producer"

    @cache
    def depth(name: str) -> int:
        # A producer's thread sits below its queue, and feeds it from the back.
        # A queue that a thread both empties and fills has a wire back, which does not count.
        if name in entered:
            return -1
        entered.add(name)
        return max((depth(n) + (not is_producer(n)) for n in places[name].inputs), default=0)

    entered: set[str] = set()
    last = max((depth(name) for name in lane if places[name].kind != "output"), default=0)
    columns: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    # Each producer comes right after the queue that it fills.
    fed = {source: name for name in lane for source in places[name].inputs if is_producer(source)}
    rank = {n: (places[n].kind == "files", lane.index(fed.get(n, n)), n in fed) for n in lane}
    for name in sorted(lane, key=rank.__getitem__):
        column = {"output": last + 1, "bin": last + 2}.get(places[name].kind, depth(name))
        if places[name].role != "rejected":
            columns[column][places[name].panel].append(name)
        if f"bin:{name}" in places and places[f"bin:{name}"].role == "rejected":
            columns[column][f"bin:{name}"].append(f"bin:{name}")
    return [list(columns[index].values()) for index in sorted(columns)]


def _fit(panels: Panels, lane: list[Column], height: int, output_x: int = 0) -> list[list[Panel]]:
    """Narrow the other columns until the output, which gets the rest, is shown in full."""
    captioned = any(panels.captions(names[0]) for column in lane for names in column)
    index = _output_index(panels, [column[0][0] for column in lane])
    tries = []
    for width in _COLUMN_WIDTHS:
        columns = [
            [] if i == index else _stack(panels, column, Size(width, height), captioned)
            for i, column in enumerate(lane)
        ]
        if index < len(lane):
            rest = WIDTH - _span(columns, index, output_x)
            columns[index] = _stack(panels, lane[index], Size(rest, height), captioned)
        tries.append(columns)
        if not _cost(panels, columns, output_x):
            break
    return min(tries, key=lambda columns: _cost(panels, columns, output_x))


def _output_index(panels: Panels, names: list[str]) -> int:
    kinds = [panels.places[name].kind for name in names]
    return kinds.index("output") if "output" in kinds else len(kinds)


def _span(columns: list[list[Panel]], index: int, output_x: int = 0) -> int:
    """The least width of a lane whose column `index` begins no earlier than `output_x`."""
    left = _MARGIN + sum(_width(column) + _GAP for column in columns[:index])
    return max(left, output_x) + sum(_width(c) + _GAP for c in columns[index:]) - _GAP + _MARGIN


def _cost(panels: Panels, columns: list[list[Panel]], output_x: int = 0) -> int:
    index = _output_index(panels, [column[0].first for column in columns])
    cramped = [sum(panel.cramped for panel in column) for column in columns]
    overflow = max(0, _span(columns, index, output_x) - WIDTH)
    return sum(cramped) + 5 * sum(cramped[index : index + 1]) + 100 * overflow


def _output_x(panels: Panels, columns: list[list[Panel]]) -> int:
    index = _output_index(panels, [column[0].first for column in columns])
    return _MARGIN + sum(_width(column) + _gap(columns) for column in columns[:index])


def _gap(columns: list[list[Panel]]) -> int:
    spare = WIDTH - 2 * _MARGIN - sum(map(_width, columns))
    return min(_MOST_GAP, max(_GAP, spare // max(1, len(columns) - 1)))


def _stack(panels: Panels, column: Column, limit: Size, captioned: bool) -> list[Panel]:
    """Panels of a fixed height take theirs first, and the others share what is left."""
    built: dict[int, Panel] = {}
    room = limit.h - _STACKED * (len(column) - 1)
    rigid = [panels.places[names[0]].kind in ("thread", "files", "stage") for names in column]
    # Parallel branches line up with each other; below a queue, room matters more.
    branches = len({panels.places[names[0]].kind for names in column}) == 1
    for index in sorted(range(len(column)), key=lambda index: not rigid[index]):
        share = Size(limit.w, room // (len(column) - len(built)))
        built[index] = panels.build(column[index], share, captioned and (branches or not index))
        room -= built[index].size.h
    return [built[index] for index in range(len(column))]


def _width(column: list[Panel]) -> int:
    return max((panel.size.w for panel in column), default=0)


def _place(panels: Panels, columns: list[list[Panel]], top: int, output_x: int) -> tuple[int, int]:
    """Returns the lane's right and bottom edges."""
    index = _output_index(panels, [column[0].first for column in columns])
    widths = list(map(_width, columns))
    gap = min(_MOST_GAP, (output_x - _MARGIN - sum(widths[:index])) // max(1, index))
    gap = max(_GAP, gap) if output_x else _gap(columns)
    x, right, bottom = _MARGIN, 0, top
    for position, column in enumerate(columns):
        if position == index:
            x, gap = max(x, output_x), _GAP
        y = top
        for panel in column:
            panel.move_by(Point(x, y))
            bottom = max(bottom, y + panel.size.h)
            y += panel.size.h + _STACKED
        right = x + widths[position]
        x = right + gap
    return right, bottom
