"""Chooses the size of every panel, so that the diagram fits the window and shows most tokens.

Each pipeline has a lane, with one column of panels for each stage. Columns that do not fit side by
side continue in a band below. Nothing in the layout changes from step to step.
"""

from collections import defaultdict
from functools import cache

from pipeline_core.picture.panels import Panel, PanelBuilder
from pipeline_core.picture.placement import APART, GAP, TRACK, Band, Layout, Placer, width_of
from pipeline_core.picture.svg import Size
from pipeline_core.trace.places import Place

Column = list[list[str]]  # Its panels, each as the names of its places.

WIDTH, HEIGHT = 1280, 345  # A window of 1366x768 leaves this much for the diagram.
_PHONE_WIDTH = 384  # Text is then 12 px or more in a window of 390 px.
_WIDEST = 1500  # Beyond this, scrolling sideways is worse than a second band.
_MARGIN = 4
_WIDEST_GAP = 90
_LEAST_OUTPUT_WIDTH = 420
_COLUMN_WIDTHS = (400, 300, 230, 170, 110)


def arrange(builder: PanelBuilder, narrow: bool = False) -> Layout:
    """A lesson is fitted to the window. A phone, or labels on the wires, get the height needed."""
    room = (_PHONE_WIDTH if narrow else WIDTH) - 2 * _MARGIN
    lanes = [_Lane(builder, names, room) for names in builder.index.lanes]
    # A lane with panels above one another gets more of the height.
    weights = [max(map(len, lane.columns)) + 1 for lane in lanes]
    height = HEIGHT if len(lanes) == 1 else 182 * len(lanes)
    heights = [height * weight // sum(weights) for weight in weights]
    fitted = {}
    if not (narrow or builder.place_text.specs):
        fitted = {lane: lane.fitted(h) for lane, h in zip(lanes, heights, strict=True)}
    fitted = {lane: band for lane, band in fitted.items() if lane.accepts(band)}
    # Outputs begin at the same x where they can, so that they are easy to compare.
    output_x = max((band.x_of(lane.output) for lane, band in fitted.items()), default=0)
    layout, y = Layout(), _MARGIN
    for lane, height in zip(lanes, heights, strict=True):
        if layout.panels:
            layout.rules.append(y - APART // 2)
        if lane not in fitted:
            bands = lane.wrapped((190, 300) if len(lanes) == 1 else (190,))
        else:
            bands = [min(lane.fitted(height, output_x), fitted[lane], key=lane.fitted_cost)]
        placer = Placer(layout, builder.places, lane.targets, _MARGIN)
        for band in bands:
            y = placer.place(band, y) + APART
    return layout


class _Lane:
    def __init__(self, builder: PanelBuilder, names: list[str], room: int) -> None:
        self.builder, self.room, places = builder, room, builder.places
        self.columns = _columns(places, names)
        kinds = [places[column[0][0]].kind for column in self.columns]
        self.ends_in_bins = len(kinds) > 1 and kinds[-1] == "bin"
        self.output = len(kinds) - 1 - self.ends_in_bins  # The index of the outputs' column.
        self.captioned = any(map(builder.captions, names))
        number = {n: i for i, column in enumerate(self.columns) for panel in column for n in panel}
        self.targets: dict[str, list[str]] = {
            source: [n for n in number if source in places[n].inputs and number[source] < number[n]]
            for source in number
        }
        self.skips_columns = any(number[t] > number[s] + 1 for s in number for t in self.targets[s])

    def fitted(self, height: int, output_x: int = 0) -> Band:
        """One band of this height. Other columns get narrower until the outputs show in full."""
        bands = []
        for width in _COLUMN_WIDTHS:
            band = Band([self._build(column, Size(width, height)) for column in self.columns])
            before, own = band.x_of(self.output), width_of(band.columns[self.output])
            rest = self.room - (band.width - own) - max(0, output_x - before)
            band.columns[self.output] = self._build(self.columns[self.output], Size(rest, height))
            spare = max(0, output_x - before if output_x else self.room - band.width)
            band.gap = min(_WIDEST_GAP, GAP + spare // max(1, len(band.columns) - 1))
            band.indents[self.output] = max(0, output_x - band.x_of(self.output))
            bands.append(band)
            if not self.fitted_cost(band):
                break
        return min(bands, key=self.fitted_cost)

    def fitted_cost(self, band: Band) -> int:
        abridged = [sum(panel.abridged for panel in column) for column in band.columns]
        return sum(abridged) + 5 * abridged[self.output] + 100 * max(0, band.width - self.room)

    def accepts(self, band: Band) -> bool:
        """Branches of unequal length squeeze the outputs, so they must show all of their tokens."""
        return band.width <= _WIDEST and not (self.skips_columns and self.fitted_cost(band))

    def wrapped(self, heights: tuple[int, ...]) -> list[Band]:
        """As many bands as the width demands."""
        widths = [width for width in _COLUMN_WIDTHS[:-1] if width < self.room - 2 * GAP]
        return min((self._wrap(Size(w, h)) for h in heights for w in widths), key=_wrapped_cost)

    def _wrap(self, limit: Size) -> list[Band]:
        """The outputs, with the bins below them, get the rest of their band."""
        bands, rest = [Band([])], self.room - 2 * APART
        for column in self.columns[: self.output]:
            panels = self._build(column, limit, may_grow=True)
            if bands[-1].columns and width_of(panels) + self._tracks(panels) - 2 * TRACK > rest:
                bands, rest = [*bands, Band([])], self._room_below(bands[-1]) - APART
            bands[-1].columns.append(panels)
            rest -= width_of(panels) + GAP
        last = [names for column in self.columns[self.output :] for names in column]
        panels = self._build(last, Size(rest, limit.h + 45), may_grow=True)
        squeezed = rest < _LEAST_OUTPUT_WIDTH and any(panel.abridged for panel in panels)
        if bands[-1].columns and (squeezed or width_of(panels) > rest):
            bands, rest = [*bands, Band([])], self._room_below(bands[-1])
            panels = self._build(last, Size(rest, limit.h + 45), may_grow=True)
        bands[-1].columns.append(panels)
        return bands

    def _tracks(self, panels: list[Panel]) -> int:
        """The width that the wires from these panels take when they run side by side."""
        return TRACK * sum(bool(self.targets[name]) for panel in panels for name in panel.boxes)

    def _room_below(self, band: Band) -> int:
        return self.room - GAP - self._tracks(band.columns[-1])

    def _build(self, column: Column, limit: Size, may_grow: bool = False) -> list[Panel]:
        """Panels of a fixed height take theirs first, and the others share what is left."""
        kinds = [self.builder.places[names[0]].kind for names in column]
        flexible = [kind not in ("thread", "files", "stage") for kind in kinds]
        built: dict[int, Panel] = {}
        rest = limit.h - APART * (len(column) - 1)
        for i in sorted(range(len(column)), key=flexible.__getitem__):
            names, height = column[i], rest // (len(column) - len(built))
            if may_grow:
                height = max(limit.h // len(column), self.builder.comfortable_height(names))
            # Headings line up across a lane. Below a queue, room matters more.
            tall_header = self.captioned and not may_grow and (i == 0 or len(set(kinds)) == 1)
            built[i] = self.builder.build(names, Size(limit.w, height), tall_header)
            if targets := self.targets[names[0]]:
                built[i].wire_label = self.builder.place_text.wire(names[0], targets[0])
            rest -= built[i].size.h
        return [built[i] for i in range(len(column))]


def _wrapped_cost(bands: list[Band]) -> int:
    """The height, with a penalty for each band and for each token that is not drawn in full."""
    heights = [max(sum(p.size.h for p in column) for column in band.columns) for band in bands]
    abridged = [min(p.abridged, 20) for band in bands for column in band.columns for p in column]
    return sum(heights) + 60 * len(bands) + 12 * sum(abridged)


def _columns(places: dict[str, Place], lane: list[str]) -> list[Column]:
    """Each place goes to the right of its inputs, but a producer goes below the queue it fills."""
    producers = {name for name in lane if places[name].role == "producer"}
    visited: set[str] = set()

    @cache
    def depth(name: str) -> int:
        if name in visited:  # A thread may fill the very queue that it empties.
            return -1
        visited.add(name)
        return max((depth(n) + (n not in producers) for n in places[name].inputs), default=0)

    last = max((depth(name) for name in lane if places[name].kind != "output"), default=0)
    filled = {source: name for name in lane for source in producers & set(places[name].inputs)}
    rank = {n: (places[n].kind == "files", lane.index(filled.get(n, n)), n in filled) for n in lane}
    rejects = {places[name].beside: name for name in lane if places[name].role == "rejected"}
    columns: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in sorted(set(lane) - set(rejects.values()), key=lambda n: (rank[n], lane.index(n))):
        column = columns[{"output": last + 1, "bin": last + 2}.get(places[name].kind, depth(name))]
        column[places[name].panel].append(name)
        if name in rejects:
            column[rejects[name]].append(rejects[name])
    return [list(columns[number].values()) for number in sorted(columns)]
