"""The common loaders, as the stages that they are documented or measured to have."""

import operator
from typing import Any

from pipeline_core.reading import arrays, containers
from pipeline_core.reading.library import called_name
from pipeline_core.reading.opaque import Formula, Opaque, as_element, derived
from pipeline_core.reading.state import state
from pipeline_core.reading.tf import operations, transformations
from pipeline_core.reading.tf.handlers import function, method
from pipeline_core.reading.tf.sources import as_dataset, dataset, read_files, shuffled, size_of

# The sizes of the training and test sets, and the shape of an image.
_KERAS_DATASETS = {
    "mnist": (60_000, 10_000, (28, 28)),
    "fashion_mnist": (60_000, 10_000, (28, 28)),
    "cifar10": (50_000, 10_000, (32, 32, 3)),
    "cifar100": (50_000, 10_000, (32, 32, 3)),
}
_BATCHES_IN_BUFFER = 8  # Keras shuffles with a buffer of so many batches.
_BUFFER_WITHOUT_BATCHES = 1024


@function(" ".join(f"{name}.load_data" for name in _KERAS_DATASETS))
def load_data(*args: Any, **_: Any) -> Any:
    *sizes, shape = _KERAS_DATASETS[state().callee.path.split(".")[-2]]
    return tuple(
        (Opaque(label="image", shape=(n, *shape), dtype="uint8"), Opaque(label="label", rows=n))
        for n in sizes
    )


@function("tfds.load tensorflow_datasets.load")
def tfds_load(name: Any = None, split: Any = None, with_info: Any = False, **options: Any) -> Any:
    if isinstance(split, list | tuple):
        loaded: Any = [_tfds_split(**options) for _ in split]
    elif split is None:
        loaded = Opaque(item_maker=lambda key: _tfds_split(**options))
    else:
        loaded = _tfds_split(**options)
    return (loaded, Opaque()) if with_info is True else loaded


@method("as_dataset")
def tfds_as_dataset(builder: Any, split: Any = None, **options: Any) -> Any:
    return tfds_load(None, split, **options)


def _tfds_split(
    as_supervised: Any = False, shuffle_files: Any = False, batch_size: Any = None, **_: Any
) -> Opaque:
    now = state()
    pair = Opaque(label="x"), Opaque(label="label")
    element = pair if as_supervised is True else Opaque(label="example")
    if batch_size == -1:
        return derived(element)
    with now.implying("tfds.load"):
        if now.flag(shuffle_files):
            files = shuffled(dataset("tfds.load", [], Opaque(label="file")), None, None)
            loaded = read_files("TFRecordDataset", files, element, 16)
            as_dataset(loaded).arguments["block_length"] = 16
        else:
            loaded = dataset("tfds.load", [], element)
        if batch_size is None:
            return loaded
        return transformations.batched(as_dataset(loaded), "padded_batch", batch_size)


@function("image_dataset_from_directory text_dataset_from_directory audio_dataset_from_directory")
def dataset_from_directory(
    directory: Any = None,
    labels: Any = "inferred",
    label_mode: Any = "int",
    *args: Any,
    batch_size: Any = 32,
    shuffle: Any = True,
    seed: Any = None,
    subset: Any = None,
    image_size: Any = (256, 256),
    color_mode: Any = "rgb",
    **_: Any,
) -> Any:
    op = called_name()
    content = Opaque(label=op.partition("_")[0])
    if content.label == "image":
        channels = {"rgb": 3, "grayscale": 1, "rgba": 4}.get(color_mode)
        content.shape = (*(arrays.sizes(image_size) or (None, None)), channels)
        content.dtype = "float32"
    element = content if labels is None or label_mode is None else (content, Opaque(label="label"))
    with state().implying(op):
        mixes = state().flag(shuffle)
        if subset != "both":
            return _keras_stages(dataset(op, [], element), batch_size, mixes, seed)
        parts = (mixes, False)  # Keras does not shuffle the validation set that it returns second.
        return [_keras_stages(dataset(op, [], element), batch_size, part, seed) for part in parts]


def _keras_stages(source: Opaque, batch_size: Any, shuffle: bool, seed: Any) -> Opaque:
    size = state().number(batch_size, "batch_size")
    if shuffle:
        stage = as_dataset(source)
        stage.assumptions.append(state().assumption("shuffled_once", name=stage.op))
        batches = Opaque(formula=Formula(operator.mul, (size, _BATCHES_IN_BUFFER)))
        buffer = batches if size else _BUFFER_WITHOUT_BATCHES
        source = shuffled(source, buffer, seed)
    if size:
        source = transformations.batched(as_dataset(source), "batch", size)
    return transformations.prefetch(as_dataset(source))


@function("timeseries_dataset_from_array")
def timeseries_dataset_from_array(
    data: Any = None,
    targets: Any = None,
    *args: Any,
    batch_size: Any = 128,
    shuffle: Any = False,
    seed: Any = None,
    **_: Any,
) -> Opaque:
    sequence = Opaque(label="sequence")
    element = sequence if targets is None else (sequence, Opaque(label="target"))
    with state().implying(op := called_name()):
        return _keras_stages(dataset(op, [], element), batch_size, state().flag(shuffle), seed)


@function("make_csv_dataset")
def make_csv_dataset(
    file_pattern: Any, batch_size: Any, *args: Any, label_name: Any = None, **options: Any
) -> Opaque:
    row = Opaque(label="row")
    element = row if label_name is None else (row, Opaque(label="label"))
    return _batched_files("CsvDataset", file_pattern, batch_size, element, **options)


@function("make_batched_features_dataset")
def make_batched_features_dataset(
    file_pattern: Any, batch_size: Any, features: Any, label_key: Any = None, **options: Any
) -> Opaque:
    parsed = as_element(operations.parse_single_example(Opaque(), features))
    element = parsed if label_key is None else (parsed, Opaque(label="label"))
    drop = options.get("drop_final_batch") is True
    return _batched_files("TFRecordDataset", file_pattern, batch_size, element, drop, **options)


def _batched_files(
    reader: str,
    file_pattern: Any,
    batch_size: Any,
    element: Any,
    drop: bool = False,
    num_epochs: Any = None,
    shuffle: Any = True,
    shuffle_buffer_size: Any = 10_000,
    shuffle_seed: Any = None,
    num_parallel_reads: Any = None,
    **_: Any,
) -> Opaque:
    now, op = state(), called_name()
    mixes, epochs = now.flag(shuffle), now.number(num_epochs, "epochs")
    with now.implying(op):
        is_pattern = isinstance(file_pattern, str) and "*" in file_pattern
        if not (is_pattern or isinstance(file_pattern, list)):
            rows = dataset(op, [], element)
        else:
            files = dataset(op, [], Opaque(label="file"), size=size_of(file_pattern))
            files = shuffled(files, None, shuffle_seed) if mixes else files
            rows = read_files(reader, files, element, num_parallel_reads)
        rows = shuffled(rows, shuffle_buffer_size, shuffle_seed) if mixes else rows
        if epochs != 1:
            rows = dataset("repeat", [as_dataset(rows)], element, count=epochs)
        rows = transformations.batched(
            as_dataset(rows), "batch", batch_size, drop or epochs is None
        )
        return transformations.prefetch(as_dataset(rows))


@function("train_test_split")
def train_test_split(*arrays: Any, test_size: Any = None, train_size: Any = None, **_: Any) -> Any:
    parts = []
    for array in arrays:
        whole = getattr(array, "rows", None) or (getattr(array, "shape", None) or [None])[0]
        whole = len(array) if isinstance(array, list) and array else whole
        train = test = None
        if whole is not None and train_size is None:
            test = containers.share(0.25 if test_size is None else test_size, whole)
            train = containers.rest(whole, test)
        parts += [derived(array, rows=train), derived(array, rows=test)]
    return parts
