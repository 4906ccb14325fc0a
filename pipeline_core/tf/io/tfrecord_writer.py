"""Writing and reading TFRecord files outside a pipeline."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any, Self

from pipeline_core.engine.errors import (
    FailedPreconditionError,
    NotFoundError,
    Unsupported,
    check_quotable,
    failure,
)
from pipeline_core.engine.file_formats import Format
from pipeline_core.engine.graph import Site
from pipeline_core.engine.limits import check_size
from pipeline_core.engine.tfrecord_format import Unflushed, contents, deflate, frame
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.tf.base import export, text
from pipeline_core.tf.runtime import current

_TYPES: dict[Any, str] = {0: "", 1: "ZLIB", 2: "GZIP"}
for _number, _name in _TYPES.items():
    _path = f"TFRecordCompressionType.{_name or 'NONE'}"
    export(v1=f"io.{_path} python_io.{_path}")(_number)


@export("io.TFRecordOptions", v1="python_io.TFRecordOptions")
class TFRecordOptions(Exposed):
    def __init__(self, compression_type: Any = None) -> None:
        self.compression = compression_of(compression_type)


def compression_of(options: Any) -> str:
    if isinstance(options, TFRecordOptions):
        return options.compression
    if not isinstance(options, str | int | None):
        raise Unsupported(f"a {type(options).__name__} as the compression type")
    if options not in (None, *_TYPES, *_TYPES.values()):
        raise failure(ValueError, 'the compression type must be "GZIP", "ZLIB" or ""')
    return str(_TYPES.get(options, options or ""))


def path_of(path: object) -> bytes:
    name = text("a path", os.fspath(path) if isinstance(path, os.PathLike) else path)
    check_quotable(name)
    return name


def save(name: bytes, data: bytes) -> None:
    """Write a file, and fail as TensorFlow's file system does."""
    try:
        current().world.files.write(name, data)
    except FileNotFoundError:
        raise NotFoundError(f"the folder of {os.fsdecode(name)} does not exist") from None
    except OSError as error:
        raise FailedPreconditionError(f"{os.fsdecode(name)}: {error.strerror}") from None


@export("io.TFRecordWriter", v1="python_io.TFRecordWriter")
class TFRecordWriter(Exposed):
    NAMES = ("write", "flush", "close")
    _open = False

    def __init__(self, path: str | bytes | os.PathLike[str], options: Any = None) -> None:
        self._name, self._compression = path_of(path), compression_of(options)
        self._files, self._data = current().world.files, bytearray()
        save(self._name, Unflushed.of(self._data, 0, self._compression))
        self._open = True

    def write(self, record: Any) -> None:
        if not self._open:
            raise FailedPreconditionError("the writer is closed")
        if not isinstance(record, str | bytes):
            raise failure(TypeError, "a record must be bytes; call SerializeToString()")
        check_size(self._files.size + len(self._data) + len(record))
        self._data += frame(record.encode() if isinstance(record, str) else record)

    def flush(self) -> None:
        if self._compression or not self._open:
            raise Unsupported("flushing a compressed or closed file")
        save(self._name, Unflushed.of(self._data, len(self._data), ""))

    def close(self) -> None:
        if self._open and self._name in self._files:
            self._files.write(self._name, deflate(bytes(self._data), self._compression))
        self._open = False

    def __del__(self) -> None:
        # As in TensorFlow, a writer that nothing refers to any more closes its file.
        self._open = self._open and getattr(self._files.get(self._name), "data", 0) is self._data
        self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


@export(v1="io.tf_record_iterator python_io.tf_record_iterator")
class RecordIterator(Exposed, Iterator[bytes]):
    def __init__(self, path: str | bytes | os.PathLike[str], options: Any = None) -> None:
        files, name = current().world.files, path_of(path)
        contents(files, name)  # A missing file fails at once.
        file_format = Format(Site(0, current().line), compression_of(options))
        # Any other fault comes at the first `next`, since `map` is lazy.
        loaded = map(file_format.load, [files], [name])
        self._records = chain.from_iterable(map(file_format.records, loaded))

    def __next__(self) -> bytes:
        return next(self._records)
