"""Seeded random programs. To add a kind, write a function from a `Random` to source and list it."""

from collections.abc import Callable
from random import Random

from checks.pipelines import (
    batchers,
    branches,
    datasets,
    lessons,
    loaders,
    queues,
    records,
    tensors,
    torch_tensors,
)

Generators = dict[str, Callable[[Random], str]]

GENERATORS: Generators = {
    "eager": datasets.eager,
    "graph": datasets.graph,
    "branches": branches.eager,
    "fed": branches.fed,
    "queue": queues.script,
    "batcher": batchers.pipeline,
    "records": records.pipeline,
    "tensors": tensors.chain,
    "names": tensors.names,
    "lesson": lessons.program,
}
TORCH_GENERATORS: Generators = {
    "loader_sampled": loaders.sampled,
    "loader_workers": loaders.with_state,
    "loader_iterable": loaders.iterable,
    "loader_collated": loaders.collated,
    "loader_tensors": torch_tensors.chain,
    "loader_lesson": lessons.with_pytorch,
}
