"""One pipeline with several sizes of buffer, to be compared row by row."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline_core.mixing.orders import shuffle_order
from pipeline_core.mixing.score import GROUPS, LabelledData, Labels, Pipeline, score

_BETWEEN = 4  # How many sizes are offered between no shuffle and a perfect one.
_BATCHES = 8


class Trial(NamedTuple):
    """What one size of buffer gives in the first epoch."""

    score: float
    classes_per_batch: float  # The mean number of different classes.
    batches: list[list[int]]  # Evenly spaced batches, each as its examples in each group.


def round_sizes(n: int) -> list[int]:
    """1, the largest of 3, 10, 30, ... that are well below n, and n."""
    sizes = [step * 10**power for power in range(len(str(n))) for step in (3, 10)]
    return [1, *[size for size in sizes if size <= n * 2 / 3][-_BETWEEN:], n]


def offered_sizes(n: int, current: int) -> list[int]:
    """The current size takes the place of its neighbour, so that a click moves no other row."""
    sizes = round_sizes(n)
    if current >= n:
        return [*sizes[:-1], current]
    if current not in sizes and len(between := sizes[1:-1]) == _BETWEEN:
        sizes.remove(min(between, key=lambda size: abs(math.log(size / current))))
    return sorted({*sizes, current})


def trials(data: LabelledData, pipeline: Pipeline, sizes: Sequence[int]) -> dict[int, Trial]:
    """The pipeline's own buffer_size is ignored."""
    read = data.labels()[pipeline.read()]
    return {
        size: _trial(read[shuffle_order(data.n, size, pipeline.seed)], data, pipeline.batch_size)
        for size in sizes
    }


def _trial(output: Labels, data: LabelledData, batch_size: int) -> Trial:
    total, groups = -(-data.n // batch_size), min(GROUPS, data.classes)
    batches = []
    for index in sorted({k * (total - 1) // (_BATCHES - 1) for k in range(_BATCHES)}):
        batch = output[index * batch_size : (index + 1) * batch_size]
        batches.append(np.bincount(batch * groups // data.classes).tolist())
    # A short last batch is filled with copies of its last example, which add no class.
    rows = np.sort(np.pad(output, (0, -data.n % batch_size), "edge").reshape(total, -1))
    different = 1 + int(np.count_nonzero(np.diff(rows))) / total
    return Trial(score(output, batch_size), different, batches)
