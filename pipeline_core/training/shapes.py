"""The shapes that the Scene shares with the rows of the comparison."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from pipeline_core.picture import svg
from pipeline_core.picture.svg import ZERO, Point, Size
from pipeline_core.text import Text
from pipeline_core.training import contours
from pipeline_core.training.batches import BATCH_SIZE, BATCHES, CLASSES, read_batches
from pipeline_core.training.model import Network, train

REACH = 2.5  # The plot shows the plane this far from the origin. Its y runs downward.
_SAMPLES = 57  # Along each side of the plot.
_ROW_CELL = Size(6, 4)


def regions(networks: Sequence[Network], side: int) -> list[str]:
    """Each class is painted where it beats those before it, so no gap opens between two."""
    line = np.linspace(-REACH, REACH, _SAMPLES, dtype=np.float32)
    grid = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
    leads = []
    for network in networks:
        # Single precision is enough for a picture, and several times as quick.
        best, *others = Network(*(w.astype(np.float32) for w in network)).scores(grid).T
        for score in others:
            leads.append((score - best).reshape(_SAMPLES, _SAMPLES))
            best = np.maximum(best, score)
    outlines = iter(contours.outlines(np.array(leads)))
    everywhere, pictures = f"M0 0H{contours.SIDE}V{contours.SIDE}H0z", []
    for _ in networks:
        areas = enumerate([everywhere, *islice(outlines, len(CLASSES) - 1)])
        paths = "".join(f'<path class="region c{k}" d="{d}"/>' for k, d in areas if d)
        pictures.append(f'<g transform="scale({side / contours.SIDE})">{paths}</g>')
    return pictures


def edge(side: int) -> str:
    return svg.rect(ZERO, Size(side, side), "plot-edge", 0)


def points(centres: Sequence[Point], label: int, radius: float) -> str:
    circles = "".join(f'<circle cx="{x}" cy="{y}" r="{radius:.2g}"/>' for x, y in centres)
    return f'<g class="points patch c{label}">{circles}</g>'


def current_point(label: int) -> str:
    name = svg.text(ZERO, CLASSES[label], "cell class-name", "middle")
    return svg.circle(ZERO, 9, f"body c{label}") + name


def column(labels: list[int], x: float, width: float, height: int, gap: int) -> str:
    """One batch, as a patch of its class's colour for each example, from the top down."""
    paths = dict.fromkeys(sorted(labels), "")
    for slot, label in enumerate(labels):
        paths[label] += patch(x, slot * height, width - 1, height - gap)
    return "".join(f'<path class="patch c{label}" d="{d}"/>' for label, d in paths.items())


def patch(x: float, y: int, width: float, height: int) -> str:
    return f"M{x:g} {y}h{width:g}v{height}h{-width:g}z"


def final_accuracy(stdout: str) -> int:
    return train(read_batches(stdout)).accuracy(BATCHES)


def row(stdout: str, text: Text) -> list[tuple[str, Size]]:
    """The classes in the order of arrival, the final regions and the final accuracy."""
    training, side = train(read_batches(stdout)), BATCH_SIZE * _ROW_CELL.h
    arrivals = "".join(
        column(labels, number * _ROW_CELL.w, *_ROW_CELL, gap=0)
        for number, labels in enumerate(training.labels.tolist())
    )
    thumbnail = regions(training.networks[-1:], side)[0] + edge(side)
    accuracy = text("training.row", accuracy=training.accuracy(BATCHES))
    return [
        (arrivals, Size(BATCHES * _ROW_CELL.w, side)),
        (svg.group(Point(1, 1), thumbnail, "thumbnail"), Size(side + 2, side + 2)),
        (
            svg.text(Point(2, side // 2), accuracy, "heading"),
            Size(svg.text_width(accuracy, "heading") + 4, side),
        ),
    ]
