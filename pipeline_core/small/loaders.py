"""Small DataLoaders for those that were read. They are built with PyTorch's simulated classes."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from pipeline_core.engine.loader.loader import Captions
from pipeline_core.engine.values import Array
from pipeline_core.reading.counts import count
from pipeline_core.reading.opaque import leaves
from pipeline_core.reading.structure import Pipeline, Reading, StageCall
from pipeline_core.small.captions import real_size
from pipeline_core.small.chips import Chip, drawn_positions, word_for
from pipeline_core.small.sizes import DRAWN_EXAMPLES
from pipeline_core.small.sources import Numbering
from pipeline_core.torch import samplers
from pipeline_core.torch.base import state
from pipeline_core.torch.datasets import IterableDataset
from pipeline_core.torch.loader import DataLoader
from pipeline_core.torch.processes import get_worker_info
from pipeline_core.trace.places import Caption

_BATCH_SIZE, _WORKERS, _REPLICAS = 4, 2, 3  # The most that are drawn.
_TIMED_BATCH_SIZE, _TIMED_WORKERS = 512, 32
_LONGEST_TITLE = 30


class _Stream(IterableDataset):
    def __init__(self, examples: list[Any], is_divided: bool) -> None:
        self.examples, self.is_divided = examples, is_divided

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info() if self.is_divided else None
        return islice(self.examples, *((worker.id, None, worker.num_workers) if worker else [None]))


def source_of(loader: StageCall) -> StageCall:
    above = loader.inputs[0]
    return above if above.arguments.get("is_iterable") else above.inputs[0]


def sampler_of(loader: StageCall) -> StageCall | None:
    return None if loader.inputs[0] is source_of(loader) else loader.inputs[0]


class Loaders:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._numbering = reading, Numbering([])
        self._sizes: dict[StageCall, int] = {}

    def small(self, pipeline: Pipeline) -> DataLoader:
        loader, sampler = pipeline.stage, sampler_of(pipeline.stage)
        real = loader.arguments
        batch_size = real["batch_size"] and min(real["batch_size"], _BATCH_SIZE)
        # Nothing tells which examples a subset has, so it gets numbers of its own.
        is_subset = sampler and sampler.op == "SubsetRandomSampler"
        data = sampler if sampler and is_subset else source_of(loader)
        size = self._sizes.setdefault(data, _small_size(count(data), real["batch_size"] or 1))
        components, first = leaves(source_of(loader).element), self._numbering.first(data) - 1
        # A loader never parts an example from its label, so one chip stands for both.
        word = word_for(components[drawn_positions(components)[0]])
        examples = [str(Chip(word, str(first + n))) for n in range(size)]
        made = _built(pipeline, examples, batch_size, min(real["num_workers"], _WORKERS))
        made.captions = Captions(
            Caption(source_of(loader).title[-_LONGEST_TITLE:], real_size(count(data), size)),
            Caption(sampler.function[-_LONGEST_TITLE:] if sampler else ""),
            Caption(real=real_size(real["num_workers"], made.num_workers)),
            Caption(f"batch_size={batch_size}", real_size(real["batch_size"], batch_size)),
        )
        return made

    def timed(self, pipeline: Pipeline) -> DataLoader:
        """Its real batch size and workers decide whether the GPU waits, so they are kept."""
        real = pipeline.stage.arguments
        size, workers = (
            min(real["batch_size"] or 1, _TIMED_BATCH_SIZE),
            min(real["num_workers"], _TIMED_WORKERS),
        )
        numbers = range(size * max(6, 2 * workers))
        state().line = pipeline.stage.line
        prefetch = (real["prefetch_factor"] or None) if workers else None
        return DataLoader(numbers, size, num_workers=workers, prefetch_factor=prefetch)

    def passes(self, pipeline: Pipeline) -> int:
        """A loader that nothing reads gets a second pass if that could differ from the first."""
        sampler = sampler_of(pipeline.stage)
        may_differ = sampler and sampler.op not in ("SequentialSampler", "sampler")
        return sum(read.passes for read in pipeline.reads) or (2 if may_differ else 1)

    def batches(self, pipeline: Pipeline, loader: DataLoader, epoch: int) -> Iterator[Array]:
        if epoch >= self.passes(pipeline):
            return
        state().line = pipeline.reads[0].line if pipeline.reads else pipeline.stage.line
        if isinstance(loader.sampler, samplers.DistributedSampler):
            sampler = sampler_of(pipeline.stage)
            assert sampler
            # Whoever reads a loader that the code does not is trusted to set its epoch.
            is_set = self._reading.may_set_epoch(sampler) or not pipeline.reads
            loader.sampler.set_epoch(epoch if is_set else 0)
        yield from (np.array(batch, object, ndmin=1) for batch in loader)


def _small_size(real: float | None, batch_size: int) -> int:
    """A last batch is short if the real one is."""
    if real is None or real <= DRAWN_EXAMPLES:
        return DRAWN_EXAMPLES if real is None else max(1, int(real))
    small = min(batch_size, _BATCH_SIZE)
    fitting = (
        n for n in range(DRAWN_EXAMPLES, 0, -1) if bool(n % small) == bool(real % batch_size)
    )
    return next(fitting)


def _built(
    pipeline: Pipeline, examples: list[Any], batch_size: int | None, workers: int
) -> DataLoader:
    stage, sampler = pipeline.stage, sampler_of(pipeline.stage)
    real = stage.arguments
    dataset: list[Any] | _Stream = examples
    if sampler is None:
        is_divided = source_of(stage).arguments["is_divided"] or real["has_init_fn"]
        dataset = _Stream(examples, is_divided)
    order = _sampler(sampler, examples) if sampler else None
    state().line = stage.line
    loader = DataLoader(
        dataset,
        batch_size or None,
        sampler=order,
        num_workers=max(workers, 0),
        drop_last=bool(batch_size) and real["drop_last"],
        persistent_workers=workers > 0 and real["persistent_workers"],
        in_order=real["in_order"],
    )
    assert loader.built
    state().world.names[loader.built.site.number] = pipeline.name
    return loader


def _sampler(stage: StageCall, examples: list[Any]) -> samplers.Sampler:
    real, n = stage.arguments, len(examples)
    state().line = stage.line
    match stage.op:
        case "RandomSampler":
            return samplers.RandomSampler(examples, bool(real.get("replacement")))
        case "SubsetRandomSampler":
            return samplers.SubsetRandomSampler(range(n))
        case "WeightedRandomSampler":
            return samplers.WeightedRandomSampler([1] * n, n, real["replacement"])
        case "DistributedSampler":
            replicas = max(1, min(real["num_replicas"] or 1, _REPLICAS, n))
            rank, seed = max(0, min(real["rank"] or 0, replicas - 1)), int(real["seed"] or 0)
            return samplers.DistributedSampler(
                examples, replicas, rank, real["shuffle"], seed % 2**32, real["drop_last"]
            )
    return samplers.SequentialSampler(examples)
