"""`Dataset.choose_from_datasets` and `Dataset.sample_from_datasets`."""

from functools import reduce
from typing import Any

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.stages.directed_interleave import ChooseFromDatasets, SampleFromDatasets
from pipeline_core.tf.base import export, flag, truth
from pipeline_core.tf.data.dataset import Dataset
from pipeline_core.tf.data.dataset_base import Schema
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors.dtypes import INT64

_CLASS_NAME = "_DirectedInterleaveDataset"


@export("data.Dataset.choose_from_datasets")
def choose_from_datasets(
    datasets: Any, choice_dataset: Any, stop_on_empty_dataset: Any = True
) -> Dataset:
    _check_list(datasets)
    number = Schema(None, ((INT64, ()),))
    if not isinstance(choice_dataset, Dataset) or choice_dataset.schema != number:
        raise failure(TypeError, "choice_dataset must be a dataset of int64 scalars")
    inputs, stop = [choice_dataset, *datasets], flag("stop_on_empty_dataset", stop_on_empty_dataset)
    return Dataset.create(_CLASS_NAME, _common_schema(datasets), ChooseFromDatasets, inputs, stop)


@export("data.Dataset.sample_from_datasets")
def sample_from_datasets(
    datasets: Any,
    weights: Any = None,
    seed: Any = None,
    stop_on_empty_dataset: Any = False,
    rerandomize_each_iteration: Any = None,
) -> Dataset:
    _check_list(datasets)
    weights = [1.0] * len(datasets) if weights is None else weights
    if not isinstance(weights, list | tuple) or any(type(w) not in (int, float) for w in weights):
        raise Unsupported("weights other than a list of Python numbers")
    if len(weights) != len(datasets):
        raise failure(ValueError, "there must be one weight for each dataset")
    if not all(weight == 0 or 1e-30 < weight < 1e30 for weight in weights) or not any(weights):
        raise Unsupported("weights that are negative, extreme or all 0")
    datasets = [dataset for dataset, weight in zip(datasets, weights, strict=True) if weight]
    weights = tuple(filter(None, weights))
    if all(isinstance(weight, int) for weight in weights):
        raise failure(TypeError, "weights must be floats, such as 1.0")
    if len(datasets) == 1:
        return datasets[0]  # type: ignore[no-any-return]
    stop = flag("stop_on_empty_dataset", stop_on_empty_dataset)
    rerandomize = truth("rerandomize_each_iteration", rerandomize_each_iteration)
    if rerandomize and not current().eager:
        raise Unsupported("rerandomize_each_iteration in a graph")
    arguments = stop, weights, current().seeds(seed), rerandomize
    schema = _common_schema(datasets)
    return Dataset.create(_CLASS_NAME, schema, SampleFromDatasets, datasets, *arguments)


def _check_list(datasets: Any) -> None:
    if not isinstance(datasets, list | tuple) or not all(isinstance(d, Dataset) for d in datasets):
        raise Unsupported("datasets other than a list of datasets")
    if not datasets:
        raise failure(ValueError, "the list of datasets is empty")


def _common_schema(datasets: list[Dataset]) -> Schema:
    return reduce(Schema.common, (dataset.schema for dataset in datasets))
