"""The ways in which a place's tokens can be arranged, each with a cost that says how ill it reads.

Costs have no unit. An awkward shape costs about 10, and leaving tokens out costs 100 or more.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from pipeline_core.picture.grid import CELL, GAP, FlowItem, Grid, flow, grid
from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.svg import Size, text_width
from pipeline_core.picture.tokens import MARKS
from pipeline_core.picture.trace_index import examples_per_colour

Titles = Literal["left", "above", ""]  # Where each batch has its number.

TITLE_HEIGHT = 19
_LARGEST = Size(900, 400)
_MOST_IN_FULL = 64
_NEVER_ABRIDGED = 16 * CELL.w * CELL.h  # Tokens of this area fit in any room.
_LIMITS = Size(380, 252), Size(252, 220), Size(252, 124), Size(124, 220), Size(124, 124)
# In a visitor's program, what only piles up becomes dots first, and what is picked from last.
_ABRIDGEMENT_WEIGHTS = {"bin": 0.15, "cache": 0.3, "buffer": 3}
_LOW_LIMITS = Size(252, 60), Size(124, 92)
_OUTPUT_LIMITS = Size(700, 290), Size(400, 290), Size(400, 120), Size(250, 250), Size(250, 76)
_TITLE_COSTS: dict[Titles, int] = {"left": 0, "above": 4, "": 30}
_UNTITLED: list[Titles] = [""]
_RUN_ON_EPOCHS = 60


class Slots(NamedTuple):
    grid: Grid
    cost: float
    titles: Titles = ""


def arrangements(place_text: PlaceText, names: list[str]) -> list[Slots]:
    """The places of one panel all get the same slots."""
    index, drawings, name = place_text.index, place_text.drawings, names[0]
    place = place_text.places[name]
    if place.kind == "output":
        return list(_output(place_text, name))
    if place.kind == "files" and not place.parent:
        sizes = [*map(drawings.size, index.ever_held[name])] or [CELL]
        files = [FlowItem(size, ends_row=True) for size in sizes]
        grids = [flow(files, Size(_LARGEST.w, height), GAP) for height in (_LARGEST.h, 160)]
        return [Slots(each, _abridgement(each)) for each in grids]
    names = index.peers(name) if place.parent else names  # The rows of a stage then line up.
    count = max(1, place.capacity or 0, *(index.peak[n] + index.unshown(n) for n in names))
    slot = Size.covering([drawings.largest(n) for n in names])
    weight = _ABRIDGEMENT_WEIGHTS.get(place.kind, 1) if place_text.specs else 1
    limits = _LIMITS + _LOW_LIMITS * (weight < 1)
    return [
        Slots(each, weight * _abridgement(each) + _awkwardness(place_text, name, each))
        for each in _grids(count, slot, index.is_fifo(name), limits)
    ]


def _grids(count: int, slot: Size, fifo: bool, limits: tuple[Size, ...]) -> Iterator[Grid]:
    in_full = range(1, count + 1) if count <= _MOST_IN_FULL else ()
    for columns in sorted({-(-count // rows) for rows in in_full}):
        size = Size(columns * (slot.w + GAP), -(-count // columns) * (slot.h + GAP))
        if count == 1 or (size.w <= _LARGEST.w and size.h <= _LARGEST.h):
            yield grid(count, slot, size, columns, fifo)
    if count > 1 and count * slot.w * slot.h > _NEVER_ABRIDGED:
        yield from (grid(count, slot, limit, fifo=fifo) for limit in limits)


def _abridgement(slots: Grid) -> float:
    if not slots.abridged:
        return 0
    wanted = min(_MOST_IN_FULL, len(slots.slots) + slots.abridged)
    return 100 + 3 * max(0, wanted - len(slots.slots)) + 30 * (slots.stack is not None)


def _awkwardness(place_text: PlaceText, name: str, slots: Grid) -> float:
    place, count = place_text.places[name], len(slots.slots)
    columns = len({spot.x for spot, _ in slots.slots})
    rows = len({spot.y for spot, _ in slots.slots})
    ragged = 3 * (columns * rows - count)
    if place.kind in ("constant", "thread") or place.storage in ("sliding", "order"):
        return 25 * (rows > 1)
    if place_text.index.is_fifo(name):
        return ragged + (0 if rows == 1 else 4 + 2 * rows if columns == 1 else 14)
    if place.kind == "source" and count and columns % examples_per_colour(count):
        ragged += 8  # A colour would be split between two rows.
    return ragged + abs(slots.size.w - 1.2 * slots.size.h) / 30


def _output(place_text: PlaceText, name: str) -> Iterator[Slots]:
    """Titles, and then the line break after each epoch, are given up before tokens are."""
    index = place_text.index
    framed = any(index.trace.tokens[token].kind == "batch" for token in index.ever_held[name])
    gap = 6 if framed else GAP
    # A visitor's program may grow as tall as it needs, so that all its deliveries show.
    tallest, reluctance = (2 * _LARGEST.h, 500) if place_text.specs else (_LARGEST.h, 0)
    titled = any(index.trace.tokens[token].kind == "batch" for token in index.end.members(name))
    for titles in _TITLE_COSTS if titled else _UNTITLED:
        cost = _TITLE_COSTS[titles] * titled
        items = _output_items(place_text, name, framed, titles)
        epochs = 1 + sum(item.ends_row for item in items[:-1])
        for width in _row_widths(items, gap):
            slots = flow(items, Size(width, tallest), gap)
            if not slots.abridged:
                yield Slots(
                    slots, cost + _wrapping(slots, epochs, framed, len(index.lanes)), titles
                )
    if slots.abridged or len(items) > 4 or any(item.size.h > CELL.h * 2 for item in items):
        items = [item._replace(ends_row=False, clings=False) for item in items]
        for limit in _OUTPUT_LIMITS:
            slots = flow(items, limit, gap)
            left_out = 2 * _abridgement(slots) + reluctance * bool(slots.abridged)
            yield Slots(slots, cost + _RUN_ON_EPOCHS + left_out)


def _wrapping(slots: Grid, epochs: int, framed: bool, lanes: int) -> float:
    """An epoch reads best as one row, or as one batch in each row. Lanes compare best as rows."""
    breaks = sum(spot.x == slots.slots[0][0].x for spot, _ in slots.slots) - epochs
    if breaks <= 0:
        return 0
    if epochs > 1 or lanes > 1:
        return 20 + 4 * breaks
    return 0 if framed else 8 + 3 * breaks


def _row_widths(items: list[FlowItem], gap: int) -> list[int]:
    """The widths at which the longest epoch breaks into rows of equally many items."""
    runs = [list(run) for clings, run in groupby(items, lambda item: item.clings) if not clings]
    widths = set()
    for rows in range(1, 9):
        count = -(-max(map(len, runs), default=1) // rows)
        parts = [run[start : start + count] for run in runs for start in range(0, len(run), count)]
        widths.add(max((sum(item.width + gap for item in part) for part in parts), default=0))
    return sorted({min(width, _LARGEST.w) for width in widths})


def _output_items(place_text: PlaceText, name: str, framed: bool, titles: Titles) -> list[FlowItem]:
    index, drawings = place_text.index, place_text.drawings
    tokens, final = index.trace.tokens, index.end.members(name)
    # A batch that never fills up leaves again. It needs the slot of whatever comes next.
    dropped = [
        drawings.size(token)
        for token in index.ever_held[name]
        if tokens[token].kind == "batch" and index.end.holder.get(token) != name
    ]
    widest = 10 if len(final) > 9 else 1
    batches = [token for token in final if tokens[token].kind == "batch"]
    title = max((text_width(place_text.title(t, widest), "caption") for t in batches), default=0)
    before = {"left": Size(title + 8, 0), "above": Size(0, TITLE_HEIGHT), "": Size(0, 0)}[titles]
    items = []
    for number in final:
        token, size = tokens[number], drawings.size(number)
        if token.kind == "batch":
            way = drawings.arrays(number)[0]
            right = max(MARKS.w * (way == "rows"), (title - size.w) * (titles == "above"))
            items.append(FlowItem(size, before, Size(right, MARKS.h * (way == "columns"))))
        elif token.kind == "end" and dropped:
            size = Size.covering([size, *dropped])
            items.append(FlowItem(size, before, ends_row=not token.label))
        else:
            closes = token.kind == "end" and not token.label
            items.append(FlowItem(size, ends_row=closes, clings=closes, drop=GAP * framed))
    if dropped and not any(tokens[token].kind == "end" for token in final):
        items.append(FlowItem(Size.covering(dropped), before))
    return items or [FlowItem(CELL)]
