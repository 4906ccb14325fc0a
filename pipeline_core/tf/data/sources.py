"""The functions that start a dataset, each in TensorFlow 2's version and in TensorFlow 1's."""

from collections.abc import Callable
from types import MethodType
from typing import Any, TypeVar

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.stages import sources
from pipeline_core.engine.stages.zip import Zip
from pipeline_core.tf.base import export
from pipeline_core.tf.data.callbacks import generator_starter, note_side_effects
from pipeline_core.tf.data.dataset import Dataset, DatasetV1
from pipeline_core.tf.data.dataset_base import DatasetBase, Schema, components, int64, scalar
from pipeline_core.tf.data.iterators import legacy_schema
from pipeline_core.tf.tensors import nest
from pipeline_core.tf.tensors.dtypes import INT64, as_dtype
from pipeline_core.tf.tensors.shapes import TensorSpec
from pipeline_core.tf.tensors.tensor import convert

F = TypeVar("F", bound=Callable[..., Dataset])
Kind = type[Dataset]  # Dataset, or DatasetV1 for a function of tf.compat.v1.


def source(*names: str) -> Callable[[F], F]:
    """Export a function whose first parameter is the class of the datasets that it makes."""

    def register(function: F) -> F:
        paths = " ".join(f"data.{name}" for name in names)
        export(v2=paths)(MethodType(function, Dataset))
        export(v1=paths)(MethodType(function, DatasetV1))
        return function

    return register


@source("Dataset.range")
def range_dataset(kind: Kind, *args: Any, output_type: Any = INT64, name: Any = None) -> Dataset:
    if not 1 <= len(args) <= 3:
        raise failure(ValueError, "range takes one, two or three numbers")
    dtype = as_dtype(output_type)
    if dtype.numpy.kind not in "iuf":
        raise Unsupported(f"a range of {dtype.name}")
    bounds = map(int64, [*[0] * (len(args) == 1), *args, *[1] * (len(args) < 3)])
    schema = Schema(None, ((dtype, ()),))
    return kind.create("_RangeDataset", schema, sources.Range, [], *bounds, dtype.numpy, name=name)


@source("Dataset.counter", "experimental.Counter")
def counter(
    kind: Kind, start: Any = 0, step: Any = 1, dtype: Any = INT64, name: Any = None
) -> Dataset:
    if (dtype := as_dtype(dtype)).numpy.kind != "i":
        raise Unsupported(f"a counter of {dtype.name}")
    bounds = scalar(start, dtype), None, scalar(step, dtype)
    schema = Schema(None, ((dtype, ()),))
    return kind.create("_ScanDataset", schema, sources.Range, [], *bounds, dtype.numpy, name=name)


@source("Dataset.from_tensors")
def from_tensors(kind: Kind, tensors: Any, name: Any = None) -> Dataset:
    schema, leaves = components(tensors)
    return kind.create("_TensorDataset", schema, sources.Tensors, [], leaves, name=name)


@source("Dataset.from_tensor_slices")
def from_tensor_slices(kind: Kind, tensors: Any, name: Any = None) -> Dataset:
    unsliced, leaves = components(tensors)
    phrase = "Unbatching a tensor is only supported for rank >= 1"
    schema, _ = unsliced.sliced(phrase, "are not compatible")
    return kind.create("_TensorSliceDataset", schema, sources.TensorSlices, [], leaves, name=name)


@source("Dataset.from_generator")
def from_generator(
    kind: Kind,
    generator: Any,
    output_types: Any = None,
    output_shapes: Any = None,
    args: Any = None,
    output_signature: Any = None,
    name: Any = None,
) -> Dataset:
    if not callable(generator):
        raise failure(TypeError, "give the generator function itself, without calling it")
    if output_signature is None and output_types is not None:
        schema = legacy_schema(output_types, output_shapes)
    else:
        specs = nest.flatten(output_signature)
        legacy = output_types is not None or output_shapes is not None
        if legacy or not all(isinstance(spec, TensorSpec) for spec in specs):
            raise failure(TypeError, "give either output_types or an output_signature of specs")
        if any(spec.name is not None for spec in specs):
            raise Unsupported("a name in output_signature")
        schema = Schema.of(output_signature, [spec.spec for spec in specs])
    if not isinstance(args, list | tuple | None):
        raise Unsupported("args other than a list or tuple")
    start, inputs = generator_starter(generator, schema), list(map(convert, args or ()))
    arguments = start, inputs, note_side_effects(generator)
    return kind.create("_FlatMapDataset", schema, sources.Generator, [], *arguments, name=name)


@source("Dataset.zip")
def zip_datasets(kind: Kind, *args: Any, datasets: Any = None, name: Any = None) -> Dataset:
    if bool(args) == (datasets is not None):
        raise failure(TypeError, "give the datasets either by position or as `datasets`")
    given = args[0] if len(args) == 1 else args or datasets
    inputs = nest.flatten(given)
    if not inputs:
        raise Unsupported("a zip of no datasets")
    if not all(isinstance(leaf, DatasetBase) for leaf in inputs):
        raise failure(TypeError, "zip takes a tuple or a dict of datasets, but not a list")
    structure = nest.pack(given, [leaf.schema.structure for leaf in inputs])
    schema = Schema(structure, tuple(part for leaf in inputs for part in leaf.schema.parts))
    return kind.create("_ZipDataset", schema, Zip, inputs, name=name)
