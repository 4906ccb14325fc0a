"""`tf.data`'s constants, and the older spellings of transformations that go through `apply`."""

from collections.abc import Callable
from typing import Any

from pipeline_core.engine.data.stage import AUTOTUNE, INFINITE, UNKNOWN, Stage
from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.graph import Site
from pipeline_core.engine.stages.options import AssertCardinality
from pipeline_core.engine.stages.repeat import Repeat
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.tf.base import export, integer, refuse, truth
from pipeline_core.tf.data.dataset import Dataset, shuffle_seeds
from pipeline_core.tf.data.dataset_base import int64, small_int64, static_scalar
from pipeline_core.tf.runtime import current

Transformation = Callable[[Dataset], Dataset]

for _name, _value in (
    ("AUTOTUNE", AUTOTUNE),
    ("INFINITE_CARDINALITY", INFINITE),
    ("UNKNOWN_CARDINALITY", UNKNOWN),
):
    export(f"data.{_name} data.experimental.{_name}")(_value)


def _as_transformation(method: str) -> Callable[..., Transformation]:
    return lambda *args, **kwargs: lambda dataset: getattr(dataset, method)(*args, **kwargs)


for _name in ("unbatch", "unique", "scan", "take_while", "ignore_errors"):
    export(f"data.experimental.{_name}")(_as_transformation(_name))
for _name in ("group_by_window", "bucket_by_sequence_length"):
    export(f"data.experimental.{_name}")(_as_transformation(_name))
export("data.experimental.enumerate_dataset")(_as_transformation("enumerate"))


@export("data.experimental.cardinality")
def cardinality(dataset: Dataset) -> Any:
    return dataset.cardinality()


@export("data.experimental.get_single_element")
def get_single_element(dataset: Dataset) -> Any:
    return dataset.get_single_element()


@export("data.experimental.assert_cardinality")
def assert_cardinality(expected_cardinality: Any) -> Transformation:
    if (static_scalar(count := int64(expected_cardinality)) or 0) < INFINITE:
        raise Unsupported("asserting an unknown cardinality")
    return lambda dataset: dataset.then("AssertCardinality", AssertCardinality, count).as_v2()


@export("data.experimental.shuffle_and_repeat")
def shuffle_and_repeat(buffer_size: Any, count: Any = None, seed: Any = None) -> Transformation:
    def transform(dataset: Dataset) -> Dataset:
        seeds, tensor = shuffle_seeds(seed)

        def fused(site: Site, inputs: tuple[Stage, ...], size: int, n: int, given: int) -> Stage:
            repeat = Repeat(site, inputs, n)
            return Shuffle(site, inputs, size, seeds(given), True, repeat, shares_epoch_seeds=False)

        sizes = small_int64(buffer_size), int64(-1 if count is None else count)
        return dataset.then("ShuffleAndRepeat", fused, *sizes, tensor).as_v2()

    return transform


@export("data.experimental.map_and_batch")
def map_and_batch(
    map_func: Callable[..., Any],
    batch_size: Any,
    num_parallel_batches: Any = None,
    drop_remainder: Any = False,
    num_parallel_calls: Any = None,
) -> Transformation:
    if num_parallel_batches is not None and num_parallel_calls is not None:
        raise failure(ValueError, "give num_parallel_batches or num_parallel_calls, not both")
    if (
        num_parallel_batches is not None
        and integer("num_parallel_batches", num_parallel_batches) < 0
    ):
        raise Unsupported("a negative num_parallel_batches")
    calls = next(n for n in (num_parallel_calls, num_parallel_batches, 1) if n is not None)

    def transform(dataset: Dataset) -> Dataset:
        mapped = dataset.as_v2().map(map_func, calls, deterministic=True)
        return mapped.batch(batch_size, drop_remainder).as_class("_MapAndBatchDataset", Dataset)

    return transform


@export("data.experimental.parallel_interleave")
def parallel_interleave(
    map_func: Callable[..., Any],
    cycle_length: Any,
    block_length: Any = 1,
    sloppy: Any = False,
    buffer_output_elements: Any = None,
    prefetch_input_elements: Any = None,
) -> Transformation:
    refuse(buffer_output_elements=buffer_output_elements)
    refuse(prefetch_input_elements=prefetch_input_elements)
    if (static_scalar(small_int64(cycle_length)) or 0) < 0 or block_length is None:
        raise Unsupported("parallel_interleave without a cycle_length or a block_length")

    def transform(dataset: Dataset) -> Dataset:
        if static_scalar(int64(block_length)) != 1:
            # After an input ends, the next block's length depends on which thread is ahead.
            current().world.nondeterminism.add("unordered")
        ordered = None if sloppy is None else not truth("sloppy", sloppy)
        mixed = dataset.interleave(map_func, cycle_length, block_length, cycle_length, ordered)
        return mixed.as_class("ParallelInterleaveDataset", Dataset)

    return transform
