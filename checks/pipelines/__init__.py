"""Seeded random programs. To add a kind, write a function from a `Random` to source and list it."""

from collections.abc import Callable
from random import Random

from checks.pipelines import batchers, branches, datasets, lessons, queues, records, tensors

GENERATORS: dict[str, Callable[[Random], str]] = {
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
