"""Tells whether two datasets were meant to divide the elements of a third between them."""

from math import inf
from typing import NamedTuple

from pipeline_core.engine.data.stage import OneForOne, Stage
from pipeline_core.engine.stages.batch import Batch
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.engine.stages.take_skip_shard import Shard, Skip, Take


class _Part(NamedTuple):
    """The positions that a branch keeps."""

    start: float = 0
    stop: float = inf
    shard: tuple[int, int] | None = None


def main_line(stage: Stage) -> list[Stage]:
    """The stages that its examples come through, source first."""
    above = main_line(stage.example_inputs[0]) if len(stage.example_inputs) == 1 else []
    return [*above, stage]


def shuffle_before_split(a: Stage, b: Stage) -> Shuffle | None:
    """The shuffle above the point where they fork, if they keep different parts of its order."""
    lines = main_line(a), main_line(b)
    shared = [x for x, y in zip(*lines, strict=False) if x.site == y.site]
    first, second = sorted(
        (kept_positions(line[len(shared) :]) for line in lines), key=lambda p: p[:2]
    )
    if first.shard and second.shard and first[:2] == second[:2]:
        apart = first.shard[0] == second.shard[0] and first.shard != second.shard
    else:
        # A few elements far from the other part are only a look at the data, not a split.
        apart = 0 <= second.start - first.stop < first.stop - first.start
    shuffles = [stage for stage in shared if isinstance(stage, Shuffle)]
    return shuffles[-1] if apart and shuffles else None


def kept_positions(branch: list[Stage]) -> _Part:
    part, size = _Part(), 1
    for stage in branch:
        if isinstance(stage, Take) and stage.count >= 0:
            part = part._replace(stop=min(part.stop, part.start + stage.count * size))
        elif isinstance(stage, Skip):
            part = part._replace(start=part.start + stage.count * size)
        elif isinstance(stage, Shard):
            return part._replace(shard=(stage.num_shards, stage.index))
        elif isinstance(stage, Batch):
            size *= stage.batch_size
        elif not isinstance(stage, OneForOne):
            break
    return part
