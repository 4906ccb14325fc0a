"""The outlines of the areas where sampled functions are positive, by marching squares."""

import numpy as np
from numpy.typing import NDArray

from pipeline_core.training.batches import Integers
from pipeline_core.training.model import Floats

SIDE = 1000  # An outline lies in a square from 0 to this.
_STRAIGHT = 0.995  # The cosine of the smallest turn that counts as a corner.
_STRIDE = 8  # Between corners, an outline has points only on every so many lines of the grid.

# A cell's corners are numbered clockwise from the top left, and side i runs from corner i to the
# next. An outline enters by a side that runs from positive to negative, and leaves by the last
# side before it that starts negative. This table gives that side for each pattern of corners.
_EXITS = np.array(
    [
        [
            next((j % 4 for j in range(i - 1, i - 4, -1) if not pattern >> j % 4 & 1), 0)
            for i in range(4)
        ]
        for pattern in range(16)
    ]
)


def outlines(grids: Floats) -> list[str]:
    """An SVG path for each square grid of samples. A grid's outer samples lie on the edges."""
    # A negative border closes every outline, and keeps the grids apart in one flat array.
    values = np.pad(grids, ((0, 0), (1, 1), (1, 1)), constant_values=-1)
    inside, outside, following = _crossings(values.ravel() > 0, values.shape[1])
    share = values.take(inside) / (values.take(inside) - values.take(outside))
    grid, *start = np.unravel_index(inside, values.shape)
    _, *end = np.unravel_index(outside, values.shape)
    # The border has no width, so an outline that meets it follows the square's edge.
    last = grids.shape[1] - 1
    points = np.clip(start + share * np.subtract(end, start) - 1, 0, last)

    kept = _needed(points, following, last)
    while not kept[following].all():
        following = np.where(kept[following], following, following[following])
    indices = np.flatnonzero(kept)
    ys, xs = np.rint(points[:, kept] * SIDE / last).astype(int).tolist()
    pairs = zip(xs, ys, following[kept].tolist(), strict=True)
    unvisited = dict(zip(indices.tolist(), pairs, strict=True))
    paths = [""] * len(grids)
    while unvisited:
        index, loop = next(iter(unvisited)), dict[str, None]()
        while index in unvisited:
            x, y, index = unvisited.pop(index)
            loop[f"{x} {y}"] = None
        if len(loop) > 2:  # A speck can round to a point or a line.
            paths[grid[index]] += f"M{' '.join(loop)}z"
    return paths


def _crossings(positive: NDArray[np.bool_], width: int) -> tuple[Integers, Integers, Integers]:
    """Each side that an outline crosses: its positive end, its negative end, and the next side."""
    clockwise = np.array([0, 1, width + 1, width, 0])
    count = len(positive) - width - 1
    patterns = np.zeros(count, np.uint8)
    for corner in range(4):
        patterns += positive[clockwise[corner] :][:count] * np.uint8(2**corner)
    cells = np.flatnonzero((patterns > 0) & (patterns < 15))
    corners = cells[:, None] + clockwise
    cell, entry = np.nonzero(positive[corners[:, :-1]] & ~positive[corners[:, 1:]])
    leaving = _EXITS[patterns[cells[cell]], entry]
    inside, outside = corners[cell, entry], corners[cell, entry + 1]
    # Each side is one cell's entry and another's exit, so sorting both by their ends pairs them.
    exits = corners[cell, leaving + 1] * len(positive) + corners[cell, leaving]
    following = np.empty_like(cell)
    following[np.argsort(exits)] = np.argsort(inside * len(positive) + outside)
    return inside, outside, following


def _needed(points: Floats, following: Integers, last: int) -> NDArray[np.bool_]:
    """The corners, and enough points between them to follow a gentle curve."""
    onward = points[:, following] - points
    length = np.hypot(*onward)
    corner = np.empty(len(following), np.bool_)
    dot = (onward * onward[:, following]).sum(0)
    corner[following] = dot <= _STRAIGHT * length * length[following]
    on_edge = ((points == 0) | (points == last)).any(0)
    on_line = (np.rint(points / _STRIDE) * _STRIDE == points).any(0)
    needed: NDArray[np.bool_] = corner | (on_line & ~on_edge)
    return needed
