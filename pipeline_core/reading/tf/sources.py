"""The functions that start a dataset."""

from collections.abc import Hashable
from math import inf
from typing import Any

from pipeline_core.engine.long_len import long_len
from pipeline_core.reading import containers
from pipeline_core.reading.builtins import counting
from pipeline_core.reading.library import called_name
from pipeline_core.reading.opaque import (
    Opaque,
    as_element,
    as_tensor,
    copied,
    derived,
    inside,
    leaves,
    transformed,
)
from pipeline_core.reading.state import state
from pipeline_core.reading.structure import StageCall
from pipeline_core.reading.tf.functions import function_name
from pipeline_core.reading.tf.handlers import function

READERS = ("TFRecordDataset", "TextLineDataset", "FixedLengthRecordDataset", "CsvDataset")
_MOST_COMPARED = 20


def dataset(op: str, inputs: list[StageCall], element: Any, **arguments: Any) -> Opaque:
    return Opaque(stage=state().add_stage(op, inputs, element, arguments))


def as_dataset(value: Any, doubtful: bool = False) -> StageCall:
    """A value that is used as a dataset becomes one."""
    if stage := containers.dataset_in(value):
        return stage
    value = value if isinstance(value, Opaque) else as_tensor(value)
    now, name = state(), value.path or value.label or "dataset"
    doubtful = doubtful and not containers.looks_like_dataset(value)
    stage = now.add_stage("stand_in", [], Opaque(label=value.label), {"stand_in": True})
    stage.function = value.made_by or name
    stage.node, stage.variables, stage.arguments["doubtful"] = None, [value.label or name], doubtful
    stage.assumptions.append(now.assumption("dataset", name=name))
    if not doubtful:
        value.stage = stage
    return stage


def identity(data: Any) -> Hashable:
    """It is equal for two sources that are given the same data."""
    if isinstance(data, list | tuple | dict):
        items = list(data.values() if isinstance(data, dict) else data)
        return len(items), *map(identity, items[:_MOST_COMPARED])
    return data if isinstance(data, Opaque | str | int | float | range) else id(data)


def size_of(values: Any) -> int | None:
    """The length of the first value that has a known one."""
    for leaf in leaves(as_element(values)):
        rows = leaf.shape[0] if leaf.shape and leaf.shape[0] is not None else leaf.rows
        if rows is not None:
            return state().number(rows, "examples")
    return None


def _variable_names(tensors: Any) -> Any:
    """Lists have no names of their own, so the call's text supplies them."""
    call = state().call
    given = call.args[0] if call and call.args else None
    nodes = getattr(given, "elts", [given]) if isinstance(tensors, tuple) else [given]
    parts = tensors if isinstance(tensors, tuple) else (tensors,)
    element = as_element(tensors)
    if len(nodes) != len(parts) or isinstance(tensors, dict):
        return element
    for node, part in zip(nodes, element if isinstance(tensors, tuple) else [element], strict=True):
        if isinstance(part, Opaque) and not part.label:
            part.label = getattr(node, "id", None) or getattr(node, "attr", "")
    return element


@function("from_tensor_slices")
def from_tensor_slices(tensors: Any, **_: Any) -> Opaque:
    def row(leaf: Opaque) -> Opaque:
        return copied(leaf, shape=leaf.shape[1:] if leaf.shape else None, rows=None, stage=None)

    element = transformed(_variable_names(tensors), row)
    return dataset("from_tensor_slices", [], element, size=size_of(tensors), data=identity(tensors))


@function("from_tensors")
def from_tensors(tensors: Any, **_: Any) -> Opaque:
    return dataset("from_tensors", [], transformed(_variable_names(tensors), copied), size=1)


@function("Dataset.range")
def range_dataset(*bounds: Any, **_: Any) -> Opaque:
    known = all(isinstance(bound, int) for bound in bounds)
    numbers = range(*bounds) if known else None
    if numbers is None:
        size = state().number(counting(*bounds).rows, "examples")
    else:
        size = long_len(numbers)
    return dataset(
        "range",
        [],
        Opaque(shape=(), dtype="int64"),
        size=size,
        numbers=numbers,
        data=identity(bounds),
    )


@function("Dataset.counter experimental.Counter Dataset.random experimental.RandomDataset")
def counter(*args: Any, **_: Any) -> Opaque:
    op = "counter" if called_name().lower() == "counter" else "random"
    return dataset(op, [], Opaque(label="n", shape=(), dtype="int64"), size=inf)


@function("from_generator")
def from_generator(
    generator: Any, output_types: Any = None, *args: Any, output_signature: Any = None, **_: Any
) -> Opaque:
    def component(spec: Any) -> Any:
        if isinstance(spec, dict):
            return {key: component(part) for key, part in spec.items()}
        if isinstance(spec, tuple | list):
            return tuple(map(component, spec))
        return Opaque(shape=getattr(spec, "shape", None), dtype=getattr(spec, "dtype", ""))

    element = as_element(component(output_signature if output_types is None else output_types))
    made = dataset("from_generator", [], element)
    assert made.stage
    made.stage.function = function_name(generator)
    return made


@function("list_files")
def list_files(file_pattern: Any, shuffle: Any = None, seed: Any = None, **_: Any) -> Opaque:
    now = state()
    names = [file_pattern] if isinstance(file_pattern, str) else file_pattern
    names = names if isinstance(names, list) and all(isinstance(n, str) for n in names) else []
    plain = names and not any(wildcard in name for name in names for wildcard in "*?[")
    element = Opaque(label="file", shape=(), dtype="string")
    listed = dataset(
        "list_files", [], element, size=len(names) if plain else None, data=identity(file_pattern)
    )
    if shuffle is not None and not now.flag(shuffle):
        return listed
    with now.implying("list_files"):
        return shuffled(listed, None, seed)


def shuffled(source: Opaque, buffer_size: Any, seed: Any, reshuffle: Any = None) -> Opaque:
    """A `buffer_size` of None holds everything."""
    now, stage = state(), as_dataset(source)
    size = now.number(buffer_size, "buffer_size")
    return dataset(
        "shuffle",
        [stage],
        stage.element,
        buffer_size=None if size is None or size < 0 else size,
        seed=now.number(seed, "seed"),
        reshuffle_each_iteration=reshuffle is None or now.flag(reshuffle),
    )


@function(" ".join(READERS))
def reader_dataset(
    filenames: Any, *args: Any, num_parallel_reads: Any = None, **kwargs: Any
) -> Opaque:
    op = called_name()
    element: Any = Opaque(label="line" if op == "TextLineDataset" else "record", shape=())
    element.dtype = "string"
    if op == "CsvDataset":
        element = csv_columns(args[0] if args else kwargs.get("record_defaults"))
        element = tuple(element) if isinstance(element, list) else element
    return read_files(op, filenames, element, num_parallel_reads)


def csv_columns(defaults: Any) -> Any:
    if not isinstance(defaults, list | tuple) or not defaults:
        return Opaque(label="row")
    return [Opaque(label="column", shape=()) for _ in defaults]


def read_files(op: str, filenames: Any, element: Any, parallel_reads: Any = None) -> Opaque:
    """Records from a list of files, or from each file that a dataset names."""
    now = state()
    reads = now.number(parallel_reads, "cycle_length")
    names_dataset = filenames.stage if isinstance(filenames, Opaque) else None
    names = [filenames] if isinstance(filenames, str) else filenames
    names = names if isinstance(names, list) and all(isinstance(n, str) for n in names) else []
    if names_dataset is None and (reads in (None, 1) or now.traced):
        one = any(value.origins for value in inside(filenames)) or _names_one_file(filenames)
        files = len(names) or (1 if one else size_of(filenames))
        return dataset(op, [], element, files=files, data=identity(filenames))
    with now.implying(op):
        if names_dataset is None:
            names_dataset = from_tensor_slices(names or filenames).stage
            assert names_dataset
        with now.inside_function():
            inner = dataset(op, [], element, files=1).stage
        kind = "flat_map" if reads in (None, 1) else "interleave"
        made = dataset(kind, [names_dataset], element, cycle_length=reads or 1, block_length=1)
    assert made.stage
    made.stage.inner, made.stage.function = inner, op
    made.stage.arguments["num_parallel_calls"] = reads
    return made


def _names_one_file(value: Any) -> bool:
    if not isinstance(value, Opaque):
        return False
    is_listing = any(word in value.made_by.lower() for word in ("glob", "list", "match"))
    return not is_listing and not value.label.rstrip("_").endswith(("s", "list")) and not value.rows


@function("Dataset.zip")
def zip_datasets(*args: Any, datasets: Any = None, **_: Any) -> Opaque:
    given, inputs = args[0] if len(args) == 1 else args or datasets, []

    def element(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: element(value) for key, value in part.items()}
        if isinstance(part, tuple | list):
            return tuple(map(element, part))
        inputs.append(stage := as_dataset(part))
        name = (stage.variables or [""])[0]
        return transformed(stage.element, lambda leaf: copied(leaf, label=leaf.label or name))

    return dataset("zip", inputs, element(given))


@function("sample_from_datasets choose_from_datasets")
def mix_datasets(datasets: Any, weights: Any = None, *args: Any, **kwargs: Any) -> Opaque:
    given = datasets if isinstance(datasets, list | tuple) else [derived(datasets) for _ in "ab"]
    inputs, op = list(map(as_dataset, given)), called_name()
    known = isinstance(weights, list | tuple) and all(isinstance(w, int | float) for w in weights)
    if op == "choose_from_datasets":
        choice = containers.dataset_in(weights or kwargs.get("choice_dataset"))
        state().reading.auxiliary += [choice] if choice else []
    made = dataset(
        op,
        inputs,
        inputs[0].element,
        weights=tuple(weights) if known and len(weights) == len(inputs) else None,
        stop_on_empty_dataset=kwargs.get("stop_on_empty_dataset", op.startswith("choose")) is True,
    )
    if made.stage and not known and (weights is not None or op.startswith("choose")):
        made.stage.assumptions.append(state().assumption("equal_shares", name=op))
    return made
