"""Readers, which turn a queue of file names into records."""

from typing import Any

from pipeline_core.engine import file_formats, readers
from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.tf.base import export, integer, record, refuse, truth
from pipeline_core.tf.io.tfrecord_writer import compression_of
from pipeline_core.tf.queues.queues import QueueBase
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors.dtypes import INT64, STRING
from pipeline_core.tf.tensors.op_helpers import label, operand
from pipeline_core.tf.tensors.tensor import Tensor, outputs


class Reader(Exposed):
    NAMES = ("read", "read_up_to", "num_records_produced", "num_work_units_completed")

    def __init__(self, kind: type[file_formats.Format], **settings: Any) -> None:
        current().require_graph(RuntimeError, "Readers are not supported when eager execution")
        self._format = kind(current().site(), **settings)

    def read(self, queue: Any, name: Any = None) -> Any:
        return self._read(queue, [], name, "ReaderReadV2", "key value")

    def read_up_to(self, queue: Any, num_records: Any, name: Any = None) -> Any:
        most = operand(num_records, INT64)
        if most.constant is None or most.static or integer("num_records", most.constant) < 1:
            raise Unsupported("num_records other than a constant of 1 or more")
        return self._read(queue, [most], name, "ReaderReadUpToV2", "keys values")

    def _read(self, queue: Any, most: list[Tensor], name: Any, node_name: str, fields: str) -> Any:
        if isinstance(queue, list | str):
            raise failure(AttributeError, "a reader needs a queue; use string_input_producer")
        if not isinstance(queue, QueueBase) or queue.dtypes != [STRING]:
            raise Unsupported("reading from other than a queue of file names")
        with current().naming(name, node_name) as unique:
            inputs = tuple(tensor.output for tensor in most)
            op = readers.Read(current().site(), inputs, queue.spec, self._format)
            tensors = outputs(op, [(STRING, (None,) * len(most))] * 2)
        return record(node_name, fields)(*label(tensors, unique))

    def num_records_produced(self, name: Any = None) -> Tensor:
        return self._count(of_files=False)

    def num_work_units_completed(self, name: Any = None) -> Tensor:
        return self._count(of_files=True)

    def _count(self, of_files: bool) -> Tensor:
        op = readers.Count(current().site(), (), self._format, of_files)
        return outputs(op, [(INT64, ())])[0]


def _non_negative(name: str, value: Any) -> int:
    if (number := 0 if value is None else integer(name, value)) < 0:
        raise Unsupported(f"a negative {name}")
    return number


@export(v1="TFRecordReader")
def tf_record_reader(name: Any = None, options: Any = None) -> Reader:
    return Reader(file_formats.Format, compression=compression_of(options))


@export(v1="TextLineReader")
def text_line_reader(skip_header_lines: Any = None, name: Any = None) -> Reader:
    skipped = int(skip_header_lines) if isinstance(skip_header_lines, bool) else skip_header_lines
    return Reader(file_formats.Lines, header_lines=_non_negative("skip_header_lines", skipped))


@export(v1="FixedLengthRecordReader")
def fixed_length_record_reader(
    record_bytes: Any,
    header_bytes: Any = None,
    footer_bytes: Any = None,
    hop_bytes: Any = None,
    name: Any = None,
    encoding: Any = None,
) -> Reader:
    refuse(
        encoding=truth("encoding", encoding) or None,
        hop_bytes=_non_negative("hop_bytes", hop_bytes) or None,
    )
    if not _non_negative("record_bytes", record_bytes):
        raise Unsupported("records of no bytes")
    given = {"size": record_bytes, "header": header_bytes, "footer": footer_bytes}
    return Reader(
        file_formats.FixedLength,
        **{k: _non_negative("number of bytes", n) for k, n in given.items()},
    )


@export(v1="WholeFileReader")
def whole_file_reader(name: Any = None) -> Reader:
    return Reader(file_formats.WholeFile)


@export(v1="IdentityReader")
def identity_reader(name: Any = None) -> Reader:
    return Reader(file_formats.Identity)
