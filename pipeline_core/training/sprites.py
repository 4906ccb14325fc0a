"""The sprites of a training: the order of the examples, the batch, the plot and the accuracy."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pipeline_core.picture import svg
from pipeline_core.picture.scene import HIDDEN, Sprite
from pipeline_core.picture.svg import ZERO, Point, Size
from pipeline_core.text import Text
from pipeline_core.training import shapes
from pipeline_core.training.batches import BATCH_SIZE, BATCHES, CLASSES, EXAMPLES, PER_CLASS
from pipeline_core.training.layouts import Layout
from pipeline_core.training.model import CENTRES, FRESH, Floats, Training

_REGIONS, _FIXED, _CHANGING, _TEXT, _FLYING = range(5)  # The layers.
_STORED_HEIGHT = 28
_TOKEN_HEIGHT = 44
_INSET = 5
_RIM = Point(28, 13)  # The middle of a region's name is this far inside the plot's edge.


def stored(at: Layout, text: Text) -> Iterator[Sprite]:
    """The classes with their numbers, and the shuffle that they pass through."""
    shape = _heading(text("training.stored", count=EXAMPLES))
    pitch, middle = (at.width + 3) // len(CLASSES), _STORED_HEIGHT // 2
    for label, name in enumerate(CLASSES):
        left, numbers = label * pitch, f"{label * PER_CLASS + 1}–{(label + 1) * PER_CLASS}"
        shape += svg.rect(Point(left, 0), Size(pitch - 3, _STORED_HEIGHT), f"body c{label}")
        shape += svg.text(Point(left + 8, middle), name, "cell class-name")
        shape += svg.text(Point(left + pitch - 10, middle), numbers, "cell", "end")
    top, bottom = _STORED_HEIGHT + 5, at.arrivals.y - at.stored.y - 27
    shape += svg.arrow(Point(13, top), Point(13, bottom))
    shape += svg.text(Point(28, (top + bottom) // 2), "shuffle", "heading code")
    yield _from(0, shape, _FIXED, at.stored)


def arrivals(training: Training, at: Layout, text: Text) -> Iterator[Sprite]:
    pitch, height = at.width / BATCHES, BATCH_SIZE * at.patch_height
    slots = "".join(shapes.patch(n * pitch, 0, pitch - 1, height - 1) for n in range(BATCHES))
    shape = _heading(text("training.arrivals")) + f'<path class="to-come" d="{slots}"/>'
    yield _from(0, shape, _FIXED, at.arrivals)
    size = Size(round(pitch) + 3, height + 3)
    frame = Sprite(svg.rect(Point(-2, -2), size, "current-batch", 3), _TEXT)
    for number, labels in enumerate(training.labels.tolist()):
        column = shapes.column(labels, number * pitch, pitch, at.patch_height, gap=1)
        yield _from(number + 1, column, _CHANGING, at.arrivals)
        frame.show(number + 1, "", at.arrivals.plus(Point(round(number * pitch), 0)))
    yield frame


def batch(training: Training, at: Layout, text: Text) -> Iterator[Sprite]:
    """The current batch as tokens. From each, a point flies to its place in the plot."""
    pitch = (at.width - _INSET) // BATCH_SIZE
    token, size = Size(pitch - _INSET, _TOKEN_HEIGHT), Size(at.width, _TOKEN_HEIGHT + 2 * _INSET)
    left = (at.width - BATCH_SIZE * pitch + _INSET) // 2
    slots = [Point(left + slot * pitch, _INSET) for slot in range(BATCH_SIZE)]
    yield _from(0, svg.rect(ZERO, size, "batch", 9), _FIXED, at.batch)
    empty = "".join(svg.rect(slot, token, "empty-slot") for slot in slots)
    yield _only(0, _heading(text("training.no_batch")) + empty, _CHANGING, at.batch)
    yield _from(1, svg.rect(ZERO, size, "current-batch", 9), _CHANGING, at.batch)
    feed = _from(0, svg.arrow(*at.feed), _FIXED, ZERO)
    feed.show(1, "active")
    yield feed

    # A sprite for each slot and class takes far fewer bytes than one for each example.
    held: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    for step, indices in enumerate(training.batches.tolist(), 1):
        numbers = ""
        for slot, index in enumerate(indices):
            held[slot, index // PER_CLASS][step] = index
            numbers += f'<tspan x="{slots[slot].x + token.w // 2}">{index + 1}</tspan>'
        shape = _heading(text("training.batch", number=step, count=BATCHES))
        shape += f'<text class="cell" y="{token.h - 2}" text-anchor="middle">{numbers}</text>'
        yield _only(step, shape, _TEXT, at.batch)
    spots, letter = _in_plot(training.points, at.side), Point(token.w // 2, 13)
    for (slot, label), index_by_step in held.items():
        corner = at.batch.plus(slots[slot])
        name = svg.text(letter, CLASSES[label], "cell class-name", "middle")
        body = Sprite(svg.rect(ZERO, token, f"body c{label}") + name, _CHANGING)
        point = Sprite(shapes.current_point(label), _FLYING)
        for step, index in index_by_step.items():
            body.show(step, "", corner)
            point.show(step, "", at.plot.plus(spots[index]), (corner.plus(letter),))
            if step < BATCHES and step + 1 not in index_by_step:
                body.show(step + 1, HIDDEN)
                point.show(step + 1, HIDDEN)
        yield from (body, point)


def plot(training: Training, at: Layout, text: Text) -> Iterator[Sprite]:
    for step, regions in enumerate(shapes.regions(training.networks, at.side)):
        yield _only(step, regions, _REGIONS, at.plot)
    shape = _heading(text("training.model")) + shapes.edge(at.side)
    spots = _in_plot(training.points, at.side)
    for label in range(len(CLASSES)):
        shape += shapes.points(spots[label * PER_CLASS :][:PER_CLASS], label, at.side / 90)
    for name, centre in zip(CLASSES, _in_plot(CENTRES, at.side), strict=True):
        shape += svg.text(centre.plus(Point(0, 2)), name, "cluster-name", "middle")
    yield _from(0, shape, _FIXED, at.plot)
    yield from _region_names(training, at, text)


def _region_names(training: Training, at: Layout, text: Text) -> Iterator[Sprite]:
    """A region is named in a corner of the plot if it holds one, or else along an edge."""
    ways = np.array([(0, -1), (-1, 0), (1, 0), (0, 1), *CENTRES[::-1]])
    places = ways * shapes.REACH * (1 - 2 * np.array(_RIM) / at.side)
    spots = _in_plot(places, at.side)
    answers = [network.scores(places).argmax(1).tolist() for network in training.networks]
    for label, name in enumerate(CLASSES):
        sprite = Sprite(svg.text(ZERO, text("training.says", name=name), "name", "middle"), _TEXT)
        own_corner = len(ways) - 1 - label
        for step, said in enumerate(answers):
            inside = [place for place, answer in enumerate(said) if answer == label]
            if inside:
                place = own_corner if own_corner in inside else inside[-1]
                sprite.show(step, "", at.plot.plus(spots[place]))
            else:
                sprite.show(step, HIDDEN)
        yield sprite


def accuracy(accuracies: list[int], at: Layout, text: Text) -> Iterator[Sprite]:
    width, height = at.curve_size
    note = svg.text(Point(0, 52), text("training.fresh", count=FRESH), "small-print")
    yield _from(0, _heading(text("training.accuracy")) + note, _FIXED, at.accuracy)
    batches = text("training.batches", count=BATCHES)
    axes = svg.text(Point(0, height + 16), "0", "small-print", "middle")
    axes += svg.text(Point(width + 4, height + 16), batches, "small-print", "end")
    for percent in 0, 50, 100:
        level = height - height * percent // 100
        axes += svg.line(Point(0, level), Point(width, level), "rule")
        axes += svg.text(Point(-7, level), f"{percent}%", "small-print", "end")
    yield _from(0, axes, _FIXED, at.curve)
    tip, before = Sprite(svg.circle(ZERO, 4.5, "curve-tip"), _TEXT), ""
    for step, percent in enumerate(accuracies):
        x, y = width * step / BATCHES, height * (100 - percent) / 100
        tip.show(step, "", at.curve.plus(Point(round(x), round(y))))
        if step:
            stretch = f'<path class="curve" d="M{before} {x:g} {y:g}"/>'
            yield _from(step, stretch, _CHANGING, at.curve)
        before = f"{x:g} {y:g}"
        yield _only(step, svg.text(Point(0, 30), f"{percent}%", "accuracy"), _TEXT, at.accuracy)
    yield tip


def _in_plot(points: Floats, side: int) -> list[Point]:
    spots = np.rint((points / shapes.REACH + 1) * side / 2).astype(int)
    return [Point(x, y) for x, y in spots.tolist()]


def _heading(words: str) -> str:
    return svg.text(Point(0, -14), words, "heading")


def _from(step: int, shape: str, layer: int, at: Point) -> Sprite:
    """A sprite that appears at this step, and stays."""
    sprite = Sprite(shape, layer)
    sprite.show(step, "", at)
    return sprite


def _only(step: int, shape: str, layer: int, at: Point) -> Sprite:
    """A sprite that is shown at this step alone."""
    sprite = _from(step, shape, layer, at)
    if step < BATCHES:
        sprite.show(step + 1, HIDDEN)
    return sprite
