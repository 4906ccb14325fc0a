"""The datasets that list files and read them."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from pipeline_core.engine.data.iterators import Assertion
from pipeline_core.engine.data.stage import AUTOTUNE, Stage
from pipeline_core.engine.errors import InvalidArgumentError, Unsupported, failure
from pipeline_core.engine.file_formats import Format, Lines
from pipeline_core.engine.graph import Pure, Site
from pipeline_core.engine.stages import file_reader
from pipeline_core.engine.values import Array, Element
from pipeline_core.tf.base import integer, text, truth
from pipeline_core.tf.data.dataset import Dataset, DatasetV1
from pipeline_core.tf.data.dataset_base import Schema, int64, scalar, small_int64, static_scalar
from pipeline_core.tf.data.sources import Kind, from_tensor_slices, source
from pipeline_core.tf.io.gfile import match_all
from pipeline_core.tf.runtime import current, executing_eagerly
from pipeline_core.tf.tensors.dtypes import INT64, STRING
from pipeline_core.tf.tensors.tensor import (
    Tensor,
    apply,
    apply_many,
    convert,
    outputs,
    static_value,
)

_STRINGS = Schema(None, ((STRING, ()),))


@source("Dataset.list_files")
def list_files(
    kind: Kind, file_pattern: Any, shuffle: Any = None, seed: Any = None, name: Any = None
) -> Dataset:
    def check(found: Array) -> list[Array]:
        if not found.size:
            raise InvalidArgumentError(
                "no file matches the pattern", "missing_file", phrase="No files matched pattern"
            )
        return []

    [names] = apply_many(match_all, [convert(file_pattern, STRING)], [(STRING, (None,))])
    if executing_eagerly():
        check(static_value("file_pattern", names))
    else:
        after = (Assertion(current().site(), (names.output,), check),)
        checked = Pure(current().site(), (names.output,), lambda found: [found], after=after)
        [names] = outputs(checked, [names.spec])
    dataset = from_tensor_slices(DatasetV1 if current().v1 else kind, names, name)
    if shuffle is None or truth("shuffle", shuffle):
        dataset = dataset.shuffle(apply(lambda a: max(len(a), 1), [names], (INT64, ())), seed)
    if current().v1 and kind is DatasetV1:
        dataset.class_name = "DatasetV1Adapter"
    return dataset


def _without_path_objects(names: Any) -> Any:
    if isinstance(names, list):
        return list(map(_without_path_objects, names))
    return os.fspath(names) if isinstance(names, os.PathLike) else names


def reader_dataset(
    kind: Kind,
    class_name: str,
    file_format: Callable[..., Format],
    filenames: Any,
    compression_type: Any,
    buffer_size: Any,
    num_parallel_reads: Any,
    name: Any,
    *sizes: Tensor,
) -> Dataset:
    size = None if buffer_size is None else static_scalar(int64(buffer_size))
    if integer("buffer_size", size or 0) < 0:
        raise Unsupported("a negative buffer_size")
    if not isinstance(compression_type, Tensor | None):
        text("compression_type", compression_type)
    compression = scalar("" if compression_type is None else compression_type, STRING)

    def build(site: Site, inputs: tuple[Stage, ...], names: Element, *rest: Any) -> Stage:
        known_type = rest[0] in (b"", b"GZIP", b"ZLIB")
        if not known_type and (file_format is not Format or rest[0] == b"SNAPPY"):
            raise Unsupported("a compression_type other than GZIP or ZLIB")
        layout = file_format(site, rest[0].decode(errors="replace"), *rest[1:])
        return file_reader.FileReader(site, inputs, tuple(names[0].array.ravel().tolist()), layout)

    def read(names: Any) -> Dataset:
        return kind.create(class_name, _STRINGS, build, [], [names], compression, *sizes, name=name)

    if not isinstance(filenames, Dataset):
        filenames = _without_path_objects(filenames)
        empty = isinstance(filenames, list | tuple) and not filenames
        if (names := convert(filenames, STRING if empty else None)).dtype is not STRING:
            if 0 in (names.static or ()):
                raise Unsupported("an empty array of numbers as file names")
            raise failure(TypeError, "file names must be strings")
        if num_parallel_reads is None:
            return read(names)
        filenames = from_tensor_slices(kind, apply(np.ravel, [names], (STRING, (None,))))
    elif filenames.schema not in (_STRINGS, Schema(None, ((STRING, None),))):
        raise failure(TypeError, "each element must be one file name")
    if num_parallel_reads is None:
        dataset: Dataset = filenames.flat_map(read)
    else:
        if isinstance(num_parallel_reads, Tensor):
            raise Unsupported("a tensor as num_parallel_reads")
        reads = integer("num_parallel_reads", num_parallel_reads)
        # TensorFlow follows Options.deterministic only if the number of reads is AUTOTUNE.
        dataset = filenames.interleave(read, reads, 1, reads, None if reads == AUTOTUNE else True)
    return dataset.as_class(class_name, kind)


def _export_reader(class_name: str, file_format: type[Format]) -> None:
    @source(class_name)
    def dataset(
        kind: Kind,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
        name: Any = None,
    ) -> Dataset:
        options = compression_type, buffer_size, num_parallel_reads, name
        return reader_dataset(kind, f"{class_name}V2", file_format, filenames, *options)

    dataset.__name__ = class_name  # A refusal names the function.


_export_reader("TFRecordDataset", Format)
_export_reader("TextLineDataset", Lines)


@source("FixedLengthRecordDataset")
def fixed_length_record_dataset(
    kind: Kind,
    filenames: Any,
    record_bytes: Any,
    header_bytes: Any = None,
    footer_bytes: Any = None,
    buffer_size: Any = None,
    compression_type: Any = None,
    num_parallel_reads: Any = None,
    name: Any = None,
) -> Dataset:
    options = compression_type, buffer_size, num_parallel_reads, name
    sizes = [small_int64(0 if n is None else n) for n in (record_bytes, header_bytes, footer_bytes)]
    class_name = "FixedLengthRecordDatasetV2"
    return reader_dataset(kind, class_name, file_reader.Blocks, filenames, *options, *sizes)
