"""How well a sharded, shuffled pipeline mixes classes, and what buffer would be enough."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline_core.analysis.orders import Order, interleave_order, shuffle_order
from pipeline_core.progress import Progress, silent

MAX_EXAMPLES, MAX_CLASSES = 5_000_000, 100_000
GRID, GROUPS, BATCHES = 60, 10, 50  # What the charts are reduced to.
_STORAGE_SEED = 2**30  # Of data that is stored at random; unlike the pipeline's, it never changes.
_PROPOSED_SHARDS, _PROPOSED_CYCLE = 100, 16

Labels = NDArray[np.int32]


@dataclass(frozen=True)
class Data:
    n: int
    classes: int
    by_class: bool = True
    own: bytes = field(default=b"", repr=False)  # Real labels, as int32 counted from 0.
    feature: str = ""  # Which they are.

    def labels(self) -> Labels:
        if self.own:
            return np.frombuffer(self.own, np.int32)
        ranks = np.arange(self.n) if self.by_class else shuffle_order(self.n, self.n, _STORAGE_SEED)
        ranks *= self.classes
        ranks //= self.n
        return ranks.astype(np.int32)


def even_shards(n: int, shards: int) -> tuple[int, ...]:
    return tuple(b - a for a, b in pairwise(k * n // shards for k in range(shards + 1)))


@dataclass(frozen=True)
class Pipeline:
    shard_sizes: tuple[int, ...]
    shuffle_shards: bool
    cycle_length: int
    buffer_size: int
    batch_size: int
    seed: int

    def read(self) -> Order:
        """Stored positions, in the order in which they reach the buffer."""
        count = len(self.shard_sizes)
        shards = shuffle_order(count, count if self.shuffle_shards else 1, self.seed)
        return interleave_order(self.shard_sizes, shards.tolist(), self.cycle_length)

    def order(self) -> Order:
        """Stored positions, in the order in which the program gets them."""
        return self.read()[shuffle_order(sum(self.shard_sizes), self.buffer_size, self.seed)]

    def for_sweep(self) -> "Pipeline":
        return replace(self, shuffle_shards=False, buffer_size=1)

    def plain(self) -> "Pipeline":
        return replace(self, shuffle_shards=False, cycle_length=1)

    def sharded(self) -> "Pipeline":
        """With shuffled, interleaved shards: the pipeline's own where it has them."""
        sizes = self.shard_sizes
        if len(sizes) == 1:
            sizes = even_shards(sizes[0], min(_PROPOSED_SHARDS, sizes[0]))
        cycle = self.cycle_length if self.cycle_length > 1 else min(_PROPOSED_CYCLE, len(sizes))
        return replace(self, shard_sizes=sizes, shuffle_shards=True, cycle_length=cycle)


def score(labels: Labels, batch_size: int) -> float:
    """How often two examples of one batch share a class after a perfect shuffle, divided by how
    often they do in this order. At most 1."""
    n, whole = len(labels), len(labels) // batch_size * batch_size
    batches = np.sort(labels[:whole].reshape(-1, batch_size))
    starts = np.ones(batches.shape, bool)
    np.not_equal(batches[:, 1:], batches[:, :-1], out=starts[:, 1:])
    runs = np.diff(np.flatnonzero(starts), append=whole)
    alike = _pairs(runs) + _pairs(np.bincount(labels[whole:]))
    pairs = whole * (batch_size - 1) + (n - whole) * (n - whole - 1)
    return min(1, _pairs(np.bincount(labels)) / (n * (n - 1)) * pairs / alike) if alike else 1


def _pairs(sizes: NDArray[np.intp]) -> int:
    return int(sizes @ sizes - sizes.sum())


class Mix(NamedTuple):
    """The share of one group of classes in one batch."""

    batch: int
    group: int
    share: float


class Overview(NamedTuple):
    score: float
    first: list[int]  # The stored positions that the first batch begins with.
    cells: list[tuple[int, int, int]]  # Output band, input band, examples.
    mixes: dict[tuple[str, str], list[Mix]]  # By "first" or "spread", and "this" or "perfect".


def overview(data: Data, pipeline: Pipeline) -> Overview:
    n, size, labels, order = data.n, pipeline.batch_size, data.labels(), pipeline.order()
    bands = min(GRID, n)
    edges = [-(-band * n // bands) for band in range(bands + 1)]
    cells = [
        (band, source, count)
        for band, (start, end) in enumerate(pairwise(edges))
        for source, count in enumerate(np.bincount(order[start:end] * bands // n).tolist())
        if count
    ]
    outputs = {"this": labels[order], "perfect": labels[shuffle_order(n, n, pipeline.seed)]}
    total = -(-n // size)
    shown = min(BATCHES, total)
    chosen = {"first": range(shown), "spread": [k * total // shown for k in range(shown)]}
    groups, mixes = min(GROUPS, data.classes), {}
    for which, numbers in chosen.items():
        for name, output in outputs.items():
            batches = [output[number * size : (number + 1) * size] for number in numbers]
            mixes[which, name] = [
                Mix(number + 1, group, count / len(batch))
                for number, batch in zip(numbers, batches, strict=True)
                for group, count in enumerate(np.bincount(batch * groups // data.classes).tolist())
                if count
            ]
    return Overview(score(outputs["this"], size), order[: min(size, 12)].tolist(), cells, mixes)


class Curve(NamedTuple):
    pipeline: Pipeline
    scores: dict[int, float]  # By buffer size.
    enough: int  # The smallest buffer found to reach the target.


def sweep(
    data: Data, pipeline: Pipeline, target: float, progress: Progress = silent
) -> dict[str, Curve]:
    """Scores across buffer sizes, without and with shuffled, interleaved shards."""
    n, labels = data.n, data.labels()
    sizes = sorted({min(n, step * 10**power) for power in range(8) for step in (1, 3)})
    variants = {"plain": pipeline.plain(), "sharded": pipeline.sharded()}
    inputs = {name: labels[variant.read()] for name, variant in variants.items()}
    scores: dict[str, dict[int, float]] = {name: {} for name in variants}
    picks = lru_cache(maxsize=1)(lambda size: shuffle_order(n, size, pipeline.seed))

    def measure(name: str, size: int) -> float:
        progress(min(0.99, sum(map(len, scores.values())) / (2 * len(sizes) + 12)))
        scores[name][size] = score(inputs[name][picks(size)], pipeline.batch_size)
        return scores[name][size]

    for size in sizes:
        for name in variants:
            measure(name, size)
    curves = {}
    for name, variant in variants.items():
        enough = _smallest(scores[name], target, partial(measure, name))
        curves[name] = Curve(variant, dict(sorted(scores[name].items())), enough)
    return curves


def _smallest(scores: dict[int, float], target: float, measure: Callable[[int], float]) -> int:
    """To two significant digits. A buffer that holds everything is perfect, whatever its luck."""
    high = min((size for size, value in scores.items() if value >= target), default=max(scores))
    low = max((size for size in scores if size < high), default=high)
    unit = 10 ** max(0, len(str(low)) - 2)
    while (middle := (low + high) // 2 // unit * unit) > low:
        low, high = (low, middle) if measure(middle) >= target else (middle, high)
    return high
