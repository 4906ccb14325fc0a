"""How well a sharded, shuffled pipeline mixes classes, and what buffer would be enough."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline_core.mixing.orders import Positions, interleave_order, shuffle_order
from pipeline_core.progress import Progress, silent

MAX_EXAMPLES, MAX_CLASSES = 5_000_000, 100_000
GRID, GROUPS, BATCHES = 60, 10, 50  # The charts' bands, groups of classes, and batches.
_STORAGE_SEED = 2**30  # It orders data that is stored at random, whatever the pipeline's seed.
_PROPOSED_SHARDS, _PROPOSED_CYCLE = 100, 16
# Each buffer size gives another order, so the advice keeps a margin that covers thousands of them.
_DEVIATIONS = 5

Labels = NDArray[np.int32]


@dataclass(frozen=True)
class LabelledData:
    n: int
    classes: int
    by_class: bool = True
    own: bytes = field(default=b"", repr=False)  # A visitor's labels, as int32 counted from 0.
    feature: str = ""  # The name of the feature that they come from.

    @property
    def nearly_unique(self) -> bool:
        """Then examples seldom share a class in any order, and every order scores well."""
        return self.classes > 0.8 * self.n

    def labels(self) -> Labels:
        if self.own:
            return np.frombuffer(self.own, np.int32)
        if self.by_class:
            ranks = np.arange(self.n, dtype=np.int64)
        else:
            ranks = shuffle_order(self.n, self.n, _STORAGE_SEED)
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

    def read(self) -> Positions:
        """Stored positions, in the order in which they reach the buffer."""
        count = len(self.shard_sizes)
        shards = shuffle_order(count, count if self.shuffle_shards else 1, self.seed)
        return interleave_order(self.shard_sizes, shards.tolist(), self.cycle_length)

    def order(self) -> Positions:
        """Stored positions, in the order in which the program gets them."""
        return self.read()[shuffle_order(sum(self.shard_sizes), self.buffer_size, self.seed)]

    def in_stored_order(self) -> "Pipeline":
        return replace(self, shuffle_shards=False, cycle_length=1)

    def sharded(self) -> "Pipeline":
        """With its shards shuffled and interleaved. A single file is first cut into shards."""
        sizes = self.shard_sizes
        if len(sizes) == 1:
            sizes = even_shards(sizes[0], min(_PROPOSED_SHARDS, sizes[0]))
        cycle = self.cycle_length if self.cycle_length > 1 else min(_PROPOSED_CYCLE, len(sizes))
        return replace(self, shard_sizes=sizes, shuffle_shards=True, cycle_length=cycle)


class Scenario(NamedTuple):
    """The data and the pipeline that /mixing is asked about."""

    data: LabelledData
    pipeline: Pipeline
    class_names: tuple[str, ...]
    bytes_per_example: int

    def bytes_held(self, buffer_size: int) -> int:
        return min(buffer_size, self.data.n) * self.bytes_per_example


def score(labels: Labels, batch_size: int) -> float:
    """How often two examples of one batch share a class after a perfect shuffle, divided by how
    often they do in this order. Likewise for 10, 100, ... batches in a row: the lowest counts,
    since each batch can look mixed while all hold the same few classes. At most 1."""
    n, chance = len(labels), _match_probability(labels)
    sizes = [batch_size * 10**power for power in range(len(str(n // batch_size)))]
    alike = max(_matching_pairs(labels, size) / _pairs_within(n, size) for size in sizes)
    return min(1, chance / alike) if alike else 1


def _deviation(labels: Labels, batch_size: int, target: float) -> float:
    """The relative standard deviation of a score near the target, from one order to the next."""
    n, chance = len(labels), _match_probability(labels)
    meetings = chance * _pairs_within(n, batch_size) / 2
    # Both vary: the count of chance meetings, and the batches' shares of each class.
    return math.sqrt(((1 - chance) / meetings if meetings else 0) + 4 * target * (1 - target) / n)


def _match_probability(labels: Labels) -> float:
    """The probability that two examples drawn at random share a class."""
    return _pairs(np.bincount(labels)) / (len(labels) * (len(labels) - 1))


def _pairs_within(n: int, size: int) -> int:
    return n // size * size * (size - 1) + n % size * (n % size - 1)


def _matching_pairs(labels: Labels, size: int) -> int:
    """The ordered pairs that share a class, within each stretch of `size` examples."""
    whole = len(labels) // size * size
    stretches = np.sort(labels[:whole].reshape(-1, size))
    starts = np.ones(stretches.shape, bool)
    np.not_equal(stretches[:, 1:], stretches[:, :-1], out=starts[:, 1:])
    runs = np.diff(np.flatnonzero(starts), append=whole)
    return _pairs(runs) + _pairs(np.bincount(labels[whole:]))


def _pairs(sizes: NDArray[np.intp]) -> int:
    wide = sizes.astype(np.int64, copy=False)
    return int(wide @ wide - wide.sum())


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


def overview(data: LabelledData, pipeline: Pipeline) -> Overview:
    n, size, labels, order = data.n, pipeline.batch_size, data.labels(), pipeline.order()
    bands = min(GRID, n)
    edges = [-(-band * n // bands) for band in range(bands + 1)]
    sources = (order * bands // n).astype(np.intp, copy=False)
    cells = [
        (band, source, count)
        for band, (start, end) in enumerate(pairwise(edges))
        for source, count in enumerate(np.bincount(sources[start:end]).tolist())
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
    enough: int  # The size from which the score stays at the target.


class Sweep(NamedTuple):
    curves: list[Curve]
    noisy: bool  # No score leaves enough margin for luck, so `enough` is everything.


def sweep(
    data: LabelledData, pipeline: Pipeline, target: float, progress: Progress = silent
) -> Sweep:
    """Scores across buffer sizes: for shards in order, as given, and shuffled and interleaved."""
    n, labels = data.n, data.labels()
    sizes = sorted({min(n, step * 10**power) for power in range(8) for step in (1, 3)})
    given = [pipeline] * (len(pipeline.shard_sizes) > 1)
    variants = dict.fromkeys([pipeline.in_stored_order(), *given, pipeline.sharded()])
    inputs = {variant: labels[variant.read()] for variant in variants}
    scores: dict[Pipeline, dict[int, float]] = {variant: {} for variant in variants}
    picks = lru_cache(maxsize=1)(lambda size: shuffle_order(n, size, pipeline.seed))

    def measure(variant: Pipeline, size: int) -> float:
        progress(min(0.99, sum(map(len, scores.values())) / len(variants) / (len(sizes) + 6)))
        scores[variant][size] = score(inputs[variant][picks(size)], pipeline.batch_size)
        return scores[variant][size]

    for size in sizes:
        for variant in variants:
            measure(variant, size)
    needed = target * (1 + _DEVIATIONS * _deviation(labels, pipeline.batch_size, target))
    curves = []
    for variant, found in scores.items():
        enough = _sufficient_size(found, needed, partial(measure, variant))
        curves.append(Curve(variant, dict(sorted(found.items())), enough))
    return Sweep(curves, needed > 1)


def _sufficient_size(
    scores: dict[int, float], needed: float, measure: Callable[[int], float]
) -> int:
    """Just above the largest size that falls short, to two significant digits. A buffer that
    holds everything is perfect, whatever its luck."""
    n = max(scores)
    low = max((size for size, value in scores.items() if value < needed and size < n), default=0)
    high = min(size for size in scores if size > low)
    unit = 10 ** max(0, len(str(low)) - 2)
    while needed <= 1 and (middle := (low + high) // 2 // unit * unit) > low:
        low, high = (low, middle) if measure(middle) >= needed else (middle, high)
    return high
